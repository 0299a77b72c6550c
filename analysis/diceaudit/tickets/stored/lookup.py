"""Finds a ticket's game, or its player's games, in the store."""

from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from diceaudit import wording
from diceaudit.errors import InputError, NotFoundError
from diceaudit.rolls.games import Game
from diceaudit.rules import Rule, parse_rule, rule_name
from diceaudit.sources.fit import misfits
from diceaudit.store import tickets as lookups
from diceaudit.store.games import fetch_games
from diceaudit.tickets.intake.request import TicketRequest
from diceaudit.tickets.stored.choosing import rules_meant

MOST_POOLED_CELLS = 6_000_000
"""Rolls times totals: over half a million rolls of Catan."""


def game_row(
    store: DuckDBPyConnection, request: TicketRequest, player: str | None, notes: list[str]
) -> pa.Table:
    """A session may be named without its kind of dice, or with another than `--die`."""
    game_id = str(request.game)
    row = fetch_games(store, [game_id])
    if not len(row) or (request.dice and row["seatless"][0].as_py()):
        session = game_id.rpartition("/")[0] if len(row) else game_id
        if kinds := lookups.kinds_in_session(store, session, player):
            rules = rules_meant(list(kinds.values()), request, (), notes)
            row = fetch_games(store, [next(key for key, use in kinds.items() if use.rule in rules)])
    if not len(row):
        raise NotFoundError(
            f"There is no game {game_id!r} in the store."
            f"{_suggest(lookups.near_game_ids(store, game_id))} If it is newer than the last "
            "`diceaudit run`, load it first, or paste its rolls with --rolls."
        )
    if not row["rolls"][0].as_py():
        raise InputError(f"The game {game_id!r} has 0 rolls, so there is nothing to examine.")
    return row


def games_of(store: DuckDBPyConnection, player: str, rules: list[str]) -> lookups.GameSelection:
    width = len(parse_rule(rules[0]).target)
    return lookups.latest_games_of(store, player, rules, MOST_POOLED_CELLS // width)


def unknown_player(store: DuckDBPyConnection, player: str) -> NotFoundError:
    near = [each for each in lookups.near_player_ids(store, player) if each != player]
    return NotFoundError(
        f"The store has no game to examine for the player {player!r}.{_suggest(near)} "
        "If the records name no players, use --game ID with --seat N."
    )


def place_of(player: str, record: Game) -> int:
    ids = list(record.player_ids or ())
    if player not in ids:
        raise NotFoundError(
            f"The record of the game {record.game_id!r} has no player {player!r}. "
            "Check both ids, or give --seat N instead of --player."
        )
    return ids.index(player) + 1


def rule_of(row: pa.Table, given: str | None, notes: list[str]) -> tuple[Rule, bool]:
    """The game's rule, and whether it is assumed. `given` counts only if the record names none."""
    stored: dict[str, Any] = row.select(
        ["game_id", "mode", "rule", "rule_assumed", "set_aside_reason"]
    ).to_pylist()[0]
    game = f"The game {stored['game_id']!r}"
    if stored["rule"] is None:
        if given is None:
            raise InputError(f"{game} is set aside: {stored['set_aside_reason']} Or give --rule.")
        notes.append(f"The audit sets this game aside: {stored['set_aside_reason']}")
    elif given is None or stored["mode"]:
        if given and rule_name(parse_rule(given)) != stored["rule"]:
            notes.append(
                f"--rule was not used: the record says that this game is {stored['rule']}."
            )
        return parse_rule(stored["rule"]), stored["rule_assumed"]
    rule = parse_rule(given)
    for misfit in misfits(row, rule.dice):
        raise InputError(f"{game} does not fit --rule {given}: {misfit.reason}")
    return rule, False


def _suggest(ids: list[str]) -> str:
    return f" Did you mean {wording.listing([repr(each) for each in ids], 'or')}?" if ids else ""
