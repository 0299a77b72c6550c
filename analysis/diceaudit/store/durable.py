"""Replacing a file so that a crash leaves either the old one or the new one, whole."""

import filecmp
import os
from contextlib import suppress
from pathlib import Path


def flush(path: Path) -> None:
    """Waits until a file, or a folder's list of files, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def move_into_place(draft: Path, target: Path) -> None:
    flush(draft)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(target)
    flush(target.parent)


def write_whole(target: Path, text: str) -> None:
    """Leaves the file untouched if it holds this text already."""
    data = text.encode()
    if target.is_file() and target.read_bytes() == data:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.draft")
    try:
        draft.write_bytes(data)
        move_into_place(draft, target)
    except OSError:
        with suppress(OSError):
            draft.unlink()
        raise


def same_files(one: Path, other: Path) -> bool:
    return one.is_file() and other.is_file() and filecmp.cmp(one, other, shallow=False)
