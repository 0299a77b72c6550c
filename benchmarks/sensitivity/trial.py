"""One kind of history, and the seeded runs of it."""

import zlib
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from diceaudit.rules import parse_rule
from diceaudit.simulation.defects.catalogue import Defect
from diceaudit.simulation.defects.mechanism import Mechanism
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.verdict.cohorts import JudgedCohort
from diceaudit.verdict.memory import cohort_of


@dataclass(frozen=True)
class Trial:
    rule: str
    games: int
    defect: str | Mechanism | None = None
    about: str = ""
    """For the tables, where the defect's name will not do."""
    looks: int | None = 25
    """The days that the games are spread over; None leaves that to the scene."""
    scene: Scene = field(default_factory=Scene)
    overwrite: dict[str, object] = field(default_factory=dict)
    """Columns of the games table to set to one value throughout."""

    @property
    def label(self) -> str:
        return self.about or f"`{self.defect}`"

    def history(self, run: int) -> pa.Table:
        """The seed is the trial's name and the run's number, so none was chosen."""
        rng = np.random.default_rng([zlib.crc32(f"{self.rule} {self.label}".encode()), run])
        scene = self.scene
        if self.looks:
            scene = replace(scene, games_a_day=max(1, self.games // self.looks))
        defect = Defect(self.defect) if isinstance(self.defect, Mechanism) else self.defect
        games = simulate_games(parse_rule(self.rule), self.games, rng, scene=scene, defect=defect)
        for name, value in self.overwrite.items():
            filled = pa.repeat(pa.scalar(value, games[name].type), len(games))
            games = games.set_column(games.schema.get_field_index(name), name, filled)
        return games

    def audit(self, run: int) -> JudgedCohort:
        return cohort_of(self.history(run), self.rule)

    def alarms(self, run: int) -> bool:
        return self.audit(run).alarm_row is not None


def games_to_alarm(cohort: JudgedCohort) -> float:
    """The games on record at the first day's end that was inconsistent."""
    row = cohort.alarm_row
    return np.inf if row is None else float(cohort.sums["games"][: row + 1].sum())


def alarmed_families(cohort: JudgedCohort, days: slice = slice(None)) -> list[str]:
    """Strongest first. Impossible rolls and turn faults count as `record`."""
    peaks = {name: path[days].max() for name, path in cohort.evidence.family_paths.items()}
    peaks["record"] = np.inf if (cohort.impossible + cohort.turn_faults)[days].any() else -np.inf
    strongest, *others = sorted(peaks, key=peaks.__getitem__, reverse=True)
    alarmed = [name for name in others if peaks[name] >= -np.log(cohort.alpha)]
    return [] if cohort.alarm_row is None else [strongest, *alarmed]


def runs(planned: int, scale: float) -> range:
    return range(max(1, round(planned * scale)))
