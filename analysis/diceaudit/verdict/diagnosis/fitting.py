"""The rivals, tried on a sample of a cohort's faulty days."""

import math
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from diceaudit.analyses.suspects.findings import find_suspects
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.chosen import random_rolls
from diceaudit.rolls.side_facts import with_side_facts
from diceaudit.sources.side_table import read_side_table
from diceaudit.stats.sums import Whole
from diceaudit.verdict.carried import carried_by_suspects
from diceaudit.verdict.cohorts import JudgedCohort
from diceaudit.verdict.diagnosis.leading import leading
from diceaudit.verdict.diagnosis.likelihood import Candidate
from diceaudit.verdict.diagnosis.ranking import rank_rivals
from diceaudit.verdict.diagnosis.seeds import seed_candidate
from diceaudit.verdict.shortening import share_read, telling_parts

WANTED_NATS = 400
"""The sample for rivals is sized to hold about this much of the evidence."""
FEWEST_SAMPLED, MOST_SAMPLED_ROLLS = 1_500, 1_500_000
ABOUT_PEOPLE = ("groups", "benefit")


class RivalFits(NamedTuple):
    rivals: list[Candidate]
    """Best first."""
    best: Candidate | None
    rows: Whole
    """Each sampled game's row among the cohort's days."""


def fit_rivals(data: JudgedCohort, days: slice) -> RivalFits:
    lead = leading(data).check
    named = find_suspects(data).suspects.games if carried_by_suspects(data) else []
    games = data.games.named(named[:FEWEST_SAMPLED]) if named else _sample(data, days)
    games = telling_parts(data, games)
    read = 1 if named else share_read(data, games, days)
    ranking = rank_rivals(data.rule, games, data.settings, read * lead.log_peak if lead else 0)
    rivals, best = ranking.rivals, ranking.best
    # Dice with few outcomes make twins too, so a rival that forecasts the rolls comes first.
    if best is None or best.kind == "shared-number":
        seeds = seed_candidate(data, days)
        if seeds and (best is None or seeds.name == "clock-seed:each=die"):
            rivals, best = [seeds, *rivals], seeds
    return RivalFits(rivals, best, np.searchsorted(data.sums.days, Rolls(games).days))


def _sample(data: JudgedCohort, days: slice) -> pa.Table:
    games, rolls = (int(data.sums[name][days].sum()) for name in ("games", "recorded"))
    wanted = games * WANTED_NATS / max(data.evidence.log_peak, 1)
    if data.impossible.sum() > games / 10:
        wanted = 0
    size = math.ceil(min(max(wanted, FEWEST_SAMPLED), MOST_SAMPLED_ROLLS * games / max(rolls, 1)))
    sample, paths = data.games_on(days).sample(size), data.evidence.family_paths
    suspect = any(paths[family].max() > 0 for family in ABOUT_PEOPLE if family in paths)
    return _with_people(data, sample) if suspect and not data.impossible.any() else sample


def _with_people(data: JudgedCohort, sample: pa.Table) -> pa.Table:
    """The sample with who played, their facts and the board, which take long to read."""
    columns = data.games.query(
        """
        SELECT player_ids, facts, positions, totals, indexes, chosen, skipped FROM games
        WHERE {cohort} AND game_id IN (SELECT unnest($ids::VARCHAR[])) ORDER BY md5(game_id)""",
        ids=sample["game_id"].to_pylist(),
    ).to_arrow_table()
    columns = random_rolls(columns.cast(pa.schema(map(sample.field, columns.column_names))))
    for name in ("player_ids", "facts", "positions"):
        field = sample.field(name)
        place = sample.schema.get_field_index(name)
        sample = sample.set_column(place, field, columns[name])
    return with_side_facts(sample, read_side_table(data.settings.side_table))
