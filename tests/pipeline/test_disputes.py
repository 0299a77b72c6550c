"""Records that contradict the store, bad rows and their corrections, and changes of rule."""

import pytest

from tests.pipeline.support import simulated, totals_csv


def test_a_contradiction_is_reported_and_replaces_only_on_request(site, clean):
    site.put("old.csv", totals_csv(g=[6, 8, 9]))
    site.load()
    site.put("new.csv", totals_csv(g=[6, 5, 9]))
    site.load()
    (conflict,) = site.ledger().conflicts.items
    assert (conflict.game_id, conflict.file, conflict.place) == (
        "g",
        "data/records/new.csv",
        "line 3",
    )
    assert "roll 2 is 5 here, but 8 in data/records/old.csv" in conflict.reason
    assert "--replace" in conflict.reason
    assert "--separate-ids" in conflict.reason
    site.load()
    assert (site.totals(), site.ledger().conflicts.count) == ({"g": [6, 8, 9]}, 1)

    assert site.load(replace=True).replaced_games == 1
    site.load(replace=True)  # The old file is still there, and must not win the game back.
    assert (site.totals(), site.ledger().conflicts.count) == ({"g": [6, 5, 9]}, 0)
    clean.put("new.csv", totals_csv(g=[6, 5, 9]))
    clean.load()
    assert site.sums() == clean.sums()


def test_a_conflict_ends_when_its_file_is_removed(site):
    site.put("a.csv", totals_csv(g=[6]))
    wrong = site.put("b.csv", totals_csv(g=[8], h=[9]))
    site.load()
    assert site.ledger().conflicts.count == 1
    wrong.unlink()
    site.load()
    assert (site.totals(), site.ledger().conflicts.count) == ({"g": [6], "h": [9]}, 0)


def test_ids_can_be_kept_apart_after_the_clash(site, clean):
    for each in (site, clean):
        each.put("ann.csv", totals_csv(_1=[6, 8], _2=[4]))
        each.put("bob.csv", totals_csv(_1=[9, 9], _2=[4], _3=[10]))
    site.load()
    site.load(separate_ids=True)
    site.load()
    clean.load(separate_ids=True)
    assert sorted(site.totals()) == ["ann/1", "ann/2", "bob/1", "bob/2", "bob/3"]
    assert (site.ledger(), site.sums()) == (clean.ledger(), clean.sums())
    site.load(separate_ids=False)
    assert sorted(site.totals()) == ["1", "2", "3"]


@pytest.mark.parametrize("bad", ["7", "3.6"])
def test_a_corrected_file_replaces_a_game_set_aside_unasked(site, clean, bad):
    text = "game_id,die1,die2\ng,1,2\ng,{},4\nh,5,5\n"
    site.put("a.csv", text.format(bad))
    site.load()
    (aside,) = site.ledger().set_aside.items
    assert (aside.game_id, aside.place) == ("g", "line 3")
    for each in (site, clean):
        each.put("a.csv", text.format(3))
        each.load()
    assert (site.ledger(), site.sums()) == (clean.ledger(), clean.sums())


@pytest.mark.parametrize("bad", [13, 3.6])
def test_a_sound_record_wins_over_a_bad_one_in_either_order(site, clean, bad):
    files = {"bad.csv": totals_csv(g=[6, bad]), "good.csv": totals_csv(g=[6, 8])}
    for each, names in [(site, files), (clean, reversed(files))]:
        for name in names:
            each.put(name, files[name])
            each.load()
    ledger = site.ledger()
    assert site.totals() == clean.totals() == {"g": [6, 8]}
    assert ledger == clean.ledger()
    assert (ledger.set_aside.count, ledger.conflicts.count) == (0, 1)


def test_a_rule_stays_with_the_files_that_were_loaded_with_it(site):
    first = site.put("a.csv", totals_csv(a=[6]))
    site.load(rule="balanced")
    site.put("a.csv", totals_csv(a=[6], later=[8]))
    site.put("b.csv", totals_csv(b=[6]))
    site.load()
    assert site.rules() == {"a": "balanced", "later": "balanced", "b": "independent"}
    site.load(first, rule="flat")
    assert site.rules() == {"a": "flat", "later": "flat", "b": "independent"}


def test_a_rule_with_no_files_applies_to_stored_games_that_name_none(site):
    files = (
        site.put("a.csv", totals_csv(d20=[17])),
        site.put("b.csv", "game_id,total,rule\nb,6,flat\n"),
    )
    site.load()
    assert site.rules() == {"d20": None, "b": "flat"}
    for file in files:
        file.unlink()
    site.load(rule="independent:dice=d20")
    assert site.rules() == {"d20": "independent:dice=d20", "b": "flat"}


def test_a_rule_with_no_files_does_not_flatten_several(site):
    for name, rule in [("a", "balanced"), ("b", "flat"), ("c", None)]:
        file = site.put(f"{name}.csv", totals_csv(**{name: [6]}))
        site.load(rule=rule)
        file.unlink()
    site.load(rule="full-deck")
    assert site.rules() == {"a": "balanced", "b": "flat", "c": "full-deck"}


def test_a_file_is_read_again_when_told_how(site):
    site.put("a.csv", totals_csv(g=[6]))
    site.put("b.csv", "game_id,x,y\nh,4,9\n")
    site.load()
    site.load(site.workspace.inbox / "b.csv", columns={"total": "y"})
    site.load()
    assert (site.totals(), site.ledger().unreadable.count) == ({"g": [6], "h": [9]}, 0)


@pytest.mark.parametrize(
    ("settings", "scored"),
    [
        ({"modes": {"house": "balanced"}}, 4),
        ({"modes": {"balanced": "catanova-balanced"}, "windows": [10]}, 6),
        ({"set_aside": {"g": "A test"}}, 1),
        ({"alpha": 0.05}, 0),
    ],
)
def test_a_change_of_config_needs_no_files_and_scores_only_what_it_must(
    site, clean, settings, scored
):
    files = {
        "a.csv": simulated("balanced", 5),
        "b.csv": simulated("balanced", 4, seed=2, mode="house"),
        "c.csv": totals_csv(g=[6, 8]),
    }
    for name, content in files.items():
        site.put(name, content)
        clean.put(name, content)
    site.load()
    assert "modes:" in site.ledger().set_aside.items[0].reason
    for name in files:
        (site.workspace.inbox / name).unlink()
    site.configure(**settings)
    clean.configure(**settings)
    site.load()
    clean.load()
    assert site.scored == scored
    assert (site.rules(), site.ledger(), site.sums()) == (
        clean.rules(),
        clean.ledger(),
        clean.sums(),
    )
