"""Opens gzip, zip and tar, within limits.

Members are copied, one at a time, to files that are named here. A member's own name is only ever
a label, so no name or link can lead out of the scratch folder.
"""

import gzip
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from diceaudit.errors import InputError
from diceaudit.sources import limits
from diceaudit.sources.contract import Source
from diceaudit.sources.discover import is_clutter

_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, ValueError)
_UNSUPPORTED = (NotImplementedError, RuntimeError)
_ALWAYS_ALLOWED_BYTES = 64 << 20
_BLOCK = 1 << 20
_PATTERN = 4 << 10

Opener = Callable[[], Any]
"""Opens a stream of bytes."""


class LimitError(InputError):
    """A limit that ends the reading of a whole archive, not just of one member."""


class Allowance:
    """What one file may still unpack to, over all its layers."""

    def __init__(self, label: str, packed_bytes: int) -> None:
        self._label = label
        by_ratio = max(_ALWAYS_ALLOWED_BYTES, packed_bytes * limits.MAX_COMPRESSION_RATIO)
        self._limit = min(by_ratio, limits.MAX_UNPACKED_BYTES)
        self._bytes = self._members = 0

    def spend(self, size: int = 0, members: int = 0) -> None:
        self._bytes += size
        self._members += members
        if self._bytes > self._limit:
            raise LimitError(
                f"{self._label} unpacks to more than {self._limit >> 20:,} MiB, the limit for a "
                "file of its size. If it is a real record, unpack it first."
            )
        if self._members > limits.MAX_ARCHIVE_MEMBERS:
            raise LimitError(
                f"{self._label} holds more than {limits.MAX_ARCHIVE_MEMBERS:,} files. Split it."
            )


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    open: Opener


def is_gzip(source: Source) -> bool:
    return source.head.startswith(b"\x1f\x8b")


def is_zip(source: Source) -> bool:
    return source.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_tar(source: Source) -> bool:
    return source.head[257:263] in (b"ustar\x00", b"ustar ") and b"\x00" in source.head[:257]


def gunzip(source: Source, target: Path, allowance: Allowance) -> None:
    copy_out(partial(gzip.open, source.path), target, source.label, allowance)


def copy_out(opener: Opener, target: Path, label: str, allowance: Allowance) -> None:
    """Copy a packed stream to its very end, where its checksum is tested."""
    repeated = 0
    with target.open("wb") as copy:
        for block in _blocks(opener, label):
            allowance.spend(len(block))
            repeated = repeated + len(block) if _is_one_pattern(block) else 0
            if repeated > limits.MAX_REPEATED_BYTES:
                raise LimitError(
                    f"{label} unpacks to the same few bytes for more than the limit of "
                    f"{limits.MAX_REPEATED_BYTES >> 20} MiB. "
                    "If it is a real record, unpack it first."
                )
            copy.write(block)


@contextmanager
def members(source: Source, allowance: Allowance) -> Iterator[list[Member]]:
    """The archive's plain files, without clutter."""
    with ExitStack() as stack:
        try:
            if is_zip(source):
                listed = _zip_members(stack.enter_context(zipfile.ZipFile(source.path)), allowance)
            else:
                listed = _tar_members(
                    stack.enter_context(tarfile.open(source.path, "r:")), allowance
                )
            kept = [m for m in listed if m.path.name and not any(map(is_clutter, m.path.parts))]
        except InputError:
            raise
        except (*_DAMAGE, *_UNSUPPORTED) as error:
            raise _damaged(source.label, error) from error
        yield kept


def _zip_members(archive: zipfile.ZipFile, allowance: Allowance) -> Iterator[Member]:
    for item in archive.infolist():
        allowance.spend(members=1)
        if not item.filename.endswith("/") and not stat.S_ISLNK(item.external_attr >> 16):
            yield Member(_tidy(item.filename), partial(archive.open, item))


def _tar_members(archive: tarfile.TarFile, allowance: Allowance) -> Iterator[Member]:
    for item in archive:
        allowance.spend(members=1)
        if item.isfile():
            yield Member(_tidy(item.name), partial(archive.extractfile, item))
    # tarfile stops silently at a cut or a damaged header; a whole archive ends in a zero block.
    archive.fileobj.seek(archive.offset)
    if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("its end is missing")


def _tidy(name: str) -> PurePosixPath:
    parts = name.replace("\\", "/").split("/")
    return PurePosixPath(*(part for part in parts if part not in ("", ".", "..")))


def _blocks(opener: Opener, label: str) -> Iterator[bytes]:
    try:
        with opener() as stream:
            while block := stream.read(_BLOCK):
                yield block
    except (*_DAMAGE, OSError) as error:
        raise _damaged(label, error) from error
    except _UNSUPPORTED as error:
        raise InputError(
            f"{label} is encrypted, or packed by an unusual method. Unpack it first."
        ) from error


def _is_one_pattern(block: bytes) -> bool:
    period = block.find(block[:_PATTERN], 1, 2 * _PATTERN)
    return period > 0 and block.startswith(block[period:])


def _damaged(label: str, error: Exception) -> InputError:
    return InputError(f"{label} is truncated or corrupt ({error}). Copy or export it again.")
