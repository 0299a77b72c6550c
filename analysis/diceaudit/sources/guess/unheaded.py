"""Tables with no header, which are read only where their shape leaves no doubt."""

from itertools import pairwise

from diceaudit.errors import InputError
from diceaudit.rolls.values import items_in, rolled
from diceaudit.sources.guess import bare, counts_down, roll_rows, series
from diceaudit.sources.guess.column import SampledColumn
from diceaudit.sources.guess.roles import EVERY_COLUMN, Roles, find_context
from diceaudit.sources.guess.tidy import option
from diceaudit.sources.tables.layout import TableLayout

_NARROWEST_RUN = 5
_WIDEST_RECORD = 12
_FEWEST_BESIDE_A_SLIP = 3


def unheaded_layout(roles: Roles) -> TableLayout:
    body = roles.table.body
    columns = [column for column in roles.table.columns if column.filled]
    roles.given.discard("total")  # `--column total=` is about a header, and there is none.
    if len(columns) == 1 and _holds_one_roll(columns[0], roles):
        roles.take("total", columns)
        return roll_rows.layout(roles)
    if len(columns) < 2:
        return bare.layout(roles)
    if counts := counts_down.column_per_game(roles):
        return counts
    numeric = [column for column in columns if column.is_numeric]
    if numeric and "total" in roles.for_every_column:
        return series.down_columns(roles, numeric)
    while len(columns) > 2 and _is_remarks(columns[-1]):
        columns.pop()
    width = columns[-1].position + 1
    full = sum(sum(map(bool, row.cells[:width])) == len(columns) for row in body)
    regular = full >= 0.8 * len(body)
    labelled = any(cell.endswith((":", ")")) and "(" not in cell for cell in body[0].cells[:3])
    if len(body) == 1 or not regular or labelled or "rolls" in roles.for_every_column:
        return bare.layout(roles)
    return _regular(roles)


def _holds_one_roll(column: SampledColumn, roles: Roles) -> bool:
    if column.holds_faces(roles.dice):
        return len(column.cells) > 1
    single = all(len(items_in(cell)) == 1 and ":" not in cell for cell in set(column.filled))
    return single and column.is_numeric and not bare.is_digits(column.filled)


def _regular(roles: Roles) -> TableLayout:
    """Rows of one length: either lines of rolls, or records whose columns can be told apart."""
    table, dice = roles.table, roles.dice
    find_context(roles)
    spare = [column for column in roles.spare if not _is_remarks(column)]
    words = [column for column in spare if not column.is_numeric and not column.holds_pairs]
    numbers = [column for column in spare if column not in words]
    if not numbers:
        raise table.raw.no_rolls("it has no column of whole numbers.")
    fitting = all(column.fits_totals(dice) for column in numbers)
    steady = len(table.body) > 4 and any(c.counts_up() or c.comes_in_runs for c in numbers[:3])
    wide = len(numbers) >= (3 if table.sections else _NARROWEST_RUN)
    rolls = fitting or len(numbers) > _WIDEST_RECORD or _one_die(numbers)
    if wide and rolls and not steady and words in ([], spare[:1]) and not roles.found:
        return bare.layout(roles)
    if len(words) == 1:
        roles.take("game_id" if words[0].comes_in_runs else "player_name", words)
    if len(numbers) > 1 and len(table.body) > 2 and numbers[0].counts_up(roles.game):
        roles.take("roll_index", [numbers.pop(0)])
    faces = numbers[: dice.count]
    as_faces = len(faces) == dice.count > 1 and all(_but_for_slips(c, 1, dice.sides) for c in faces)
    as_totals = numbers[0].fits_totals(dice) or _but_for_slips(
        numbers[0], dice.lowest, dice.highest
    )
    summed = len(numbers) == dice.count + 1 and numbers[-1].sums(faces)
    if len(words) <= 1 and as_faces and (summed or len(numbers) == dice.count):
        roles.take_faces(faces)
        roles.take("total", numbers[dice.count :])
    elif len(words) <= 1 and len(numbers) == 1 and (as_totals or not words):
        roles.take("total", numbers)
    else:
        raise _doubt(roles, numbers, fitting and not roles.found)
    return roll_rows.layout(roles)


def _is_remarks(column: SampledColumn) -> bool:
    """Words after the odd roll, as in `Tuck 7 (robber)`, which cast no doubt on it."""
    return column.is_sparse and all(rolled(f"1 ({cell})") == 1 for cell in column.filled)


def _but_for_slips(column: SampledColumn, low: int, high: int) -> bool:
    """Even the shortest notes may hold one typo."""
    fitting = sum(low <= number <= high for number in column.numbers)
    return column.within(low, high) or fitting == len(column.filled) - 1 >= _FEWEST_BESIDE_A_SLIP


def _one_die(columns: list[SampledColumn]) -> bool:
    """Read as rolls, such lines are set aside with the rule that they need."""
    return len(columns) != 11 and all(
        column.within(1, 20) and len(set(column.cells)) > 2 for column in columns
    )


def _doubt(roles: Roles, numbers: list[SampledColumn], all_fit: bool) -> InputError:
    dice, table = roles.dice, roles.table
    answers = []
    if all_fit:
        answers.append(
            ("If every number is a roll, line by line", f"--column rolls={EVERY_COLUMN}")
        )
        answers.append(("If each column is a game or a die", f"--column total={EVERY_COLUMN}"))
    pairs = [list(pair) for pair in pairwise(c for c in numbers if c.fits_faces(dice))]
    pairs.sort(key=lambda pair: not any(column.sums(pair) for column in numbers))
    for first, second in pairs[: dice.count == 2]:
        both = f"{option('die1', first)} {option('die2', second)}"
        answers.append((f"If {first} and {second} are the dice", both))
    totals = [column for column in numbers if column.fits_totals(dice)]
    answers += [(f"If {column} is the roll", option("total", column)) for column in totals[:4]]
    if not answers:
        return table.raw.no_rolls(
            f"it has no header, and no column fits {dice}. Add a header row, or --rule if the "
            "dice are others."
        )
    return table.raw.ask("it has no header to say what its columns are", *answers)
