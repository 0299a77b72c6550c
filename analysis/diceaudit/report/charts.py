"""Draws panels to SVG. matplotlib loads with the first, as most jobs draw none.

A panel is as wide as a phone, so its text stays readable there; wider screens and the PDF set
two abreast. Legends are left to the page, where they can wrap.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from diceaudit.report.document import Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes
else:
    Axes = Any

PANEL_INCHES = 4.3


def draw(
    paint: Callable[[Axes], object], *, title: str = "", height: float = 2.6, wide: bool = False
) -> Chart:
    """Calls `paint` on fresh axes, `height` inches high. What it labels goes into the legend.

    A `wide` panel spans the page, and is painted a second time for phones: see `is_narrow`.
    """
    from diceaudit.report.svg import drawn

    svg, keys = drawn(paint, title, PANEL_INCHES * (2 if wide else 1), height)
    return Chart(svg, keys, drawn(paint, title, PANEL_INCHES, height)[0] if wide else None)


def is_narrow(axes: Axes) -> bool:
    return axes.figure.bbox.width <= PANEL_INCHES * axes.figure.dpi + 1
