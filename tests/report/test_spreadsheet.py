import csv
import io

import numpy as np
import pytest

from diceaudit.report.document import Code, Column, Details, Document, Span, Table
from diceaudit.report.spreadsheet import safe_cell, to_csv, to_csv_files
from diceaudit.wording import percent


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", " =1", "\n=1"])
def test_text_never_starts_a_formula(text):
    assert safe_cell(text) == safe_cell(Code(text)) == f"'{text}"


def test_numbers_stay_numbers():
    cells = [-3, np.int64(70_000_000_000), -0.25, None, "007"]
    assert [safe_cell(cell) for cell in cells] == ["-3", "70000000000", "-0.25", "", "007"]


def test_csv_has_every_row_with_its_unrounded_values():
    rows = [['a,"b"\nc', 0.123456, Span(0.1, None)], ["d", None, None]]
    table = Table("T", ["=Id", Column("Share", percent), Column("Range", percent)], rows, limit=1)
    assert list(csv.reader(io.StringIO(to_csv(table)))) == [
        ["'=Id", "Share", "Range: low", "Range: high"],
        ['a,"b"\nc', "0.123456", "0.1", ""],
        ["d", "", "", ""],
    ]


def test_files_have_distinct_names_that_stay_in_their_folder():
    table = Table("../../Totals", ["A"], [["b"]])
    document = Document("T", [table, Details("More", [table], in_pdf=False)])
    assert list(to_csv_files(document)) == ["totals.csv", "totals-2.csv"]
