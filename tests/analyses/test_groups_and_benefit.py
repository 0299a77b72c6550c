"""The compiled sums against plain loops over the same games."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from diceaudit.analyses.benefit.checks import SCORES
from diceaudit.analyses.common.subjects import EVENT_SUMS, group_cells
from diceaudit.analyses.scoring import score_games
from diceaudit.config import Settings
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import from_table, to_table
from diceaudit.rolls.positions import decode, facts_where
from diceaudit.rules import parse_rule
from diceaudit.rules.replay import SCORED, replay
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.stats.cards import BOUND, CARD
from diceaudit.stats.sums import UNIT
from tests.sources.formats.reading import fact_values

RULE = parse_rule("balanced")
EVENT_UNITS = [1, 1, UNIT, 1, 1, UNIT]
SCORE_UNITS = [1, CARD, CARD, CARD]


@pytest.fixture(scope="module")
def games():
    """With a fact that changes mid-game and is often unknown, and a gap in one game."""
    rng = np.random.default_rng(1)
    scene = Scene(table_sizes=(2, 3, 4), boards=0.8, games_a_day=4, pool=48)
    games = list(from_table(simulate_games(RULE, 14, rng, scene=scene)))
    for row, game in enumerate(games):
        mood = rng.integers(0, 3, len(game.totals))
        games[row] = replace(game, facts=facts_where("mood", {"up": mood == 0, "down": mood == 1}))
    indexes = np.arange(1, len(games[0].totals) + 1)
    games[0] = replace(games[0], indexes=indexes + 24 * (indexes > 10))
    return games


def score(values, chances, came):
    mean = values @ chances
    scale = min(1, BOUND / max(abs(values - mean).max(), 1e-9))
    return np.array([1, scale * values[came], scale * mean, (scale * (values[came] - mean)) ** 2])


@pytest.fixture(scope="module")
def by_hand(games):
    sums = defaultdict(float)
    for game in games:
        rolls = Rolls(to_table([game]))
        followed, at, latest = replay(RULE, rolls), decode(rolls, RULE.dice), {}
        for roll, mood in enumerate(fact_values(game, "mood")):
            seat, came, p = game.seats[roll] - 1, game.totals[roll] - 2, followed.chances[roll]
            latest[seat] = mood
            if followed.status[roll] != SCORED:
                continue
            high_chance = p[6:].sum() / (1 - p[5])
            events = np.array([1, came == 5, p[5], came != 5, came > 5, (came != 5) * high_chance])
            sums["events", mood] += events
            sums["player", game.player_ids[seat]] += events
            sums["observed", mood] += np.eye(11)[came]
            sums["expected", mood] += p
            if not at.known[roll]:
                continue
            seats, points = set(np.flatnonzero(at.playing[roll])), at.points[roll]
            sides = {
                "roller": ({seat}, seats),
                "leader": ({s for s in seats if points[s] == max(points)}, seats),
                "trailer": ({s for s in seats if points[s] == min(points[list(seats)])}, seats),
                "up": ({s for s in latest if latest[s] == "up"}, set(latest)),
            }
            for name, (inside, among) in sides.items():
                if inside and among - inside:
                    own, rest = (at.paid[roll, list(s)].mean(0) for s in (inside, among - inside))
                    sums["score", name] += score(own - rest, p, came)
            if at.at_risk[roll].any():
                sums["score", "discards"] += score(np.eye(11)[5] * at.at_risk[roll].sum(), p, came)
    return sums


@pytest.fixture(scope="module")
def scores(games):
    return score_games(to_table(games), RULE, Settings())


def test_a_group(scores, by_hand):
    rows = [row for row in scores.rows["group_sums"].to_pylist() if row["value"] == "up"]
    cells, parts = np.sum([row["cells"] for row in rows], axis=0), group_cells(RULE.dice)
    assert len({row["day"] for row in rows}) == 4
    units = {"events": EVENT_UNITS, "observed": 1, "expected": UNIT, "score": SCORE_UNITS}
    for part, unit in units.items():
        assert cells[parts[part]] / unit == pytest.approx(by_hand[part, "up"], abs=1e-3)


def test_each_player(scores, by_hand):
    found = defaultdict(float)
    for row in scores.rows["player_sums"].to_pylist():
        found["player", row["player"]] += np.array([row[name] for name in EVENT_SUMS]) / EVENT_UNITS
    assert set(found) == {key for key in by_hand if key[0] == "player"}
    for key, sums in found.items():
        assert sums == pytest.approx(by_hand[key], abs=1e-6)


def test_each_score(scores, by_hand):
    for name, sums in zip(SCORES, scores.sums["benefit"].sum(axis=0), strict=True):
        assert sums / SCORE_UNITS == pytest.approx(by_hand["score", name], abs=1e-3)
