"""The third promise, in cards: who benefits, and how luck was spread."""

from typing import Any

from diceaudit import wording
from diceaudit.findings.audit.model import Audit, Cohort
from diceaudit.findings.audit.model_fairness import Advantage, Benefit, LuckSpread
from diceaudit.render.audit import shared
from diceaudit.render.audit.groups import MOST_LISTED, forest_panel, other_causes
from diceaudit.report import plots
from diceaudit.report.charts import draw
from diceaudit.report.document import (
    Block,
    Callout,
    Chart,
    Column,
    Figure,
    Paragraph,
    Section,
    Table,
)

_MOST_DRAWN = 10
_FEWEST_DRAWN = 0.05
"""Of the rolls. The wide interval of a rarer score would flatten the others."""


def benefit_blocks(audit: Audit, cohort: Cohort) -> list[Block]:
    benefit = cohort.benefit
    if benefit is None or not benefit.advantages:
        return []
    blocks: list[Block] = []
    if benefit.trailing:
        blocks.append(
            Callout("Do trailing players get better rolls?", [Paragraph(benefit.trailing)])
        )
    tables = [_advantages_table(audit, cohort, benefit.advantages)]
    if benefit.sevens_by_hands:
        rates = [(rate.label, rate) for rate in benefit.sevens_by_hands]
        name = shared.csv_name(cohort, "sevens by hands")
        title = "Do sevens seek out big hands?"
        tables.append(shared.rates_table(title, "Event", rates, audit.alpha, name))
    blocks += [_advantages_figure(audit, cohort, benefit), *tables[1:]]
    blocks.append(shared.folded("Every score in figures", tables[0]))
    return [Section("Who benefits", blocks, f"{cohort.label} who benefits")]


def _signed(value: float, places: int = 1) -> str:
    return ("+" if round(value, places) > 0 else "") + wording.number(value, places)


def _advantages_figure(audit: Audit, cohort: Cohort, benefit: Benefit) -> Figure:
    alarmed = [one for one in benefit.advantages if one.alarm]
    foremost = sorted(benefit.advantages, key=lambda one: not one.alarm)
    enough = max(one.rolls for one in foremost) * _FEWEST_DRAWN
    foremost = [one for one in foremost if one.alarm or one.rolls >= enough][:_MOST_DRAWN]
    shown = [one for one in benefit.advantages if one in foremost]
    chart = forest_panel(
        "Cards above expected, per 100 rolls",
        [wording.capitalised(one.label) for one in shown],
        [one.per_100_rolls for one in shown],
        [one.alarm for one in shown],
        reference=0.0,
        show=lambda value: ("+" if value > 0 else "") + plots.compact(value),
    )
    reading = f"None of the {len(benefit.advantages)} scores raises an alarm."
    if len(benefit.advantages) == 1:
        reading = "The score raises no alarm."
    if alarmed:
        labels = "; ".join(one.label for one in alarmed[:3])
        reading = f"An alarm is raised for {labels}.{other_causes(cohort)}"
    note = (
        "Each side is scored by the cards that a roll paid it, less those paid to the other seats, "
        f"from the position before each of {wording.count(benefit.rolls, 'roll')}. Each line is a "
        f"{shared.level(audit.alpha)} interval."
    )
    alt = "A forest plot of the cards that each side gained above expectation in every 100 rolls."
    return Figure("Whom the rolls paid", [chart], reading, alt, note)


def _advantages_table(audit: Audit, cohort: Cohort, advantages: list[Advantage]) -> Table:
    columns: list[Column | str] = [
        "Score",
        Column("Rolls", wording.number),
        Column("Observed", wording.number),
        Column("Expected", wording.number),
        Column("Excess per 100 rolls", _signed),
        Column(f"{shared.level(audit.alpha)} interval", _signed, "Interval of the excess"),
        "Result",
    ]
    rows = [
        [
            wording.capitalised(one.label),
            *(one.rolls, one.observed, one.expected),
            *(one.per_100_rolls.estimate, shared.span(one.per_100_rolls)),
            shared.result(one.alarm),
        ]
        for one in advantages
    ]
    flagged = [row for row, one in enumerate(advantages) if one.alarm]
    name = shared.csv_name(cohort, "benefit")
    note = "Cards to a side are counted less the mean of the other seats’, so they can be negative."
    return Table("Scores in cards", columns, rows, note, flagged, name=name, limit=MOST_LISTED)


def luck_blocks(audit: Audit, cohort: Cohort) -> list[Block]:
    luck = cohort.luck
    if luck is None:
        return []
    typical, independent, which, when = (
        wording.number(cards, 1)
        for cards in (luck.spread, luck.independent_spread, luck.which_spread, luck.when_spread)
    )
    opening = (
        "A seat’s luck is the cards that it received, "
        "less those that its position before each roll "
        f"was worth. In {wording.count(luck.games, 'completed game')}, it was typically {typical} "
        "cards either way. In each game it is the sum of two parts: "
        f"which numbers came (typically {which} "
        f"cards) and when they came ({when}). The two often pull opposite ways, so their typical "
        "sizes do not add up."
    )
    reading = (
        f"Luck spreads {typical} cards either way, "
        f"where independent rolls would give {independent} "
        "from the same positions."
    )
    charts, contested = [_spread_panel(luck)], [each for each in luck.bins if each.wins]
    if len(contested) > 1:
        charts.append(_wins_panel(luck))
        halves = luck.bins[: len(luck.bins) // 2], luck.bins[len(luck.bins) // 2 :]
        sums = [[each.wins for each in half if each.wins] for half in halves]
        if all(sums):
            unlucky, lucky = (
                wording.percent(sum(w.observed for w in half) / sum(w.trials for w in half))
                for half in sums
            )
            reading += f" Lucky seats won {lucky} of their games, and unlucky ones {unlucky}."
    note = "A description, not a test: good luck helps to win under any fair rule."
    alt = "Bar charts of the number of seats, and of their win rate, by luck in cards."
    blocks: list[Block] = [
        Paragraph(opening),
        Figure("Luck in cards", charts, reading, alt, note),
        _income_table(cohort, luck),
        shared.folded("Luck and wins in figures", _luck_table(cohort, luck)),
    ]
    return [Section("Same numbers, different opportunities", blocks, f"{cohort.label} luck")]


def _luck_axis(axes: Any, luck: LuckSpread) -> None:
    edges = [each.label.split()[0] for each in luck.bins[1:]]
    axes.set_xticks([place + 0.5 for place in range(len(edges))], edges)
    axes.set_xlabel("Luck, in cards")


def _spread_panel(luck: LuckSpread) -> Chart:
    def paint(axes: Any) -> None:
        keys = ("seats", "independent_seats", "independent_low", "independent_high")
        counts = ([getattr(each, key) for each in luck.bins] for key in keys)
        names = ("Observed", "Independent rolls, roughly", "Normal range")
        plots.bars_with_range(axes, luck.bins, *counts, names=names)
        _luck_axis(axes, luck)

    return draw(paint, title="Seats, by luck", height=shared.PANEL_HEIGHT)


def _wins_panel(luck: LuckSpread) -> Chart:
    def paint(axes: Any) -> None:
        shares = (
            [
                getattr(each.wins, key) / each.wins.trials if each.wins else None
                for each in luck.bins
            ]
            for key in ("observed", "expected", "low", "high")
        )
        names = ("Observed", "If luck did not matter", "Normal range")
        plots.bars_with_range(axes, luck.bins, *shares, show=plots.percent_tick, names=names)
        _luck_axis(axes, luck)

    return draw(paint, title="Games won, by luck", height=shared.PANEL_HEIGHT)


def _income_table(cohort: Cohort, luck: LuckSpread) -> Table:
    headings = ("Received", "Expected", "Lost to the robber", "Lost to the bank")
    columns = [Column("Seat", wording.number), Column("Games", wording.number)]
    columns += [Column(heading, lambda cards: wording.number(cards, 1)) for heading in headings]
    rows = [
        [each.seat, each.games, each.received, each.expected, each.blocked, each.withheld]
        for each in luck.by_seat
    ]
    name = shared.csv_name(cohort, "income by seat")
    return Table("Cards from rolls in an average game", columns, rows, name=name)


def _luck_table(cohort: Cohort, luck: LuckSpread) -> Table:
    columns: list[Column | str] = [
        "Luck, in cards",
        Column("Seats", wording.number),
        Column("With independent rolls", wording.amount),
        Column("Games won", wording.percent),
    ]
    rows = [
        [
            f"Luck {each.label}",
            each.seats,
            each.independent_seats,
            each.wins.observed / each.wins.trials if each.wins else None,
        ]
        for each in luck.bins
    ]
    return Table("Seats by luck", columns, rows, name=shared.csv_name(cohort, "luck"))
