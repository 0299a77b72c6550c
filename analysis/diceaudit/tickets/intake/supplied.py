"""A game that came with the ticket: pasted rolls, pasted counts, or a table in memory."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from diceaudit.config import Settings
from diceaudit.errors import InputError
from diceaudit.rolls.event_die import without_series
from diceaudit.rolls.games import from_table
from diceaudit.rules import Rule, parse_rule, rule_name
from diceaudit.rules.replay import IMPOSSIBLE
from diceaudit.sources.fit import misfits
from diceaudit.sources.modes import resolve_rule
from diceaudit.sources.pasted import MAX_ROLLS, Pasted, parse_counts, parse_rolls, rolls_form
from diceaudit.stats.odds.forecasts import pasted_game, replay_and_next
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.views import FULL_GAME, ManyCounts, typical_game
from diceaudit.tickets.intake.request import TicketRequest

_TABLE = "The table of rolls"
LONGEST_GAME = 200
"""Counts of more rolls have mostly been added up over several, each with a fresh deck."""
_OF_MANY_GAMES = "So many counts are taken to be of several games, of 50 to 90 rolls each."


@dataclass(frozen=True)
class SuppliedGame:
    game: ExaminedGame
    """It has no id, which is how the rest of a ticket tells it from a stored game."""
    rule_assumed: bool
    notes: tuple[str, ...] = ()


def supplied_game(request: TicketRequest, settings: Settings) -> SuppliedGame:
    """With no record, a typical game stands in."""
    rule, assumed = _rule(request, settings)
    if request.source == "none":
        longest = max((claim.stated or 0) * claim.runs_on for claim in request.claims)
        if longest > MAX_ROLLS:
            raise InputError(f"With no record, a claim's figure can be at most {MAX_ROLLS:,}.")
        game = typical_game(rule, settings.seed, max(FULL_GAME, longest), request.players or 0)
        return SuppliedGame(game, assumed)
    if request.counts is not None:
        counts = np.array(parse_counts(request.counts, rule.dice))
        if counts.sum() > (MAX_ROLLS if rule.memoryless else LONGEST_GAME):
            notes = [] if rule.memoryless else [_OF_MANY_GAMES]
            return _said_of(ManyCounts.of(rule, counts, settings.seed), request, assumed, notes)
        record = pasted_game(Pasted(np.repeat(rule.dice.totals, counts).tolist()), request.players)
        record = replace(record, ordered=False, seats=None)
    elif isinstance(request.rolls, str):
        record = pasted_game(parse_rolls(request.rolls, rule.dice), request.players)
    else:
        return _from_table(request, rule, settings)
    if not len(record.totals):
        raise InputError(f"--rolls holds no rolls. {rolls_form(rule.dice)}")
    # What a backgammon player pastes is mostly a run of doubles, from the middle of a game.
    midway = request.excerpt or bool(
        rule.after_opening
        and (request.whose or replay_and_next(rule, record).status[0] == IMPOSSIBLE)
    )
    game = ExaminedGame(rule, replace(record, starts_midway=midway), settings.seed)
    return _said_of(game, request, assumed)


def _rule(request: TicketRequest, settings: Settings) -> tuple[Rule, bool]:
    resolved = resolve_rule(None, {}, request.rule, settings.rule)
    rule = parse_rule(str(resolved.rule))
    if request.dice in (None, str(rule.dice)):
        return rule, resolved.assumed
    if request.rule:
        raise InputError(f"{request.rule} has {rule.dice}, not {request.dice}. Leave one out.")
    return parse_rule(str(request.dice)), False


def _said_of(
    game: ExaminedGame, request: TicketRequest, assumed: bool, notes: Sequence[str] = ()
) -> SuppliedGame:
    """Rolls that come with no seats are all of the side that they are said to be of."""
    if request.whose in ("mine", "others") and not game.layout.rollers:
        if not (game.rule.after_opening or game.rule).memoryless:
            raise InputError(
                f"Under {rule_name(game.rule)}, one side's odds depend on the other rolls. Paste "
                "them all, with --players N and the player's --seat N."
            )
        game = replace(game, whose=request.whose)
    return SuppliedGame(game, assumed, tuple(notes))


def _from_table(request: TicketRequest, given: Rule, settings: Settings) -> SuppliedGame:
    row, notes = _read_one_game(request.rolls, given, settings)
    record = next(from_table(row))
    named = rule_name(given) if request.rule or request.dice else None
    resolved = resolve_rule(record.mode, settings.modes, named, settings.rule)
    if resolved.rule is None:
        raise InputError(f"{_TABLE} cannot be used. {resolved.reason}")
    if request.rule and resolved.rule != rule_name(given):
        notes.append(f"--rule was not used: the record says that this game is {resolved.rule}.")
    rule, rolls = parse_rule(resolved.rule), len(record.totals)
    for misfit in misfits(row, rule.dice):
        raise InputError(f"{_TABLE}, {misfit.place}: {misfit.reason}")
    if not 0 < rolls <= MAX_ROLLS:
        raise InputError(f"{_TABLE} has {rolls:,} rolls, and a ticket needs 1 to {MAX_ROLLS:,}.")
    if request.players:
        if record.seats is not None and not record.seatless:
            raise InputError(f"{_TABLE} says who rolled. Leave out players.")
        turns = np.arange(rolls) if record.indexes is None else np.asarray(record.indexes) - 1
        seats = turns % request.players + 1 if record.ordered else None
        record = replace(record, seats=seats, players=request.players, seatless=False)
    record = replace(record, game_id="", starts_midway=record.starts_midway or request.excerpt)
    return _said_of(ExaminedGame(rule, record, settings.seed), request, resolved.assumed, notes)


def _read_one_game(frame: object, rule: Rule, settings: Settings) -> tuple[pa.Table, list[str]]:
    """Its row of the games table, and the reader's notes on how it was understood."""
    # A paste need not wait for every reader to be imported.
    from diceaudit.sources.contract import Hints
    from diceaudit.sources.discover import RecordFile
    from diceaudit.sources.frames import write_frame
    from diceaudit.sources.read import read_file

    hints = Hints(rule.dice, settings.columns, settings.date_order)
    with tempfile.TemporaryDirectory(prefix="diceaudit-") as folder:
        write_frame(frame, path := Path(folder, "rolls"))
        readings = list(read_file(RecordFile(path, "rolls", shown_as=_TABLE), hints))
    for fault in (fault for reading in readings for fault in reading.set_aside):
        raise InputError(f"{_TABLE}, {fault.place}: {fault.reason}")
    tables = [without_series(reading.games) for reading in readings]
    tables = [table for table in tables if len(table)]
    if (games := sum(map(len, tables))) != 1:
        raise InputError(f"{_TABLE} holds {games:,} games. A ticket is about one: give its rows.")
    return tables[0], [note for reading in readings for note in reading.notes]
