"""Gathers each game's counts, once however often the table repeats them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from diceaudit.errors import InputError
from diceaudit.rolls.games import MAX_ROLLS_PER_GAME
from diceaudit.rolls.remarks import Remarks
from diceaudit.rolls.schema import GROUP_PREFIX
from diceaudit.rolls.table import RollCells, RollParts
from diceaudit.rolls.values import count_of, is_missing, shown, whole
from diceaudit.sources import limits
from diceaudit.sources.guess.column import SampledColumn
from diceaudit.sources.guess.roles import Roles
from diceaudit.sources.guess.roll_rows import described
from diceaudit.sources.tables.layout import TableLayout
from diceaudit.sources.tables.raw import ROWS_PER_PART


class WrittenCount(NamedTuple):
    """One count, as written."""

    game: str
    player: str
    line: int
    dice: tuple[str, ...]
    times: str
    about: dict[str, str]


class _Game:
    __slots__ = ("about", "by_player", "fault", "line", "lines")

    def __init__(self, first: WrittenCount) -> None:
        self.line, self.about, self.fault = first.line, first.about, ""
        self.lines: dict[tuple[str, ...], int] = {}
        self.by_player: dict[str, dict[tuple[str, ...], int]] = {}

    def add(self, entry: WrittenCount, adds_up: bool, remarks: Remarks) -> None:
        count = count_of(entry.times)
        counts = self.by_player.setdefault(entry.player, {})
        dice = _canonical(entry.dice)
        if entry.about != self.about:
            self._reconcile(entry)
        if all(map(is_missing, dice)):
            if count:
                what = entry.times if count < 0 else "a count, but no roll beside it"
                self._reject(entry.line, f"The row has {what}. Correct it, or the --rule.")
        elif count < 0:
            self._reject(
                entry.line, f"The count {shown(entry.times)} is not a whole number. Correct it."
            )
        elif adds_up or dice not in counts:
            counts[dice] = counts.get(dice, 0) + count
            self.lines.setdefault(dice, entry.line)
        elif counts[dice] != count:
            self._reject(
                entry.line,
                f"{'+'.join(dice)} is counted as both {counts[dice]} and {count}. "
                "Keep one, or give each game its own id.",
            )
        elif dice == next(iter(counts)):
            remarks.add("Repeated counts count once", [entry.line])

    def counts(self, remarks: Remarks) -> dict[tuple[str, ...], int]:
        first, *others = self.by_player.values()
        alike = sum(other == first for other in others)
        if others and alike == len(others):
            remarks.add("Counts repeated on each player's row count once", [self.line])
        elif others:
            # Copies with a slip in one agree nearly everywhere; players' own counts do not.
            if any(_nearly_equal(a, b) for a, b in pairwise([first, *others])):
                self._reject(
                    self.line,
                    "The players' rows repeat the game's counts, but disagree. "
                    "Correct the one that differs.",
                )
            remarks.add("Each player's own counts were added up", [self.line])
            first = dict(sum(map(Counter, others), Counter(first)))
        if sum(first.values()) > MAX_ROLLS_PER_GAME:
            self._reject(
                self.line,
                f"The counts add up to more than the limit of "
                f"{MAX_ROLLS_PER_GAME:,} rolls in a game. Split it.",
            )
        return {dice: count for dice, count in first.items() if count}

    def _reconcile(self, entry: WrittenCount) -> None:
        """A fact that differs between a game's rows cannot be tied to its rolls."""
        self.about = dict(self.about)
        for role, cell in entry.about.items():
            if cell in ("", self.about[role]):
                continue
            if role.startswith(GROUP_PREFIX):
                self.about[role] = ""
            elif role == "rule" and self.about[role]:
                self._reject(entry.line, "The game's rule changes. Give each rule its own game.")
            elif role == "completed" or not self.about[role]:
                self.about[role] = cell

    def _reject(self, line: int, fault: str) -> None:
        if not self.fault:
            self.line, self.fault = line, fault


def counts_layout(
    roles: Roles,
    entries: Callable[[Remarks], Iterator[WrittenCount]],
    dice: list[str],
    where: str,
    read: list[SampledColumn],
    adds_up: bool = False,
) -> TableLayout:
    """`dice` are the roles of each entry's dice; with `adds_up`, a roll may have many entries."""
    label = roles.table.raw.label

    def parts(remarks: Remarks) -> RollParts:
        games: dict[str, _Game] = {}
        for number, entry in enumerate(entries(remarks)):
            if number > limits.MAX_SHEET_CELLS:
                raise InputError(
                    f"{label} holds more than {limits.MAX_SHEET_CELLS:,} counts. Split it."
                )
            if entry.game not in games:
                games[entry.game] = _Game(entry)
            games[entry.game].add(entry, adds_up, remarks)
        return _parts(label, games.items(), dice, remarks)

    return described(
        roles, TableLayout(parts, f"counts only: {where}", counts_only=True, pairs=True), read
    )


def _parts(
    label: str, games: Iterable[tuple[str, _Game]], dice: list[str], remarks: Remarks
) -> RollParts:
    lines: list[int] = []
    columns: dict[str, list[str]] = {}
    rolls = sent = 0
    for name, game in games:
        counts = game.counts(remarks)
        if game.fault:
            counts = {("1",) * len(dice): 1}
        rolls += sum(counts.values())
        if rolls > limits.MAX_COUNTED_ROLLS:
            raise InputError(
                f"{label} counts more than {limits.MAX_COUNTED_ROLLS:,} rolls. Split it."
            )
        for role, cell in (game.about | {"game_id": name, "fault": game.fault}).items():
            columns.setdefault(role, []).extend([cell] * len(counts))
        for position, role in enumerate(dice):
            columns.setdefault(role, []).extend(roll[position] for roll in counts)
        columns.setdefault("count", []).extend(map(str, counts.values()))
        lines += [game.line] * len(counts) if game.fault else [game.lines[roll] for roll in counts]
        if len(lines) >= ROWS_PER_PART or rolls - sent >= 10 * ROWS_PER_PART:
            yield partial(RollCells.of, lines, columns)
            lines, columns, sent = [], {}, rolls
    if lines:
        yield partial(RollCells.of, lines, columns)


@lru_cache(maxsize=1024)
def _canonical(dice: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(str(whole(cell)) if whole(cell) >= 0 else cell for cell in dice)


def _nearly_equal(first: dict[tuple[str, ...], int], second: dict[tuple[str, ...], int]) -> bool:
    rolls = first.keys() | second.keys()
    differing = sum(first.get(roll, 0) != second.get(roll, 0) for roll in rolls)
    return differing <= len(rolls) // 5
