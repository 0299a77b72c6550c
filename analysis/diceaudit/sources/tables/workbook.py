"""Spreadsheets: xlsx, xlsb, xls and ods."""

import re
import resource
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from diceaudit.errors import InputError
from diceaudit.machine import MachineError, MachineFault, fault_in, fault_of_signal
from diceaudit.sources import limits, unpack
from diceaudit.sources.contract import Source
from diceaudit.sources.tables.raw import TextRow

_OLD_EXCEL = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_MAIN_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TOO_LARGE = 3


@dataclass(frozen=True)
class Sheet:
    name: str
    hidden: bool
    rows: list[TextRow] = field(default_factory=list)


def is_workbook(source: Source) -> bool:
    return source.head.startswith(_OLD_EXCEL) or not _MAIN_PARTS.isdisjoint(_part_sizes(source))


def read_sheets(source: Source) -> list[Sheet]:
    unpacked = sum(_part_sizes(source).values())
    if max(unpacked, source.path.stat().st_size) > limits.MAX_DOCUMENT_BYTES:
        raise InputError(
            f"{source.label} unpacks to more than the limit of "
            f"{limits.MAX_DOCUMENT_BYTES >> 20} MiB for a spreadsheet. Save it as CSV."
        )
    script = Path(__file__).with_name("sheet_dump.py")
    arguments = [str(source.path), str(limits.MAX_SHEET_MEMORY_BYTES), str(limits.MAX_SHEET_CELLS)]
    sheets: list[Sheet] = []
    with tempfile.TemporaryFile() as dump:
        try:
            done = subprocess.run(
                [sys.executable, "-P", script, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=dump,
                stderr=subprocess.PIPE,
                timeout=limits.MAX_SHEET_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise _too_large(source) from error
        starved = re.search(rb"memory allocation|MemoryError|limit exceeded", done.stderr)
        if fault := _machine_fault(done):
            raise MachineError(fault)
        if done.returncode == _TOO_LARGE or starved or dump.tell() > limits.MAX_DOCUMENT_BYTES:
            raise _too_large(source)
        if done.returncode:
            raise InputError(
                f"{source.label} is truncated, corrupt, protected by a password or not a "
                "spreadsheet. Open it and save it again, or save it as CSV."
            )
        dump.seek(0)
        for item in map(orjson.loads, dump):
            if isinstance(item, dict):
                sheets.append(Sheet(**item))
            else:
                sheets[-1].rows.append(TextRow(*item))
    return sheets


def _machine_fault(done: subprocess.CompletedProcess[bytes]) -> MachineFault | None:
    if not done.returncode:
        return None
    fault = fault_in(done.stderr.decode(errors="replace")) or fault_of_signal(-done.returncode)
    allowed, _ = resource.getrlimit(resource.RLIMIT_AS)
    # Past its own cap, the parser lacks memory because of the file.
    own_cap = allowed == resource.RLIM_INFINITY or allowed >= limits.MAX_SHEET_MEMORY_BYTES
    return None if fault == MachineFault.MEMORY and own_cap else fault


def _part_sizes(source: Source) -> dict[str, int]:
    if not unpack.is_zip(source):
        return {}
    try:
        with zipfile.ZipFile(source.path) as archive:
            return {item.filename: item.file_size for item in archive.infolist()}
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return {}  # Opened as an archive instead, it is named as corrupt.


def _too_large(source: Source) -> InputError:
    return InputError(
        f"{source.label} is past the limits for a spreadsheet ({limits.MAX_SHEET_CELLS:,} cells, "
        "counting the blanks between them). Delete stray far-off cells, or save it as CSV."
    )
