"""Sevens by seat."""

from diceaudit.report.document import Code, Column, Details, Paragraph, Section, Table
from diceaudit.study.model import Study
from diceaudit.study.report.cells import CHANCE, COUNT, RATE, NumberFormat, rule_list
from diceaudit.study.sevens.findings import OWN_DECKS, SevensAtTable


def sevens_section(study: Study) -> Section:
    by_rule = {each.rule: each.tables for each in study.sevens}
    sizes = [table.players for table in study.sevens[0].tables]
    level = [name for name, tables in by_rule.items() if not tables[0].rate_by_seat.standard_errors]
    simulated = [(name, table) for name in by_rule if name not in level for table in by_rule[name]]
    usual = sizes.index(study.method.players)
    shared, own = (
        COUNT.bare(by_rule[name][usual].gap.value) for name in ("balanced", OWN_DECKS["balanced"])
    )

    def lopsided(title: str, field: str, show: NumberFormat) -> Table:
        return Table(
            title,
            ["Rule", *(Column(f"{size} players", show) for size in sizes)],
            [
                [Code(name), *(getattr(table, field) for table in tables)]
                for name, tables in by_rule.items()
            ],
        )

    return Section(
        "Sevens by seat",
        [
            Paragraph(
                [
                    "In games of 60 rolls, where every seat has the same number of turns. These "
                    "rules give every seat exactly the same chance of a seven: ",
                    *rule_list(level, len(level)),
                    ". The others are simulated.",
                ]
            ),
            Table(
                "Bias built into the rule: the share of a seat’s rolls that are sevens",
                ["Rule", Column("Players", str), *_seat_columns(max(sizes)), "Seats differ"],
                [
                    [Code(name), table.players, *_rates(table, max(sizes))]
                    for name, table in simulated
                ],
                flagged=[row for row, (_, table) in enumerate(simulated) if table.seats_differ],
                note="“Not seen” means that any difference is too small for this many games to "
                "show. The largest standard error is "
                f"{RATE.bare(max(_largest_error(table) for _, table in simulated))}.",
            ),
            Paragraph(
                "Equal chances do not make a single game even. A shared deck limits the table’s "
                "sevens but not who draws them, so it does no better here than independent dice. "
                f"A deck for each player does: with {study.method.players} players under Balanced, "
                f"it takes the average gap from {shared} sevens to {own}."
            ),
            lopsided("How lopsided a game gets: most sevens less fewest, on average", "gap", COUNT),
            Details(
                "The same, as the top seat’s share",
                [
                    lopsided(
                        "The share of sevens rolled by the seat with most", "top_seat_share", CHANCE
                    )
                ],
                in_pdf=False,
            ),
        ],
    )


def _seat_columns(seats: int) -> list[Column]:
    return [Column(f"Seat {seat + 1}", RATE.bare) for seat in range(seats)]


def _rates(table: SevensAtTable, seats: int) -> list[object]:
    empty = [None] * (seats - table.players)
    return [*table.rate_by_seat.values, *empty, "Yes" if table.seats_differ else "Not seen"]


def _largest_error(table: SevensAtTable) -> float:
    return max(table.rate_by_seat.standard_errors or [0.0])
