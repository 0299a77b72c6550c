"""Watches from night to night: what is tallied, remembered, told and forgotten."""

import json
import sys
from datetime import UTC, datetime, timedelta

from diceaudit.pipeline import watching
from diceaudit.pipeline.forget import forget_player
from tests.pipeline.support import Site

HEADER = "game_id,started_at,seat,player_id,total\n"
PLAYER = "Zoe-Q7x"
HERS = {"since": "2026-01-02", "when": f"player_id = '{PLAYER}'", "totals": [7]}
OTHERS = [4, 9, 6, 11, 5, 8, 3, 10, 6, 8, 2, 9, 5, 12]


def night(day, hers):
    """Each of her rolls follows one of another player's."""
    return HEADER + "".join(
        f"g{day},2026-01-{day:02},1,bob,{OTHERS[(day * at) % 14]}\n"
        f"g{day},2026-01-{day:02},2,{PLAYER},{total}\n"
        for at, total in enumerate(hers)
    )


def test_any_order_of_games_and_watches_gives_the_sums_of_one_run(tmp_path, monkeypatch):
    nightly, clean = Site(tmp_path / "nightly"), Site(tmp_path / "clean")
    caught_up, batches = [], watching.batches
    monkeypatch.setattr(
        watching,
        "batches",
        lambda games, *rest, **how: caught_up.append(len(games)) or batches(games, *rest, **how),
    )
    nightly.configure(watches={"old": {"since": "2026-01-01", "totals": [6]}})
    for day in (1, 2):
        nightly.put(f"{day}.csv", night(day, [7, 5, 7]))
    nightly.load()

    nightly.configure(watches={"hers": HERS})
    nightly.put("3.csv", night(3, [7, 4]))
    nightly.load()
    assert (nightly.scored, caught_up) == (1, [2])

    nightly.configure(watches={"renamed": HERS})
    nightly.put("2.csv", night(2, [7, 5, 7, 7]))
    nightly.load()
    assert caught_up == [2]

    clean.configure(watches={"hers": HERS})
    for day, hers in [(1, [7, 5, 7]), (2, [7, 5, 7, 7]), (3, [7, 4])]:
        clean.put(f"{day}.csv", night(day, hers))
    clean.load()
    assert nightly.sums() == clean.sums()


def test_an_alarm_is_told_remembered_withdrawn_and_forgotten(tmp_path):
    site, told = Site(tmp_path), tmp_path / "told"
    script = f"import os; open({str(told)!r}, 'a').write(os.environ['DICEAUDIT_VERDICT'] + ' ')"
    tomorrow = str((datetime.now(UTC) + timedelta(2)).date())

    def run(**watches):
        site.configure(watches=watches, schedule={"on_change": [sys.executable, "-SIc", script]})
        return site.publish(), json.loads(site.workspace.findings.read_text())

    site.put("a.csv", night(3, [7] * 7))
    published, found = run(**{f"ticket-{PLAYER}": HERS, "early": HERS | {"since": tomorrow}})
    early, hers = found["watches"]
    assert (published.verdict, found["cohorts"][0]["verdict"]) == ("inconsistent", "insufficient")
    assert (hers["observed"], hers["added_late"], early["added_late"]) == (7, True, False)
    assert "same rolls may have prompted the watch" in published.headline
    metrics = (site.workspace.reports / "metrics.prom").read_text()
    assert f'diceaudit_watch_alarm{{watch="ticket-{PLAYER}"}} 1' in metrics
    assert 'diceaudit_watch_alarm{watch="early"} 0' in metrics

    _, found = run(
        **{f"ticket-{PLAYER}": HERS | {"totals": [2]}, "all": HERS | {"when": "seat = 2"}}
    )
    assert [each["reasons"] for each in found["withdrawn_alarms"]] == [["watch_edited"]]
    assert told.read_text() == "inconsistent inconsistent "

    assert str(tmp_path / "config.yaml") in forget_player(tmp_path, PLAYER).files
    assert PLAYER.encode() not in site.workspace.store.read_bytes()
    assert not site.query(f"FROM alarms WHERE contains(alarm, '{PLAYER}')")
    assert not site.query(f"FROM meta WHERE contains(value, '{PLAYER}')")

    published, found = run(hers=HERS | {"totals": [2]})
    assert (published.verdict, found["watches"][0]["rolls"]) == ("insufficient", 0)
    assert {each["watch"]: each["reasons"] for each in found["withdrawn_alarms"]} == {
        "all": ["watch_removed"],
        "(forgotten)": ["watch_edited"],
    }
