"""Faults that pooling hides, and sound records that look faulty."""

from datetime import date

import numpy as np
import pytest

from diceaudit.config import Epoch, Settings
from diceaudit.rolls.games import Game, to_table
from diceaudit.rolls.positions import facts_where
from diceaudit.rules import Dice
from diceaudit.verdict.memory import audit_games, cohort_of
from tests.dealing import deal, game, games

FAIR = Dice().fair_shares


def alarms(case):
    return {check.id for check in case.evidence.checks if case.alarms(check)}


def totals(rng, rolls, sevens=1.0):
    weights = FAIR * np.where(np.arange(2, 13) == 7, sevens, 1)
    return rng.choice(np.arange(2, 13), rolls, p=weights / weights.sum())


def test_a_fault_in_part_of_one_long_series_is_found_and_placed():
    rng = np.random.default_rng(1)
    sound = totals(rng, 100_000)
    assert cohort_of(to_table([Game("log", "t", sound)]), "independent").verdict == "consistent"
    rolls = np.concatenate([sound[:60_000], totals(rng, 3000, sevens=0.5), sound[60_000:]])
    (cohort,) = audit_games(to_table([Game("log", "t", rolls)]), "independent").cohorts
    assert cohort.diagnosis.lead_check == "long-series"
    assert "from about roll 60,001 of game log" in cohort.diagnosis.what_is_off


@pytest.mark.parametrize("dealt", ["fairly", "from a deck", "by uneven dice"])
def test_counts_alone_show_games_that_are_too_even_or_too_uneven(dealt):
    rng, cards = np.random.default_rng(2), Dice().pair_outcomes + 2
    draw = {
        "fairly": lambda: totals(rng, 60),
        "from a deck": lambda: np.concatenate([cards, rng.permutation(cards)[:24]]),
        "by uneven dice": lambda: rng.choice(np.arange(2, 13), 60, p=rng.dirichlet(60 * FAIR)),
    }[dealt]
    table = to_table(Game(str(n), "t", np.sort(draw()), ordered=False) for n in range(60))
    assert ("evenness" in alarms(cohort_of(table, "independent"))) == (dealt != "fairly")


@pytest.mark.parametrize("spread", [0, 0.3])
def test_players_who_are_each_a_little_off_show_together(spread):
    rng = np.random.default_rng(3)
    table = to_table(
        Game(
            str(n),
            "t",
            totals(rng, 200, 1 + spread * (-1) ** n),
            seats=[1] * 200,
            player_ids=[str(n)],
        )
        for n in range(200)
    )
    assert ("players-sevens-omnibus" in alarms(cohort_of(table, "independent"))) == bool(spread)


def test_a_group_that_gets_more_doubles_is_caught():
    rng = np.random.default_rng(4)

    def played(n):
        bot = (np.arange(60) + n) % 2 == 0
        history = deal(
            rng, 60, lambda h, c: (1.5 if bot[len(h)] else 0.6) ** (c[0] == c[1]), draw=1
        )
        return game(n, history, facts=facts_where("actor", {"bot": bot, "person": ~bot}))

    found = alarms(cohort_of(to_table(map(played, range(60))), "independent"))
    assert "doubles-group-actor=bot" in found
    assert "doubles" not in found


def test_seats_in_no_fixed_order_are_not_out_of_turn():
    rng = np.random.default_rng(5)
    table = to_table(
        Game(str(n), "t", totals(rng, 12), seats=rng.integers(1, 3, 12), takes_turns=True)
        for n in range(200)
    )
    assert cohort_of(table, "independent").verdict == "consistent"


def test_a_sattolo_shuffle_is_named_from_a_deck_sorted_by_total():
    rng = np.random.default_rng(6)

    def shuffled():
        deck = sorted(((a, b) for a in range(1, 7) for b in range(1, 7)), key=sum)
        for place in range(35, 0, -1):
            other = rng.integers(place)
            deck[place], deck[other] = deck[other], deck[place]
        return deck[:24]

    (cohort,) = audit_games(games(shuffled() + shuffled() for _ in range(40)), "balanced").cohorts
    assert cohort.best_fit == "sattolo-shuffle"


def test_a_die_is_judged_by_its_commonest_face_whichever_that_is():
    for face in (1, 20):
        rolls = [*list(range(1, 21)) * 50, *[face] * 25]
        case = cohort_of(to_table([Game("d20", "t", rolls, ordered=False)]), "independent:dice=d20")
        assert case.verdict == "insufficient"


def test_an_epoch_with_no_games_yet_hides_no_alarm():
    broken = to_table([game("g", [(1, 1), (1, 1)], day=0)])
    audit = audit_games(broken, "balanced", Settings(epochs=[Epoch(start=date(2030, 1, 1))]))
    assert audit.current_verdict == "inconsistent"
