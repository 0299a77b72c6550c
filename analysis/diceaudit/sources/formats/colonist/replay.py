"""Colonist replays: one JSON document for each game."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

import numpy as np

from diceaudit.rolls.facts import PLAYED_BY
from diceaudit.rolls.games import Fact, Game
from diceaudit.rolls.positions import Positions, encode, facts_where, position_facts
from diceaudit.sources.contract import Hints, Inspection, Reader, Reading, SetAside, Source
from diceaudit.sources.formats import parsing
from diceaudit.sources.formats.colonist.board import ColonistBoard
from diceaudit.sources.formats.production import INCOME_CHECK, Snapshot, paid_by, positions_from

FORMAT = "colonist"
TALLY_CHECK = "Colonist's own dice counts match the rolls"

_ROLL, _RECEIPT = 10, 47
_MODES: dict[Any, str] = {0: "random", 1: "colonist-balanced"}


@dataclass
class _History:
    """What the events say. Lists are by roll."""

    pairs: list[tuple[int, int]] = field(default_factory=list)
    seats: list[int] = field(default_factory=list)
    elapsed: list[float] = field(default_factory=list)
    connected: list[bool] = field(default_factory=list)
    receipts: list[list[int]] = field(default_factory=list)
    snapshots: list[Snapshot | None] = field(default_factory=list)
    entries: set[int] = field(default_factory=set)
    ever_away: set[str] = field(default_factory=set)
    dice_state_agrees: bool = True

    @property
    def unbroken(self) -> bool:
        """Whether no log entry is missing, and the rolls agree with their second copy."""
        return self.dice_state_agrees and len(self.entries) == max(self.entries, default=-1) + 1


def recognises(source: Source) -> bool:
    head = parsing.head_text(source)
    return head.lstrip().startswith("{") and '"eventHistory"' in head


def read(source: Source, hints: Hints) -> Iterator[Reading]:
    with parsing.refusing_damage(source, "a Colonist replay"), parsing.without_collecting():
        reading = _read_document(source, parsing.whole_json(source))
    yield reading


def _read_document(source: Source, document: dict[str, Any]) -> Reading:
    data = document.get("data", document)
    game_id = parsing.identifier(data.get("databaseGameId"))
    try:
        return _read_game(source, data, game_id)
    except parsing.BadRollError as error:
        return Reading(set_aside=[error.set_aside(game_id or source.name)])


def _read_game(source: Source, data: dict[str, Any], own_id: str | None) -> Reading:
    game_id, record, settings = own_id or source.name, data["eventHistory"], data["gameSettings"]
    seats = parsing.seat_numbers(data["playOrder"])
    initial, ending = record.get("initialState", {}), record.get("endGameState") or {}
    board = None
    if "mapState" in initial and not (
        settings.get("modeSetting") or settings.get("scenarioSetting")
    ):
        board = ColonistBoard(initial, seats, settings.get("cardDiscardLimit", 7))
    history = _follow(record["events"], initial, seats, board)
    dice = parsing.thrown(history.pairs)

    inspections, tallied = [], False
    if "diceStats" in ending:
        inspections.append(_inspect_tally(game_id, ending["diceStats"], dice["totals"]))
        tallied = not inspections[0].failures
        if not tallied and not history.unbroken:
            return Reading(set_aside=inspections[0].failures, inspections=inspections)
    in_turn = all(now == last % len(seats) + 1 for last, now in pairwise([0, *history.seats]))

    users = {user["selectedColor"]: user for user in data.get("playerUserStates", ())}
    facts = _who_played(history, seats, users)
    positions = positions_from(board.hexes, history.snapshots) if board else None
    if positions:
        facts += position_facts(positions, history.seats)
        inspections.append(_inspect_income(game_id, positions, dice["totals"], history.receipts))
    winners = [end["color"] for end in ending.get("players", {}).values() if end["winningPlayer"]]
    start = parsing.utc_time(record.get("startTime"))
    game = Game(
        game_id,
        FORMAT,
        **dice,
        **parsing.clock(start, [_after(start, seconds) for seconds in history.elapsed]),
        seats=history.seats,
        named_after_file=own_id is None,
        mode=_mode(settings),
        completed=bool(ending),
        # Rolls may be missing at places that cannot be told, so no deck can be followed.
        starts_midway=not (tallied or (history.dice_state_agrees and in_turn)),
        takes_turns=tallied,
        players=len(seats),
        winner=seats.get(winners[0], 0) if winners else 0,
        player_ids=[parsing.identifier(users.get(colour, {}).get("userId")) for colour in seats],
        facts=facts,
        positions=encode(positions) if positions else None,
    )
    return parsing.one_game(source, game, inspections)


def _follow(
    events: list[Any], initial: dict[str, Any], seats: dict[Any, int], board: ColonistBoard | None
) -> _History:
    history = _History(entries=set(map(int, initial.get("gameLogState", ()))))
    shown, away, elapsed = dict(initial.get("diceState", ())), set[str](), 0.0
    for event in events:
        change = event.get("stateChange", {})
        if "input" in event:
            elapsed += event["input"].get("deltaS", 0)
        if "diceState" in change:
            shown.update(change["diceState"])
        log, receipts = change.get("gameLogState") or {}, None
        for name in sorted(log, key=int) if len(log) > 1 else log:
            if (number := int(name)) in history.entries:
                continue
            history.entries.add(number)
            text = (log[name] or {}).get("text") or {}
            kind = text.get("type")
            if kind == _ROLL:
                faces = [text.get("firstDice"), text.get("secondDice")]
                history.pairs.append(parsing.checked_faces(faces, f"log entry {number}"))
                history.dice_state_agrees &= faces == [shown.get("dice1"), shown.get("dice2")]
                history.seats.append(seats.get(text.get("playerColor"), 0))
                history.connected.append(str(text.get("playerColor")) not in away)
                history.elapsed.append(elapsed)
                history.snapshots.append(board.snapshot() if board else None)
                history.receipts.append(receipts := [0] * len(seats))
            elif kind == _RECEIPT and receipts:
                receipts[seats[text["playerColor"]] - 1] += len(text["cardsToBroadcast"])
        if "playerStates" in change:
            for colour, player in change["playerStates"].items():
                if "isConnected" in player:
                    (away.discard if player["isConnected"] else away.add)(colour)
                    history.ever_away |= away
        if board:
            board.update(change)
    return history


def _mode(settings: dict[str, Any]) -> str:
    dice, variant = settings.get("diceSetting"), settings.get("modeSetting")
    mode = _MODES.get(dice, f"colonist-dice-{dice!s:.20}")
    # Some expansions let a player choose a roll, so the operator must say which rule holds.
    return f"{mode}-in-game-mode-{variant!s:.20}" if variant else mode


def _who_played(history: _History, seats: dict[Any, int], users: dict[Any, Any]) -> list[Fact]:
    # `isBot` is written after the game. A seat that once lost its connection began as a person.
    kinds = [""] * (len(seats) + 1)
    for colour, seat in seats.items():
        if "isBot" in users.get(colour, ()):
            bot = users[colour]["isBot"] and str(colour) not in history.ever_away
            kinds[seat] = "bot" if bot else "person"
    rollers = np.where(history.connected, np.array(kinds)[history.seats], "")
    return facts_where(PLAYED_BY, {kind: rollers == kind for kind in ("person", "bot")})


def _after(start: datetime | None, seconds: float) -> datetime | None:
    return start + timedelta(seconds=seconds) if start else None


def _inspect_tally(game_id: str, stated: list[Any], totals: list[int]) -> Inspection:
    counts = Counter(totals)
    differing = [
        f"{count!r:.12} of total {total} where the log has {counts[total]}"
        for total, count in zip(parsing.CATAN_DICE.totals, stated, strict=True)
        if count != counts[total]
    ]
    reason = f"The game's summary counts {'; '.join(differing[:3])}. Save the replay again."
    return Inspection(TALLY_CHECK, 1, [SetAside(game_id, "diceStats", reason)] if differing else [])


def _inspect_income(
    game_id: str, positions: Positions, totals: list[int], receipts: list[list[int]]
) -> Inspection:
    compared = enumerate(zip(paid_by(positions, totals), receipts, strict=True), 1)
    failures = [
        SetAside(game_id, f"roll {roll}", f"The seats received {got}, but the board owed {owed}.")
        for roll, (owed, got) in compared
        if owed != got
    ]
    return Inspection(INCOME_CHECK, len(totals), failures)


READER = Reader(FORMAT, recognises, read)
