from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from diceaudit.analyses.benefit.findings import find_benefit
from diceaudit.analyses.common import subjects
from diceaudit.analyses.groups.findings import find_groups
from diceaudit.analyses.luck.findings import find_luck
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import Fact, from_table, to_table
from diceaudit.rolls.positions import facts_where
from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.stats.income import income_by_roll, luck_by_game
from diceaudit.verdict.memory import cohort_of
from tests.sources.formats.reading import read, unpacked


def simulated(games, defect=None, rule="balanced", **scene):
    rng = np.random.default_rng(1)
    return simulate_games(parse_rule(rule), games, rng, scene=Scene(**scene), defect=defect)


def alarms(case):
    return {check.id: check.family for check in case.evidence.checks if case.alarms(check)}


def changed(table, change):
    return to_table(replace(game, **change(game)) for game in from_table(table))


@pytest.fixture(scope="module")
def sound():
    return simulated(600, payers=True, irrelevant_groups=10, boards=1, race=True)


def test_sound_dice_pass_every_check(sound):
    case = cohort_of(sound, "balanced")
    groups, benefit = find_groups(case).groups, find_benefit(case).benefit
    assert case.verdict == "consistent"
    assert len(groups.tested) == 13
    assert groups.players_scanned == len(np.unique(sound["player_ids"].to_pylist()))
    assert "who has paid" not in groups.lacking
    assert "guest or account" in groups.lacking
    assert benefit.trailing.startswith("The records do not show it.")
    for family in ("groups", "benefit"):
        assert sum(checks.weights.sum() for checks in case.checks[family]) == pytest.approx(1)


def test_the_spread_of_luck_is_that_of_the_games(sound):
    found, rolls = find_luck(cohort_of(sound, "balanced")).luck, Rolls(sound)
    luck = luck_by_game(rolls, income_by_roll(parse_rule("balanced"), rolls))
    won = rolls.per_game("winner")[:, None] == [1, 2, 3, 4]
    lucky = luck.total.round(6) >= 0
    assert found.spread == pytest.approx(np.sqrt((luck.total**2).mean()))
    assert found.spread < 0.8 * found.independent_spread
    assert [seat.received for seat in found.by_seat] == pytest.approx(luck.received.mean(axis=0))
    assert sum(each.seats for each in found.bins[4:]) == lucky.sum()
    assert sum(each.wins.observed for each in found.bins[4:]) == (won & lucky).sum()


def test_payers_sevens():
    case = cohort_of(simulated(1200, "payer-sevens", payers=True, irrelevant_groups=2), "balanced")
    assert alarms(case)["sevens-group-paid=yes"] == "groups"
    assert set(alarms(case).values()) == {"groups"}
    groups = find_groups(case).groups
    assert {effect.fact for effect in groups.effects if effect.alarm} == {"paid"}
    (odds,) = [e.odds_ratio for e in groups.adjusted if (e.event, e.fact) == ("sevens", "paid")]
    assert odds.high < 0.9


@pytest.mark.parametrize(
    ("defect", "expected"),
    [
        ("trailer-numbers:weight=1.6", {"cards-to-trailer"}),
        ("big-hand-sevens:weight=1.5", {"sevens-big-hand", "cards-discarded"}),
    ],
)
def test_favouritism_on_the_board(defect, expected):
    case = cohort_of(simulated(600, defect, boards=1), "balanced")
    assert {alarms(case)[check] for check in expected} == {"benefit"}
    assert "totals" not in alarms(case).values()
    assert find_benefit(case).benefit.trailing.startswith("Yes.") == (
        "cards-to-trailer" in expected
    )


def test_a_group_that_is_dealt_its_numbers():
    games = simulated(600, rule="independent", boards=1)
    rolls = Rolls(games)
    favoured = luck_by_game(rolls, income_by_roll(parse_rule("independent"), rolls)).total.argmax(1)
    seats = iter(favoured + 1)
    games = changed(games, lambda g: {"facts": facts_where("vip", {"yes": g.seats == next(seats)})})
    assert alarms(cohort_of(games, "independent"))["cards-group-vip=yes"] == "benefit"


def test_who_won_is_never_tested_though_it_would_accuse_sound_dice():
    games = simulated(1500, rule="independent", boards=1)

    def named(name):
        marked = changed(games, lambda g: {"facts": facts_where(name, {"1": g.seats == g.winner})})
        return cohort_of(marked, "independent")

    assert named("unnoticed").verdict == "inconsistent"
    case = named("won")
    assert (case.verdict, find_groups(case).groups.refused) == ("consistent", ["won"])


def test_one_player_who_rolls_high_is_found_and_stays_found():
    games, rng = (
        simulated(1500, rule="independent", faces=False, pool=100),
        np.random.default_rng(2),
    )
    cheat, last_day = games["player_ids"][0][0].as_py(), games["started_at"][500].as_py()

    def cheating(game):
        own = (np.array(game.player_ids)[game.seats - 1] == cheat) & (game.started_at < last_day)
        turned = own & (rng.random(len(own)) < 0.6)
        return {"totals": np.where(turned, np.maximum(game.totals, 14 - game.totals), game.totals)}

    players = find_groups(cohort_of(changed(games, cheating), "independent")).groups.players
    assert [player.value for player in players if player.alarm] == [cheat]


def test_later_groups_leave_the_weights_of_earlier_ones_alone():
    games = list(from_table(simulated(4, games_a_day=1)))
    facts = [Fact("m", "b"), Fact("m", "a"), Fact("a", "a"), Fact("z", "a")]
    games = [replace(game, facts=[fact]) for game, fact in zip(games, facts, strict=True)]
    few, more = (
        {c.id: c.weight for c in cohort_of(to_table(some), "balanced").evidence.checks}
        for some in (games[:1], games)
    )
    assert few.items() <= {key: pytest.approx(weight) for key, weight in more.items()}.items()


def test_a_fact_with_many_values_has_its_largest_tested(monkeypatch):
    monkeypatch.setattr(subjects, "MOST_GROUPS", 5)
    games = changed(simulated(30), lambda g: {"facts": [Fact("id", g.game_id), Fact("os", "x")]})
    groups = find_groups(cohort_of(games, "balanced")).groups
    assert [(f.name, f.values, f.values_tested) for f in groups.tested] == [
        ("id", 30, 4),
        ("os", 1, 1),
    ]
    assert min(effect.rolls for effect in groups.effects) == sorted(Rolls(games).lengths)[-4]


def test_a_single_die_has_high_against_low_but_no_sevens():
    rule = "independent:dice=d20"
    groups = find_groups(cohort_of(simulated(20, rule=rule, irrelevant_groups=1), rule)).groups
    assert [(one.sevens, one.high.trials == one.rolls) for one in groups.effects] == [
        (None, True)
    ] * 2


def test_real_colonist_games_do_not_favour_the_trailer(corpus, tmp_path):
    replays = (read(unpacked(path, tmp_path)) for path in (corpus / "colonist-replays").iterdir())
    games = pa.concat_tables(one.table for one in replays if one.game.mode == "colonist-balanced")
    case = cohort_of(games, "colonist-balanced")
    (trailer,) = [
        one for one in find_benefit(case).benefit.advantages if one.id == "cards-to-trailer"
    ]
    assert case.verdict == "consistent"
    assert -20 < trailer.per_100_rolls.low < 0 < trailer.per_100_rolls.high < 20
