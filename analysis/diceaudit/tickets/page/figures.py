"""The evidence page's figures."""

from matplotlib.axes import Axes

from diceaudit.report import palette
from diceaudit.report.charts import draw
from diceaudit.report.document import Block, Figure
from diceaudit.report.plots import bars_with_range, value_ticks
from diceaudit.tickets.answer import Stretch
from diceaudit.tickets.model import Ticket
from diceaudit.tickets.page import Say


def dice_chart(ticket: Ticket, say: Say) -> Figure:
    bars = ticket.chart
    outside = [bar.total for bar in bars if not bar.low <= bar.count <= bar.high]

    def word(key: str) -> str:
        return say("page_chart", key, outside)

    def paint(axes: Axes) -> None:
        columns = zip(*((b.total, b.count, b.expected, b.low, b.high) for b in bars), strict=True)
        bars_with_range(axes, *columns, names=(word("rolled"), word("average"), word("range")))
        axes.set(xlabel=word("total"), ylabel=word("times"))

    return Figure(word("title"), [draw(paint)], word("reading"), word("alt"))


def income_figure(ticket: Ticket, say: Say) -> list[Block]:
    path, rolls = ticket.income_path, [roll.roll for roll in ticket.rolls]
    if not path or not rolls:
        return []
    so_far = dict(zip(rolls, path.received, strict=True))

    def word(key: str) -> str:
        return say("page_income", key, path.seat, path.received[-1], path.expected[-1])

    def paint(axes: Axes) -> None:
        gold = {"color": palette.DARK_GOLD, "zorder": 4}
        axes.step(rolls, path.received, where="post", label=word("received"), **gold)  # type: ignore[arg-type]
        axes.plot(rolls, path.expected, "--", color=palette.REFERENCE, label=word("expected"))
        if path.built:
            heights = [so_far[roll] for roll in path.built]
            axes.plot(path.built, heights, "o", c=palette.INK, ms=4, zorder=5, label=word("built"))
        for place, stretch in enumerate(_runs(path.robbed)):
            label = "" if place else word("robbed")
            ends = stretch.first - 0.5, stretch.last + 0.5
            axes.axvspan(*ends, color=palette.GRID, lw=0, zorder=0, label=label)
        axes.set(xlabel=word("roll"), ylabel=word("so_far"), ylim=(0, None))
        value_ticks(axes.xaxis, whole=True, most=7)
        value_ticks(axes.yaxis, whole=True)

    return [Figure(word("title"), [draw(paint)], word("reading"), word("alt"))]


def _runs(rolls: list[int]) -> list[Stretch]:
    present = set(rolls)
    firsts = [roll for roll in rolls if roll - 1 not in present]
    lasts = [roll for roll in rolls if roll + 1 not in present]
    return [Stretch(first=first, last=last) for first, last in zip(firsts, lasts, strict=True)]
