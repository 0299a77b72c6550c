"""Watches: what a condition may read, what is counted, and what an alarm may be blamed on."""

from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest
from scipy.special import logsumexp

import diceaudit
from diceaudit.config import checked_settings
from diceaudit.errors import InputError
from diceaudit.report.html import to_html
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.conditions import KNOWN_BEFORE
from diceaudit.rolls.event_die import series_of
from diceaudit.rolls.games import Fact, Game, to_table
from diceaudit.rolls.mending import rearranged
from diceaudit.rules import parse_rule
from diceaudit.rules.replay import replay
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.sources.export import write_rolls
from diceaudit.stats.batching import batches
from diceaudit.stats.known_before import known_column
from diceaudit.stats.watches import EFFECTS
from diceaudit.verdict.cohorts import stored_cohorts
from diceaudit.verdict.memory import results_of, scored_store
from diceaudit.verdict.objections import objections
from diceaudit.verdict.report.page import AuditPage
from diceaudit.verdict.watches.build import Watching
from diceaudit.verdict.watches.sentences import terminal_line

START = datetime(2026, 3, 1)
RARE = "roll_index % 10 = 3 AND seat = 3"
"""No other check looks at just these rolls."""


def watching(settings=None, **watches):
    dated = {name: {"since": "2000-01-01", "totals": [7], **one} for name, one in watches.items()}
    return checked_settings({"watches": dated, **(settings or {})})


def judged(games, rule="independent", settings=None, **watches):
    settings = watching(settings, **watches)
    with scored_store(games, rule, settings) as store:
        found = Watching(store, settings)
        for cohort in stored_cohorts(store, settings):
            found.add(cohort)
        return found.findings()


def played(count=40, sevens=0.0, change=list, **columns):
    """Five games a day. A share of the `RARE` rolls are made sevens."""
    rng, games = np.random.default_rng(count), []
    for number in range(count):
        totals = rng.integers(1, 7, (60, 2)).sum(axis=1)
        totals[2::20] = np.where(rng.random(3) < sevens, 7, totals[2::20])
        own = {"started_at": START + timedelta(number // 5), "seats": np.arange(60) % 4 + 1}
        games.append(Game(f"g{number}", "test", change(totals), **own | columns))
    return to_table(games)


@pytest.mark.parametrize(
    ("when", "word"),
    [
        ("total = 7", "'total'"),
        ("seat = 1 AND die1 > 3", "'die1'"),
        ("winner = seat", "'winner'"),
        ("group_won = 'yes'", "'group_won'"),
        ("group_finalScore = '10'", "'group_finalScore'"),
        ("group_next_total = '7'", "'group_next_total'"),
        ("group_dice_sum = '7'", "'group_dice_sum'"),
        ("group_total_rolls::INT > 60", "'group_total_rolls'"),
        ("group_winners_seat = '1'", "'group_winners_seat'"),
        ("lead(previous_total) OVER () = 7", "'lead'"),
        ("roll_index = max(roll_index)", "'max'"),
        ("seat IN (SELECT 1)", "'SELECT'"),
        ("EXISTS (FROM read_csv('rolls.csv'))", "'SELECT'"),
        ("random() < 0.5", "'random'"),
        ("now() IS NULL", "'now'"),
        ("current_date IS NULL", "'current_date'"),
        ("group_day::DATE IS NULL", "'DATE'"),
        ("#1 = 7", "'#1 = 7'"),
        ("COLUMNS(*) IS NULL", "'*'"),
        ("games.seat = 1", "'games.seat'"),
        ("seat = 1; SELECT 2", "another clause or statement"),
        ("seat = 1; DROP TABLE games", "another clause or statement"),
        ("seat = 1 FROM games", "another clause or statement"),
        ("seat = 1 UNION SELECT true", "another clause or statement"),
    ],
)
def test_a_condition_that_could_see_the_roll_is_refused(when, word):
    with pytest.raises(InputError) as refusal:
        watching(mine={"when": when})
    assert all(part in str(refusal.value) for part in ("watches.mine.when", word, *KNOWN_BEFORE))


@pytest.mark.parametrize(
    ("watch", "said"),
    [
        ({"when": "seat = 1) OR (true"}, "not valid SQL"),
        ({"when": "regexp_matches(player_id, '(')"}, "missing"),
        ({"when": "seat + 1"}, "true or false"),
        ({"when": "seats = 1"}, "Did you mean 'seat'"),
        ({"when": "group_rating > 1500"}, "group_rating::DOUBLE > 1500"),
        ({"since": "tomorrow"}, "such as 2026-03-01"),
        ({"totals": []}, "Write results or ranges"),
        ({"totals": [21], "rule": "d20"}, "from 1 to 20"),
        ({"total": [7]}, "Did you mean 'totals'"),
    ],
)
def test_other_mistakes_are_explained(watch, said):
    with pytest.raises(InputError, match=f"watches.mine.*{said}"):
        watching(mine=watch)


def columns_of(rolls, **more):
    game = Game(
        "g",
        "test",
        [6, 8, 7, 5, 9, 4][:rolls],
        seats=[1, 2, 3, 1, 4, 2][:rolls],
        indexes=[1, 2, 3, 4, 6, 7][:rolls],
        seconds=[0, 0, 9, 30, 50, 54][:rolls] if rolls > 2 else None,
        player_ids=["ann", None, "cy"],
        facts=[Fact("Paid", "yes", bytes([0b1001]))],
        started_at=START,
        **more,
    )
    (batch,) = batches(to_table([game]), parse_rule("independent"))
    return {name: known_column(batch, name).to_pylist() for name in (*KNOWN_BEFORE, "group_paid")}


def test_each_column_is_what_was_known_then_however_the_game_goes_on():
    whole = columns_of(6)
    assert whole == {
        "seat": [1, 2, 3, 1, 4, 2],
        "players": [None, None, None, 3, 4, 4],
        "roll_index": [1, 2, 3, 4, 6, 7],
        "player_id": ["ann", None, "cy", "ann", None, None],
        "previous_total": [None, 6, 8, 7, None, 9],
        "seconds_idle": [None, None, 9, 21, None, 4],
        "group_paid": ["yes", None, None, "yes", None, None],
    }
    for rolls in range(1, 6):
        assert columns_of(rolls) == {name: values[:rolls] for name, values in whole.items()}
    counts_only = columns_of(6, ordered=False)
    for name in ("players", "roll_index", "previous_total", "seconds_idle"):
        assert counts_only[name] == [None] * 6


def test_the_evidence_is_the_likelihood_mixture_of_each_rolls_own_forecast():
    rule, rng = parse_rule("colonist-balanced"), np.random.default_rng(1)
    games = simulate_games(
        rule, 60, rng, scene=Scene(games_a_day=10), defect="seat-weight:weight=2"
    )
    rolls, since = Rolls(games), games["started_at"][25].as_py().date()
    (found,) = judged(games, rule, mine={"when": "seat = 1", "since": since})
    watched = (rolls.seats == 1) & rolls.per_roll(rolls.days >= rolls.days[25])
    chances, came = replay(rule, rolls).chances[watched, 5], rolls.totals[watched] == 7
    exact = logsumexp(
        [
            np.log(np.where(came, w, 1) / (1 + (w - 1) * chances)).sum()
            for w in np.exp(EFFECTS.thetas)
        ],
        b=EFFECTS.prior,
    )
    assert (found.rolls, found.observed) == (watched.sum(), came.sum())
    assert found.expected == pytest.approx(chances.sum())
    assert 0.97 * exact < found.evidence_path[-1].log10_evidence * np.log(10) <= exact
    assert found.verdict == "inconsistent"


@pytest.mark.parametrize(
    ("rule", "totals", "results", "chance"),
    [
        ("d1000", [5, "996+"], [5, *range(996, 1001)], 6 / 1000),
        ("4dF", ["-4..-3"], [-4, -3], 5 / 81),
        ("d6!", ["7+"], range(7, 999), 1 / 6),
        ("independent:faces=ship/ship/ship/blue/green/yellow", ["ship"], None, 1 / 2),
    ],
)
def test_totals_are_the_true_results(rule, totals, results, chance):
    rule = parse_rule(rule)
    games = simulate_games(rule, 10, np.random.default_rng(2), scene=Scene())
    rolls, results = Rolls(games), results or [rule.dice.place_of("ship")]
    again = f"previous_total = {'ship'!r}" if rule.dice.symbols else "previous_total < 2"
    every, after = judged(games, rule, a={"totals": totals}, b={"totals": totals, "when": again})
    assert every.observed == np.isin(rolls.results, results).sum()
    assert every.expected == pytest.approx(chance * len(rolls), rel=1e-5)
    last = np.isin(rolls.results, results) if rule.dice.symbols else rolls.results < 2
    assert after.rolls == (last[:-1] & (rolls.rank[1:] > 0)).sum()


def test_a_watch_that_tests_nothing_says_why_and_clears_nothing():
    undated = played(1, started_at=None).set_column(0, "game_id", pa.array(["undated"]))
    reasons = {
        "no scored roll in 40 games met": {"when": "seat = 9"},
        "do not give group_paid": {"when": "group_paid = 'yes'"},
        "do not give player_id, so it can clear nothing": {"when": "player_id IS NULL"},
        "on or after 1 January 2030": {"since": "2030-01-01"},
        "no audited dice can show": {"totals": [20]},
        "no game is held to balanced": {"rule": "balanced"},
        "no choice": {"totals": ["2-12"]},
        "leaves out 1 undated game": {"when": "roll_index = 1"},
    }
    *found, sound = judged(pa.concat_tables([played(), undated]), **reasons, sound={})
    for watch in found:
        assert watch.verdict == "insufficient"
        assert watch.name in terminal_line(watch).partition("insufficient")[2]
    assert (sound.verdict, sound.rolls) == ("consistent", 2400)


def test_the_games_that_it_asks_for_are_about_enough():
    def after(games):
        totals = np.repeat(range(2, 13), [1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1])
        return judged(
            to_table(Game(str(n), "", totals, started_at=START) for n in range(games)), a={}
        )[0]

    wanted = 2 + after(2).more_games
    assert [after(wanted - 2).verdict, after(wanted).verdict] == ["insufficient", "consistent"]


def test_it_finds_what_the_other_checks_miss_and_leads_the_report():
    games, settings = played(sevens=0.25), watching(**{"<b>mine": {"when": RARE}})
    audit, tables = results_of(games, "independent", settings)
    assert [cohort.verdict for cohort in audit.cohorts] == ["consistent"]
    assert (audit.verdict, audit.current_verdict, audit.cause) == (*["inconsistent"] * 2, "dice")
    assert "7 comes too often" in audit.headline
    assert "consistent" not in audit.headline
    assert tables["watches"]["observed"].tolist() == [audit.watches[0].observed]
    page = to_html(AuditPage(audit, tables).document())
    assert "Evidence over time: &lt;b&gt;mine" in page
    assert "are consistent with" not in page
    with scored_store(games, "independent", settings) as store:
        assert "<b>mine is in alarm" in objections(store, settings, None)[0]
    assert judged(games, strict={"when": RARE, "alpha": 1e-9})[0].cause is None


def twice(totals):
    totals[3] = 7 if totals[2] == 7 else totals[3]
    return totals


@pytest.mark.parametrize(
    ("games", "when", "doubt"),
    [
        ({"sevens": 0.25, "hand_kept": True}, RARE, "announced"),
        ({"count": 100, "change": twice}, "previous_total = 7 AND roll_index = 4", "doubled"),
        (
            {"sevens": 0.25, "seconds": np.arange(60).cumsum()},
            "seconds_idle % 20 = 2",
            "late-times",
        ),
    ],
)
def test_a_fault_that_the_record_could_have_made_is_not_put_on_the_dice(games, when, doubt):
    (found,) = judged(played(**games), mine={"when": when})
    assert (found.verdict, found.cause) == ("inconsistent", "either")
    assert found.doubt == doubt


def test_nor_is_one_that_lost_games_could_explain():
    games = played(300)
    without_sevens = ~(Rolls(games).totals.reshape(-1, 60)[:, 2::20] == 7).any(axis=1)
    kept = games.filter(~(without_sevens & (np.arange(300) % 3 > 0)))
    for allowed, doubt in [(0.5, "missing-games"), (0.05, None)]:
        (found,) = judged(kept, settings={"missing_games": allowed}, mine={"when": RARE})
        assert (found.verdict, found.doubt) == ("inconsistent", doubt)


def test_nor_is_one_that_the_rolls_in_gaps_could_explain():
    rolls = Rolls(played(100))
    lost = (rolls.rank % 20 == 2) & (rolls.totals == 7) & (rolls.game_of % 8 > 0)
    kept = np.flatnonzero(~lost)
    games = rearranged(rolls, kept, rolls.indexes[kept].astype(np.int64))
    (found,) = judged(games, settings={"missing_games": 0}, mine={"when": RARE})
    assert (found.cause, found.doubt) == ("either", "gaps")


def test_unmarked_picks_are_mentioned_and_beside_an_event_die_are_a_doubt(tmp_path):
    def picked(totals):
        totals[2:60:20] = np.where(totals[:3] >= 11, 12, totals[2:60:20])
        return totals

    games, mine = played(100, change=picked), {"when": RARE, "totals": [12]}
    (alone,) = judged(games, mine=mine)
    assert (alone.cause, alone.doubt) == ("dice", None)
    assert alone.share_chosen == pytest.approx((alone.observed - 300 / 36) / (300 * 35 / 36))
    assert "column named chosen" in terminal_line(alone)
    events = series_of(games[:1].combine_chunks(), np.ones(60, np.int8))
    write_rolls(pa.concat_tables([games, events]), path := tmp_path / "games.csv")
    config = {"watches": {"mine": {"since": "2000-01-01", **mine}}}
    (beside,) = diceaudit.audit(path, "independent", config=config).to_dict()["watches"]
    assert (beside["cause"], beside["doubt"]) == ("either", "chosen")


def test_a_seat_whose_roll_was_chosen_is_at_the_table():
    game = Game("g", "test", [6, 8, 7, 5, 9], seats=[1, 2, 3, 1, 2], chosen=[0, 0, 1, 0, 0])
    (batch,) = batches(to_table([game]), parse_rule("independent"))
    names = "players", "roll_index", "previous_total"
    assert [known_column(batch, name).to_pylist() for name in names] == [
        [None, None, 3, 3],
        [1, 2, 4, 5],
        [None, 6, 8, 5],
    ]


def test_on_a_faulty_record_it_does_not_blame_the_dice():
    games = played(12, change=np.sort)
    audit, _ = results_of(games, "independent", watching(mine={"when": "roll_index < 9"}))
    assert (audit.cause, audit.watches[0].cause) == ("record", "record")
    assert audit.headline.startswith("The record is at fault")
    assert audit.headline.endswith("so it does not blame the dice.")
