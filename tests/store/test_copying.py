"""The copy that a run begins early is used only if it is whole, and of the store as it is."""

import errno
import os
import shutil
from threading import Event, Timer

import pytest

from diceaudit.store import copying
from diceaudit.store.copying import begin_copy, copy_store

BYTES = bytes(range(256)) * 40


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(copying, "_CHUNK", 1000)
    (tmp_path / "run").mkdir()
    (tmp_path / "store").write_bytes(BYTES)
    return tmp_path / "store"


def copied(store):
    copy_store(store, draft := store.parent / "run/draft.duckdb")
    assert list(draft.parent.iterdir()) == [draft]
    return draft.read_bytes()


def test_a_copy_that_is_under_way_is_waited_for_and_not_made_again(store, monkeypatch):
    copy, go, calls = copying._copy, Event(), []

    def held_up(*files):
        calls.append(go.wait())
        copy(*files)

    monkeypatch.setattr(copying, "_copy", held_up)
    begin_copy(store, store.parent / "run")
    Timer(0.1, go.set).start()
    assert copied(store) == BYTES
    assert len(calls) == 1


def test_a_store_that_was_replaced_meanwhile_is_copied_again(store):
    begin_copy(store, store.parent / "run")
    store.with_name("migrated").write_bytes(BYTES[::-1])
    store.with_name("migrated").replace(store)
    assert copied(store) == BYTES[::-1]


def test_a_copy_that_failed_halfway_is_not_used(store, monkeypatch):
    copy = copying._copy

    def fails_once(source, target):
        monkeypatch.setattr(copying, "_copy", copy)
        target.write(source.read(100))
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(copying, "_copy", fails_once)
    begin_copy(store, store.parent / "run")
    assert copied(store) == BYTES


def test_a_copy_that_never_reached_the_disk_is_not_used(store, monkeypatch):
    def loses_the_end(descriptor):
        os.ftruncate(descriptor, 100)
        failed.set()
        raise OSError(errno.EDQUOT, "Disk quota exceeded")

    failed = Event()
    monkeypatch.setattr(os, "fsync", loses_the_end)
    begin_copy(store, store.parent / "run")
    assert failed.wait(30)
    assert copied(store) == BYTES


def test_the_plain_way_finishes_what_the_kernel_will_not(store, monkeypatch):
    copy_range = getattr(os, "copy_file_range", None)

    def only_the_start(source, target, size, offset, _):
        if offset or not copy_range:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return copy_range(source, target, size, offset, offset)

    monkeypatch.setattr(os, "copy_file_range", only_the_start, raising=False)
    assert copied(store) == BYTES


def test_no_copy_is_begun_on_a_disk_that_is_nearly_full(store, monkeypatch):
    nearly_full = shutil.disk_usage(store)._replace(free=len(BYTES) + 1)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    begin_copy(store, store.parent / "run")
    assert not list((store.parent / "run").iterdir())
