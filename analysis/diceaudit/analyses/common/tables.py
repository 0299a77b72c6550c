"""Result tables: one pandas DataFrame each, complete and unrounded.

The CSV files and the tables of the report are both made from them.
"""

from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from diceaudit.analyses.common.findings import ClassicalTest, Compared, Interval, Rate
from diceaudit.finding import rounded
from diceaudit.report.document import Table

if TYPE_CHECKING:
    from pandas import DataFrame

Frames = Mapping[str, "DataFrame"]
PageTables = Mapping[str, Table]
"""By topic, which ends the name of the table's own CSV file."""
Rows: TypeAlias = Iterable[Sequence[Any]] | pa.Table

_TYPES: dict[Any, tuple[pa.DataType, str]] = {
    int: (pa.int64(), "int64"),
    int | None: (pa.int64(), "Int64"),
    float: (pa.float64(), "float64"),
    bool: (pa.bool_(), "bool"),
    str: (pa.string(), "string"),
    date: (pa.date32(), "datetime64[ms]"),
}
RANGE: dict[str, Any] = dict.fromkeys(("expected", "normal_low", "normal_high"), float)
RATIO: dict[str, Any] = dict.fromkeys(("ratio", "ratio_low", "ratio_high"), float)
RATE: dict[str, Any] = {"rolls": int, "observed": int, **RANGE, **RATIO}
COMPARED: dict[str, Any] = {"observed": float, **RANGE, "expected_standard_error": float}
TEST: dict[str, Any] = {
    "method": str,
    "statistic": float,
    "degrees_of_freedom": int,
    "p_value": float,
    "sparse": bool,
}


@dataclass(frozen=True)
class ResultTable:
    name: str
    columns: Mapping[str, Any]
    """Each with its Python type. Only `int` and `bool` columns may not hold None."""
    rows: Callable[[Any, Any], Rows]

    def __post_init__(self) -> None:
        if odd := [name for name, kind in self.columns.items() if kind not in _TYPES]:
            raise TypeError(f"In the table {self.name}, {odd[0]} needs one of {list(_TYPES)}.")

    def part(self, data: Any, found: Any) -> pa.Table:
        """One cohort's rows. Arrow holds them for now, as a DataFrame is slow to make."""
        rows = self.rows(data, found)
        if isinstance(rows, pa.Table):
            return rows.rename_columns(self._schema.names).cast(self._schema)
        columns = [list(column) for column in zip(*rows, strict=True)]
        return pa.table(columns, schema=self._schema) if columns else self._schema.empty_table()

    def frame(self, rows: pa.Table) -> "DataFrame":
        from pandas import StringDtype

        types = {"cohort": str, **self.columns}
        frame = rows.to_pandas(date_as_object=False, types_mapper={pa.string(): StringDtype()}.get)
        for name, found in frame.dtypes.items():  # Casting the whole frame is four times slower.
            if found != (wanted := _TYPES[types[name]][1]):
                frame[name] = frame[name].astype(wanted)
        return frame

    def over_cohorts(self, parts: Mapping[str, pa.Table]) -> "DataFrame":
        """Each cohort's label becomes the first column, `cohort`."""
        labelled = [
            rows.add_column(0, "cohort", pa.repeat(label, len(rows)))
            for label, rows in (parts or {"": self._schema.empty_table()}).items()
        ]
        return self.frame(pa.concat_tables(labelled))

    @property
    def _schema(self) -> pa.Schema:
        return pa.schema([(name, _TYPES[kind][0]) for name, kind in self.columns.items()])


def result_table(**columns: Any) -> Callable[[Callable[[Any, Any], Rows]], ResultTable]:
    """Makes a table, of the same name, from a function of a cohort's data and findings."""
    return lambda rows: ResultTable(rows.__name__, columns, rows)


def records(frame: "DataFrame") -> list[Any]:
    """The rows as named tuples of Python values, with None for what is missing.

    They are rounded as findings.json is, so that a page words a number in one way throughout.
    """
    columns = []
    for _, column in frame.items():
        values = (column.dt.date if column.dtype.kind == "M" else column).tolist()
        pairs = zip(values, column.array.isna().tolist(), strict=True)
        columns.append([None if missing else rounded(value) for value, missing in pairs])
    return list(map(_row_type(tuple(frame.columns))._make, zip(*columns, strict=True)))


@cache
def _row_type(names: tuple[str, ...]) -> Any:
    return namedtuple("Row", names, rename=True)


def ratio_cells(ratio: Interval | None) -> tuple[float | None, ...]:
    return (ratio.estimate, ratio.low, ratio.high) if ratio else (None,) * 3


def rate_cells(rate: Rate) -> tuple[Any, ...]:
    return rate.trials, rate.observed, rate.expected, rate.low, rate.high, *ratio_cells(rate.ratio)


def compared_cells(value: Compared) -> tuple[float, ...]:
    return value.observed, value.expected, value.low, value.high, value.standard_error


def classical_cells(test: ClassicalTest) -> tuple[Any, ...]:
    return tuple(getattr(test, name) for name in TEST)
