"""Finds each game's first roll that the rule forbids, and its first roll out of turn."""

import numpy as np
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

from diceaudit.rules import MAX_SEATS
from diceaudit.rules.dealing import counts_fit, rolls_fit, too_many_sevens
from diceaudit.rules.engine import Integers
from diceaudit.rules.no_sevens import SEVEN
from diceaudit.rules.replay import IMPOSSIBLE
from diceaudit.stats.batch import Batch
from diceaudit.stats.sums import Whole

FAULTS = pa.schema(
    [
        ("game_id", pa.string()),
        ("day", pa.int32()),
        ("kind", pa.string()),
        ("roll", pa.int64()),
        ("reason", pa.string()),
    ]
)
IMPOSSIBLE_ROLL, OUT_OF_TURN, FALSE_FACE = "impossible", "turn", "face"
ROLLED_AGAIN = "again"
"""A second roll after one that earns it in many games: doubles, or the highest of one die."""
FEWEST_ROUNDS = 3
FEWEST_EARNED, EARNED_PER_REPEAT = 3, 5
"""A game rolls again by rule if it does so this often, and after one earning roll in this many.
Of even totals, a third are doubles."""


def tally_violations(batch: Batch) -> dict[str, Whole | pa.Table]:
    """Counts by day, and a row of `FAULTS` for each game's first fault of each kind."""
    rolls = batch.rolls
    promised = rolls.per_game("takes_turns") & rolls.has("seats")
    long_enough, checked = np.zeros((2, len(promised)), np.bool_)
    firsts = np.full((2, len(promised)), -1, np.int64)
    counts = np.zeros((2, len(promised)), np.int64)
    if promised.any():
        turns = rolls.offsets, rolls.seats, batch.follows_on, _earns_a_roll(batch)
        _out_of_turn(np.flatnonzero(promised), *turns, long_enough, checked, firsts, counts)
    (wrong, again), (earned, taken) = firsts, counts
    by_rule = (wrong < 0) & (taken >= FEWEST_EARNED) & (taken * EARNED_PER_REPEAT >= earned)
    impossible = np.flatnonzero(batch.replay.status == IMPOSSIBLE).tolist()
    found = [(IMPOSSIBLE_ROLL, roll, _why_impossible(batch, roll)) for roll in impossible]
    for kind, slips in ((OUT_OF_TURN, wrong), (ROLLED_AGAIN, again[~by_rule])):
        found += [(kind, roll, _why_out_of_turn(batch, roll)) for roll in slips[slips >= 0]]

    overdrawn = np.zeros(len(promised), np.bool_)
    constrained = batch.rule.shared_draw > 0 or batch.rule.no_sevens is not None
    unfollowed = ~batch.whole & (rolls.lengths > 0) & constrained
    struck = rolls.game_of[impossible]
    unfollowed[struck] = False
    for game in np.flatnonzero(unfollowed).tolist():
        if reason := _why_no_deck_fits(batch, game):
            overdrawn[game] = True
            found.append((IMPOSSIBLE_ROLL, rolls.offsets[game + 1] - 1, reason))

    rows: list[dict[str, object]] = [
        {
            "game_id": rolls.games["game_id"][int(rolls.game_of[roll])].as_py(),
            "day": rolls.days[rolls.game_of[roll]],
            "kind": kind,
            "roll": int(rolls.numbers[roll]),
            "reason": reason,
        }
        for kind, roll, reason in found
    ]
    slipped = batch.of_whole_games("slipped", wrong >= 0)
    forbidden = batch.of_whole_games("forbidden", np.bincount(struck, minlength=len(promised)) > 0)
    return {
        "faults": pa.Table.from_pylist(rows, FAULTS),
        **batch.count_games(
            turns_recorded=long_enough, turns_checked=checked, rolls_again_by_rule=by_rule
        ),
        "turn_faults": batch.per_day(slipped),
        "only_rolled_again": batch.per_day(batch.of_whole_games("again", again >= 0) & ~slipped),
        "rolls_earned": batch.per_day(earned),
        "rolls_taken": batch.per_day(taken),
        "impossible_counts": batch.per_day(
            batch.of_whole_games("overdrawn", overdrawn) & ~forbidden
        ),
    }


def _earns_a_roll(batch: Batch) -> NDArray[np.bool_]:
    """Dice that are all alike, or could be, where only the total is known; or one die's highest."""
    rolls, dice = batch.rolls, batch.rule.dice
    if dice.count <= 1:  # Other dice have no `sides`, and so earn none.
        return np.asarray(rolls.totals == dice.sides)
    if rolls.has("die1").all():
        return np.asarray(rolls.die1 == rolls.die2)
    return np.asarray((rolls.die1 == rolls.die2) & (rolls.totals % dice.count == 0))


def _why_impossible(batch: Batch, roll: int) -> str:
    rolls, replay = batch.rolls, batch.replay
    total, place = rolls.totals[roll], replay.places[roll]
    if batch.rule.after_opening:
        return f"the game opens with a double, {total // 2}+{total // 2}"
    if (house := batch.rule.no_sevens) and total == 7 and _is_first_seven(batch, roll):
        return f"a 7 came in {house.span}"
    where = f", at card {place + 1} of the deck" if place >= 0 else ""
    if replay.chances[roll, replay.outcomes[roll]] > 0:
        return f"{rolls.die1[roll]}+{rolls.die2[roll]} had already been dealt{where}"
    return f"the rule gave a total of {batch.rule.dice.name(total)} no chance{where}"


def _is_first_seven(batch: Batch, roll: int) -> bool:
    """No deck has run out of sevens before a game's first."""
    if batch.piece and not batch.piece.is_first:
        return False
    return 7 not in batch.rolls.totals[roll - batch.rolls.rank[roll] : roll]


def _why_out_of_turn(batch: Batch, roll: int) -> str:
    before, seat = batch.rolls.seats[roll - 1 : roll + 1]
    if before == seat:
        return f"seat {seat} rolled twice running"
    return f"seat {seat} rolled after seat {before}, though a seat between them was still playing"


def _why_no_deck_fits(batch: Batch, game: int) -> str | None:
    """For a game that cannot be followed roll by roll, which a deck still constrains."""
    rolls, replay = batch.rolls, batch.replay
    own = slice(rolls.offsets[game], rolls.offsets[game + 1])
    record = (
        rolls.games.select(["ordered", "starts_midway", "players"]).slice(game, 1).to_pylist()[0]
    )
    midway = record["starts_midway"]
    if not record["ordered"]:
        counts = np.bincount(replay.outcomes[own], minlength=batch.width)
        if not midway and too_many_sevens(batch.rule, counts, record["players"]):
            return f"{counts.sum()} rolls have no room for {counts[SEVEN]} late sevens"
        fits = counts_fit(batch.rule, counts, midway=midway)
        return None if fits else f"no deal of the deck gives these counts in {counts.sum()} rolls"
    dealt = rolls.indexes[own], replay.outcomes[own], replay.pairs[own]
    fits = rolls_fit(batch.rule, *dealt, midway=midway, kind=int(replay.kinds[own.start]))
    return None if fits else "some card has come twice in one deck, wherever the reshuffles fell"


@njit(cache=True, nogil=True)
def _out_of_turn(
    games: Whole,
    offsets: Whole,
    seats: Integers,
    depth: Whole,
    earns: NDArray[np.bool_],
    long_enough: NDArray[np.bool_],
    checked: NDArray[np.bool_],
    firsts: Whole,
    counts: Whole,
) -> None:
    """Marks the `games` that are long enough to judge, those that keep turns, and each first slip.

    A slip passes over a seat that is still in play; one that never rolls again has left. A game
    that skips a seat in most rounds, or repeats one on a third of its turns, has some other order.

    A repeat after a roll that `earns` one is kept apart: `firsts` has each game's first other slip,
    then its first such repeat, and `counts` its earning rolls, then the repeats that followed.
    """
    rolls_later = np.empty(MAX_SEATS + 1, np.bool_)
    for game in games:
        rolls_later[:] = False
        first = again = -1
        skips = doubles = turns = highest = earned = taken = 0
        for roll in range(offsets[game + 1] - 1, offsets[game], -1):
            before, seat = int(seats[roll - 1]), int(seats[roll])
            rolls_later[seat], highest = True, max(highest, seat)
            if depth[roll] and before and seat:
                turns += 1
                due = before + 1 if before < highest else 1
                while not rolls_later[due]:
                    due = due + 1 if due < highest else 1
                earned += earns[roll - 1]
                if due == seat:
                    continue
                if before != seat:
                    first, skips = roll, skips + 1
                elif earns[roll - 1]:
                    again, taken = roll, taken + 1
                else:
                    first, doubles = roll, doubles + 1
        long_enough[game] = turns >= FEWEST_ROUNDS * highest > 0
        repeats = doubles + taken if doubles else 0
        if long_enough[game] and skips <= turns / highest / 2 + 1 and repeats <= turns / 3:
            checked[game], firsts[0, game], firsts[1, game] = True, first, again
            counts[0, game], counts[1, game] = earned, taken
