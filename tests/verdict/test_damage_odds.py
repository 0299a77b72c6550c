"""The chances that the cause rests on, against sums done the long way."""

from functools import cache
from itertools import permutations, product

import numpy as np
import pytest
from scipy.stats import norm

from diceaudit.rolls.games import Game, to_table
from diceaudit.rules import parse_rule
from diceaudit.verdict.cause.decks import SlipRates
from diceaudit.verdict.cause.losses import least_share_to_shift
from diceaudit.verdict.cause.sample import DamageSample

FACES, DRAW, ROLLS = range(1, 5), 3, 5
RECORDS = list(product(FACES, repeat=ROLLS))
EVERY_RECORD = DamageSample(
    parse_rule(f"deck:dice=d4,draw={DRAW}"),
    to_table(Game(str(number), "test", rolls) for number, rolls in enumerate(RECORDS)),
)


@cache
def the_long_way(record, rates, dealt=(), last=None, hidden=0):
    """Tries every card for every roll. At most three rolls running are lost."""
    if not record:
        return 1.0
    dealt = () if len(dealt) == DRAW else dealt
    seen, rest, chance = record[0], record[1:], 0.0
    for deck, share in (((), rates.fresh_deck), (dealt, 1 - rates.fresh_deck)):
        left = [card for card in FACES if card not in deck] if share else []
        for card in left:
            written = (1 - rates.mistyped) * (card == seen) + rates.mistyped / len(FACES)
            each = share / len(left)
            if written:
                kept = (1 - rates.lost) * (1 - rates.doubled) * written
                chance += each * kept * the_long_way(rest, rates, (*deck, card), seen)
            if rates.lost and hidden < 3:
                chance += (
                    each * rates.lost * the_long_way(record, rates, (*deck, card), last, hidden + 1)
                )
    if rates.doubled and seen == last:
        chance += rates.doubled * the_long_way(rest, rates, dealt, last)
    return chance


@pytest.mark.parametrize(
    "rates",
    [
        SlipRates(),
        SlipRates(lost=0.05),
        SlipRates(doubled=0.1),
        SlipRates(mistyped=0.1),
        SlipRates(fresh_deck=0.1),
    ],
    ids=str,
)
def test_a_damaged_deck_is_forecast_nearly_as_well_as_by_trying_every_card(rates):
    found = np.exp(EVERY_RECORD.with_slips(rates))
    # The faces are alike, so records that begin with a 1 stand for all.
    some = slice(len(RECORDS) // len(FACES))
    exact = np.array([the_long_way(record, rates) for record in RECORDS[some]])
    assert found.sum() <= 1 + 1e-4
    possible = exact > 0

    def nats_given_up(forecast):
        return (exact[possible] * np.log(exact[possible] / forecast[possible])).sum()

    fair = np.full(len(exact), 1 / len(RECORDS))
    assert abs(nats_given_up(found[some])) < 0.05 * nats_given_up(fair)


def test_a_late_start_is_the_tail_of_a_whole_record():
    found = np.exp(EVERY_RECORD.with_slips(SlipRates(first_place=2)))
    exact = [
        sum(the_long_way((*lost, *record), SlipRates()) for lost in permutations(FACES, 2))
        for record in RECORDS[:100]
    ]
    assert found[:100] == pytest.approx(exact, abs=1e-6)


def test_the_chances_of_shuffled_records_sum_to_one():
    counts, orders = EVERY_RECORD.in_any_order
    assert np.exp(counts - orders).sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("share", [0.02, 0.05, 0.1])
def test_dropping_the_worst_of_normal_scores(share):
    scores = np.random.default_rng(0).normal(size=400_000)
    shift = norm.pdf(norm.ppf(share)) / (1 - share)
    assert least_share_to_shift(scores, shift) == pytest.approx(share, rel=0.02)


def test_a_rare_event_can_be_dropped_away_but_hardly_dropped_in():
    came = np.arange(1000) < 30
    all_gone = 0.03 / came.std()
    assert least_share_to_shift(-1.0 * came, 0.999 * all_gone) == pytest.approx(0.03, abs=0.001)
    assert least_share_to_shift(1.0 * came, all_gone) == pytest.approx(0.5, abs=0.001)
