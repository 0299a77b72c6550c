"""The one verdict, and its one figure. docs/reference/tickets.md explains them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from diceaudit.stats.odds.scores import at_least_once
from diceaudit.tickets.answer import Answer, Chance
from diceaudit.tickets.model import AuditSummary, Basis, History, Reason, Shortage, Verdict
from diceaudit.tickets.scan import GameScan

RARE = 0.05
ONE_IN_A_MILLION = 1e-6
FEW_ROLLS = 20
"""Fewer rolls than this were picked out of a game, or are barely one."""
RARE_IN_FEW_ROLLS = 0.001


def escalation_threshold(alpha: float, store_games: int) -> float:
    """Sound dice put any game of the whole store under this with chance at most `alpha`."""
    return min(ONE_IN_A_MILLION, alpha / max(1, store_games))


def player_chance(history: History) -> float:
    """Two looks at a player: their most striking game, and their tallies over the rest."""
    looks = [history.worst.chance_among] if history.worst else []
    looks += [history.chance] if history.own or history.opponents else []
    return at_least_once(min(looks), len(looks)) if looks else 1.0


def _value(chance: Chance) -> float:
    return chance.value


@dataclass(frozen=True)
class Judgement:
    asked: list[Answer]
    scans: list[GameScan]
    """The first gives the overall chance. The rest, such as the table's, can only escalate."""
    striking: list[Answer] | None
    """The first scan's answers, if they have been worked out."""
    glaring: list[Answer]
    history: History | None
    of_player: bool
    forbidden: bool
    twins: bool
    audit: AuditSummary | None
    threshold: float
    failed_proof: bool = False

    def conclusions(self) -> dict[str, Any]:
        """The fields of the ticket that say so."""
        basis, also, odds = self._beyond_luck or self._rarest
        in_doubt = self.audit and self.audit.bears_on_ticket and self.audit.cause == "record"
        unquoted = self.forbidden or self.twins or self.failed_proof or in_doubt
        if self._shortage == "rolls" and basis != "claim" and not self._reasons:
            unquoted = True  # So few were picked out for how they look.
        return {
            "verdict": self._verdict,
            "overall_chance": self._overall.value,
            "reasons": self._reasons,
            "shortage": self._shortage,
            "basis": basis,
            "also": also,
            "quoted_odds": None if unquoted else odds,
        }

    @property
    def _verdict(self) -> Verdict:
        if self._reasons:
            return "escalate"
        if self._shortage:
            return "insufficient"
        return "rare" if self._chance < RARE else "ordinary"

    @cached_property
    def _overall(self) -> Chance:
        if self.of_player and self.history:
            return Chance.of(player_chance(self.history), exact=False)
        return self.scans[0].overall

    @cached_property
    def _top(self) -> Answer | None:
        return (self.striking or self.scans[0].answers())[0] if self.scans else None

    @cached_property
    def _scan_odds(self) -> Chance:
        top, overall = self._top, self._overall
        if not (top and top.odds) or self.of_player:
            return overall
        if top.in_full_game:  # A short paste is no rarer than its run would be in a full game.
            return max(overall, top.odds, key=_value)
        # A number that never comes is the commonest real fault, so it counts as if claimed.
        never = (top.kind, top.observed) in (("count", 0), ("drought", top.rolls))
        return min(overall, top.odds, key=_value) if never else overall

    @cached_property
    def _claim_odds(self) -> Chance | None:
        figures = [answer.odds for answer in self.asked if answer.odds]
        rarest = min(figures, key=_value, default=None)
        if rarest and len(figures) > 1:
            return Chance.of(at_least_once(rarest.value, len(figures)), exact=False)
        return rarest

    @property
    def _chance(self) -> float:
        aside = self._aside.odds if self._aside else None
        return min(each.value for each in (self._scan_odds, self._claim_odds, aside) if each)

    @cached_property
    def _aside(self) -> Answer | None:
        """What was claimed of the player's rolls, where it is rare in the others'."""
        readings = (answer.other_reading for answer in self.asked if answer.stated is None)
        return next(filter(None, readings), None)

    @cached_property
    def _rarest(self) -> tuple[Basis, Answer | None, Chance | None]:
        claim, history = self._claim_odds, self.history
        if self._aside and not (claim and claim.value < RARE):
            return "scan", self._aside, self._aside.odds
        nothing_else = self._scan_odds.value >= RARE or self._shortage == "rolls"
        if self.asked and (nothing_else or (claim and claim.value < RARE)):
            return "claim", None, claim
        if self.of_player and history and history.furthest:
            by_tallies = not history.worst or history.chance < history.worst.chance_among
            if by_tallies and (self._overall.value < RARE or not history.worst):
                return "history", None, self._overall
        return "scan", self._top, self._scan_odds

    @cached_property
    def _beyond_luck(self) -> tuple[Basis, Answer | None, Chance] | None:
        """What is past the threshold, if anything: the claim first, as that is what was asked."""
        scans = [
            scan for scan in self.scans if self._is_past(scan.limit) and not scan.game.forbidden
        ]
        limits: list[tuple[Basis, Answer | None, float | None]] = [
            *(("claim", None, answer.limit) for answer in self.asked),
            ("scan", self._aside, self._aside.limit if self._aside else None),
            *(("scan", scan.answers()[0], scan.limit) for scan in scans[:1]),
            *(("scan", answer, answer.limit) for answer in self.glaring),
            ("history", None, self.history.limit if self.history else None),
        ]
        for basis, answer, limit in limits:
            if limit and self._is_past(limit) and not self.forbidden:
                return basis, answer, Chance(value=limit, method="bound")
        return None

    def _is_past(self, limit: float | None) -> bool:
        return limit is not None and limit < self.threshold

    @cached_property
    def _reasons(self) -> list[Reason]:
        holds: dict[Reason, object] = {
            "proof": self.failed_proof,
            "forbidden": self.forbidden or any(scan.game.forbidden for scan in self.scans),
            "twin": self.twins,
            "audit": self.audit and self.audit.bears_on_ticket,
            "suspect": self.audit and self.audit.suspect,
            "chance": self._beyond_luck,
        }
        return [reason for reason, held in holds.items() if held]

    @cached_property
    def _shortage(self) -> Shortage | None:
        """What stands in the way of calling it ordinary or rare, if anything."""
        if self.scans and self.scans[0].limit is None and self.scans[0].off_the_scale:
            return "detail"
        rolls = self.scans[0].game.table.layout.rolls if self.scans else 0
        if self.of_player and self.history and self.history.own:
            rolls += self.history.own.rolls
        answers = [answer for answer in self.asked if not answer.lacking]
        if self.asked and not answers and self._chance >= RARE:
            return "answers"
        # A claim such as `idle` may rest on few of many rolls.
        most = max((rolls if a.in_scan else a.rolls for a in answers), default=rolls)
        if min(rolls, most) < FEW_ROLLS:
            return None if self._chance < RARE_IN_FEW_ROLLS else "rolls"
        answers = [answer for answer in answers if answer.left_out <= answer.rolls]
        return None if answers or not self.asked or self._chance < RARE else "answers"
