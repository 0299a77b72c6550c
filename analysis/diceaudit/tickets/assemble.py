"""Puts a ticket together from a game, the claims and whatever the store adds."""

import re
from dataclasses import dataclass, field
from datetime import date

from diceaudit import wording
from diceaudit.errors import InputError
from diceaudit.findings.audit.model import Audit, Cohort
from diceaudit.rules import rule_name
from diceaudit.stats.odds import Sampling, drought_odds, streak_odds
from diceaudit.store.tickets import GameSelection
from diceaudit.tickets.answers import claim_answer, scan_answers
from diceaudit.tickets.case import Case
from diceaudit.tickets.chart import chart_steps, final_chart
from diceaudit.tickets.history import at_least_once
from diceaudit.tickets.income import Board, luck_answer, read_board
from diceaudit.tickets.model import (
    Answer,
    AuditSummary,
    Chance,
    History,
    Reason,
    Simulation,
    Ticket,
    TwinGame,
)
from diceaudit.tickets.notes import agent_notes
from diceaudit.tickets.peers import with_peers
from diceaudit.tickets.request import Claim, TicketRequest
from diceaudit.tickets.verdict import decide, escalation_threshold, too_little

FULL_GAME, PART_OF_A_GAME = 70, 40
"""A paste shorter than the second is also priced as part of a game as long as the first."""


@dataclass(frozen=True)
class Background:
    """What is known beyond the game itself. The defaults are those of a paste with no store."""

    alpha: float
    seat: int | None = None
    player: str | None = None
    rule_assumed: bool = False
    simulated: bool = False
    store_games: dict[str, int] = field(default_factory=dict)
    """By rule."""
    peers: GameSelection | None = None
    history: History | None = None
    twins: list[TwinGame] | None = None
    audit: AuditSummary | None = None
    notes: tuple[str, ...] = ()


def build_ticket(request: TicketRequest, case: Case, background: Background) -> Ticket:
    board, history = read_board(case), background.history
    _check_seats(request, case, board)
    scan = scan_answers(case)
    claims = _claims(request, case, board, background.seat) or list(scan)
    if not request.claims and board and background.seat in board.seats:
        claims.append(luck_answer(board, Claim("luck"), background.seat, claimed=False))
    if request.claims and background.twins:
        claims = [
            a.model_copy(update={"borne_out": True}) if a.kind == "repeat" else a for a in claims
        ]
    if case.game.game_id == "" and case.layout.rolls < PART_OF_A_GAME:
        claims = [_in_full_game(case, answer) for answer in claims]
    if background.peers:
        wanted = len(claims) if request.claims else 1
        claims[:wanted] = with_peers(case, claims[:wanted], background.peers)

    overall, rolls = case.overall.value, case.layout.rolls
    if request.source == "player" and history and history.worst:
        # Two looks at the player: their most striking game, and their tallies over the rest.
        overall = at_least_once(
            min(history.worst.chance_among, history.chance), 1 + bool(history.own)
        )
        rolls += history.own.rolls if history.own else 0
    asked = claims[: len(request.claims)]
    lucks = [a.equally_striking.value for a in asked if a.kind == "luck" and a.equally_striking]
    rarest = min([overall, *lucks])
    shortage = too_little(
        rarest,
        rolls,
        answerable=not asked or any(answer.lacking is None for answer in asked),
        measurable=case.limit is not None or not case.scan.ranking.off_the_scale,
    )
    threshold = escalation_threshold(background.alpha, sum(background.store_games.values()))
    reasons = _reasons(case, background, threshold)
    seat = next((a.seat for a in claims if a.kind == "luck" and not a.lacking), background.seat)

    ticket = Ticket(
        verdict=decide(reasons, shortage, rarest),
        overall_chance=overall,
        claims=claims,
        income=list(board.seats.values()) if board else None,
        source=request.source,
        claimed=bool(request.claims),
        player=background.player,
        seat=background.seat,
        rule=rule_name(case.rule),
        rule_description=case.rule.description,
        rule_assumed=background.rule_assumed,
        simulated=background.simulated,
        game=case.summary,
        overall=case.overall,
        scan=scan,
        limit=case.limit,
        threshold=threshold,
        reasons=reasons,
        shortage=shortage,
        forbidden=case.forbidden,
        twins=background.twins,
        history=history,
        audit=background.audit,
        store_games=background.store_games.get(rule_name(case.rule)),
        simulation=Simulation(games=case.sound_games, seed=case.seed),
        full_game=FULL_GAME,
        notes=[],
        chart=final_chart(case),
        rolls=case.rolls,
        steps=chart_steps(case),
        income_path=board and board.path(seat if seat in board.seats else board.unluckiest),
    )
    return ticket.model_copy(update={"notes": [*agent_notes(ticket), *background.notes]})


def _reasons(case: Case, background: Background, threshold: float) -> list[Reason]:
    limits = [case.limit or 1.0, background.history.limit if background.history else 1.0]
    holds: dict[Reason, object] = {
        "forbidden": case.forbidden,
        "twin": background.twins,
        "audit": background.audit and background.audit.verdict == "inconsistent",
        "chance": min(limits) < threshold and not case.forbidden,
    }
    return [reason for reason, held in holds.items() if held]


def audit_summary(
    audit: Audit, ran: date, played: list[tuple[str, date | None]]
) -> AuditSummary | None:
    """The cohort of the first of these rules and days; or that of any other, if it has an alarm."""
    cohorts = [
        next((each for each in audit.cohorts if each.rule == rule and _covers(each, day)), None)
        for rule, day in played
    ]
    cohort = next((each for each in cohorts if each and each.verdict == "inconsistent"), cohorts[0])
    if cohort is None:
        return None
    return AuditSummary(
        day=ran,
        last_day=cohort.last_day,
        verdict=cohort.verdict,
        rule=cohort.rule,
        games=cohort.games,
        rolls=cohort.rolls,
        headline=cohort.headline,
        rules_out=cohort.rules_out,
        example=_plainest_exclusion(cohort),
    )


def _plainest_exclusion(cohort: Cohort) -> str | None:
    """The least excluded fault of the first rate listed, as in "sevens 10% rarer or commoner"."""
    rates = [each.fault for each in cohort.exclusions if each.excluded and "%" in each.fault]
    subjects = [re.split("[0-9]+%", fault)[0] for fault in rates]
    alike = [
        fault for fault, subject in zip(rates, subjects, strict=True) if subject == subjects[0]
    ]
    return alike[-1].lower() if alike else None


def _covers(cohort: Cohort, day: date | None) -> bool:
    """An undated game belongs before the first epoch."""
    epoch, day = cohort.epoch, day or date.min
    return epoch is None or (epoch.start or date.min) <= day <= (epoch.end or date.max)


def _claims(
    request: TicketRequest, case: Case, board: Board | None, seat: int | None
) -> list[Answer]:
    """Each claim's answer, then the nearest count for any that the record cannot show."""
    answers = [
        luck_answer(board, claim, seat, claimed=True)
        if claim.kind == "luck"
        else claim_answer(case, claim)
        for claim in request.claims
    ]
    counted = {answer.total for answer in answers if answer.kind == "count"}
    for answer in list(answers):
        total = {"seats": 7, "order": answer.total}.get(answer.lacking or "")
        if total is not None and total not in counted:
            counted.add(total)
            nearest = claim_answer(case, Claim("count", total))
            answers.append(nearest.model_copy(update={"borne_out": None}))
    return answers


def _check_seats(request: TicketRequest, case: Case, board: Board | None) -> None:
    rollers = list(case.layout.rollers)
    seated = sorted({*rollers, *(board.seats if board else ())})
    named = [(request.seat, seated)]
    named += [(c.seat, rollers if c.kind == "sevens" else seated) for c in request.claims]
    for seat, seats in named:
        if seat is not None and seats and seat not in seats:
            listed = wording.listing([str(each) for each in seats])
            raise InputError(f"There is no seat {seat} in this game. Its seats are {listed}.")


def _in_full_game(case: Case, answer: Answer) -> Answer:
    if answer.kind not in ("drought", "streak") or not answer.observed or answer.total is None:
        return answer
    length = int(answer.observed)
    sampling = Sampling(case.seed, case.sound_games, case.layout.players)
    if answer.kind == "drought":
        odds = drought_odds(
            case.rule, total=answer.total, length=length, rolls=FULL_GAME, sampling=sampling
        )
    else:
        total = None if answer.any_total else answer.total
        odds = streak_odds(
            case.rule, total=total, length=length, rolls=FULL_GAME, sampling=sampling
        )
    chance = Chance(value=odds.value, method="exact")
    if not odds.exact:
        chance = case.share(round(odds.value * (case.sound_games + 1)))
    return answer.model_copy(update={"in_full_game": chance})
