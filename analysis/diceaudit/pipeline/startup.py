"""Loads the libraries that a ticket or a job needs, without the ones that they only probe for."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.abc import MetaPathFinder


def load_quickly(module: str) -> None:
    """Imports `module`. These probes would be a third of the time that takes.

    PyArrow imports pandas to see whether a list is a data frame, and Numba imports SciPy's linear
    algebra to see whether it has BLAS. Each asks once. Both can be imported as usual afterwards.
    """
    gc.disable()
    try:
        with hidden("pandas", "scipy.linalg"):
            import_module("pyarrow").array([0])
            import_module("numba.np.arraymath")
        import_module(module)
    finally:
        # What imports create lives to the end, so collections need not look at it again.
        gc.freeze()
        gc.enable()


@contextmanager
def hidden(*modules: str) -> Iterator[None]:
    class Refuser(MetaPathFinder):
        def find_spec(self, name: str, path: object = None, target: object = None) -> None:
            if name in modules:
                raise ModuleNotFoundError(name, name=name)

    sys.meta_path.insert(0, refuser := Refuser())
    try:
        yield
    finally:
        sys.meta_path.remove(refuser)
