"""A second core compiles what a first run is going to need, and nothing else."""

import os
import subprocess
import sys

import pytest

import diceaudit
from diceaudit.pipeline.precompiling import KERNELS, kernel_of
from tests.pipeline.kernels import plain_records

KERNEL = """from numba import njit
@njit(cache=True)
def early(x):
    return x + 1
@njit(cache=True)
def late(x):
    return x + 2
"""
JOB = """import time, kernels
from pathlib import Path
from diceaudit.pipeline import precompiling
precompiling.KERNELS = Path("kernels.txt")
with precompiling.precompiling():
    pass
assert not list(Path().rglob("*.nbc"))
with precompiling.precompiling():
    kernels.early(1)
    while not list(Path().rglob("*late*.nbc")):
        time.sleep(0.01)
assert kernels.late(1) == 3 and kernels.late.stats.cache_hits
"""


def test_the_listed_kernels_are_those_of_a_plain_audit(tmp_path):
    diceaudit.audit(plain_records(tmp_path))
    for line in KERNELS.read_text().splitlines():
        kernel, types = kernel_of(line)
        assert types in kernel.signatures, "List them again: python -m tests.pipeline.kernels"


@pytest.mark.skipif(sys.platform != "linux", reason="Nothing is forked elsewhere")
def test_the_copy_fills_the_cache_once_the_job_has_to_compile(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNEL)
    (tmp_path / "kernels.txt").write_text("kernels:late (int64,)\nkernels:gone (int64,)\n")
    cache = {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run(
        [sys.executable, "-c", JOB], cwd=tmp_path, env=os.environ | cache, check=True, timeout=120
    )
