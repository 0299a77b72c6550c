import sqlite3
from contextlib import closing

from tests.sources.formats.catanova_journal import moves, write_journal
from tests.sources.formats.table_game import play, totals_of


def test_colonists_games_follow_its_own_rule_and_not_the_plain_deck(site, corpus):
    def verdicts(findings):
        return {c["rule"]: (c["games"], c["verdict"]) for c in findings["cohorts"]}

    findings = site.findings(corpus / "colonist-replays")
    assert findings["records"]["games"] == 93
    assert verdicts(findings)["colonist-balanced"] == (92, "consistent")
    site.configure(modes={"colonist-balanced": "balanced"})
    assert verdicts(site.findings())["balanced"] == (92, "inconsistent")


def test_nightly_backups_of_a_journal_count_each_roll_once(site, clean):
    first, second = play(seed=1), play(seed=2)
    monday = {"a": [moves(first)], "b": [moves(second[:10], won=False)]}
    write_journal(site.workspace.inbox / "monday.sqlite", monday)
    site.load()
    for each in (clean, site):
        write_journal(each.workspace.inbox / "tuesday.sqlite", monday | {"b": [moves(second)]})
        saved = each.load()
    assert (saved.new_games, saved.grown_games, saved.known_games) == (0, 1, 1)
    assert sorted(site.totals().values()) == sorted([totals_of(first), totals_of(second)])
    assert site.sums() == clean.sums()


def test_rows_that_are_only_in_a_live_journals_log_are_noticed(site, tmp_path):
    live = write_journal(site.workspace.inbox / "live.sqlite", {"a": [moves(play(seed=1))]})
    later = write_journal(tmp_path / "later.sqlite", {"b": [moves(play(seed=2))]})
    with closing(sqlite3.connect(live)) as server:
        server.execute("PRAGMA journal_mode = WAL")
        site.load()
        size = live.stat().st_size
        server.execute("ATTACH ? AS later", [str(later)])
        with server:
            server.execute("INSERT INTO game_events SELECT * FROM later.game_events")
        assert live.stat().st_size == size
        assert site.load().new_games == 1
