from diceaudit.rolls.games import Game, to_table
from diceaudit.store import study
from diceaudit.store.connection import memory_store
from diceaudit.store.games import insert_games


def read(games, rule="independent"):
    with memory_store() as store:
        insert_games(store, to_table(games), rule)
        return study.read_completed(store)


def ids(stored):
    return [sample.games["game_id"].to_pylist() for sample in stored.samples]


def test_only_completed_games_without_gaps_are_read_and_counts_stand_apart():
    games = [
        Game("whole", "test", [7, 8]),
        Game("abandoned", "test", [7], completed=False),
        Game("midway", "test", [7], starts_midway=True),
        Game("gap", "test", [7, 8], indexes=[1, 3]),
        Game("empty", "test", []),
        Game("counts", "test", [2, 3], ordered=False),
    ]
    assert ids(read(games)) == [["whole"], ["counts"]]
    assert ids(read(games, rule=None)) == []


def test_a_large_store_is_sampled_whatever_the_order_of_loading(monkeypatch):
    monkeypatch.setattr(study, "MOST_ROLLS", 11)
    games = [Game(f"g{number}", "test", [7, 8]) for number in range(40)]
    stored = read(games)
    assert (len(ids(stored)[0]), stored.samples[0].games_in_store) == (5, 40)
    assert ids(read(games[::-1])) == ids(stored)
