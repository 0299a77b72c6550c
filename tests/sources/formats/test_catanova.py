import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from diceaudit.errors import InputError
from diceaudit.rules.replay import IMPOSSIBLE, SCORED
from diceaudit.sources.formats import catanova
from diceaudit.sources.formats.catanova import checks
from diceaudit.verdict.unstored import cohort_of
from tests.sources.formats import catanova_journal
from tests.sources.formats.catanova_journal import START, moves, write_journal
from tests.sources.formats.reading import fact_values, read, statuses
from tests.sources.formats.table_game import play, totals_of

TURNS = play(60)
REMATCH = play(6, seed=2)
FIRST, SECOND = "room:5", "room:130"


def revision_of(roll):
    return 4 + 2 * roll


def journal(folder, *changes, generation=5, first=None):
    rooms = {"room": [first or moves(TURNS), moves(REMATCH, won=False)]}
    path = write_journal(folder / "live #1?.sqlite", rooms, generation)
    with closing(sqlite3.connect(path)) as database, database:
        for change in changes:
            database.execute(change)
    return path


@pytest.mark.parametrize(("lost", "faults"), [(None, 0), (7, 1)])
def test_turn_order_is_checked_with_paired_turns(tmp_path, lost, faults):
    listed = moves([turn for n, turn in enumerate(play(30, balanced=False)) if n != lost], None)
    paired = [(kind, seat, state | {"turns": "paired"}) for kind, seat, state in listed]
    games = read(write_journal(tmp_path / "paired.sqlite", {"room": [paired]})).table
    cohort = cohort_of(games, "independent")
    assert (cohort.count("turns_checked"), cohort.count("turn_faults")) == (1, faults)


@pytest.mark.parametrize("generation", [1, 2, 3, 4, 5])
def test_every_generation_reads_alike(tmp_path, generation):
    result = read(journal(tmp_path, generation=generation))
    game, rematch = result.games
    assert (result.failures, result.set_aside) == ([], [])
    assert (game.game_id, rematch.game_id) == (FIRST, SECOND)
    assert list(zip(game.die1, game.die2, strict=True)) == [turn.pair for turn in TURNS]
    assert list(game.seats) == [1, 2, 3] * 20
    assert (game.mode, game.players, game.winner, game.takes_turns) == ("balanced", 3, 2, True)
    assert (game.completed, rematch.completed) == (True, False)
    assert (game.started_at, list(game.seconds[:2])) == (START, [10, 30])
    assert game.player_ids == ["account-1" if generation > 1 else "seat-1", "seat-2", "seat-3"]
    assert fact_values(game, "roller")[:5] == ["person", "timer", "bot", "person", "person"]
    accounts = ["account", "guest", None] if generation > 2 else [None] * 3
    assert fact_values(game, "account")[:3] == accounts
    assert result.examined(checks.DECKS) == 66


def test_nothing_private_is_kept(tmp_path):
    kept = repr(read(journal(tmp_path)).table.to_pylist())
    for secret in (catanova_journal.NAME, catanova_journal.TOKEN, catanova_journal.HIDDEN_CARD):
        assert secret not in kept


def test_a_legacy_game_starts_midway_and_an_absent_mode_is_classic(tmp_path):
    game = read(journal(tmp_path, first=moves(TURNS, None, opening="legacy"))).games[0]
    assert (game.starts_midway, game.mode) == (True, "classic")


def test_half_an_emoji_in_a_name_is_read(tmp_path):
    first = moves(TURNS)
    for _, _, state in first:
        state["players"][0]["name"] = "\ud83c"
    assert list(read(journal(tmp_path, first=first)).games[0].totals) == totals_of(TURNS)


@pytest.mark.parametrize(
    ("generation", "change"),
    [
        (1, """state = replace(state, '"schema":1', '"schema":2')"""),
        (5, "state_z = CAST(substr(state_z, 1, 40) || 'x' || substr(state_z, 42) AS BLOB)"),
        (5, "state_z = NULL"),
    ],
)
def test_a_changed_state_is_reported_and_becomes_a_gap(tmp_path, generation, change):
    update = f"UPDATE game_events SET {change} WHERE revision = {revision_of(10)}"
    result = read(journal(tmp_path, update, generation=generation))
    assert result.failures == [(checks.STATES, FIRST, "revision 24")]
    assert list(result.games[0].indexes) == [*range(1, 10), *range(11, 61)]
    assert not result.games[0].takes_turns


@pytest.mark.parametrize("mode", ["balanced", "classic"])
def test_deleting_any_row_is_reported_and_never_accuses_the_dice(tmp_path, mode):
    turns = TURNS[:27]
    for revision in [5, 6, 7, 8, 51, 52, 53, 54, 58, 59]:
        (folder := tmp_path / str(revision)).mkdir()
        deletion = f"DELETE FROM game_events WHERE revision = {revision}"
        result = read(journal(folder, deletion, first=moves(turns, mode)))
        assert (checks.REVISIONS, f"revision {max(revision, 6)}") in [
            (check, place) for check, _, place in result.failures
        ]
        assert IMPOSSIBLE not in statuses(result.table, "balanced")
        if revision > 5:
            game = result.games[0]
            indexes = range(1, len(game.totals) + 1) if game.indexes is None else game.indexes
            assert list(game.totals) == [sum(turns[index - 1].pair) for index in indexes]
            assert len(game.totals) == 27 - (revision % 2 == 0)


def test_the_saved_deck_counts_lost_rolls_when_a_turn_had_none(tmp_path):
    first = moves(TURNS)
    for _, _, state in first[21:]:
        state["turn"] += 1
    lost = "DELETE FROM game_events WHERE revision BETWEEN 22 AND 28"
    result = read(journal(tmp_path, lost, first=first))
    assert list(result.games[0].indexes) == [*range(1, 9), *range(13, 61)]
    assert statuses(result.table, "balanced")[20:] == [SCORED] * 42


def test_a_game_without_its_opening_row_is_set_aside_not_joined_to_the_last(tmp_path):
    result = read(journal(tmp_path, "DELETE FROM game_events WHERE revision = 130"))
    assert list(result.game.totals) == totals_of(TURNS)
    assert [item.game_id for item in result.set_aside] == ["room:131"]


def test_the_rooms_last_row_is_missed(tmp_path):
    path = journal(tmp_path, "DELETE FROM game_events WHERE revision = 142", generation=1)
    assert read(path).failures == [(checks.CHAIN, SECOND, "revision 141")]


def test_a_changed_board_sets_its_games_aside(tmp_path):
    result = read(journal(tmp_path, "UPDATE journal_boards SET board = board || ' '"))
    assert (checks.BOARDS, FIRST, "revision 5") in result.failures
    assert [item.game_id for item in result.set_aside] == [FIRST, SECOND]


@pytest.mark.parametrize("entry", ["{", json.dumps({"kind": "endTurn"})])
def test_a_damaged_entry_is_a_gap(tmp_path, entry):
    result = read(
        journal(tmp_path, f"UPDATE game_events SET public_entry = '{entry}' WHERE revision = 8")
    )
    assert result.failures == [(checks.ENTRIES, FIRST, "revision 8")]
    assert list(result.games[0].indexes[:2]) == [1, 3]


def test_a_saved_deck_that_the_rolls_do_not_leave_is_reported(tmp_path):
    first = moves(TURNS[:24])
    first[-2][2]["balancedDice"] = {"remaining": list(range(12)), "lastTotal": sum(TURNS[23].pair)}
    assert read(journal(tmp_path, first=first)).failures == [(checks.DECKS, FIRST, "revision 52")]


def test_an_impossible_face_sets_only_its_game_aside(tmp_path):
    first = moves(TURNS)
    first[3][2]["dice"] = [7, 1]
    result = read(journal(tmp_path, first=first))
    assert [(item.game_id, item.place) for item in result.set_aside] == [(FIRST, "revision 8")]
    assert result.game.game_id == SECOND


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_wal_databases_are_read_whole_and_left_as_they_were(tmp_path):
    live, copied = tmp_path / "live", tmp_path / "copied"
    live.mkdir()
    path = journal(live)
    with closing(sqlite3.connect(path)) as server:
        server.execute("PRAGMA journal_mode = WAL")
        server.execute("UPDATE seats SET user_id = 'only in the log'")
        server.commit()
        server.execute("UPDATE seats SET user_id = 'not yet committed'")
        shutil.copytree(live, copied, ignore=shutil.ignore_patterns("*-shm"))
        for folder in (live, copied):
            before = contents(folder)
            assert read(folder / path.name).games[0].player_ids[0] == "only in the log"
            assert contents(folder) == before
    before = contents(live)
    assert len(before) == 1
    assert len(read(path).games) == 2
    assert contents(live) == before


def test_several_processes_read_the_same(tmp_path, monkeypatch):
    rooms = {f"room-{n}": [moves(play(5, seed=n), prefix=str(n))] for n in range(13)}
    path = write_journal(tmp_path / "journal.sqlite", rooms)
    alone = read(path)
    monkeypatch.setattr(catanova, "ROOMS_AT_ONCE", 2)
    monkeypatch.setattr(catanova, "PARALLEL_FROM_BYTES", 0)
    assert len(alone.games) == 13
    assert read(path, threads=2).table == alone.table


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (["DROP TABLE game_events"], "kept no journal"),
        (["DELETE FROM game_events"], "journal is empty"),
        (["DROP TABLE game_events", "DROP TABLE games"], "Its tables are .* databases: "),
    ],
)
def test_a_database_without_rolls_is_named(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        read(journal(tmp_path, *changes))


def test_a_truncated_database_is_refused(tmp_path):
    path = journal(tmp_path)
    path.write_bytes(path.read_bytes()[:-8192])
    with pytest.raises(InputError, match="cut short or damaged"):
        read(path)
