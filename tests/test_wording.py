from datetime import date

import pytest

from diceaudit import wording as w


@pytest.mark.parametrize(
    ("chance", "said"),
    [
        (0, "no game"),
        (1e-15, "fewer than 1 game in a trillion"),
        (1 / 1_234_567, "about 1 game in 1.2 million"),
        (1 / 999_999, "about 1 game in 1 million"),
        (1 / 476, "about 1 game in 480"),
        (0.050256, "about 1 game in 20"),
        (0.367687, "about 4 games in 10"),
        (0.5, "about 1 game in 2"),
        (0.94, "about 9 games in 10"),
        (0.999, "almost every game"),
        (1, "every game"),
    ],
)
def test_a_chance_is_said_as_a_frequency(chance, said):
    assert w.one_in(chance, "game") == said


@pytest.mark.parametrize(
    ("share", "places", "said"),
    [
        (0, None, "0%"),
        (1, None, "100%"),
        (0.05, None, "5%"),
        (0.0297, 2, "2.97%"),
        (0.2225, None, "22%"),
        (1e-9, None, "<0.0001%"),
        (0.99999, None, ">99.9%"),
        (1e-4, 1, "<0.1%"),
        (0.9999, 0, ">99%"),
    ],
)
def test_the_possible_never_rounds_to_the_certain(share, places, said):
    assert w.percent(share, places) == said


def test_changes_carry_their_sign():
    said = [w.change(ratio) for ratio in (0, 0.73, 1, 1.0004, 3.21)]
    assert said == ["−100%", "−27%", "0%", "+0.04%", "×3.2"]
    assert w.number(-0.001) == "0"


def test_evidence_of_any_size_can_be_said():
    said = [w.evidence(log10) for log10 in (-400, 0, 2.993, 41.2, 123456.7)]
    assert said == ["<0.01", "1.0", "980", "10⁴¹", "10¹²³⁴⁵⁶"]


def test_a_period_says_what_its_ends_share_once():
    last = date(2026, 3, 9)
    assert w.period(last, last) == "9 March 2026"
    assert w.period(date(2026, 3, 3), last) == "3 to 9 March 2026"
    assert w.period(date(2026, 1, 3), last) == "3 January to 9 March 2026"
    assert w.period(date(2025, 3, 3), last) == "3 March 2025 to 9 March 2026"
