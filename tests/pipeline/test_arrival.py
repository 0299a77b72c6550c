"""Files arrive again, grown, renamed and in any order; each roll counts once."""

import os
import shutil
import zipfile
from itertools import permutations

import pytest

from diceaudit.errors import InputError
from diceaudit.pipeline import merge, parts, survey
from tests.pipeline.support import Site, simulated, totals_csv


def test_only_new_files_are_read_and_only_new_games_scored(site):
    games = simulated("balanced", 30)
    site.put("a.csv", games[:20])
    assert site.load().new_games == 20
    site.put("b.csv", games[15:])
    saved = site.load()
    assert (saved.files_read, saved.new_games, saved.known_games, site.scored) == (1, 10, 5, 10)
    assert site.query("SELECT sum(rolls) FROM games") == [
        (sum(len(t.as_py()) for t in games["totals"]),)
    ]


def test_nothing_new_leaves_the_store_untouched(site):
    site.put("a.csv", totals_csv(g=[6, 8]))
    site.load()
    before = site.workspace.store.stat()
    assert site.load().files_read == 0
    assert site.workspace.store.stat().st_ino == before.st_ino


def test_a_change_that_keeps_size_and_mtime_is_noticed(site):
    file = site.put("a.csv", totals_csv(g=[6, 8]))
    site.load()
    before = file.stat()
    file.write_text(totals_csv(h=[6, 8]))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert site.load().new_games == 1


def test_any_order_of_arrival_equals_one_clean_run(tmp_path, clean):
    games = simulated("balanced", 12)
    lines = clean.put("all.csv", games).read_text().splitlines(keepends=True)
    (clean.workspace.inbox / "all.csv").unlink()
    third = len(lines) // 3
    files = {  # They overlap, and cut games in two.
        "a.csv": "".join(lines[: third + 5]),
        "b.csv": "".join(lines[:1] + lines[third - 100 : 2 * third]),
        "c.csv": "".join(lines[:1] + lines[2 * third :]),
    }
    for name, text in files.items():
        clean.put(name, text)
    expected = clean.findings()
    assert expected["records"]["rolls"] == len(lines) - 1
    for number, inputs in enumerate(list(permutations(files))[1::2]):
        site = Site(tmp_path / str(number))
        for name in inputs:
            site.put(name, files[name])
            site.load()
        assert (site.sums(), site.ledger()) == (clean.sums(), clean.ledger())
    assert site.findings() == expected


def test_an_export_that_grows_in_place_equals_one_clean_run(site, clean):
    text = clean.put("export.csv", simulated("independent", 6)).read_text()
    site.put("export.csv", "".join(text.splitlines(keepends=True)[:200]))
    site.load()
    site.put("export.csv", text)
    saved = site.load()
    assert (saved.grown_games, saved.new_games + saved.known_games) == (1, 5)
    assert site.findings() == clean.findings()


def test_an_export_that_is_overwritten_each_night_keeps_every_night(site):
    site.put("export.csv", totals_csv(monday=[6], bad=[6, 3.6]))
    site.load()
    site.put("export.csv", totals_csv(tuesday=[8]))
    site.load()
    ledger = site.ledger()
    assert site.totals() == {"monday": [6], "tuesday": [8]}
    assert (ledger.sources.count, ledger.set_aside.count) == (2, 1)


def test_a_renamed_file_is_not_read_again(site):
    file = site.put("a.csv", totals_csv(g=[6, 8]))
    site.load()
    file.rename(file.with_name("b.csv"))
    assert site.load().files_read == 0
    assert [source.label for source in site.ledger().sources.items] == ["data/records/b.csv"]


def test_the_work_folder_can_be_moved(site, tmp_path):
    site.put("a.csv", "total\n6\n8\n")
    site.load()
    moved = Site(tmp_path / "moved")
    shutil.copytree(site.root, moved.root, dirs_exist_ok=True)
    assert moved.load().files_read == 0


def test_a_running_game_is_finished_by_another_file(site):
    site.put("a.csv", "game_id,total,completed\ng,6,false\n")
    site.load()
    site.put("b.csv", "game_id,roll_index,total\ng,2,8\n")
    assert site.load().grown_games == 1
    assert site.query("SELECT roll_index, total, completed FROM rolls") == [
        (1, 6, True),
        (2, 8, True),
    ]


def test_a_poorer_record_of_a_stored_game_is_not_scored(site):
    site.put("faces.csv", "game_id,die1,die2\ng,3,4\n")
    site.load()
    sums = site.sums()
    site.put("totals.csv", totals_csv(g=[7]))
    assert (site.load().known_games, site.scored, site.sums()) == (1, 0, sums)
    assert site.query("SELECT die1 FROM rolls") == [(3,)]


def test_many_parts_and_shards_equal_one(site, clean, monkeypatch):
    games = simulated("balanced", 40)
    for each in (site, clean):
        for start in range(0, 40, 10):
            each.put(f"{start}.csv", games[start : start + 12])
    clean.load()
    monkeypatch.setattr(parts, "PART_BYTES", 3000)
    monkeypatch.setattr(survey, "SHARD_BYTES", (1, 1 << 30))
    monkeypatch.setattr(merge, "SHARD_ROLLS", (1, 1 << 30))
    site.load(workers=2)
    assert site.read_threads == [1, 1]
    assert (site.totals(), site.sums()) == (clean.totals(), clean.sums())


class TestFilesThatAreOneGame:
    def test_a_copy_is_the_same_game_and_any_other_file_another(self, site):
        site.put("a.csv", "total\n6\n8\n")
        site.put("a copy.csv", "total\n6\n8\n")
        site.put("b.csv", "total\n6\n8\n9\n")
        site.load()
        assert site.totals() == {"a": [6, 8], "b": [6, 8, 9]}

    def test_it_may_be_renamed_and_then_grow(self, site):
        file = site.put("a.csv", "total\n6\n")
        site.load()
        file.rename(file.with_name("b.csv"))
        site.load()
        site.put("b.csv", "total\n6\n8\n")
        site.load()
        assert site.totals() == {"a": [6, 8]}

    def test_a_copy_that_is_then_edited_is_another_game(self, site):
        site.put("a.csv", "total\n6\n")
        site.put("b.csv", "total\n6\n")
        site.load()
        site.put("b.csv", "total\n9\n")
        site.load()
        assert site.totals() == {"a": [6], "b": [9]}

    def test_the_same_name_in_another_folder_is_another_game(self, site):
        site.load(site.put("may/game.csv", "total\n6\n"))
        site.load(site.put("june/game.csv", "total\n6\n8\n"))
        assert site.totals() == {"game": [6], "june/game": [6, 8]}

    def test_its_name_may_be_another_games_id(self, site):
        site.put("1.csv", "total\n6\n")
        site.put("list.csv", totals_csv(_1=[9]))
        site.load()
        assert site.totals() == {"1": [9], "data/records/1.csv": [6]}

    def test_archives_may_hold_the_same_names(self, site):
        for name, total in [("may", 6), ("june", 9)]:
            with zipfile.ZipFile(site.workspace.inbox / f"{name}.zip", "w") as archive:
                archive.writestr("game.csv", f"total\n{total}\n")
            site.load()
        assert site.totals() == {"game": [6], "june/game": [9]}

    def test_a_new_name_settles_a_conflict(self, site):
        site.put("tonight.csv", "total\n6\n")
        site.load()
        file = site.put("tonight.csv", "total\n9\n")
        site.load()
        assert "give the file a new name" in site.ledger().conflicts.items[0].reason
        file.rename(file.with_name("friday.csv"))
        site.load()
        assert site.totals() == {"tonight": [6], "friday": [9]}
        assert site.ledger().conflicts.count == 0


class TestUnreadableFiles:
    def test_one_is_named_and_skipped_until_it_goes(self, site):
        site.put("a.csv", totals_csv(g=[6]))
        junk = site.put("junk.bin", "\0\1\2")
        site.load()
        assert [file.file for file in site.ledger().unreadable.items] == ["data/records/junk.bin"]
        junk.unlink()
        site.load()
        assert site.ledger().unreadable.count == 0

    def test_nothing_readable_is_refused_with_the_reasons(self, site):
        site.put("junk.bin", "\0\1\2")
        with pytest.raises(InputError, match=r"No file could be read.\n.*junk\.bin"):
            site.load()
        assert not site.workspace.store.exists()

    def test_an_empty_inbox_is_refused_only_while_the_store_is_empty(self, site):
        with pytest.raises(InputError, match="no games"):
            site.load()
        file = site.put("a.csv", totals_csv(g=[6]))
        site.load()
        file.unlink()
        assert site.load().new_games == 0

    def test_a_file_that_fails_halfway_gives_nothing(self, site, monkeypatch):
        from diceaudit.pipeline import read

        def failing_late(file, hints, whole=read.read_file):
            yield from whole(file, hints)
            if file.path.name == "cut.csv":
                raise InputError("cut.csv ends early.")

        monkeypatch.setattr(read, "read_file", failing_late)
        site.put("cut.csv", totals_csv(lost=[6], bad=[3.6], g=[9]))
        site.put("whole.csv", totals_csv(g=[8]))
        site.load()
        ledger = site.ledger()
        assert site.totals() == {"g": [8]}
        assert (ledger.unreadable.count, ledger.set_aside.count, ledger.conflicts.count) == (
            1,
            0,
            0,
        )

    def test_a_name_that_is_not_unicode_is_read(self, site):
        site.put(os.fsdecode(b"caf\xe9.csv"), "total\n6\n")
        assert site.load().new_games == 1
        assert site.load().files_read == 0

    def test_what_diceaudit_wrote_is_not_taken_for_records(self, site):
        site.put("a.csv", simulated("independent", 2))
        site.configure(alpha=0.05)
        site.publish()
        assert site.load(site.root).files_read == 0
        assert site.ledger().unreadable.count == 0
