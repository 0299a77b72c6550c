"""Decides how a table holds its dice. Where that is in doubt it asks."""

import re

from diceaudit.errors import InputError
from diceaudit.rolls.values import whole
from diceaudit.rules import Dice
from diceaudit.sources.contract import Hints
from diceaudit.sources.fit import likely_dice
from diceaudit.sources.guess import bare, counts_across, counts_down, named_dice, roll_rows, series
from diceaudit.sources.guess.column import SampledColumn
from diceaudit.sources.guess.expansion import find_event_die
from diceaudit.sources.guess.headers import dice_named, is_never_dice
from diceaudit.sources.guess.roles import EVERY_COLUMN, Roles, find_context, find_index, given_roles
from diceaudit.sources.guess.tabletop import layout as tabletop
from diceaudit.sources.guess.tidy import TidiedTable, option
from diceaudit.sources.guess.unheaded import unheaded_layout
from diceaudit.sources.tables.layout import TableLayout

_BESIDE_SERIES = {"roll_index", "order", "rolled_at", "clock", "count"}
_MOST_DICE_IN_A_ROLL = 5
_ROWS_TO_TELL_FACES = 6
_MOST_COINS = 12
_FRACTION = re.compile(r"\d{1,6}\.\d{2,}")
_A_PLAYER = r"(player|seat|p)\d+"


def layout_of(table: TidiedTable, hints: Hints) -> TableLayout:
    if not table.body:
        raise table.raw.no_rolls("it has no rows of numbers.")
    roles = given_roles(table, hints)
    if not table.headed and not roles.found.keys() & {"total", "die1", "rolls", "counts"}:
        return unheaded_layout(roles)
    if _is_titled_list(roles):
        return bare.layout(roles)
    find_event_die(roles)
    find_context(roles)
    if "nonce" in roles.found:
        from diceaudit.sources.guess import bets

        if history := bets.layout(roles):
            return history
    _refuse_fractions(roles)
    # A proof is of the whole roll, which a session would part into single dice.
    one_roll = roles.has_proofs and len(named_dice.faces(roles)) > 2
    return (
        (None if one_roll else tabletop.layout(roles))
        or _lists(roles)
        or counts_across.under_headers(roles)
        or counts_down.column_per_game(roles)
        or _numbered_rolls(roles)
        or named_dice.layout(roles)
        or _unnamed_dice(roles)
    )


def _refuse_fractions(roles: Roles) -> None:
    """A betting site's draws. The whole numbers beside them are no dice."""
    named = [column for column in roles.named("total") if column.filled]
    drawn = [c for c in named if c.mostly(sum(map(bool, map(_FRACTION.fullmatch, c.filled))))]
    if (
        drawn
        and drawn == named
        and not drawn[0].mostly(len(drawn[0].numbers))
        and not (named_dice.faces(roles) or "total" in roles.found)
    ):
        raise roles.table.raw.no_rolls(
            f"{drawn[0]} has fractions such as {drawn[0].filled[0]}, and such draws are not "
            "supported. If they are equally likely, number them from 1 in a column named for "
            "their die: 0.00 to 99.99 become 1 to 10000, under the header d10000. To verify "
            "bets, add the columns server_seed, client_seed and nonce."
        )


def _is_titled_list(roles: Roles) -> bool:
    """Whether the one header is just a title, over lines of rolls."""
    if roles.found or len(roles.spare) != 1 or roles.table.raw.headers is not None:
        return False
    (column,), dice = roles.spare, roles.dice
    if column.role not in (None, "total") or not column.lists or _is_keyed(column):
        return False
    one_roll = column.holds_pairs and len(column.lists[0]) <= _MOST_DICE_IN_A_ROLL
    return not (one_roll and len(column.cells) > 1) and not _could_be_counts(column, dice)


def _is_keyed(column: SampledColumn) -> bool:
    """Whether its lists are like `2:1, 3:4`."""
    return all(":" in item for items in column.lists for item in items)


def _lists(roles: Roles) -> TableLayout | None:
    """A game to a row, with its rolls or its counts as a list in one cell."""
    found = roles.found
    if not found.keys() & {"total", "die1", "rolls", "counts"}:
        _find_list(roles)
    if "counts" in found:
        return counts_across.in_one_cell(roles)
    return series.in_one_cell(roles) if "rolls" in found else None


def _find_list(roles: Roles) -> None:
    listed = [c for c in roles.spare if c.role in ("total", "counts", "count") and c.lists]
    for column in listed:
        if column.role == "total" and not _is_keyed(column):
            one_roll = column.holds_pairs and len(column.lists[0]) <= _MOST_DICE_IN_A_ROLL
            if column.holds_faces(roles.dice) or (one_roll and column.key != "rolls"):
                return
            if _could_be_counts(column, roles.dice):
                raise _which_list(roles, column)
            roles.found["rolls"] = column
            return
    if not named_dice.faces(roles):
        roles.take("counts", listed)


def _could_be_counts(column: SampledColumn, dice: Dice) -> bool:
    lists = column.lists
    if any(len(items) != len(dice.totals) for items in lists):
        return False
    return len(lists) > 1 or any(whole(item) not in dice.totals for item in lists[0])


def _which_list(roles: Roles, column: SampledColumn) -> InputError:
    return roles.table.raw.ask(
        f"the lists in {column} could be rolls or counts",
        ("If they are rolls in order", option("rolls", column)),
        ("If they count each total", option("counts", column)),
    )


def _numbered_rolls(roles: Roles) -> TableLayout | None:
    """`Roll 1` to `Roll 70` are not seventy dice, but one game's rolls."""
    columns, dice = named_dice.faces(roles), roles.dice
    as_rolls = all(
        c.key.startswith(("roll", "throw", "wurf")) or c.key[1:].isdecimal() for c in columns
    )
    if roles.found.keys() & {"total", "die1"} or len(columns) < 2 or not as_rolls:
        return None
    if columns[0].key.startswith("d"):
        return None
    if len(columns) == dice.count and any(column.fits_faces(dice) for column in columns):
        return None
    if len(columns) <= _MOST_DICE_IN_A_ROLL and (
        any(total.sums(columns) for total in roles.named("total"))
        or not all(column.fits_totals(dice) for column in columns)
    ):
        return None
    return series.across_columns(roles, columns)


def _unnamed_dice(roles: Roles) -> TableLayout:
    """Columns under any names are dice only if every one of them fits."""
    dice = roles.dice
    find_index(roles)
    spare = [column for column in roles.spare if column.role not in ("notes", "count")]
    if len(spare) > 1 and len(spare[0].numbers) > 4 and spare[0].counts_up():
        roles.take("roll_index", [spare.pop(0)])
    numeric = [column for column in spare if column.is_numeric]
    if numeric and "total" in roles.for_every_column:
        return series.down_columns(roles, numeric)
    if numeric and "rolls" in roles.for_every_column:
        return series.in_turn(roles, numeric)
    if spare and all(dice_named(column.header) for column in spare) and numeric == spare:
        return series.down_columns(roles, spare)
    # Beside a game or a player, small numbers are as likely to be points or cards.
    alone = roles.found.keys() <= _BESIDE_SERIES and not any(is_never_dice(c.header) for c in spare)
    if spare and alone and roles.is_open("total"):
        as_faces = len(spare) == dice.count > 1 and all(c.fits_faces(dice) for c in spare)
        as_totals = all(column.fits_totals(dice) for column in spare)
        if as_faces and (not as_totals or len(roles.table.body) >= _ROWS_TO_TELL_FACES):
            roles.take_faces(spare)
            return counts_down.beside_dice(roles) or roll_rows.layout(roles)
        if as_totals and len(spare) == 1:
            roles.take("total", spare)
            return counts_down.beside_dice(roles) or roll_rows.layout(roles)
        if as_totals and not as_faces:
            return counts_down.per_die(roles, spare) or _games_or_players(roles, spare)
    raise _unexplained(roles, spare, alone)


def _games_or_players(roles: Roles, columns: list[SampledColumn]) -> TableLayout:
    """One player's rolls, taken as a game, would seem to break a deck's rule."""
    if roles.dice.count > 1 and not any(c.key.startswith(("game", "match")) for c in columns):
        as_players = f"--column rolls={EVERY_COLUMN}"
        if "order" in roles.found or all(re.fullmatch(_A_PLAYER, c.key) for c in columns):
            raise roles.table.raw.ask(
                f"columns such as {columns[0]} could be players or games",
                ("If they are players, who roll from left to right", as_players),
                ("If each is a game", f"--column total={EVERY_COLUMN}"),
            )
        roles.notes.append(f"If the columns are the players of one game, add {as_players}.")
    return series.down_columns(roles, columns)


def _unexplained(roles: Roles, spare: list[SampledColumn], alone: bool) -> InputError:
    table, dice = roles.table, roles.dice
    for column in spare:
        if column.lists and not column.holds_faces(dice):
            return _which_list(roles, column)
    for column in (c for c in table.columns if c.role == "total" and c.filled and c.is_time):
        return InputError(
            f"{table.raw.label} has dates under {column}: a spreadsheet turns 3-4 into one. "
            "Format the column as text and enter the dice again, or write them as 3+4."
        )
    answers = []
    key = table.columns[0]
    from_zero = key.numbers == list(range(len(key.cells))) and 2 < len(key.cells) <= _MOST_COINS
    if from_zero and (key.role == "total" or key.key == "heads"):
        coins = f"--rule independent:faces=0/1,count={key.numbers[-1]}"
        answers.append((f"If {key} lists the sums of dice marked 0 and 1, beside counts", coins))
    if alone and (likely := _other_dice(spare)) not in (None, dice):
        answers.append(
            (f"If each column is rolls of {likely}", f"--rule independent:dice={likely}")
        )
    faces = [column for column in spare if column.fits_faces(dice)]
    if len(faces) >= 2 and dice.count == 2:
        both = f"{option('die1', faces[0])} {option('die2', faces[1])}"
        answers.append((f"If {faces[0]} and {faces[1]} are the dice", both))
    totals = [column for column in spare if column.fits_totals(dice)]
    answers += [(f"If {column} is the roll", option("total", column)) for column in totals[:4]]
    if len(totals) > 1 and all(column in totals for column in spare if column.is_numeric):
        answers.append(("If each column is a game or a die", f"--column total={EVERY_COLUMN}"))
    absent = "".join(f" {note}" for note in roles.notes)
    if answers:
        return InputError(f"{table.raw.ask('no column is named as the dice', *answers)}{absent}")
    names = ", ".join(str(column) for column in table.columns[:12])
    return table.raw.no_rolls(
        f"no column is named as the dice, or fits {dice}. Its columns are {names}. If one is the "
        f"roll, add --column total=HEADER, and --rule if the dice are not {dice}.{absent}"
    )


def _other_dice(columns: list[SampledColumn]) -> Dice | None:
    numbers = [number for column in columns for number in column.numbers if 1 <= number <= 100]
    likely = numbers and likely_dice(min(numbers), max(numbers), sum(numbers) / len(numbers))
    return likely if likely and all(column.fits_totals(likely) for column in columns) else None
