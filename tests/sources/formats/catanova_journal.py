"""Writes invented games as a Catanova database of any generation."""

import json
import sqlite3
import zlib
from contextlib import closing
from datetime import datetime, timedelta
from hashlib import sha256

from tests.sources.formats.table_game import CORNERS, NUMBERS, resource_of, touching

RESOURCES = ["wood", "brick", "sheep", "wheat", "ore"]
START = datetime(2026, 3, 1, 18)
NAME, TOKEN, HIDDEN_CARD = "Zed rolled 6 + 6 = 12.", "token-hash-of-a-seat", "victoryPoint"
COLUMNS = [
    "room_id TEXT",
    "revision INTEGER",
    *(f"{name} TEXT" for name in ("command_id", "actor", "action", "previous_hash", "state_hash")),
    *(f"{name} TEXT" for name in ("state", "public_entry", "actor_kind", "participants", "phase")),
    "dice_total INTEGER",
    "state_z BLOB",
    "board_hash TEXT",
]
BOARD = {
    "hexes": [
        {
            "id": tile,
            "terrain": RESOURCES[resource_of(tile)] if number else "desert",
            "number": number,
            "vertices": [corner for corner in range(len(CORNERS)) if tile in touching(corner)],
        }
        for tile, number in enumerate(NUMBERS)
    ]
}


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def hashed(text):
    return sha256(text.encode()).hexdigest()


def moves(turns, mode="balanced", *, opening="start", won=True, prefix="seat"):
    """One game as (kind, seat, state): the opening, then a roll and an end for each turn."""
    ids = [f"{prefix}-{seat + 1}" for seat in range(len(turns[0].before.hands))]

    def state(table, turn, **more):
        players = [
            {"id": id_, "name": NAME, "hand": dict(zip(RESOURCES, hand, strict=True))}
            | {"cards": [HIDDEN_CARD]}
            for id_, hand in zip(ids, table.hands, strict=True)
        ]
        buildings = {
            str(corner): {"player": ids[seat], "kind": ["settlement", "city"][size - 1]}
            for corner, (seat, size) in table.buildings.items()
        }
        bank = dict(zip(RESOURCES, table.bank, strict=True))
        return (
            {"schema": 1, "ruleset": "base-3-4-v1", "board": None, "players": players}
            | {"bank": bank, "buildings": buildings, "robber": table.robber, "turn": turn}
            | {"phase": "actions", "winner": None, **({"diceMode": mode} if mode else {}), **more}
        )

    listed = [(opening, 0, state(turns[0].before, 1))]
    for number, turn in enumerate(turns, 1):
        dice = {"dice": turn.pair}
        if mode == "balanced":
            dice["balancedDice"] = {"remaining": turn.deck, "lastTotal": sum(turn.pair)}
        listed.append(("roll", turn.seat, state(turn.paid, number, **dice)))
        listed.append(("endTurn", turn.seat, state(turn.after, number + 1, **dice)))
    if won:
        listed[-1][2].update(phase="finished", winner=ids[1])
    return listed


def write_journal(path, rooms, generation=5):
    """`rooms` gives each room's id and its games. Seat 2 is a guest, and seat 3 a bot."""
    width = {1: 9, 2: 9, 3: 11}.get(generation, 15)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            "PRAGMA synchronous = OFF;"
            f"CREATE TABLE game_events ({', '.join(COLUMNS[:width])},"
            " PRIMARY KEY (room_id, revision));"
            "CREATE TABLE games (room_id TEXT PRIMARY KEY, state TEXT);"
            "CREATE TABLE seats (id TEXT PRIMARY KEY, room_id TEXT, token_hash TEXT, name TEXT"
            f"{', user_id TEXT, bot INTEGER' if generation > 1 else ''});"
        )
        if generation > 1:
            database.execute("CREATE TABLE match_records (room_id TEXT, revision INTEGER)")
            database.execute(
                "CREATE TABLE archived_matches (source_room_id TEXT, revision INTEGER)"
            )
        if generation > 3:
            database.execute("CREATE TABLE journal_boards (hash TEXT PRIMARY KEY, board TEXT)")
            _insert(database, "journal_boards", [hashed(compact(BOARD)), compact(BOARD)])
        for room, games in rooms.items() if isinstance(rooms, dict) else rooms:
            _write_room(database, room, games, generation, width)
    return path


def _write_room(database, room, games, generation, width):
    revision, previous, board = 0, None, compact(BOARD)
    for game in games:
        revision += 4
        ids = [player["id"] for player in game[0][2]["players"]]
        for step, (kind, seat, state) in enumerate(game):
            revision += 1
            bare = compact(state)
            whole = bare.replace('"board":null', f'"board":{board}', 1)
            at = (START + timedelta(seconds=10 * step)).isoformat(timespec="milliseconds") + "Z"
            entry = {"kind": kind, "at": at, "lines": [NAME]}
            actor = "bot" if seat == 2 else "timer" if step == 3 else "human"
            if actor == "timer":
                entry["automatic"] = True
            members = [
                {"id": id_, "accountType": {0: "permanent", 1: "guest"}.get(rank)}
                for rank, id_ in enumerate(ids)
            ]
            row = [room, revision, f"{actor}-{step}", ids[seat], compact({"kind": kind}), previous]
            row += [previous := hashed(whole), {4: "", 5: "{}"}.get(generation, whole)]
            row += [compact(entry), actor, compact(members[::-1]) if kind == "start" else None]
            row += [None, None, zlib.compress(bare.encode(), wbits=-15), hashed(board)]
            _insert(database, "game_events", row[:width])
        for rank, id_ in enumerate(ids):
            account = ["account-1" if rank == 0 else None, rank == 2] if generation > 1 else []
            _insert(database, "seats", [id_, room, TOKEN, NAME, *account])
        if generation > 1:
            summaries = "match_records" if game is games[-1] else "archived_matches"
            _insert(database, summaries, [room, revision])
    _insert(database, "games", [room, whole])


def _insert(database, table, row):
    database.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
