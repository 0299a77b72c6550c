"""What the `job_server` does once, so that the jobs which it forks need not: mostly imports."""

import gc
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module


def _read_inputs() -> None:
    from diceaudit.pipeline.run_folder import Changes, RunInputs, Saved, adapter

    for kind in (RunInputs, Changes, Saved):
        adapter(kind)


def _start_numba() -> None:
    """As the first call of any kernel would."""
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()


def _load_template() -> None:
    from diceaudit.report.html import page_template

    page_template()


PIECES: dict[str, tuple[str | Callable[[], None], ...]] = {
    # Arrow and DuckDB import pandas on first use, so every job needs it.
    "survey": ("pandas", "diceaudit.pipeline.jobs", "diceaudit.pipeline.survey", _read_inputs),
    "read": ("diceaudit.pipeline.read",),
    "merge": ("diceaudit.pipeline.merge", "pyarrow.acero"),
    "score": ("scipy.special", "diceaudit.pipeline.score", "numba.np.arraymath", _start_numba),
    "save": ("diceaudit.pipeline.save", "pyarrow.dataset"),
    "analyse": ("diceaudit.pipeline.analyse",),
    "findings": (),
    "render": (
        *("matplotlib", "diceaudit.pipeline.render", _load_template),
        *("matplotlib.axes", "diceaudit.report.svg"),
    ),
    "publish": ("diceaudit.pipeline.publish",),
}
"""In the order of the steps. The pieces are small, as a job may have to wait for one to end."""
_STEPS_AHEAD = 4
"""Enough to be ready in time. Working further ahead would only add to the early jobs' memory."""


class Groundwork:
    def __init__(self) -> None:
        self._step = 0
        self._left = deque(
            (step, piece) for step, pieces in enumerate(PIECES.values()) for piece in pieces
        )

    @property
    def due(self) -> bool:
        """Whether there is anything to do while no job is waiting."""
        return self._is_left_up_to(self._step + _STEPS_AHEAD)

    def reach(self, step: str) -> None:
        self._step = list(PIECES).index(step)
        while self._is_left_up_to(self._step):
            self.do_next()

    def do_next(self) -> None:
        """What fails here fails again in the job, where it is logged."""
        _, piece = self._left.popleft()
        gc.disable()
        with suppress(Exception):
            import_module(piece) if isinstance(piece, str) else piece()
        # What imports create lives to the end, so collections need not look at it again.
        gc.freeze()
        gc.enable()

    def _is_left_up_to(self, step: int) -> bool:
        return bool(self._left) and self._left[0][0] <= step
