"""One cohort's records and evidence: what every part of its findings is built from."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np

from diceaudit.config import Settings
from diceaudit.findings.audit.model_evidence import Verdict
from diceaudit.findings.audit.rollers import Rollers, read_rollers
from diceaudit.inference.checks.catalogue import checks_from_sums, family_weights
from diceaudit.inference.checks.groups import group_benefit_checks, groups_checks, players_checks
from diceaudit.inference.checks.totals import totals_table
from diceaudit.inference.each_die import EachDie
from diceaudit.inference.evidence import Evidence, Weighed, weigh
from diceaudit.inference.long_series import LONG_SERIES, MOST_LONG_SERIES_ROLLS, long_series_checks
from diceaudit.inference.twins import SharedStretch, measure_stretches, twins_checks
from diceaudit.rolls.arrays import UNDATED, Rolls
from diceaudit.rules import Rule
from diceaudit.stats.checks import Checks
from diceaudit.stats.intervals import trials_to_exclude_halving_and_doubling
from diceaudit.stats.sums import Sums, Whole, add_sums
from diceaudit.stats.tables import Counts
from diceaudit.store.cohort import CohortGames
from diceaudit.tallies.clock import GAMES_A_DAY, tally_clock

EPOCH = date(1970, 1, 1)
MOST = 2 / 3


def to_date(day: int | np.integer) -> date | None:
    return None if day == UNDATED else EPOCH + timedelta(int(day))


@dataclass(frozen=True)
class Case:
    rule: Rule
    sums: Sums
    games: CohortGames
    settings: Settings

    @property
    def alpha(self) -> float:
        return self.settings.alpha

    def count(self, name: str) -> int:
        return int(self.sums[name].sum())

    def date(self, row: int) -> date | None:
        return to_date(self.sums.days[row])

    def games_on(self, rows: slice) -> CohortGames:
        days = self.sums.days[rows]
        return replace(self.games, first_day=int(days[0]), last_day=int(days[-1]))

    @property
    def impossible(self) -> Whole:
        """Games with an impossible roll, by day."""
        return self.sums["impossible"] + self.sums["impossible_counts"]

    @property
    def keeps_turns(self) -> bool:
        """Where many games follow some other order, the few that seem to keep turns are chance."""
        kept = self.count("turns_checked")
        return self.settings.check_turn_order and kept > MOST * self.count("turns_recorded")

    @property
    def turn_faults(self) -> Whole:
        return self.sums["turn_faults"] * self.keeps_turns

    @cached_property
    def twin_candidates(self) -> tuple[list[tuple[str, str]], bool]:
        return self.games.twin_candidates()

    def stretches(self, pairs: list[tuple[str, str]]) -> list[SharedStretch]:
        if not pairs:
            return []
        named = self.games.named({game_id for pair in pairs for game_id in pair})
        return measure_stretches(self.rule, named, pairs, self.sums)

    @cached_property
    def shared_stretches(self) -> list[SharedStretch]:
        return self.stretches(self.twin_candidates[0])

    @cached_property
    def each_die(self) -> EachDie | None:
        if self.rule.dice.count > 1 or not self.rule.memoryless or self.count("games") < 2:
            return None
        series: list[tuple[int, str, Whole]] = []
        sides = self.rule.dice.sides
        for games in self.games.without_faces():
            rolls = Rolls(games)
            cells = np.bincount(
                rolls.game_of * sides + rolls.totals - 1, minlength=len(games) * sides
            )
            series += zip(
                rolls.days, rolls.per_game("game_id"), cells.reshape(-1, sides), strict=True
            )
        rolled = sorted((one for one in series if one[2].any()), key=lambda one: one[:2])
        if not rolled:
            return None
        days, ids, counts = zip(*rolled, strict=True)
        return EachDie(
            1.0,
            [("each-die", "the faces of each die on its own")],
            list(ids),
            np.searchsorted(self.sums.days, days),
            np.array(counts, float),
            self.rule.target,
            len(self.sums.days),
        )

    @cached_property
    def rollers(self) -> Rollers:
        return read_rollers(self.games, self.rule.dice, self.sums)

    @cached_property
    def checks(self) -> dict[str, list[Checks]]:
        families = checks_from_sums(self.rule, self.sums)
        timed = self.games.first_timed_games(GAMES_A_DAY)
        clock = add_sums(tally_clock(self.rule, timed), self.sums.days)
        families["twins"] = twins_checks(self.shared_stretches, self.sums, clock)
        dice, groups, players = self.rule.dice, self.rollers.group_sums, self.rollers.player_sums
        families["groups"] = groups_checks(dice, groups)
        families["groups"] += players_checks(dice, players, self.rollers.scan)
        long_series = self.games.longer_than(LONG_SERIES, MOST_LONG_SERIES_ROLLS)
        families["position"] += long_series_checks(self.rule, long_series, self.sums.days)
        families["benefit"] += group_benefit_checks(dice, groups)
        if self.each_die:
            families["faces"] = [self.each_die]
        return families

    @cached_property
    def weights(self) -> dict[str, float]:
        return family_weights(self.rule)

    @cached_property
    def evidence(self) -> Evidence:
        return weigh(self.rule, self.checks, len(self.sums.days))

    def alarms(self, check: Weighed) -> bool:
        return bool(check.strength >= -np.log(self.alpha))

    @cached_property
    def alarm_row(self) -> int | None:
        """The first day-end at which the cohort was inconsistent."""
        rows = np.flatnonzero(self.impossible + self.turn_faults)[:1].tolist()
        weighed = self.evidence.alarm_day(self.alpha)
        return min([*rows, *([] if weighed is None else [weighed])], default=None)

    @cached_property
    def totals(self) -> Counts:
        return totals_table(self.rule, self.sums).cells().pooled()

    @property
    def commonest_outcome(self) -> int:
        return _commonest(self.rule, self.totals)

    @cached_property
    def verdict(self) -> Verdict:
        if self.alarm_row is not None:
            return "inconsistent"
        return verdict_without_alarm(self.rule, self.totals, self.alpha)


def _commonest(rule: Rule, totals: Counts) -> int:
    """The likeliest outcome; of several, such as a die's faces, the one that came most."""
    return int(np.lexsort([-totals.hits, -rule.target])[0])


def rolls_to_a_verdict(rule: Rule, totals: Counts, alpha: float) -> float:
    """About how many more sound rolls would make it `consistent`."""
    return trials_to_exclude_halving_and_doubling(totals[_commonest(rule, totals)], alpha)


def verdict_without_alarm(rule: Rule, totals: Counts, alpha: float) -> Verdict:
    return "insufficient" if rolls_to_a_verdict(rule, totals, alpha) else "consistent"
