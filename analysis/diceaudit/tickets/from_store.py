"""Takes a ticket's subject from the store: one game, or the games of a player."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from diceaudit.errors import InputError
from diceaudit.rolls import event_die
from diceaudit.rolls.games import from_table
from diceaudit.rules import Rule, parse_rule, rule_name
from diceaudit.sources.pasted import MAX_ROLLS
from diceaudit.store import tickets as lookups
from diceaudit.tickets.answer import Answer
from diceaudit.tickets.claims.base import Asker
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.pool import RollPool
from diceaudit.tickets.game.views import LatestRolls, ManyCounts
from diceaudit.tickets.intake.request import TicketRequest
from diceaudit.tickets.model import GameProof, History
from diceaudit.tickets.stored import lookup
from diceaudit.tickets.stored.alarms import Concern, may_meet
from diceaudit.tickets.stored.choosing import PlayedGames, rules_meant
from diceaudit.tickets.stored.history import player_history
from diceaudit.tickets.stored.proof import proof_of
from diceaudit.tickets.subject import Subject, answered, as_meant, check_seats


@dataclass(frozen=True)
class StoredSubject:
    subject: Subject
    asked: list[Answer]
    concern: Concern
    rule_assumed: bool
    history: History | None
    notes: list[str]
    worst: ExaminedGame | None = None
    counted: ExaminedGame | None = None
    """All of a series of which only the end is examined."""
    proof: GameProof | None = None


def of_game(store: DuckDBPyConnection, request: TicketRequest, seed: int) -> StoredSubject:
    notes: list[str] = []
    player = request.player and lookups.account_of(store, request.player)
    row = lookup.game_row(store, request, player, notes)
    rule, assumed = lookup.rule_of(row, request.rule, notes)
    table, counted = _examined(rule, row, request, seed)
    record, ids = table.played, list(table.played.player_ids or ())
    if request.seat is not None and record.seatless:
        raise InputError(f"The session {record.game_id!r} has no seats. Give --player ID.")
    check_seats(request, table)
    place = request.seat if player is None else lookup.place_of(player, record)
    player = dict(enumerate(ids, 1)).get(place or 0)
    subject, asked = answered(Subject.of_game(table, Asker(place, request.whose)), request.claims)

    history, used = None, lookups.rules_played_by(store, player) if player else []
    if player and (
        alike := [each.rule for each in used if parse_rule(each.rule).dice == rule.dice]
    ):
        theirs = lookup.games_of(store, player, alike)
        played = PlayedGames.of(theirs.games, player, seed)
        worst = played.most_striking(request.whose)
        history = player_history(
            RollPool.of_player(theirs.games, player),
            {record.game_id},
            worst.side(request.whose) if worst else None,
            len(played.games),
            theirs.partial,
        )
    about = [_described(row)[0] | {"rule": rule_name(rule)}]
    concern = _concern(
        store, request, asked, player, about, lambda: RollPool.of_game(table, place), ids
    )
    proof = proof_of(store, row)
    return StoredSubject(subject, asked, concern, assumed, history, notes, None, counted, proof)


def of_player(
    store: DuckDBPyConnection, request: TicketRequest, seed: int, in_alarm: Collection[str]
) -> StoredSubject:
    """`in_alarm` holds the rules that the latest audit has an alarm on."""
    notes: list[str] = []
    player, whose = lookups.account_of(store, str(request.player)), request.whose
    if not (used := lookups.rules_played_by(store, player)):
        raise lookup.unknown_player(store, player)
    theirs = lookup.games_of(store, player, rules_meant(used, request, in_alarm, notes))
    pool = RollPool.of_player(theirs.games, player)
    played = PlayedGames.of(theirs.games, player, seed)
    if whose and not pool.side(whose).any():
        raise InputError(
            f"The games of {player!r} show no rolls for --whose {whose}. Use --whose table."
        )
    plain = Subject.of_player(pool, played, whose)
    # A roll that the rule forbids comes before any claim.
    chosen = plain if plain.game and plain.game.forbidden else plain.chosen_by(request.claims)
    subject, asked = answered(chosen, request.claims)
    game, worst = subject.game, plain.game
    if game and worst and (game.record.game_id, game.whose) == (worst.record.game_id, worst.whose):
        worst = game
    picked = [each.record.game_id for each in (game, worst) if each]
    history = player_history(pool, set(picked), worst, len(played.games), theirs.partial)

    about = sorted(_described(theirs.games), key=lambda row: [row["game_id"]] != picked[:1])
    concern = _concern(store, request, asked, player, about, lambda: pool)
    assumed = any(row["rule_assumed"] for row in about)
    proof = proof_of(store, theirs.games, failed_only=True)
    return StoredSubject(subject, asked, concern, assumed, history, notes, worst, proof=proof)


def _examined(
    rule: Rule, row: pa.Table, request: TicketRequest, seed: int
) -> tuple[ExaminedGame, ExaminedGame | None]:
    """A long series has its counts examined whole, and its order in the latest rolls."""
    game = ExaminedGame(rule, next(from_table(row)), seed)
    if request.dice not in (None, str(rule.dice)):
        raise InputError(f"The game {request.game!r} has {rule.dice}, not {request.dice}.")
    if len(game.outcomes) <= MAX_ROLLS:
        return game, None
    if request.player or request.seat:
        raise InputError(
            f"The game {request.game!r} has {len(game.outcomes):,} rolls, and over {MAX_ROLLS:,} "
            "only the table's rolls are examined. Ask about the game alone, or the player alone."
        )
    counts = np.bincount(game.outcomes, minlength=len(rule.target))
    whole = ManyCounts(rule, game.played, seed, counts=counts)
    if request.claims and not any(claim.lacking(whole) for claim in request.claims):
        return whole, None
    return LatestRolls.of(game, MAX_ROLLS), whole


def _described(games: pa.Table) -> list[dict[str, Any]]:
    columns = ["game_id", "rule", "started_at", "player_ids", "rule_assumed"]
    return list(games.select(columns).to_pylist())


def _concern(
    store: DuckDBPyConnection,
    request: TicketRequest,
    asked: list[Answer],
    player: str | None,
    games: list[dict[str, Any]],
    pool: Callable[[], RollPool],
    table: Sequence[str | None] = (),
) -> Concern:
    events = lookups.stored_rule(store, games[0]["game_id"] + event_die.SUFFIX)
    return Concern(
        played=[(row["rule"], row["started_at"] and row["started_at"].date()) for row in games],
        games=[row["game_id"] for row in games],
        player=player,
        table=table,
        has_event_die=events is not None,
        met={each for row in games for each in row["player_ids"] or ()},
        claims=as_meant(request.claims, asked),
        whose=request.whose,
        may_meet=lambda watch: may_meet(pool(), watch),
    )
