"""Lists again the kernels that a plain audit uses: `python -m tests.pipeline.kernels`."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from numba import types
from numba.core.dispatcher import Dispatcher

import diceaudit
from diceaudit.pipeline.precompiling import KERNELS
from diceaudit.sources.export import write_rolls
from tests.pipeline.support import simulated


def plain_records(folder):
    write_rolls(simulated("balanced", 100, games_a_day=1000, pool=1000), folder / "games.csv")
    return folder / "games.csv"


def _written(kind):
    if isinstance(kind, types.FunctionType):
        return f"FunctionType(void({', '.join(map(_written, kind.signature.args))}))"
    if isinstance(kind, types.Array) and kind.mutable and kind.layout == "C":
        return f"{kind.dtype}[{':, ' * (kind.ndim - 1)}::1]"
    return repr(kind)


def list_kernels(records):
    lines, depth, compile_or_load = {}, [], Dispatcher.compile

    def noting(kernel, arguments):
        if not depth:  # Those that a kernel calls are compiled with it.
            name = f"{kernel.py_func.__module__}:{kernel.py_func.__name__}"
            lines[f"{name} ({', '.join(map(_written, arguments))},)\n"] = None
        depth.append(kernel)
        try:
            return compile_or_load(kernel, arguments)
        finally:
            depth.pop()

    with mock.patch.object(Dispatcher, "compile", noting):
        diceaudit.audit(records)
    KERNELS.write_text("".join(lines))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as simulator:
        # In another process, as a kernel is seen only on its first use.
        list_kernels(simulator.submit(plain_records, Path(scratch)).result())
