from datetime import date, datetime, time

import openpyxl
import pytest

from diceaudit.errors import InputError
from tests.sources.written import read_path, write_xlsx


def test_typed_cells_and_row_numbers(tmp_path):
    rows = [
        [],
        [None, "Club"],
        [None, "Game", "Date", "Time", "Roll", "Finished"],
        [None, 1, date(2024, 3, 4), time(18, 30), 7.0, False],
        [None, 2, date(2024, 3, 4), time(18, 31), 3.6, True],
    ]
    result = read_path(write_xlsx(tmp_path / "t.xlsx", {"Rolls": rows}))
    game = result.games["1"]
    assert (game.started_at, game.completed) == (datetime(2024, 3, 4, 18, 30), False)
    assert result.set_aside["2"].place == "row 5"


def test_each_sheet_is_a_table_and_summaries_do_not_count_twice(tmp_path):
    sheets = {
        "About": [["Our dice"]],
        "May": [["roll"], [7], [4]],
        "June": [[8], [9]],
        "Summary": [["total", "count"], *([total, 1] for total in range(2, 13))],
        "Old": [["roll"], [2]],
        "Odd": [["player", "points"], ["Ann", 5]],
    }
    result = read_path(write_xlsx(tmp_path / "t.xlsx", sheets, hidden=["Old"]))
    assert result.totals == {"t/May": [7, 4], "t/June": [8, 9]}
    for said in ("'About' holds no rolls", "sheet 'Summary' were left out", "'Old' is hidden"):
        assert said in result.notes
    (message,) = result.skipped
    assert "sheet 'Odd', is ambiguous" in message


def test_a_pair_that_the_spreadsheet_took_for_a_date_is_a_bad_row(tmp_path):
    rows = [["dice"], ["3+4"], [date(2024, 3, 4)], ["1+2"]]
    result = read_path(write_xlsx(tmp_path / "t.xlsx", {"S": rows}))
    assert result.column("indexes") == {"t": [1, 3]}
    assert "read as missing on row 3" in result.notes


def test_one_far_off_cell_is_refused_in_bounded_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 7
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="past the limits for a spreadsheet"):
        read_path(tmp_path / "t.xlsx")
