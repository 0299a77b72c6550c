"""The page of evidence that goes with a reply. Its words are the macros of `reply/page.j2`.

Each highlight means one thing: gold is what came, purple the disputed rolls, a dark outline the
picked roll, and a triangle a figure outside its normal range.
"""

from collections.abc import Callable

Say = Callable[..., str]
"""The text of a macro, from its name and arguments."""
