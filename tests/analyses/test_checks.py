"""Each kind of check passes sound dice and catches a fault aimed at it."""

from itertools import product

import numpy as np
import pytest

from diceaudit.analyses.common.cohort import checks_from_sums
from diceaudit.analyses.common.family import family_weights
from diceaudit.analyses.known_mistakes.mistakes import face_mistakes, naive_shuffle_chances
from diceaudit.analyses.registry import FAMILIES
from diceaudit.analyses.scoring import score_games
from diceaudit.config import Settings
from diceaudit.rules import Dice, parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.stats.sums import Sums
from diceaudit.verdict.diagnosis.ranking import evidence_from_sums
from tests.dealing import deal, games

ALARM = np.log(100)


def evidence_of(table, rule):
    rule = parse_rule(rule)
    sums = score_games(table, rule, Settings()).sums
    return evidence_from_sums(rule, sums)


def totals(history):
    return [sum(card) for card in history]


def back(history, lag):
    return history[-lag] if len(history) >= lag else (0, 0)


def last_seven_was_own(history):
    return totals(history)[::-1].index(7) % 4 == 3 if 7 in totals(history) else False


# The cards that each fault favours, and the checks that must notice.
AIMED = {
    "total-6 totals-omnibus": lambda h, c: sum(c) == 6,
    "totals-high totals-low": lambda h, c: sum(c) > 7,
    "totals-even": lambda h, c: sum(c) % 2 == 0,
    "totals-middle totals-extreme": lambda h, c: sum(c) in (6, 7, 8),
    "doubles pairs-omnibus": lambda h, c: c[0] == c[1],
    "pair-2+5": lambda h, c: c == (2, 5),
    "first-die-3 first-die-omnibus either-die-3": lambda h, c: c[0] == 3,
    "second-die-3 second-die-omnibus": lambda h, c: c[1] == 3,
    "dice-first-higher dice-second-higher": lambda h, c: c[0] > c[1],
    "dice-adjacent dice-same-half": lambda h, c: abs(c[0] - c[1]) == 1,
    "repeat-last-total run-after-1 run-after-2 repeat-across-reshuffle": lambda h, c: (
        sum(c) == sum(back(h, 1))
    ),
    "echo-lag-4 repeat-own-total lag-4-omnibus": lambda h, c: sum(c) == sum(back(h, 4)),
    "echo-lag-24 same-place-total same-place-card": lambda h, c: c == back(h, 24),
    "after-6-total-8": lambda h, c: (sum(back(h, 1)), sum(c)) == (6, 8),
    "neighbour-lag-2": lambda h, c: abs(sum(c) - sum(back(h, 2))) == 1,
    "same-side-lag-1 lag-1-omnibus swing-up swing-down": lambda h, c: (
        (sum(c) - 7) * (sum(back(h, 1)) - 7) > 0
    ),
    "first-die-after-second-die-same first-die-after-second-die-omnibus": lambda h, c: (
        c[0] == back(h, 1)[1]
    ),
    "recent-pair returning-card-early": lambda h, c: c in h[-12:],
    "same-successor": lambda h, c: (back(h, 1), c) in zip(h, h[1:], strict=False),  # noqa: RUF007
    "from-roll-1-total-7": lambda h, c: not h and sum(c) == 7,
    "from-roll-25-total-7 stage-omnibus": lambda h, c: 24 <= len(h) < 48 and sum(c) == 7,
    "place-3-total-7": lambda h, c: len(h) % 24 == 2 and sum(c) == 7,
    "place-1-pair-1+1 rank-lowest": lambda h, c: c == (1, 1),
    "place-cards-omnibus place-totals-omnibus": lambda h, c: sum(c) % 3 == len(h) % 3,
    "rank-lower-half rank-highest": lambda h, c: c[0] <= 3,
    "seat-2-total-7 seat-2-of-4-total-7": lambda h, c: len(h) % 4 == 1 and sum(c) == 7,
    "seat-1-doubles": lambda h, c: len(h) % 4 == 0 and c[0] == c[1],
    "seat-3-high seat-3-total-8 seats-omnibus": lambda h, c: len(h) % 4 == 2 and sum(c) > 7,
    "sevens-after-own sevens-when-ahead": lambda h, c: sum(c) == 7 and last_seven_was_own(h),
    "behind-share ahead-of-share": lambda h, c: (
        totals(h).count(sum(c)) <= len(h) * (6 - abs(sum(c) - 7)) / 36 - 1
    ),
    "absent-8 absent-8-total-6 overdue-1 absence-omnibus": lambda h, c: (
        len(h) >= 8 and sum(c) not in totals(h[-8:])
    ),
}


@pytest.mark.parametrize("names", AIMED)
def test_a_check_catches_the_fault_aimed_at_it(names):
    rng, favoured = np.random.default_rng(6), AIMED[names]
    histories = [deal(rng, 50, lambda h, c: 10 if favoured(h, c) else 1) for _ in range(60)]
    strengths = {c.id: c.strength for c in evidence_of(games(histories), "balanced").checks}
    assert {name: strengths[name] for name in names.split() if strengths[name] < ALARM} == {}


def test_sound_dice_from_another_dealer_pass():
    rng = np.random.default_rng(6)
    for rule, plain in (("independent", {"draw": 1}), ("catanova-balanced", {"repeat": 0.7})):
        assert evidence_of(games(deal(rng, 60, **plain) for _ in range(150)), rule).log_peak < ALARM


@pytest.mark.parametrize(
    "text",
    [
        "flat",
        "full-deck",
        "colonist-balanced",
        "dueness",
        "deck:draw=9,scope=player,repeat=0",
        "deck:copies=2",
        "deck:dice=d4",
        "deck:dice=3d6",
        "independent:dice=d2",
        "independent:dice=d100",
        "independent:dice=2d20",
        "independent:dice=2d50",
    ],
)
def test_weights_depend_on_the_rule_alone_and_sound_games_pass(text):
    rule = parse_rule(text)
    sums = score_games(simulate_games(rule, 60, np.random.default_rng(7)), rule, Settings()).sums

    def weights(sums):
        return [
            (name, weight * family_weights(FAMILIES, rule.dice)[family])
            for family, groups in checks_from_sums(FAMILIES, rule, sums).items()
            for group in groups
            for (name, _), weight in zip(group.names, group.weights, strict=True)
        ]

    found = weights(sums)
    assert found == weights(Sums(sums.days, {}))
    assert len(dict(found)) == len(found)
    assert (
        sum(dict(found).values()) <= sum(family_weights(FAMILIES, rule.dice).values()) <= 1 + 1e-12
    )
    assert evidence_from_sums(rule, sums).log_peak < ALARM


def test_naive_shuffle_chances_match_enumeration():
    counts = np.zeros((4, 4))
    for swaps in product(range(4), repeat=4):
        deck = [0, 1, 2, 3]
        for place, other in enumerate(swaps):
            deck[place], deck[other] = deck[other], deck[place]
        counts[range(4), deck] += 1
    assert counts[0, 1] == 75
    np.testing.assert_allclose(naive_shuffle_chances(4), counts / 256)


def test_face_mistakes_have_the_chances_of_the_real_bugs():
    faces = {m.name: m.totals for m in face_mistakes(Dice(1, 6))}
    assert faces["rounded-faces"] == pytest.approx([0.1, 0.2, 0.2, 0.2, 0.2, 0.1])
    assert faces["rounded-modulo"] == pytest.approx([0.165, 0.17, 0.17, 0.17, 0.165, 0.16])
    assert faces["modulo-bias"] * 256 == pytest.approx([43, 43, 43, 43, 42, 42])
    sevens = {m.name: m.totals[5] for m in face_mistakes(Dice())}
    assert (sevens["rounded-faces"], sevens["missing-face:face=6"]) == pytest.approx((0.18, 0.16))
