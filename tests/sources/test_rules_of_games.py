import pytest

from diceaudit.rolls.games import Game, to_table
from diceaudit.rules import Dice
from diceaudit.sources.fit import misfits
from diceaudit.sources.modes import resolve_rule


@pytest.mark.parametrize(
    ("mode", "given", "configured", "rule", "assumed"),
    [
        ("Balanced", "flat", "flat", "catanova-balanced", False),
        ("deck:draw=24", "flat", None, "balanced", False),
        ("classic", None, None, "independent", False),
        (None, "flat", "full-deck", "flat", False),
        (None, None, "full-deck", "full-deck", False),
        (None, None, None, "independent", True),
        ("karma", "flat", "flat", None, False),
    ],
)
def test_which_rule_a_game_is_held_to(mode, given, configured, rule, assumed):
    found = resolve_rule(mode, {"balanced": "catanova-balanced"}, given, configured)
    assert (found.rule, found.assumed) == (rule, assumed)
    assert ("modes: {'karma'" in found.reason) == (rule is None)


def test_a_die_of_seven_is_placed_by_its_line(read):
    result = read("game,turn,d1,d2 / a,1,6,6 / b,2,7,1 /  / b,1,2,2")
    (misfit,) = misfits(to_table(result.games.values()), Dice())
    assert (misfit.game_id, misfit.place) == ("b", "line 3")
    assert misfit.reason.startswith("A die shows 7")


@pytest.mark.parametrize(
    ("totals", "held_to", "offer"),
    [
        ([3, 1, 6, 4], "2d6", "--rule independent:dice=d6."),
        ([17, 1, 9, 12, 20, 5], "2d6", "--rule independent:dice=d20."),
        ([10, 11, 9, 14, 6, 12, 16, 7], "2d6", "--rule independent:dice=3d6."),
        ([7, 8, 6, 11, 3, 7], "d6", "--rule independent:dice=2d6."),
        ([7, 6, 8, 5, 9] * 10 + [77], "2d6", "cannot show. Correct the record."),
        ([7, 6, 8, 5, 9] * 10 + [1], "2d6", "cannot show. Correct the record."),
    ],
)
def test_the_dice_that_would_fit_are_offered_but_not_for_a_slip(totals, held_to, offer):
    (misfit,) = misfits(to_table([Game("g", "x", totals)]), Dice.parse(held_to))
    assert misfit.reason.endswith(offer)
