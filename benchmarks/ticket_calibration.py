"""Whether a ticket's `overall_chance` is calibrated: `python -m benchmarks.ticket_calibration`.

Sound games come from the simulator, on random numbers apart from a ticket's reference games. Each
is ranked just as its own ticket would rank it, but games of one length share the reference games,
which a ticket would draw again from the same seed. Name rules to test only those.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np

from diceaudit.config import Settings
from diceaudit.rolls.games import from_table
from diceaudit.rules import parse_rule
from diceaudit.rules.catalogue import CATALOGUE
from diceaudit.simulation.games import simulate_games
from diceaudit.stats.odds.ranking import overall_ranks
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.scan import GameScan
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
    played = from_table(simulate_games(rule, games, rng))
    scans = [GameScan(ExaminedGame(rule, record, seed)) for record in played]
    by_layout = {}
    for scan in scans:
        by_layout.setdefault(scan.game.layout, []).append(scan.game)

    chances = []
    for alike in by_layout.values():
        game = ExaminedGame(rule, alike[0].record, seed)
        ticket = GameScan(game)
        runs = replace(game.runs, games=np.array([each.outcomes for each in alike]))
        kinds = [claim.ranks(game) for claim in ticket.claims]
        features = [kind.values.copy() for kind in kinds]
        measured = [claim.features(game, runs) for claim in ticket.claims]
        for row in range(len(alike)):
            for values, own in zip(features, measured, strict=True):
                values[0] = own[row]
            rank = overall_ranks(
                [replace(k, values=v) for k, v in zip(kinds, features, strict=True)]
            )[0]
            chances.append(game.share(int(rank)).value)
        assert ticket.overall.method == "bound" or ticket.overall.value == chances[-len(alike)]

    escalated = sum(bool(scan.game.forbidden) or scan.limit < ONE_IN_A_MILLION for scan in scans)
    under_rare = float(np.mean(np.array(chances) < RARE))
    return Calibration(
        under_rare, float(np.median(chances)), escalated, min(s.limit for s in scans)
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
