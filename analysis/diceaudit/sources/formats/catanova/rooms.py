"""Splits each room's journal into games, checking that its rows hold together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from diceaudit.rolls.games import Game, to_table
from diceaudit.sources.contract import Reading, SetAside
from diceaudit.sources.formats.catanova import checks
from diceaudit.sources.formats.catanova.database import EventRow, Journal
from diceaudit.sources.formats.catanova.game import GameInProgress, Seat
from diceaudit.sources.formats.catanova.states import StateDecoder, digest, parse

_OPENINGS = ("start", "legacy")


def read_rooms(path: Path, first: str, last: str) -> Reading:
    """The games of the rooms whose ids run from `first` to `last`."""
    with Journal(path) as journal:
        reader = _RoomReader(journal, first, last)
        results = [
            game.finish()
            for room, rows in groupby(journal.events(first, last), attrgetter("room_id"))
            for game in reader.games(room, rows)
        ]
    return Reading(
        to_table(result for result in results if isinstance(result, Game)),
        [result for result in results if isinstance(result, SetAside)],
        reader.checks.inspections(),
    )


class _RoomReader:
    def __init__(self, journal: Journal, first: str, last: str) -> None:
        self.checks = checks.JournalChecks()
        self._decoder = StateDecoder(journal)
        self._seats = {
            seat.decode(errors="replace"): Seat((user or b"").decode(errors="replace"), bool(bot))
            for seat, user, bot in journal.seats(first, last)
            if seat
        }
        self._current = {
            room: digest(state or b"") for room, state in journal.current_states(first, last)
        }
        self._summaries: defaultdict[bytes, list[int]] = defaultdict(list)
        for room, revision in journal.last_revisions(first, last):
            self._summaries[room].append(revision or 0)

    def games(self, room: bytes, rows: Iterable[EventRow]) -> Iterator[GameInProgress]:
        game, previous, hold = None, None, self.checks.hold
        for row in rows:
            entry, action = _object(row.public_entry), _object(row.action)
            kind = entry.get("kind", action.get("kind"))
            state = self._decoder.verified(row)
            follows = previous is not None and row.revision == previous.revision + 1
            opens = kind in _OPENINGS or action.get("kind") in _OPENINGS
            if game is None or opens or (not follows and game.cannot_reach(state)):
                if game and previous:
                    self._check_ending(game, previous, row.revision)
                    yield game
                opening = ("legacy" if kind == "legacy" else "start") if opens else None
                game = GameInProgress(row, opening, entry, self._seats, self.checks)
                hold(checks.REVISIONS, opens, game.id, row.revision, "The opening row is missing.")
                follows = True
            elif previous:
                reason = "" if follows else f"The journal jumps to revision {row.revision}."
                hold(checks.REVISIONS, follows, game.id, previous.revision + 1, reason)

            place = game.id, row.revision
            linked = row.previous_hash == (previous.state_hash if previous else None)
            hold(checks.CHAIN, linked, *place, "A row before this one is missing or was changed.")
            if row.board_hash and row.board_hash not in game.boards_seen:
                game.boards_seen.add(row.board_hash)
                intact = self._decoder.board_intact(row.board_hash)
                hold(checks.BOARDS, intact, *place, "The stored board is missing or was changed.")
            hold(checks.STATES, bool(state), *place, "The state is damaged, so it was not used.")
            rolled = [item.get("kind") == "roll" for item in (entry, action)]
            legible = bool(entry) and rolled[0] == rolled[1]
            hold(checks.ENTRIES, legible, *place, "The entry is damaged, so it was not used.")
            game.take(row, entry, state if legible else None, follows=follows)
            previous = row
        if game and previous:
            self._check_ending(game, previous, None)
            if room in self._current:
                current = self._current[room] == previous.state_hash
                reason = "The room's current state is not that of its last row."
                hold(checks.CHAIN, current, game.id, previous.revision, reason)
            yield game

    def _check_ending(self, game: GameInProgress, last: EventRow, next_game: int | None) -> None:
        """Rows lost from the end of a game leave no jump, but its summary knows of them."""
        for revision in self._summaries[last.room_id]:
            if revision > last.revision and (next_game is None or revision < next_game):
                reason = f"The journal stops, but the game's summary runs to revision {revision}."
                self.checks.hold(checks.REVISIONS, False, game.id, last.revision + 1, reason)


def _object(data: bytes | None) -> dict[str, Any]:
    value = parse(data)
    return value if isinstance(value, dict) else {}
