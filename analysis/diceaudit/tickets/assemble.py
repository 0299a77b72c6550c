"""Puts a ticket together from its subject, the claims and whatever the store adds."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from diceaudit.rolls import event_die
from diceaudit.rules import Rule, rule_name
from diceaudit.rules.totals import bands
from diceaudit.store.tickets import GameSelection
from diceaudit.tickets.answer import Answer, Chance
from diceaudit.tickets.claims.base import Claim
from diceaudit.tickets.claims.registry import CLAIMS
from diceaudit.tickets.follow_up import follow_up
from diceaudit.tickets.game.chart import chart_steps, final_chart, pooled_chart
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.views import FULL_GAME
from diceaudit.tickets.intake.request import TicketRequest
from diceaudit.tickets.model import (
    AuditSummary,
    GameProof,
    GameSummary,
    History,
    Simulation,
    Ticket,
    TwinGame,
)
from diceaudit.tickets.notes import agent_notes
from diceaudit.tickets.scan import GameScan
from diceaudit.tickets.stored.peers import OtherGames
from diceaudit.tickets.subject import Subject
from diceaudit.tickets.verdict import Judgement, escalation_threshold


@dataclass(frozen=True)
class Background:
    """What is known beyond the rolls. The defaults are those of a paste with no store."""

    alpha: float
    seed: int
    player: str | None = None
    rule_assumed: bool = False
    simulated: bool = False
    store_games: dict[str, int] = field(default_factory=dict)
    """By rule."""
    peers: GameSelection | None = None
    history: History | None = None
    worst: ExaminedGame | None = None
    """In a ticket about a player, their most striking game."""
    counted: ExaminedGame | None = None
    """All of a series of which only the end is examined."""
    twins: list[TwinGame] | None = None
    proof: GameProof | None = None
    audit: AuditSummary | None = None
    notes: tuple[str, ...] = ()

    @property
    def threshold(self) -> float:
        stored = sum(n for rule, n in self.store_games.items() if rule != event_die.RULE)
        return escalation_threshold(self.alpha, stored)


def build_ticket(
    request: TicketRequest, subject: Subject, asked: list[Answer], background: Background
) -> Ticket:
    """`asked` holds an answer to each claim."""
    game, pool, history = subject.game, subject.pool, background.history
    pooled = pool is not None and (game is None or (bool(asked) and all(a.pooled for a in asked)))
    if game and (game.forbidden or background.twins):
        game, pooled = game.table, False
    scanned = [
        each
        for each in (background.worst or game, game, game and game.table, background.counted)
        if each
    ]
    scans = [GameScan(each) for each in {id(each): each for each in scanned}.values()]
    scan = next((each for each in scans if each.game is game), None)
    striking = [subject.priced(each) for each in scan.answers()] if scan else []

    asked = [_limited(answer, scan) for answer in asked]
    claims = [*asked, *_unasked(request.claims, asked, subject, striking, background.audit)]
    claims = _among_others(claims, request, game, background)
    judgement = Judgement(
        asked,
        scans,
        striking if scans and scan is scans[0] else None,
        [each for claim in CLAIMS.values() if game and (each := claim.glaring(game))],
        history,
        of_player=pool is not None,
        forbidden=bool(game and game.forbidden),
        twins=bool(background.twins),
        audit=background.audit,
        threshold=background.threshold,
        failed_proof=bool(background.proof and background.proof.state == "failed"),
    )
    rule = pool.rule if pool and pooled else subject.rule
    shown = _of_pool(subject, claims) if pooled or not game else _of_game(game, subject, claims)
    ticket = Ticket(
        **_common(request, rule, background) | shown,
        **judgement.conclusions(),
        claims=claims,
        overall=scan.overall if scan else Chance.of(1),
        scan=[] if pooled else striking,
        limit=scan and scan.limit,
        simulation=Simulation(games=game.sound_games if game else 0, seed=background.seed),
    )
    return _finished(ticket, rule, background)


def typical_ticket(
    request: TicketRequest, game: ExaminedGame, asked: list[Answer], background: Background
) -> Ticket:
    """With no record, `game` is a sound one, of which only the length and the rule count."""
    sized = {"whose": request.whose or "table", "rolls": game.layout.rolls, "borne_out": None}
    claims = [answer.but(**sized) for answer in asked]
    figures = [answer.odds for answer in claims if answer.odds]
    rarest = min(figures, key=lambda chance: chance.value, default=Chance.of(1))
    audit = background.audit
    ticket = Ticket(
        **_common(request, game.rule, background),
        **dict.fromkeys(("income", "seat", "limit", "forbidden", "also", "steps", "income_path")),
        verdict="escalate" if audit and audit.bears_on_ticket else "insufficient",
        reasons=["audit"] if audit and audit.bears_on_ticket else [],
        shortage="rolls",
        basis="claim",
        overall_chance=rarest.value,
        overall=rarest,
        quoted_odds=rarest if figures and len(claims) == 1 else None,
        claims=claims,
        whose=sized["whose"],
        pooled=False,
        game=GameSummary.of_counts(game.layout.rolls),
        simulation=Simulation(games=game.sound_games, seed=game.seed),
        scan=[],
        chart=[],
        rolls=[],
    )
    return _finished(ticket, game.rule, background)


def _common(request: TicketRequest, rule: Rule, background: Background) -> dict[str, Any]:
    grouped = [f"Some results are counted together here, such as {b}." for b in bands(rule.dice)]
    return {
        "source": request.source,
        "claimed": bool(request.claims),
        "player": background.player,
        "rule": rule_name(rule),
        "dice": str(rule.dice),
        "rule_description": " ".join([rule.description, *grouped[:1]]),
        "rule_assumed": background.rule_assumed,
        "simulated": background.simulated,
        "threshold": background.threshold,
        "twins": background.twins,
        "proof": background.proof,
        "history": background.history,
        "audit": background.audit,
        "store_games": background.store_games.get(rule_name(rule)),
        "full_game": FULL_GAME,
    }


def _of_game(game: ExaminedGame, subject: Subject, claims: list[Answer]) -> dict[str, Any]:
    income, own = game.table.income, None if game.record.seatless else subject.asker.place
    charted = (a.seat for a in claims if CLAIMS[a.kind].charts_income and not a.lacking)
    seat = next(charted, own)
    path = (
        income
        and game is game.table
        and income.path(seat if seat in income.seats else income.unluckiest)
    )
    unordered = game.record.game_id == "" and not game.layout.ordered
    return ({"source": "counts"} if unordered else {}) | {
        "whose": game.whose,
        "pooled": False,
        "seat": own,
        "game": game.summary,
        "forbidden": game.forbidden,
        "income": list(income.seats.values()) if income else None,
        "income_path": path or None,
        "chart": final_chart(game),
        "rolls": game.rolls,
        "steps": partial(chart_steps, game),
    }


def _of_pool(subject: Subject, claims: list[Answer]) -> dict[str, Any]:
    pool = subject.pool
    assert pool
    counted = (answer.whose for answer in claims if answer.kind == "count" and not answer.lacking)
    whose = next(counted, subject.asker.whose or pool.usual_side())
    chart = pooled_chart(pool, whose)
    rolls = sum(bar.count for bar in chart)
    return dict.fromkeys(("seat", "forbidden", "income", "income_path", "steps")) | {
        "whose": whose,
        "pooled": True,
        "game": GameSummary.of_counts(rolls, seatless=pool.seatless),
        "chart": chart if rolls else [],
        "rolls": [],
    }


def _limited(answer: Answer, scan: GameScan | None) -> Answer:
    """A claim about the scanned game is held to the threshold as the scan's own findings are."""
    scanned = scan and answer.in_scan and answer.odds and answer.rolls == scan.game.layout.rolls
    return answer.but(limit=scan.limit_of_answer(answer)) if scan and scanned else answer


def _unasked(
    claims: tuple[Claim, ...],
    asked: list[Answer],
    subject: Subject,
    striking: list[Answer],
    audit: AuditSummary | None,
) -> list[Answer]:
    """The nearest thing to a claim that the record cannot show; with no claim, what stands out."""
    if claims:
        nearest = (c.instead(a.lacking) for c, a in zip(claims, asked, strict=True) if a.lacking)
        found = [subject.answer(claim) for claim in dict.fromkeys(nearest) if claim]
        known = {(answer.kind, answer.total) for answer in asked}
        return [a.but(borne_out=None) for a in found if (a.kind, a.total) not in known]
    game, lead = subject.game, []
    if audit and audit.found and CLAIMS[audit.found.kind].pools:
        found_claim = CLAIMS[audit.found.kind](total=audit.found.total)
        lead = [subject.answer(found_claim).but(in_scan=False)]
    further = [claim.unprompted(game, subject.asker) for claim in CLAIMS.values()] if game else []
    answers = [*lead, *striking, *filter(None, further)]
    return [answer.but(borne_out=None) for answer in answers if not answer.lacking]


def _among_others(
    answers: list[Answer], request: TicketRequest, game: ExaminedGame | None, background: Background
) -> list[Answer]:
    """With what the other stored games add. One side's rolls cannot be set beside whole games."""
    others = game and background.peers and OtherGames.of(game.table, background.peers)
    found = []
    for place, answer in enumerate(answers):
        claim, added = CLAIMS[answer.kind], dict[str, object]()
        if background.twins and claim.shown_by_twin:
            added |= {"shown_by_twin": True, "borne_out": True if request.claims else None}
        whole = game and not answer.pooled and answer.rolls == game.table.layout.rolls
        if game and others and whole and not answer.lacking and (request.claims or place == 0):
            peers = claim.peers(game.table, answer, others)
            notable = {"notable": claim.cites_peers(answer)}
            added["peers"] = peers and peers.model_copy(update=notable)
        found.append(answer.but(**added))
    return found


def _finished(ticket: Ticket, rule: Rule, background: Background) -> Ticket:
    ticket = ticket.model_copy(update=follow_up(ticket, rule, background.alpha))
    return ticket.model_copy(update={"notes": [*agent_notes(ticket), *background.notes]})
