"""A script that prints a workbook as JSON Lines: an object for each sheet, then its rows.

It runs in a process of its own, with capped memory, because the parser lays every sheet out in
full: one far-off cell in a tiny file would otherwise end the whole run.
"""

import contextlib
import json
import sys

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

TOO_LARGE = 3


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def _dump(path: str, memory_bytes: int, max_cells: int) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    with open(path, "rb") as stream:  # noqa: PTH123 - pathlib is slow to import
        workbook = CalamineWorkbook.from_filelike(stream)
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        hidden = about.visible != SheetVisibleEnum.Visible
        print(json.dumps({"name": about.name, "hidden": hidden}))
        if hidden:
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        max_cells -= sheet.height * sheet.width
        if max_cells < 0:
            sys.exit(TOO_LARGE)
        for number, row in enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1):
            cells = [_text(value) for value in row]
            if any(cells):
                print(json.dumps([number, cells]))


if __name__ == "__main__":
    _dump(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
