"""Smoothness against predictability: the sweeps, the frontier, and the choice of a rule."""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter

from diceaudit.finding import Finding
from diceaudit.rules import parse_rule, rule_name
from diceaudit.study.measures.estimates import Measure
from diceaudit.study.measures.measured_rule import MeasuredRules
from diceaudit.study.named_rules.findings import Measures, StudiedRule, measures_of
from diceaudit.study.plan import ROUNDING
from diceaudit.study.trade_off.comparison import clearly_lower, dominates, surely_within

Sweeps = Mapping[str, tuple[str, Sequence[float]]]
Error = Callable[["TradeOffPoint"], Measure]

DRAW = "draw"
LEADS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22, 27, 36, 44, 52, 62, 72, 90, 115, 150, 220)
SWEEPS: Sweeps = {
    DRAW: ("deck:draw={}", range(1, 37)),
    "two-copies": ("deck:copies=2,draw={}", range(2, 73, 2)),
    "repeat": ("deck:draw=24,repeat={}", (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)),
    "lead": ("dueness:lead={}", LEADS),
    "top-up": ("bag:copies=1,left={}", (1, 3, 6, 9, 12, 18, 24, 30, 35)),
}
LIMITS = (0.17, 0.18, 0.19, 0.2, 0.22, 0.25, 0.3)
RANKED_LENGTHS = (36, 48, 60, 72, 90)
LUCKY_AT_60 = "deck:draw=30"
NEGLIGIBLE = 1e-4
AT_60: Error = attrgetter("error_at_60")
USUALLY: Error = attrgetter("usual_error")


class TradeOffPoint(Finding):
    """A rule's place in the trade-off."""

    rule: str
    family: str
    """The sweep that it belongs to; empty for a named rule outside every sweep."""
    setting: float | None
    error_at_60: Measure
    usual_error: Measure
    guess_rate: Measure
    frontier_at_60: bool = False
    usual_frontier: bool = False


class AlternativeRule(Finding):
    rule: str
    better_on: list[str]
    worse_on: list[str]
    """Fields of `Measures`; the rest are level or too close to call."""
    measures: Measures


class Dominance(Finding):
    """What is smoother than a named rule and no easier to guess, or the reverse."""

    rule: str
    dominated_at_60_by: list[str]
    dominated_usually_by: list[str]
    rival: AlternativeRule | None


class ChosenRule(Finding):
    rule: str
    description: str
    error: Measure
    guess_rate: Measure
    too_close_to_call: list[str]


class Choice(Finding):
    """The smoothest of the rules tried whose guess rate is surely within the limit."""

    max_guess_rate: float
    at_60: ChosenRule | None
    usually: ChosenRule | None
    usual_deck: ChosenRule | None
    """Among plain 36-card decks, which can be dealt at a table."""


class LengthRanking(Finding):
    rolls: int
    errors: dict[str, Measure]
    """By rule, smoothest first."""
    errors_by_draw: list[float]
    """Exact, for a plain deck reshuffled after 1, 2, 3... cards."""


class TradeOff(Finding):
    points: list[TradeOffPoint]
    standings: list[Dominance]
    choice: Choice | None
    """For the limit that the designer gave."""
    choice_costs: AlternativeRule | None
    """The rule chosen for games of usual length, against `balanced`."""
    choices: list[Choice]
    rankings: list[LengthRanking]


def study_trade_off(
    rules: Sequence[StudiedRule], measured_rules: MeasuredRules, limit: float | None, sweeps: Sweeps
) -> TradeOff:
    rules = [rule for rule in rules if rule.comparable]
    points = _points(rules, measured_rules, sweeps)
    choice = None if limit is None else choose(points, limit)
    chosen = choice and choice.usually
    return TradeOff(
        points=points,
        standings=[_standing(rule, points, measured_rules) for rule in rules],
        choice=choice,
        choice_costs=_rival(chosen.rule, "balanced", measured_rules) if chosen else None,
        choices=[choose(points, each) for each in LIMITS],
        rankings=[_ranking(rolls, rules, points, measured_rules) for rolls in RANKED_LENGTHS],
    )


def choose(points: Sequence[TradeOffPoint], limit: float) -> Choice:
    allowed = [point for point in points if surely_within(point.guess_rate, limit)]
    return Choice(
        max_guess_rate=limit,
        at_60=_smoothest(allowed, AT_60),
        usually=_smoothest(allowed, USUALLY),
        usual_deck=_smoothest([point for point in allowed if point.family == DRAW], USUALLY),
    )


def _points(
    rules: Sequence[StudiedRule], measured_rules: MeasuredRules, sweeps: Sweeps
) -> list[TradeOffPoint]:
    wanted: list[tuple[str, str, float | None]] = [
        (rule_name(parse_rule(pattern.format(setting))), family, setting)
        for family, (pattern, settings) in sweeps.items()
        for setting in settings
    ]
    swept = {name for name, _, _ in wanted}
    named = dict.fromkeys(rule.canonical for rule in rules)
    wanted += [(name, "", None) for name in named if name not in swept]
    points = [
        TradeOffPoint(
            rule=name,
            family=family,
            setting=setting,
            error_at_60=Measure.of(measured_rules[name].error_at()),
            usual_error=Measure.of(measured_rules[name].usual_error),
            guess_rate=Measure.of(measured_rules[name].guess_rate),
        )
        for name, family, setting in wanted
    ]
    return [
        point.model_copy(
            update={
                "frontier_at_60": not _dominators(point, points, AT_60),
                "usual_frontier": not _dominators(point, points, USUALLY),
            }
        )
        for point in points
    ]


def _dominators(point: TradeOffPoint, points: Sequence[TradeOffPoint], error: Error) -> list[str]:
    """Smoothest first."""
    found = [
        other
        for other in points
        if dominates((error(other), other.guess_rate), (error(point), point.guess_rate))
    ]
    return list(dict.fromkeys(other.rule for other in _by_error(found, error)))


def _standing(
    rule: StudiedRule, points: Sequence[TradeOffPoint], measured_rules: MeasuredRules
) -> Dominance:
    point = next(point for point in points if point.rule == rule.canonical)
    at_60, usually = _dominators(point, points, AT_60), _dominators(point, points, USUALLY)
    rivals = [name for name in usually if name in at_60] or usually or at_60
    return Dominance(
        rule=rule.rule,
        dominated_at_60_by=at_60,
        dominated_usually_by=usually,
        rival=_rival(rivals[0], rule.canonical, measured_rules) if rivals else None,
    )


def _rival(name: str, against: str, measured_rules: MeasuredRules) -> AlternativeRule:
    ours, theirs = measures_of(measured_rules[name]), measures_of(measured_rules[against])

    def lower(one: Measures, other: Measures) -> list[str]:
        pairs = [(field, value, getattr(other, field)) for field, value in one]
        return [
            field
            for field, low, high in pairs
            if clearly_lower(low, high) and high.value - low.value > NEGLIGIBLE
        ]

    return AlternativeRule(
        rule=name, better_on=lower(ours, theirs), worse_on=lower(theirs, ours), measures=ours
    )


def _smoothest(points: Sequence[TradeOffPoint], error: Error) -> ChosenRule | None:
    if not points:
        return None
    best, *others = _by_error(points, error)
    close = {other.rule for other in others if not clearly_lower(error(best), error(other))}
    return ChosenRule(
        rule=best.rule,
        description=parse_rule(best.rule).description,
        error=error(best),
        guess_rate=best.guess_rate,
        too_close_to_call=sorted(close - {best.rule}),
    )


def _by_error(points: Sequence[TradeOffPoint], error: Error) -> list[TradeOffPoint]:
    """Exact ties go to the rule that is harder to guess, whatever a processor's last digits."""
    return sorted(
        points, key=lambda point: (round(error(point).value / ROUNDING), point.guess_rate.value)
    )


def _ranking(
    rolls: int,
    rules: Sequence[StudiedRule],
    points: Sequence[TradeOffPoint],
    measured_rules: MeasuredRules,
) -> LengthRanking:
    names = {rule.rule: rule.canonical for rule in rules} | {LUCKY_AT_60: LUCKY_AT_60}
    errors = {
        name: Measure.of(measured_rules[rule].error_at(rolls)) for name, rule in names.items()
    }
    return LengthRanking(
        rolls=rolls,
        errors=dict(sorted(errors.items(), key=lambda item: round(item[1].value / ROUNDING))),
        errors_by_draw=[
            float(measured_rules[point.rule].error_at(rolls)[0])
            for point in points
            if point.family == DRAW
        ],
    )
