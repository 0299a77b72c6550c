"""Seasons of games, written as tables, and what reading them should give."""

import random
import re
import shlex
from datetime import datetime, timedelta

import pytest

from diceaudit.errors import InputError

NOON = datetime(2025, 6, 4, 12)


def season(games=12, rolls=60, start=NOON, apart=600, pace=(15, 80), seats=(4,)):
    """Rows by game. Games overlap, and `id` counts their rolls as they happen."""
    rng, rows = random.Random(games * rolls), []
    for game in range(games):
        time, size = start + timedelta(seconds=apart * game), seats[game % len(seats)]
        for n in range(rolls):
            time += timedelta(seconds=rng.randint(*pace))
            dice = {"die1": rng.randint(1, 6), "die2": rng.randint(1, 6)}
            rows.append(dict(game_id=game, n=n + 1, seat=n % size + 1, size=size, at=time, **dice))
    for number, row in enumerate(sorted(rows, key=lambda row: row["at"]), 1):
        row["id"] = number
    return rows


def text(rows, **columns):
    """Each column is a key of the rows, or a function of one."""
    columns = {"game_id": "game_id", **columns, "die1": "die1", "die2": "die2"}
    columns = {header: how for header, how in columns.items() if how}
    cells = (
        [row[how] if isinstance(how, str) else how(row) for how in columns.values()] for row in rows
    )
    return "\n".join(",".join(map(str, line)) for line in [columns, *cells])


def truth(rows):
    games = {}
    for row in rows:
        games.setdefault(str(row["game_id"]), []).append(row["die1"] + row["die2"])
    return games


def shuffled(rows):
    return random.Random(1).sample(rows, len(rows))


def by_time(rows):
    return sorted(rows, key=lambda row: row["id"])


def is_whole(result, rows):
    return result.totals == truth(rows) and not any(result.column("indexes").values())


def offered(message):
    """Each option in a message, as the keywords of `read`."""
    options = re.findall(r"add --column (\S*?)\.(?: |$)", str(message))
    return [dict([shlex.split(option)[0].split("=")]) for option in options]


def answers(read, content):
    with pytest.raises(InputError, match="ambiguous") as question:
        read(content, dice="2d6")
    return [read(content, dice="2d6", **option) for option in offered(question.value)]
