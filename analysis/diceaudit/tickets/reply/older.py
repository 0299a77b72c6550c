"""Templates written for release 0.1, which know less than a ticket now says."""

from dataclasses import dataclass
from typing import Any, Self

from jinja2 import nodes

from diceaudit.tickets.model import Ticket
from diceaudit.tickets.verdict import RARE

KNOWN_KINDS = ("drought", "streak", "count", "sevens", "shape", "repeat", "luck")


class _Withheld(dict[str, Any]):
    """A template's `if` passes over it, but no key goes missing."""

    def __bool__(self) -> bool:
        return False


@dataclass(frozen=True)
class Vintage:
    """What a template's text shows of its age."""

    blames_any_alarm: bool = False
    """It words an alarm without reading its cause."""
    concludes_alone: bool = False
    """It has its own account of the verdict, which does not read `basis`."""
    goes_by_kind: bool = False
    """It words each kind of claim that it knows, and can word no other."""
    misreads_denial: bool = False
    """It takes a claim that is not borne out to be true of most games."""
    ignores_proofs: bool = False
    """It words the verdict, but not a failed proof."""

    @classmethod
    def of(cls, tree: nodes.Template) -> Self:
        words = {node.value for node in tree.find_all(nodes.Const)}
        words |= {node.attr for node in tree.find_all(nodes.Getattr)}
        names = {node.name for node in tree.find_all(nodes.Name)}
        old = "basis" not in names
        return cls(
            blames_any_alarm="cause" not in words and bool(words & {"inconsistent", "audit"}),
            concludes_alone=old and {"verdict", "overall"} <= names,
            goes_by_kind=old and "kind" in words,
            misreads_denial="borne_out" in words and "unusual" not in words,
            ignores_proofs="proof" not in names and bool(names & {"verdict", "headline"}),
        )

    def cannot_word(self, ticket: Ticket) -> bool:
        """Whether it would fail on this ticket, or say something untrue."""
        if self.ignores_proofs and "proof" in ticket.reasons:
            return True
        told = list(ticket.claims) if ticket.claimed else []
        told += [ticket.also] if ticket.also and ticket.verdict != "ordinary" else []
        unknown = ticket.game.table_rolls is not None or any(
            a.kind not in KNOWN_KINDS or a.rolls != ticket.game.rolls or isinstance(a.total, str)
            for a in told
        )
        furthest = ticket.history and ticket.history.furthest
        by_own_history = ticket.basis == "history" and furthest and furthest.whose == "mine"
        in_this_game = ticket.limit is not None and ticket.limit < ticket.threshold
        unexplained = "chance" in ticket.reasons and not (in_this_game or by_own_history)
        no_game = ticket.source == "none" or any(answer.pooled for answer in ticket.claims)
        return (self.goes_by_kind and (unknown or no_game)) or (
            self.concludes_alone and (unexplained or no_game)
        )

    def variables(self, ticket: Ticket, given: dict[str, Any]) -> dict[str, Any]:
        audit, given = ticket.audit, dict(given)
        blameless = (
            audit and audit.cause and (audit.cause != "dice" or audit.elsewhere or audit.timing)
        )
        if self.blames_any_alarm and blameless:
            given["audit"] = _Withheld(given["audit"])
            given["reasons"] = ["record" if why == "audit" else why for why in ticket.reasons]
        if self.goes_by_kind:
            for key in ("claims", "scan"):
                given[key] = [each for each in given[key] if each["kind"] in KNOWN_KINDS]
        by_a_claim = ticket.verdict == "rare" and ticket.overall.value >= RARE
        if self.concludes_alone and by_a_claim and ticket.source != "player":
            # It knows no rare ticket about a game that is not rare as a whole.
            rarest = min(given["claims"], key=lambda each: (each["odds"] or {"value": 1})["value"])
            if rarest["kind"] != "luck":
                given |= {"overall": rarest["odds"], "scan": [rarest, *given["scan"]]}
        if self.misreads_denial:
            given["claims"] = [_undenied(each) for each in given["claims"]]
        return given


def _undenied(claim: dict[str, Any]) -> dict[str, Any]:
    uncommon = claim["stated"] is None and (claim["chance"] or 1) < 0.5
    return claim | {"borne_out": claim["borne_out"] or None} if uncommon else claim
