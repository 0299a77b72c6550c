"""A game that is cut between files is joined, and one that is in two records counts once."""

import csv
import io
from datetime import datetime, timedelta

import numpy as np
import pytest
from typer.testing import CliRunner

from diceaudit.cli.app import app
from tests.pipeline.support import Site, totals_csv
from tests.sources.written import write_xlsx

EVENING = datetime(2026, 3, 1, 23, 40)
ONE, TWO, THREE = np.random.default_rng(0).integers(2, 13, (3, 30)).tolist()
NAMES = ["ann", "bob", "cy"]


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def timed(first, end, start=EVENING, totals=ONE):
    rows = [
        ("g", totals[n], NAMES[n % 3], start + timedelta(seconds=70 * n)) for n in range(first, end)
    ]
    return table("game_id,total,player_id,rolled_at", rows)


def numbered(first, end):
    return table("game_id,roll_index,total", [("g", n, ONE[n]) for n in range(first, end)])


def bare(totals):
    return table("total", zip(totals))


def notes(site):
    return " ".join(note for source in site.ledger().sources.items for note in source.notes)


@pytest.fixture
def arrivals(tmp_path):
    """The store after the files came at once, and after they came singly, the last one first."""

    def arrivals(files):
        names = list(files)
        for number, batches in enumerate([[names], [[n] for n in names[-1:] + names[:-1]]]):
            site = Site(tmp_path / str(number))
            for batch in batches:
                site.load(*(site.put(name, files[name]) for name in batch))
            assert site.ledger().conflicts.count == 0
            yield site

    return arrivals


def test_times_join_three_pieces_whichever_comes_last(arrivals, clean):
    clean.load(clean.put("whole.csv", timed(0, 30)))
    files = {"c.csv": timed(0, 10), "b.csv": timed(10, 20), "a.csv": timed(20, 30)}
    for site in arrivals(files):
        assert site.query("FROM rolls") == clean.query("FROM rolls")
        assert site.sums() == clean.sums()
        assert "joined by the times" in notes(site)


def test_a_piece_can_be_corrected(site):
    site.put("a.csv", timed(0, 10))
    site.put("b.csv", timed(10, 20))
    site.put("c.csv", timed(20, 30))
    site.load()
    mended = [*ONE[:15], ONE[15] % 12 + 2, *ONE[16:]]
    site.put("b.csv", timed(10, 20, totals=mended))
    site.load(replace=True)
    assert site.totals() == {"g": mended}


def test_later_files_count_from_zero_as_the_first_did(arrivals):
    files = {"a.csv": numbered(0, 9), "b.csv": numbered(9, 21), "c.csv": numbered(19, 30)}
    for site in arrivals(files):
        assert site.totals() == {"g": ONE}
        assert site.games()["g"].indexes is None


@pytest.mark.parametrize(
    ("opening", "cuts"),
    [(1, [(0, 8), (8, 19), (19, 30)]), (0, [(0, 12), (9, 30)]), (9, [(0, 10), (10, 20), (18, 30)])],
)
def test_turn_nine_opens_a_game_or_goes_on_with_it_as_the_other_files_show(arrivals, opening, cuts):
    files = {
        f"{first:02}.csv": table(
            "game_id,turn,total", [("g", n + opening, ONE[n]) for n in range(first, end)]
        )
        for first, end in cuts
    }
    for site in arrivals(files):
        assert site.totals() == {"g": ONE}
        assert site.games()["g"].indexes is None


def test_another_game_that_opens_at_turn_nine_is_still_a_conflict(site):
    site.put("a.csv", totals_csv(g=ONE))
    site.put("b.csv", table("game_id,turn,total", [("g", *row) for row in enumerate(TWO, 9)]))
    site.load()
    assert (site.totals(), site.ledger().conflicts.count) == ({"g": ONE}, 1)


def test_a_record_that_only_adds_the_true_numbers_replaces_the_whole_game(site):
    site.put("a.csv", totals_csv(g=ONE[2:]))
    site.load()
    site.put("a.csv", numbered(2, 30))
    site.load(replace=True)
    assert (site.totals(), site.games()["g"].indexes[0]) == ({"g": ONE[2:]}, 2)


def test_files_are_joined_on_request_and_may_then_grow_or_come_late(site):
    for number, totals in [(2, [6, 8]), (10, [6, 9, 4])]:
        site.put(f"night-{number}.csv", totals_csv(g=totals))
    site.load()
    assert site.ledger().conflicts.items[0].reason.endswith("use --join-files.")
    site.load(join_files=True)
    assert site.totals() == {"g": [6, 8, 6, 9, 4]}
    site.put("night-2.csv", totals_csv(g=[6, 8, 12]))
    site.put("night-1.csv", totals_csv(g=[6]))
    site.load(join_files=True)
    assert (site.totals(), site.ledger().conflicts.count) == ({"g": [6, 6, 8, 12, 6, 9, 4]}, 0)
    site.load(join_files=False)
    assert (site.totals(), site.ledger().conflicts.count) == (
        {"g": [6, 9, 4]},
        1,
    )  # The first by name.


def test_an_id_that_a_spreadsheet_respelled_is_the_same_game(arrivals, clean):
    games = {"1": ONE, "1000": TWO, "007": THREE, "08": [4, 5, 6], "8": [9, 9, 9]}
    clean.load(clean.put("a.csv", totals_csv(**games)))
    respelled = {"1.0": ONE, "1e3": TWO, "7": THREE[:20]}
    for site in arrivals({"a.csv": totals_csv(**games), "b.csv": totals_csv(**respelled)}):
        assert (site.totals(), site.sums()) == (games, clean.sums())
        assert "count once: '1.0' is '1' and 2 more." in notes(site)


def test_a_float_that_contradicts_its_whole_number_is_a_conflict_and_the_earlier_is_kept(site):
    site.load(site.put("b.csv", totals_csv(**{"1.0": [6, 8]})))
    site.load(site.put("a.csv", totals_csv(_1=[6, 9])))
    assert (site.totals(), site.ledger().conflicts.count) == ({"1": [6, 8]}, 1)


def test_a_file_of_all_rolls_beside_a_file_for_each_game(arrivals):
    files = {
        "ids.csv": totals_csv(a=ONE, b=TWO[:20], _3=[6, 8, 9]),
        "monday.csv": bare(ONE),
        "friday.csv": bare(TWO),
        "game 3.csv": bare([6, 8, 9]),
        "all.csv": bare(ONE + TWO),
    }
    for site in arrivals(files):
        assert site.totals() == {"a": ONE, "b": TWO, "3": [6, 8, 9]}
        assert "repeat other games" in notes(site)


def test_a_seed_that_was_used_twice_stays_two_games(site):
    site.put("a.csv", totals_csv(_1=ONE, _2=ONE))
    site.put("b.csv", totals_csv(_3=ONE))
    site.put("c.csv", bare(TWO))
    site.put("d.csv", bare(TWO[:25]))
    site.load()
    assert sorted(site.totals()) == ["1", "2", "3", "c", "d"]


@pytest.fixture
def convert(tmp_path, monkeypatch):
    """It merges as `run` does, and is quicker. Gives each game's totals, and the messages."""
    monkeypatch.chdir(tmp_path)

    def convert(*texts, options=()):
        for number, text in enumerate(texts):
            (tmp_path / f"{number}.csv").write_text(text)
        result = CliRunner().invoke(app, ["convert", ".", *options], catch_exceptions=False)
        games = {}
        for row in csv.DictReader(io.StringIO(result.stdout)):
            games.setdefault(row["game_id"], []).append(int(row["total"]))
        return games, result.stderr

    return convert


@pytest.mark.parametrize("all_rolls", ["ids", "headings", "one list"])
def test_a_sheet_of_all_rolls_beside_a_sheet_for_each_game(convert, tmp_path, all_rolls):
    games = {"Game 1": ONE, "Game 2": TWO[:4]}
    sheets = {name: [["roll"], *zip(totals)] for name, totals in games.items()}
    sheets["All rolls"] = {
        "ids": [["game", "roll"], *([n[-1], t] for n, totals in games.items() for t in totals)],
        "headings": [["roll"], *([cell] for n, totals in games.items() for cell in [n, *totals])],
        "one list": [["roll"], *zip(ONE + TWO[:4])],
    }[all_rolls]
    write_xlsx(tmp_path / "club.xlsx", sheets)
    found, said = convert()
    assert list(found.values()) == list(games.values())
    assert "count once" in said


@pytest.mark.parametrize(
    "second",
    [
        timed(0, 30, EVENING + timedelta(days=7), TWO),
        timed(0, 30, EVENING + timedelta(minutes=40), TWO),
        timed(0, 30, EVENING + timedelta(seconds=5), TWO),
        timed(0, 30, EVENING + timedelta(minutes=35), TWO).replace("ann", "dee"),
        timed(0, 8, EVENING + timedelta(days=7)),
    ],
    ids=["next week", "the room's next game", "another server", "other people", "same opening"],
)
def test_another_game_of_the_same_id_is_a_conflict_whose_remedies_work(convert, second):
    games, said = convert(timed(0, 30), second)
    assert games == {"g": ONE}
    assert "use --separate-ids" in said
    assert list(convert(options=["--separate-ids"])[0]) == ["0/g", "1/g"]
    joined, said = convert(options=["--join-files"])
    assert (len(joined["g"]), "not used" in said) == (29 + second.count("\n"), False)


def test_what_goes_on_beyond_the_games_that_it_repeats_is_asked_about(convert):
    games, said = convert(bare(ONE), bare(TWO), bare(ONE + TWO + THREE))
    assert games == {"0": ONE, "1": TWO}
    assert "The first 60 rolls here are the games '0' to '1' again" in said
