"""The third promise, in part: sevens by seat, over all games and within single ones."""

from diceaudit import wording
from diceaudit.findings.audit.model import Audit, Cohort
from diceaudit.findings.audit.model_evidence import Rate, Seats
from diceaudit.findings.audit.model_experience import Bin, Lopsidedness
from diceaudit.render.audit import shared
from diceaudit.report.document import Block, Chart, Column, Figure, Span, Table

_MOST_PANELS = 4
_PLACES_A_PANEL = 13


def seat_blocks(audit: Audit, cohort: Cohort) -> list[Block]:
    seats = cohort.seats
    if seats is None or not seats.sevens:
        return []
    tables = [
        (wording.count(each.players, "player"), each.seats, each.across_seats)
        for each in seats.by_table_size
    ]
    if len(tables) != 1:
        tables.insert(0, ("All tables", seats.sevens, seats.across_seats))
    rates = [
        (f"{title}, seat {seat}", rate)
        for title, by_seat, _ in tables
        for seat, rate in enumerate(by_seat, 1)
    ]
    name = shared.csv_name(cohort, "sevens by seat")
    listed = [shared.rates_table("Sevens rolled by each seat", "Seat", rates, audit.alpha, name)]
    tests = [
        test.model_copy(update={"hypothesis": f"{title}: no seat differs"})
        for title, _, test in tables
        if test
    ]
    if tests:
        name = shared.csv_name(cohort, "tests across seats")
        listed.append(shared.classical_table("Classical tests across seats", tests, name))
    summary = "Each seat’s sevens, with intervals and tests across seats"
    return [_figure(cohort, seats), shared.folded(summary, *listed, in_pdf=True)]


def _figure(cohort: Cohort, seats: Seats) -> Figure:
    groups = [(wording.count(each.players, "player"), each.seats) for each in seats.by_table_size]
    panels: list[list[tuple[str, list[Rate]]]] = [[]]
    for name, by_seat in groups or [("All tables", seats.sevens)]:
        places = sum(len(each) + 1 for _, each in panels[-1]) + len(by_seat)
        if panels[-1] and places > _PLACES_A_PANEL:
            panels.append([])
        panels[-1].append((name, by_seat))
    del panels[_MOST_PANELS:]
    rates = [rate for panel in panels for _, by_seat in panel for rate in by_seat]
    counts = shared.too_few_for_percentages(rates)
    outside = len(shared.outside_indexes(rates))
    reading = "For sevens rolled, " + shared.how_many_outside(outside, len(rates), "seats")
    return Figure(
        "Sevens by seat",
        [shared.grouped_panel("Each seat’s sevens", panel, counts) for panel in panels],
        reading + shared.alarm_clause(cohort, "seats", outside),
        "Each seat’s sevens beside what was expected and the normal range, by table size.",
        "Seat 1 moves first. Expected counts allow for how often each seat rolled.",
    )


def lopsided_blocks(audit: Audit, cohort: Cohort) -> list[Block]:
    sizes = cohort.experience.lopsided_sevens if cohort.experience else []
    if not sizes:
        return []
    commonest = max(sizes, key=lambda each: each.games)
    share, run = commonest.top_share, commonest.longest_run
    usual = not (shared.is_outside(share) or shared.is_outside(run))
    share_ends, run_ends = ("" if usual else f", {shared.standing(each)}" for each in (share, run))
    reading = (
        f"In a game of {wording.count(commonest.players, 'player')}, the seat with most sevens "
        f"rolled {wording.percent(share.observed, 1)} of them on average "
        f"({wording.percent(share.expected, 1)} expected{share_ends}) and the longest run by one "
        f"seat averaged {wording.number(run.observed, 2)} sevens "
        f"({wording.number(run.expected, 2)} expected{run_ends})"
        f"{': both within the normal range' if usual else ''}."
    )
    charts = [
        _bins_panel(
            "Games, by one seat’s share", commonest.by_top_share, "Largest share of the sevens, %"
        ),
        _bins_panel(
            "Games, by longest run", commonest.by_longest_run, "Sevens running by one seat"
        ),
    ]
    alt = "Bar charts of games by the largest share of sevens, and by the longest run, of one seat."
    note = "This describes completed games, and raises no alarm."
    return [
        Figure("How lopsided single games get", charts, reading, alt, note),
        shared.folded(
            "Lopsided games at each table size", _table(cohort, sizes), in_pdf=len(sizes) > 1
        ),
    ]


def _bins_panel(title: str, bins: list[Bin], foot: str) -> Chart:
    return shared.counts_panel(
        title, [each.label.removesuffix("%") for each in bins], [each.games for each in bins], foot
    )


def _table(cohort: Cohort, sizes: list[Lopsidedness]) -> Table:
    columns = [Column("Players", wording.number), Column("Games", wording.number)]
    for heading, show in (
        ("Largest share", lambda share: wording.percent(share, 1)),
        ("Longest run", lambda run: wording.number(run, 2)),
    ):
        columns += [Column(heading + end, show) for end in ("", ", expected", ", normal range")]
    rows = []
    for each in sizes:
        row: list[object] = [each.players, each.games]
        for mean in (each.top_share, each.longest_run):
            row += [mean.observed, mean.expected, Span(mean.low, mean.high)]
        rows.append(row)
    name = shared.csv_name(cohort, "lopsided sevens")
    flagged = [
        row
        for row, each in enumerate(sizes)
        if shared.outside_indexes([each.top_share, each.longest_run])
    ]
    note = "Marked rows lie outside a normal range, which raises no alarm." if flagged else ""
    return Table("One seat’s sevens, averaged over games", columns, rows, note, flagged, name)
