"""The first promise: totals, pairs, each die, doubles and repeats against the rule's forecast."""

from matplotlib.axes import Axes

from diceaudit import wording
from diceaudit.findings.audit.model import Audit, Cohort
from diceaudit.findings.audit.model_evidence import Fit, Rate
from diceaudit.render.audit import shared
from diceaudit.report import palette, plots
from diceaudit.report.charts import draw
from diceaudit.report.document import Block, Chart, Figure
from diceaudit.rules import Dice


def probability_blocks(audit: Audit, cohort: Cohort) -> list[Block]:
    fit = cohort.fit
    if fit is None:
        return []
    noun = shared.outcome_noun(cohort)
    totals = list(zip(map(str, Dice.parse(cohort.dice).totals), fit.totals, strict=True))
    listed = [(noun, f"{noun}s", totals)]
    blocks: list[Block] = [_totals_figure(cohort, fit)]
    if fit.pairs and fit.first_die and fit.second_die:
        blocks.append(_faces_figure(cohort, fit.pairs, fit.first_die, fit.second_die))
        pairs = [
            (f"{first} and {second}", rate)
            for first, row in enumerate(fit.pairs, 1)
            for second, rate in enumerate(row, 1)
        ]
        faces = [
            (f"{die} die: {face}", rate)
            for die, rates in (("First", fit.first_die), ("Second", fit.second_die))
            for face, rate in enumerate(rates, 1)
        ]
        listed += [("pair", "ordered pairs", pairs), ("face", "each die", faces)]
    events = [
        (shared.in_its_terms(cohort, wording.capitalised(rate.label)), rate)
        for rate in (fit.doubles, fit.repeats)
        if rate
    ]
    if events:
        kinds = ["doubles"] * bool(fit.doubles) + ["repeats"] * bool(fit.repeats)
        title = wording.listing(kinds).capitalize()
        name = shared.csv_name(cohort, "doubles and repeats")
        blocks.append(shared.rates_table(title, "Event", events, audit.alpha, name))
    if fit.classical:
        name = shared.csv_name(cohort, "classical tests")
        blocks.append(shared.classical_table("Classical tests", fit.classical, name))
    tables = [
        shared.rates_table(
            topic.capitalize(), heading.title(), rates, audit.alpha, shared.csv_name(cohort, topic)
        )
        for heading, topic, rates in listed
    ]
    return [*blocks, shared.folded("The counts behind the figures", *tables)]


def _totals_figure(cohort: Cohort, fit: Fit) -> Figure:
    noun, labels = shared.outcome_noun(cohort), Dice.parse(cohort.dice).totals
    charts = [shared.counts_panel("Times rolled", labels, fit.totals, noun.title())]
    if not shared.too_few_for_percentages(fit.totals):
        charts.append(shared.departures_panel("Against expected", labels, fit.totals, noun.title()))
    outside = shared.outside_indexes(fit.totals)
    reading = shared.how_many_outside(len(outside), len(labels), f"{noun}s")
    if outside:
        reading += f" ({'furthest out, ' if len(outside) > 2 else ''}{_furthest(cohort, fit)})"
    reading = wording.capitalised(reading) + shared.alarm_clause(cohort, "totals", len(outside))
    note = ""
    if cohort.reshuffle_after:
        note = (
            "Expected counts add up the rule’s forecast for each roll, given the cards then left."
        )
    alt = f"Bar chart of how often each {noun} was rolled, against its normal range."
    return Figure(f"How often each {noun} came", charts, reading, alt, note)


def furthest_out(cohort: Cohort) -> str:
    """For the first screen, where the alarm is about the totals as a whole."""
    alarmed = any(each.alarm for each in cohort.families if each.family == "totals")
    named = _furthest(cohort, cohort.fit) if alarmed and cohort.fit else ""
    return named and wording.capitalised(named) + "."


def _furthest(cohort: Cohort, fit: Fit) -> str:
    labels, outside = Dice.parse(cohort.dice).totals, shared.outside_indexes(fit.totals)
    furthest = sorted(outside, key=lambda i: -_excess(fit.totals[i]))[:2]
    return "; ".join(_described(labels[i], fit.totals[i]) for i in furthest)


def _excess(rate: Rate) -> float:
    """How far out a count is drawn, in widths of its range."""
    return abs(rate.observed - rate.expected) / max(rate.high - rate.low, 1)


def _described(label: int, rate: Rate) -> str:
    times = wording.count(rate.observed, "time")
    return f"the {label} came {times} against {wording.amount(rate.expected)} expected"


def _faces_figure(
    cohort: Cohort, pairs: list[list[Rate]], first: list[Rate], second: list[Rate]
) -> Figure:
    cells, faces = [rate for row in pairs for rate in row], first + second
    odd_cells, odd_faces = len(shared.outside_indexes(cells)), len(shared.outside_indexes(faces))
    reading = (
        f"{wording.capitalised(shared.how_many_outside(odd_cells, len(cells), 'pairs'))}, and "
        f"{shared.how_many_outside(odd_faces, len(faces), 'faces')}"
        f"{shared.alarm_clause(cohort, 'faces', odd_cells + odd_faces)}"
    )
    counts = shared.too_few_for_percentages(cells)
    dice = [("First die", first), ("Second die", second)]
    charts = [_pairs_panel(pairs, counts), shared.grouped_panel("Each die", dice, counts)]
    alt = (
        "A grid of the ordered pairs, coloured where out of range, and a chart of each die’s faces."
    )
    note = "With a deck, each pair has its own range, set by the cards left before each roll."
    note *= bool(cohort.reshuffle_after)
    return Figure("Ordered pairs, and each die", charts, reading, alt, note)


def _pairs_panel(pairs: list[list[Rate]], counts: bool) -> Chart:
    cells = [(x, y, rate) for y, row in enumerate(pairs) for x, rate in enumerate(row)]
    kinds = (
        ("Normal range", palette.PALE, lambda rate: not shared.is_outside(rate)),
        ("Pair above its range", palette.LIGHT_GOLD, lambda rate: rate.observed > rate.high),
        ("Pair below its range", palette.BLUE, lambda rate: rate.observed < rate.low),
    )

    def paint(axes: Axes) -> None:
        for label, colour, holds in kinds:
            if chosen := [(x, y - 0.46) for x, y, rate in cells if holds(rate)]:
                across, down = zip(*chosen, strict=True)
                axes.bar(across, 0.92, 0.96, down, color=colour, label=label)
        for x, y, rate in cells if len(pairs) <= 6 else ():
            ratio = shared.multiple(rate.observed, rate.expected)
            text = wording.number(rate.observed) if counts or ratio is None else _brief(ratio)
            colour = "white" if rate.observed < rate.low else palette.INK
            axes.text(x, y, text, ha="center", va="center", size=9, c=colour, in_layout=False)
        faces = range(1, len(pairs) + 1)
        plots.category_ticks(axes, faces)
        axes.set_yticks(axes.get_xticks(), [str(int(tick) + 1) for tick in axes.get_xticks()])
        edges = (-0.5, len(pairs) - 0.5)
        axes.set(xlim=edges, ylim=edges[::-1], xlabel="Second die", ylabel="First die")
        axes.grid(visible=False)
        axes.spines["bottom"].set_visible(False)

    title = "Pairs, " + ("times rolled" if counts else "against expected")
    return draw(paint, title=title, height=shared.PANEL_HEIGHT)


def _brief(ratio: float) -> str:
    """Short enough for a cell of the grid."""
    places = sum(abs(ratio - 1) < least for least in (0.0095, 0.00095))
    return wording.change(round(ratio, 2 + places))
