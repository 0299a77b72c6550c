"""The evidence page's tables of figures."""

from functools import partial

from diceaudit import wording
from diceaudit.report.document import Block, Column, Paragraph, Table
from diceaudit.tickets.answer import Tally
from diceaudit.tickets.model import Ticket
from diceaudit.tickets.page import Say


def counts(ticket: Ticket, say: Say) -> Table:
    bars, word = ticket.chart, partial(say, "page_chart")
    columns: list[Column | str] = [
        word("total"),
        Column(word("rolled"), str),
        Column(word("average"), partial(wording.number, places=1)),
        Column(word("range"), str),
    ]
    rows: list[list[object]] = [
        [str(b.total), _placed(b.count, b.low, b.high), b.expected, _range(b.low, b.high, say)]
        for b in bars
    ]
    notes = ["next_unknown"]
    if bars[0].next_chance is not None:
        columns.append(Column(word("next"), partial(wording.percent, places=1)))
        rows = [[*row, bar.next_chance] for row, bar in zip(rows, bars, strict=True)]
        notes = ["next_note"]
    notes += ["impossible"] * any(bar.next_chance == 0 for bar in bars)
    notes += ["outside"] * any(not bar.low <= bar.count <= bar.high for bar in bars)
    return Table(word("counts"), columns, rows, " ".join(map(word, notes)).strip())


def cards(ticket: Ticket, say: Say) -> list[Block]:
    if not ticket.income:
        return []
    word, shown = partial(say, "page_cards"), ["received", "expected", "blocked"]
    shown += ["withheld"] * any(paid.withheld for paid in ticket.income)
    columns: list[Column | str] = [
        word("seat"),
        *(Column(word(field), wording.number) for field in shown),
        Column(word("worse"), wording.percent),
    ]
    rows = [
        [say("page_who", paid.seat), *(getattr(paid, f) for f in shown), paid.share_doing_worse]
        for paid in ticket.income
    ]
    return [Table(word("title"), columns, rows, word("note"))]


def sides(ticket: Ticket, say: Say) -> list[Block]:
    """Of each claim that compares the player with the rest."""
    return [
        _tallies(
            say("page_sides", each.measure),
            {say("page_sides", "own"): each.own, say("page_sides", "others"): each.others},
            "",
            say,
        )
        for each in ticket.claims
        if each.own and each.others
    ]


def history(ticket: Ticket, say: Say) -> list[Block]:
    if not ticket.history or not ticket.history.own:
        return []
    word = partial(say, "page_history")
    tallies = {
        word(f"{side}_{measure}"): tally
        for measure in ("sevens", "high_rolls", "cards")
        for side in ("own", "opponents")
        if (tally := getattr(getattr(ticket.history, side), measure, None)) and tally.expected
    }
    return [_tallies(word("title"), tallies, word("note"), say)] if tallies else []


def _tallies(title: str, tallies: dict[str, Tally], note: str, say: Say) -> Table:
    headings = (
        say("page_sides", "actual"),
        say("page_sides", "expected"),
        say("page_chart", "range"),
    )
    rows = [
        [label, _placed(t.observed, t.low, t.high), t.expected, _range(t.low, t.high, say)]
        for label, t in tallies.items()
    ]
    if not all(tally.normal for tally in tallies.values()):
        note += " " + say("page_chart", "outside")
    columns = [Column(""), *(Column(heading, wording.number) for heading in headings)]
    return Table(title, columns, rows, note.strip())


def scan(ticket: Ticket, say: Say) -> list[Block]:
    if not ticket.scan:
        return []
    word = partial(say, "page_scan")
    rows = [
        [
            say("page_event", each.model_dump()),
            *(
                say("page_odds", chance.model_dump()) if chance else ""
                for chance in (each.anywhere, each.equally_striking)
            ),
        ]
        for each in ticket.scan
    ]
    columns = [word(key) for key in ("event", "anywhere", "equally_striking")]
    table = Table(word("title"), columns, rows, word("note"))
    return [table, Paragraph(word("method"), small=True)]


def _placed(value: int, low: int, high: int) -> str:
    return ("▲ " if value > high else "▼ " if value < low else "") + wording.number(value)


def _range(low: int, high: int, say: Say) -> str:
    ends = wording.number(low), wording.number(high)
    return ends[0] if low == high else say("page_range", *ends)
