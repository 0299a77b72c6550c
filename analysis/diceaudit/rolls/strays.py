"""How many faces that no die has can be slips of the hand, and how many are a finding."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FACES_CHECK = "Dice show only faces that they have"
CELLS_CHECK = "Cells can be read"
"""The inspections under which bad cells are listed."""

MOST_STRAYS = 3
"""Any record may hold this many, so that a typo or two never raises an alarm."""
GAMES_PER_STRAY = 200
"""A larger one may hold more. Leaving out the worst 1 in 200 games moves a per-game score by
under 0.015 standard deviations, which hides nothing that a player could notice."""


def are_stray(cells: int | NDArray[Any], games: int | NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(cells <= np.maximum(MOST_STRAYS, games / GAMES_PER_STRAY))
