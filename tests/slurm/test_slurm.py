"""The audit through a real Slurm: `make test-slurm`, as root."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.pipeline.support import Site, simulated

pytestmark = pytest.mark.slurm
NAMESPACES = ["unshare", "--net", "--uts", "--mount", "--pid", "--mount-proc", "--kill-child"]


def test_slurm_gives_the_findings_of_a_local_run(tmp_path):
    missing = [
        tool for tool in ("slurmctld", "slurmd", "sbatch", "munged", "ip") if not shutil.which(tool)
    ]
    assert not missing, "apt-get install slurmctld slurmd slurm-client munge iproute2"
    assert os.geteuid() == 0, "Namespaces and Slurm's daemons need root"
    cluster, local = Site(tmp_path / "cluster"), Site(tmp_path / "local")
    games = simulated("catanova-balanced", 16_000, mode="balanced", games_a_day=500)
    for site in (cluster, local):
        for start in range(0, len(games), 4000):
            site.put(f"{start}.csv", games[start : start + 4000])

    run = [sys.executable, "-m", "diceaudit", "run", "--workdir"]
    subprocess.run([*run, local.root], check=True)
    script = Path(__file__).with_name("cluster.sh")
    through_slurm = [*run, cluster.root, "--slurm", "--", "--jobs", "2", "--slurm-no-account"]
    subprocess.run(
        [*NAMESPACES, script, tmp_path / "slurm", *through_slurm], check=True, timeout=1800
    )

    assert json.loads(cluster.workspace.findings.read_text())["records"]["games"] == 16_000
    assert cluster.workspace.findings.read_bytes() == local.workspace.findings.read_bytes()
    logs = {log.stem for log in cluster.workspace.runs.glob("run-*/logs/*.log")}
    assert logs >= {"read-0", "read-1", "score-0", "score-1"}
    # Two each to read and to score, then merge, findings and render.
    assert (tmp_path / "slurm/completed.txt").read_text().count("JobState=COMPLETED") == 7
