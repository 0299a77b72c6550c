"""The second promise, in part: how long each total stays away, and across how many reshuffles."""

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from diceaudit import wording
from diceaudit.findings.audit.model import Audit, Cohort
from diceaudit.findings.audit.model_experience import Compared, DroughtLength, TotalDroughts
from diceaudit.render.audit import shared
from diceaudit.report import plots
from diceaudit.report.charts import draw
from diceaudit.report.document import Block, Chart, Code, Column, Figure, Span, Table
from diceaudit.rules import Dice

_MOST_ROWS = 20


def drought_blocks(audit: Audit, cohort: Cohort) -> list[Block]:
    totals = (
        [each for each in cohort.experience.droughts if each.lengths] if cohort.experience else []
    )
    if not totals or cohort.rolls < shared.FEWEST_DESCRIBED:
        return []
    notable = [(each.total, _notable(each)) for each in totals]
    every = [(each.total, length) for each in totals for length in each.lengths]
    blocks: list[Block] = [_figure(cohort, totals)]
    within = [each.within_deck for _, each in notable if each.within_deck]
    across = [each.across_reshuffle for _, each in notable if each.across_reshuffle]
    if within and across:
        blocks.append(_reshuffle_figure(cohort, [each.total for each in totals], within, across))
    long = _counts_table(cohort, "Long droughts", notable, "long droughts")
    by_length = _counts_table(cohort, "Droughts by length", every, "droughts")
    return [
        *blocks,
        shared.folded("Long droughts, and what counts as long", long, in_pdf=True),
        shared.folded("Droughts of every length", by_length),
        _longest_table(cohort, totals),
    ]


def _notable(droughts: TotalDroughts) -> DroughtLength:
    return next(each for each in droughts.lengths if each.length == droughts.notable_length)


def _figure(cohort: Cohort, totals: list[TotalDroughts]) -> Figure:
    noun = shared.outcome_noun(cohort)
    counts = [_notable(each).all for each in totals]
    dice = Dice.parse(cohort.dice)
    example = max(totals, key=lambda each: (dice.ways[each.total - dice.lowest], each.total))
    outside = len(shared.outside_indexes(counts))
    seen = round(sum(each.observed for each in counts))
    reading = (
        f"The records hold {wording.count(seen, 'long drought')}, against "
        f"{wording.amount(sum(each.expected for each in counts))} expected; "
        f"{shared.how_many_outside(outside, len(counts), noun + 's')}."
    )
    charts = [
        shared.counts_panel("Long droughts", [each.total for each in totals], counts, noun.title()),
        _lengths_panel(example),
    ]
    alt = f"Long droughts of each {noun}, and droughts of the {example.total} by length."
    lengths = sorted({each.notable_length for each in totals})
    note = f"A drought is a run of rolls in which one {noun} never comes. "
    note += f"It counts as long from {lengths[0]} rolls"
    note += (
        f" for the commonest {noun}, and from {lengths[-1]} for the rarest." if lengths[1:] else "."
    )
    return Figure("Droughts", charts, reading, alt, note)


def _lengths_panel(droughts: TotalDroughts) -> Chart:
    observed, expected, low, high = shared.series([each.all for each in droughts.lengths])
    lengths = [each.length for each in droughts.lengths]

    def paint(axes: Axes) -> None:
        plots.line_with_band(axes, lengths, observed, low, high, expected)
        if max(high) > 30:
            axes.set_yscale("symlog", linthresh=1, linscale=0.4)
            axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: plots.compact(value)))
            axes.minorticks_off()
        axes.set(xlabel="At least this many rolls", ylim=(0, 1.4 * max(*high, *observed, 1)))

    return draw(paint, title=f"Droughts of the {droughts.total}", height=shared.PANEL_HEIGHT)


def _reshuffle_figure(
    cohort: Cohort, labels: list[int], within: list[Compared], across: list[Compared]
) -> Figure:
    crossing = round(sum(each.observed for each in across))
    everything = crossing + round(sum(each.observed for each in within))
    outside = len(shared.outside_indexes(within + across))
    reading = (
        f"Of {wording.count(everything, 'long drought')}, {wording.number(crossing)} crossed a "
        f"reshuffle; {shared.how_many_outside(outside, len(within + across), 'counts')}."
    )
    foot = shared.outcome_noun(cohort).title()
    charts = [
        shared.counts_panel("Within one deck", labels, within, foot),
        shared.counts_panel("Across a reshuffle", labels, across, foot),
    ]
    alt = "Bar charts of long droughts within one deck and across a reshuffle."
    note = "A reshuffle forgets what is overdue, so a drought can run on into the next deck."
    return Figure("Long droughts and reshuffles", charts, reading, alt, note)


def _counts_table(
    cohort: Cohort, title: str, lengths: list[tuple[int, DroughtLength]], topic: str
) -> Table:
    columns = [
        Column(shared.outcome_noun(cohort).title(), str),
        Column("Rolls, at least", wording.number),
        Column("Droughts", wording.number),
        Column("Expected", wording.amount),
        Column("Normal range", wording.number),
        Column("Still open", wording.number),
    ]
    if any(each.within_deck for _, each in lengths):
        for heading in ("Within a deck", "Across a reshuffle"):
            columns += [
                Column(heading, wording.number),
                Column(f"{heading}, expected", wording.amount),
            ]
    rows = []
    for total, each in lengths:
        count = each.all
        row = [total, each.length, count.observed, count.expected, Span(count.low, count.high)]
        parts = [part for part in (each.within_deck, each.across_reshuffle) if part]
        split = [value for part in parts for value in (part.observed, part.expected)]
        rows.append([*row, each.still_open, *split])
    flagged = shared.outside_indexes([each.all for _, each in lengths])
    note = "An open drought was cut short by the end of its game."
    note += " Marked rows lie outside the normal range." if flagged else ""
    name = shared.csv_name(cohort, topic)
    return Table(title, columns, rows, note, flagged, name, limit=150, pdf_limit=_MOST_ROWS)


def _longest_table(cohort: Cohort, totals: list[TotalDroughts]) -> Table:
    ranked = sorted(
        ((rank, each) for total in totals for rank, each in enumerate(total.longest)),
        key=lambda entry: entry[0],
    )
    decks = any(each.reshuffles is not None for _, each in ranked)
    columns: list[Column | str] = [
        Column(shared.outcome_noun(cohort).title(), str),
        Column("Rolls without it", wording.number),
        Column("From roll", wording.number),
        *([Column("Reshuffles", wording.number)] if decks else []),
        "Ended",
        cohort.unit[0].title(),
    ]
    rows = [
        [
            each.total,
            each.length,
            each.first_roll,
            *([each.reshuffles] if decks else []),
            "still open" if each.still_open else "yes",
            Code(each.game_id),
        ]
        for _, each in ranked
    ]
    title = f"The longest drought of each {shared.outcome_noun(cohort)}"
    name = shared.csv_name(cohort, "longest droughts")
    return Table(
        title,
        columns,
        rows,
        "The CSV file has the runners-up." if len(rows) > len(totals) else "",
        name=name,
        limit=min(len(totals), _MOST_ROWS),
    )
