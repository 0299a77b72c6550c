"""Draws one panel with matplotlib, in the one style."""

import io
import re
import threading
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.container import Container
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.lines import Line2D

from diceaudit.report import palette
from diceaudit.report.characters import visible
from diceaudit.report.document import Key

STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#b6bdc5",
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.labelcolor": palette.MUTED,
    "axes.prop_cycle": f"cycler(color={list(palette.SERIES)})",
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,
    "font.family": "DejaVu Sans",
    "font.size": 10,
    "grid.color": palette.GRID,
    "lines.linewidth": 1.6,
    "svg.fonttype": "none",
    "svg.hashsalt": "diceaudit",
    "text.color": palette.INK,
    "text.parse_math": False,
    "xtick.color": "#b6bdc5",
    "xtick.labelcolor": palette.MUTED,
    "ytick.labelcolor": palette.MUTED,
    "ytick.left": False,
}
_MARKER_SHAPES: dict[Any, Any] = {
    "_": "line",
    "|": "line",
    "D": "diamond",
    "d": "diamond",
    "s": "square",
    "^": "triangle",
    "v": "triangle",
}
_ONE_AT_A_TIME = threading.RLock()
"""matplotlib's style, its fonts and the warning filters all belong to the whole process."""
_NO_METADATA = dict.fromkeys(("Date", "Creator", "Format", "Type"))


def drawn(
    paint: Callable[[Axes], object], title: str, width: float, height: float
) -> tuple[str, tuple[Key, ...]]:
    with _ONE_AT_A_TIME, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        # Text stays text in the SVG, so the browser or Typst finds the glyphs that this font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(width, height), dpi=72)
        FigureCanvasSVG(figure)
        axes = figure.add_subplot()
        if title:
            axes.set_title(title)
        paint(axes)
        # Laid out once by hand: a figure with a layout engine is drawn twice when saved.
        TightLayoutEngine(pad=0.35).execute(figure)
        text = io.StringIO()
        figure.savefig(text, format="svg", dpi=200, metadata=_NO_METADATA, transparent=True)
        keys = tuple(map(_key, *axes.get_legend_handles_labels()))
    return _tidied(text.getvalue()), keys


def _key(artist: Any, label: str) -> Key:
    if isinstance(artist, Container):
        artist = artist[0]
    colour: Any
    shape: Any
    if isinstance(artist, Line2D):
        colour, shape = artist.get_color(), "line" if artist.get_linestyle() == "-" else "dashed"
        if artist.get_linestyle() == "None":
            hollow = artist.get_markerfacecolor() in ("none", "white")
            shape = _MARKER_SHAPES.get(artist.get_marker(), "ring" if hollow else "dot")
    elif isinstance(artist, LineCollection):
        colour, shape = artist.get_color(), "line"
    else:
        colour = artist.get_facecolor()
        shape = "dot" if isinstance(artist, PathCollection) else "area"
    colours = to_rgba_array(colour)
    return Key(label, to_hex(colours[0] if len(colours) else palette.INK, keep_alpha=True), shape)


def _tidied(svg: str) -> str:
    """Drops the prologue, the page-wide style sheet, comments, group ids and idle digits."""
    svg = re.sub(r"<style.*?</style>|<!--.*?-->", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r'<g id="[^"]*"', "<g", svg).replace("<svg", '<svg stroke-linejoin="round"', 1)
    svg = re.sub(r"<(?:path|use|text)\b[^>]*>", _shorter_tag, svg)
    return visible(re.sub(r">\s+<", "><", svg))


def _shorter_tag(tag: re.Match[str]) -> str:
    return re.sub(r"(\.\d\d)\d+", r"\1", " ".join(tag[0].split()))
