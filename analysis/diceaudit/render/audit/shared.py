"""Words, columns and panels that several parts of the report use."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from matplotlib.axes import Axes

from diceaudit import wording
from diceaudit.findings.audit.model import Cohort
from diceaudit.findings.audit.model_evidence import ClassicalTest, Interval, Rate
from diceaudit.report import plots
from diceaudit.report.charts import draw
from diceaudit.report.document import Badge, Chart, Column, Details, Span, Table, Tone
from diceaudit.rules import Dice

PANEL_HEIGHT = 2.3
FEWEST_DESCRIBED = 20
"""With fewer rolls, every swing is usual and a figure of them says nothing."""


class Ranged(Protocol):
    """An observation beside what the rule expects of it."""

    @property
    def observed(self) -> float: ...
    @property
    def expected(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


def result(alarm: bool) -> Badge:
    tone: Tone = "bad" if alarm else "neutral"
    return Badge("Alarm" if alarm else "No alarm", tone)


def csv_name(cohort: Cohort, topic: str) -> str:
    return f"{cohort.label} {topic}"


def is_single_die(cohort: Cohort) -> bool:
    return Dice.parse(cohort.dice).count == 1


def outcome_noun(cohort: Cohort) -> str:
    return "face" if is_single_die(cohort) else "total"


def in_its_terms(cohort: Cohort, text: str) -> str:
    """A single die has faces and series, where two dice have totals and games."""
    if not is_single_die(cohort):
        return text
    return re.sub(r"\bgames?\b", "series", re.sub(r"\btotal(s?)\b", r"face\1", text))


def level(alpha: float) -> str:
    """The confidence of an interval: 99%."""
    return f"{100 * (1 - alpha):.10g}%"


def span(interval: Interval | None) -> Span | None:
    return Span(interval.low, interval.high) if interval else None


def multiple(value: float, expected: float) -> float | None:
    return value / expected if expected > 0 else None


def is_outside(value: Ranged) -> bool:
    return not value.low <= value.observed <= value.high


def outside_indexes(values: Sequence[Ranged]) -> list[int]:
    return [index for index, value in enumerate(values) if is_outside(value)]


def how_many_outside(outside: int, among: int, plural: str) -> str:
    """A clause: "all 11 totals lie in the normal range"."""
    everything = f"both {plural}" if among == 2 else f"all {wording.number(among)} {plural}"
    if outside in (0, among):
        return f"{everything} lie {'outside' if outside else 'in'} the normal range"
    verb = "lies" if outside == 1 else "lie"
    counted = f"{wording.number(outside)} of the {wording.number(among)} {plural}"
    return f"{counted} {verb} outside the normal range"


def standing(value: Ranged) -> str:
    side = "above" if value.observed > value.high else "below"
    return f"{side if is_outside(value) else 'within'} the normal range"


def alarm_clause(cohort: Cohort, family: str, outside: int) -> str:
    """Ends a reading, so that a stray point is not taken for an alarm, nor an alarm overlooked."""
    if any(each.alarm for each in cohort.families if each.family == family):
        return "; these checks raise an alarm."
    return "; that alone raises no alarm." if outside else "."


def series(values: Sequence[Ranged | None]) -> list[list[float]]:
    """Observed, expected, low and high, each as a list. None leaves a gap."""
    keys = ("observed", "expected", "low", "high")
    return [[getattr(each, key) if each else math.nan for each in values] for key in keys]


def _panel(
    plot: Callable[[Axes, Sequence[object], Sequence[Ranged | None]], None],
    title: str,
    labels: Sequence[object],
    values: Sequence[Ranged],
    foot: str,
) -> Chart:
    def paint(axes: Axes) -> None:
        plot(axes, labels, values)
        axes.set_xlabel(foot)

    return draw(paint, title=title, height=PANEL_HEIGHT)


def grouped_panel(
    title: str, groups: Sequence[tuple[str, Sequence[Ranged]]], counts: bool
) -> Chart:
    """Named groups side by side on one scale, each numbered from 1."""
    labels: list[object] = []
    values: list[Ranged | None] = []
    middles = []
    for _, group in groups:
        middles.append(len(values) + (len(group) - 1) / 2)
        labels += [*range(1, len(group) + 1), ""]
        values += [*group, None]

    def paint(axes: Axes) -> None:
        (_counts if counts else _departures)(axes, labels[:-1], values[:-1])
        axes.xaxis.remove_overlapping_locs = False
        axes.set_xticks(middles, [name for name, _ in groups], minor=True)
        axes.tick_params(axis="x", which="minor", length=0, pad=18)

    name = f"{title}, {'times rolled' if counts else 'against expected'}"
    return draw(paint, title=name, height=PANEL_HEIGHT)


def too_few_for_percentages(values: Sequence[Ranged]) -> bool:
    return min(each.expected for each in values) < 10


def _counts(axes: Axes, labels: Sequence[object], values: Sequence[Ranged | None]) -> None:
    plots.bars_with_range(axes, labels, *series(values))


def _departures(axes: Axes, labels: Sequence[object], values: Sequence[Ranged | None]) -> None:
    observed, expected, low, high = series(values)
    ratios = (list(map(multiple, each, expected)) for each in (observed, low, high))
    plots.dots_with_range(axes, labels, *ratios)


counts_panel = partial(_panel, _counts)
departures_panel = partial(_panel, _departures)


def rates_table(
    title: str, heading: str, rates: Sequence[tuple[str, Rate]], alpha: float, name: str
) -> Table:
    columns: list[Column | str] = [
        heading,
        Column("Observed", wording.number),
        Column("Expected", wording.amount),
        Column("Normal range", wording.number),
        Column("Against expected", wording.change, "Ratio to expected"),
        Column(f"{level(alpha)} interval", wording.change, "Interval of the ratio"),
    ]
    rows = [
        [
            label,
            rate.observed,
            rate.expected,
            Span(rate.low, rate.high),
            multiple(rate.observed, rate.expected),
            span(rate.ratio),
        ]
        for label, rate in rates
    ]
    flagged = outside_indexes([rate for _, rate in rates])
    note = "Marked rows lie outside the normal range." if flagged else ""
    return Table(title, columns, rows, note, flagged, name)


def classical_table(title: str, tests: Sequence[ClassicalTest], name: str) -> Table:
    columns: list[Column | str] = [
        "Hypothesis",
        Column("Statistic", lambda value: wording.number(value, 2)),
        Column("Degrees of freedom", wording.number),
        Column("p-value", wording.p_value),
        "Method",
    ]
    rows = [
        [
            test.hypothesis,
            test.statistic,
            test.degrees_of_freedom,
            test.p_value,
            test.method + (" (rough: few rolls)" if test.sparse else ""),
        ]
        for test in tests
    ]
    note = (
        "A small p-value counts against the hypothesis. Each holds for one planned look only, not "
        "for repeated runs, and decides no verdict."
    )
    return Table(title, columns, rows, note, name=name)


def folded(summary: str, *tables: Table, in_pdf: bool = False) -> Details:
    return Details(summary, tables, in_pdf)
