"""Whether a ticket's `overall_chance` is calibrated: `python -m benchmarks.ticket_calibration`.

Sound games come from the simulator, on random numbers apart from a ticket's reference games. Each
is ranked just as its own ticket would rank it, but games of one length share the reference games,
which a ticket would draw again from the same seed. Name rules to test only those.
"""

import sys
from dataclasses import dataclass

import numpy as np

from diceaudit.config import Settings
from diceaudit.rolls.games import from_table
from diceaudit.rules import parse_rule
from diceaudit.rules.catalogue import CATALOGUE
from diceaudit.simulation.games import simulate_games
from diceaudit.stats.odds.ranking import Ranking
from diceaudit.stats.odds.scan import Scan
from diceaudit.tickets.case import Case
from diceaudit.tickets.verdict import ONE_IN_A_MILLION, RARE

GAMES = 2_000
RULES = (*CATALOGUE, "deck:draw=24,scope=player", "independent:dice=d20")


@dataclass(frozen=True)
class Calibration:
    under_rare: float
    median: float
    escalated: int
    least_limit: float

    @property
    def met(self):
        return (
            0.035 <= self.under_rare <= 0.065
            and abs(self.median - 0.5) < 0.05
            and not self.escalated
        )


def calibrate(rule_text, games, rng):
    rule, seed = parse_rule(rule_text), Settings().seed
    cases = [Case(rule, game, seed) for game in from_table(simulate_games(rule, games, rng))]
    by_layout = {}
    for case in cases:
        by_layout.setdefault(case.layout, []).append(case)

    chances = []
    for layout, alike in by_layout.items():
        ticket = Case(rule, alike[0].game, seed)
        features = {family: values.copy() for family, values in ticket.scan.features.items()}
        measured = Scan(rule, layout, np.array([case.outcomes for case in alike])).features
        for row in range(len(alike)):
            for family, values in features.items():
                values[0] = measured[family][row]
            chances.append(ticket.share(int(Ranking(features).overall[0])).value)
        assert ticket.overall.method == "bound" or ticket.overall.value == chances[-len(alike)]

    escalated = sum(bool(case.forbidden) or case.limit < ONE_IN_A_MILLION for case in cases)
    under_rare = float(np.mean(np.array(chances) < RARE))
    return Calibration(
        under_rare, float(np.median(chances)), escalated, min(c.limit for c in cases)
    )


def main():
    print(f"{GAMES:,} sound games of 50 to 90 rolls and four seats, for each rule.\n")
    print("| Rule | Under 0.05 | Median | Escalated | Least bound | Target |")
    print("| --- | --- | --- | --- | --- | --- |")
    # The bare `deck` is `full-deck` by another name.
    for rule in sys.argv[1:] or [rule for rule in RULES if rule != "deck"]:
        found = calibrate(rule, GAMES, np.random.default_rng(list(rule.encode())))
        print(
            f"| `{rule}` | {found.under_rare:.1%} | {found.median:.3f} | {found.escalated} "
            f"| {found.least_limit:.1g} | {'met' if found.met else 'MISSED'} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
