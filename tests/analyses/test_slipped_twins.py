"""Twin streams that are out of step by one die, and the limits of the search."""

from itertools import product

import numpy as np
import pytest

from diceaudit.analyses.scoring import score_games
from diceaudit.analyses.twins import search
from diceaudit.analyses.twins.checks import log_stake
from diceaudit.analyses.twins.findings import find_twins, twins_of, twins_sentence
from diceaudit.analyses.twins.stretches import WINDOW, Match, span
from diceaudit.config import Settings
from diceaudit.rolls.games import to_table
from diceaudit.rules import parse_rule
from diceaudit.stats.evalues import rank_weights
from diceaudit.verdict.memory import cohort_of
from tests.dealing import game


def paired(streams):
    """Ten games a day."""
    rolls = (list(zip(dice[::2], dice[1::2], strict=False)) for dice in streams)
    return to_table(game(f"g{n:04}", own, day=n // 10) for n, own in enumerate(rolls))


def throws(count, dice=140, sides=6):
    return np.random.default_rng(8).integers(1, sides + 1, (count, dice)).tolist()


@pytest.mark.parametrize("sides", [6, 20])
def test_a_stretch_of_the_promised_length_shares_a_key_from_either_die(sides):
    rule, streams = parse_rule(f"independent:dice=2d{sides}"), throws(120, sides=sides)
    length = 2 * (span(rule, True) + WINDOW - 1)
    for start in range(60):
        streams[2 * start + 1][14 : 14 + length] = streams[2 * start][start : start + length]
    rows = score_games(paired(streams), rule, Settings()).rows["stretch_keys"]
    keys = [set(own) for own in rows["keys"].to_pylist()]
    assert all(first & second for first, second in zip(keys[::2], keys[1::2], strict=True))
    assert not any(first & second for first, second in zip(keys[1::2], keys[2::2], strict=False))
    assert sum(map(len, keys)) < 120 * 13


def test_twins_out_of_step_are_named_whichever_came_first_and_within_a_game():
    streams = throws(200)
    assert cohort_of(paired(streams), "independent").verdict == "consistent"
    streams[50] = streams[3][1:]
    streams[60] = [1, *streams[4]]
    streams[70] = streams[70][:61] + streams[70][:61]
    streams[80] = streams[5]
    streams[90] = streams[6][1:31]
    cohort = cohort_of(paired(streams), "independent")
    twins = find_twins(cohort).twins
    assert cohort.verdict == "inconsistent"
    assert [
        (t.game_id, t.roll, t.earlier_game_id, t.earlier_roll, t.length, t.out_of_step)
        for t in twins.listed
    ] == [
        ("g0050", 1, "g0003", 1, 69, True),
        ("g0060", 2, "g0004", 1, 69, True),
        ("g0070", 32, "g0070", 1, 30, True),
        ("g0080", 1, "g0005", 1, 70, False),
        ("g0090", 1, "g0006", 1, 15, True),
    ]
    assert twins.listed[0].log10_chance == pytest.approx(-69 * np.log10(36))
    assert "out of step by one die" in twins_sentence(twins)
    assert twins_of(cohort, "g0003") == twins_of(cohort, "g0050") == twins.listed[:1]


def test_the_stakes_in_step_and_out_of_step_are_within_one_budget():
    shortest = span(parse_rule("independent:dice=2d20"), True)
    bets = product(range(30), range(30), range(shortest, 25), (False, True))
    staked = sum(np.exp(log_stake(Match(*bet), 1)) for bet in bets)
    # Lengths from 5 to 24 hold 1/5 - 1/25 of the stakes, and the first 30 starts 1 - 10/49.
    assert staked / rank_weights(np.array(1)) == pytest.approx(2 * 0.16 * (39 / 49) ** 2)
    assert 2 / shortest <= 1


@pytest.mark.parametrize("limit", ["MAX_SHARED_KEYS", "MAX_TWIN_PAIRS"])
def test_later_twins_do_not_push_an_early_one_past_the_limit(monkeypatch, limit):
    monkeypatch.setattr(search, limit, 3)
    monkeypatch.setattr(search, "KEYS_AT_ONCE", 500)
    streams = throws(50)
    streams[49] = streams[48][:16] + streams[49][16:]
    later = streams + streams[:40]
    for history, capped in ((streams, False), (later, True)):
        pairs, cut = search.twin_candidates(cohort_of(paired(history), "independent").games)
        assert (("g0049", "g0048") in pairs, cut) == (True, capped)
