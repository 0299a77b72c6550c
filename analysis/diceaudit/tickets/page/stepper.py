"""The rolls as a grid to step through, with the chart and the counts as they stood at each."""

from pathlib import Path

from diceaudit.report import palette
from diceaudit.report.document import Figure, Interactive, Table
from diceaudit.tickets.model import Steps, Ticket
from diceaudit.tickets.page import Say
from diceaudit.tickets.page.rolls import disputed_rolls

_HERE = Path(__file__).parent
_WORDS = {
    "page_chart": "total rolled average range counts next next_note impossible outside",
    "page_rolls": "title roll downwards choose back forward slider start by_you by_seat by_anyone "
    "picked chance reshuffled alt under_bars unknown",
}


def stepper(
    ticket: Ticket, steps: Steps, say: Say, chart: Figure, counts: Table, rolls: Table
) -> Interactive:
    """`chart`, `counts` and `rolls` stand in for it on paper and without scripts."""
    words = {key: say(macro, key) for macro, keys in _WORDS.items() for key in keys.split()}
    data = {
        "rolls": [roll.model_dump() | {"outcome": roll.outcome} for roll in ticket.rolls],
        "totals": [bar.total for bar in ticket.chart],
        "shares": [bar.expected / ticket.game.rolls for bar in ticket.chart],
        "low": steps.low,
        "high": steps.high,
        "next": [row and [round(each, 5) for each in row] for row in steps.next_chances],
        "seats": ticket.game.seats,
        "names": [say("page_who", seat) for seat in ticket.game.seats],
        "own": ticket.seat,
        "reshuffles": ticket.game.reshuffles,
        "marked": sorted(disputed_rolls(ticket, say)[0]),
        "words": words
        | {
            "chart": chart.title,
            "reading": chart.reading,
            "key": rolls.note,
            "between": say("page_range", "{low}", "{high}"),
            "next_unknown": say("page_chart", "next_unknown"),
        },
    }
    markup, script, style = (
        (_HERE / f"stepper.{kind}").read_text(encoding="utf-8") for kind in ("html", "js", "css")
    )
    colours = (
        f".stepper {{ --bar: {palette.GOLD}; --mark: {palette.REFERENCE}; "
        f"--range: {palette.PALE}; }}\n"
    )
    return Interactive(markup, script, data, colours + style, [chart, counts, rolls])
