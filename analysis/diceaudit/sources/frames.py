"""Saves a DataFrame or an Arrow table as a file, so that it is read and checked as files are."""

import csv
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.errors import InputError
from diceaudit.sources.tables.raw import cell_text

_UNNAMED = re.compile(r"Unnamed: \d+(_level_\d+)?")
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def is_frame(value: object) -> bool:
    """Whether this is a table in memory: from pandas, Arrow, Polars or the like."""
    return _is_pandas(value) or hasattr(type(value), "__arrow_c_stream__")


def write_frame(frame: Any, path: Path) -> None:
    """Save the frame for `read_file`, whose messages count its rows from 1."""
    import pyarrow.parquet as pq

    try:
        labels, columns = _from_pandas(frame) if _is_pandas(frame) else _from_arrow(frame)
        names = _names(labels)
        table = pa.table(list(map(_plain, columns, names)), names=names)
    except (pa.ArrowException, UnicodeError) as error:
        raise InputError(
            f"The frame cannot be read as a table ({error}). Give it named columns of numbers, "
            "text and times."
        ) from error
    if len(table) and labels == list(range(len(labels))):
        # These are pandas' stand-ins for no header, which Parquet cannot do without.
        with path.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows(zip(*(c.to_pylist() for c in table.columns), strict=True))
    else:
        with path.open("wb") as stream:
            pq.write_table(table, stream)


def _is_pandas(value: object) -> bool:
    pandas = sys.modules.get("pandas")  # Whoever holds a DataFrame has imported it.
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def _from_arrow(frame: Any) -> tuple[list[Any], list[Any]]:
    table = pa.RecordBatchReader.from_stream(frame).read_all()
    kept = [at for at, name in enumerate(table.column_names) if not _UNNAMED_INDEX.fullmatch(name)]
    return [table.column_names[at] for at in kept], [table.column(at) for at in kept]


def _from_pandas(frame: Any) -> tuple[list[Any], list[Any]]:
    frame = frame.to_frame() if frame.ndim == 1 else frame
    labels = _one_level(frame.columns) if frame.columns.nlevels > 1 else list(frame.columns)
    own = [(label, _array(frame.iloc[:, at])) for at, label in enumerate(labels)]
    levels = [
        (name, _array(frame.index.get_level_values(at)))
        for at, name in enumerate(frame.index.names)
        if name is not None
    ]
    pairs = [level for level in levels if level not in own] + own
    return [label for label, _ in pairs], [column for _, column in pairs]


def _one_level(labels: Any) -> list[Any]:
    """The innermost labels, if the outer ones can be dropped without a change of meaning."""
    levels = [
        [part for part in label if part != "" and not _UNNAMED.fullmatch(str(part))] or [""]
        for label in labels
    ]
    inner = [parts[-1] for parts in levels]
    names_dice = len(set(inner)) == len(inner) and ("total" in inner or "die1" in inner)
    if not names_dice and (nested := [tuple(parts) for parts in levels if len(parts) > 1]):
        raise InputError(
            f"The frame's columns have several levels, as in {nested[0]!r}. Give each column one "
            "name, such as game_id, die1 and die2, or total."
        )
    return inner


def _array(values: Any) -> Any:
    """A pandas column in Arrow: as text, unless its type is one that Parquet is read in."""
    if values.dtype.name == "category":
        codes = values.array.codes
        return _array(values.array.categories).take(pa.array(codes, mask=codes < 0))
    sparse = values.dtype.name.startswith("Sparse")
    if not sparse and (values.dtype.kind in "biufM" or hasattr(values.dtype, "storage")):
        return pa.array(values, from_pandas=True)
    cells = zip(values.tolist(), values.isna().tolist(), strict=True)
    return pa.array([None if missing else _text(cell) for cell, missing in cells], pa.string())


def _text(cell: object) -> str:
    if isinstance(cell, np.ndarray | np.number | np.bool_):
        cell = cell.tolist()
    if isinstance(cell, list | tuple):
        return f"[{', '.join(map(_text, cell))}]"
    return cell_text(cell)


def _names(labels: list[Any]) -> list[str]:
    """Headers as a file had them, before pandas filled in the blanks and numbered the repeats."""
    names: list[str] = []
    for label in map(_text, labels):
        stem, _, number = label.rpartition(".")
        repeat = stem and number == str(names.count(stem)) != "0"
        names.append(stem if repeat else "" if _UNNAMED.fullmatch(label) else label)
    return names


def _plain(column: Any, name: str) -> Any:
    kind = column.type
    if pa.types.is_dictionary(kind):
        chunks = getattr(column, "chunks", [column])
        plain = [_plain(chunk.dictionary, name).take(chunk.indices) for chunk in chunks]
        return pa.chunked_array(plain or [pa.nulls(0)])
    if pa.types.is_run_end_encoded(kind):
        return _plain(pc.run_end_decode(column), name)
    if pa.types.is_floating(kind):
        return _from_floats(column, name)
    if pa.types.is_duration(kind):  # As a bare number it would pass for a date or a roll.
        return pc.binary_join_element_wise(column.cast(pa.string()), kind.unit, " ")
    return column.cast(pa.string()) if pa.types.is_string_view(kind) else column


def _from_floats(column: Any, name: str) -> pa.Array:
    """One blank turns a column of whole numbers into floats. This turns them back."""
    numbers = column.to_numpy(zero_copy_only=False)
    blank = np.isnan(numbers)
    exact = np.abs(numbers) < 2 ** (np.finfo(numbers.dtype).nmant + 1)
    if (rounded := np.isfinite(numbers) & ~exact).any():
        from diceaudit.sources.guess.headers import role_of

        if role_of(name) in ("game_id", "player_id", "player"):
            row = int(rounded.argmax())
            raise InputError(
                f"The frame's column {name!r} holds {numbers[row]} in row {row + 1}. Floats that "
                "large have lost digits, so different ids may look alike. Load the column as "
                f"text, as with dtype={{{name!r}: str}}."
            )
    whole = (np.abs(numbers.astype(np.float64)) < 2.0**63) & (numbers == np.trunc(numbers))
    integers = pa.array(np.where(whole, numbers, 0).astype(np.int64), mask=~whole)
    if (whole | blank).all():
        return integers
    others = pa.array(numbers, mask=blank).cast(pa.string())
    return pc.coalesce(integers.cast(pa.string()), others)
