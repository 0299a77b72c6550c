import json
import subprocess
import sys

import pytest

from diceaudit.pipeline.engine import snakefile


def run(*arguments, folder):
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_study_writes_its_reports_and_answers_the_designer(tmp_path):
    options = ["--games", 100, "--rule", "deck:draw=18", "--max-guess-rate", "20%"]
    done = run("diceaudit", "study", "--workdir", "new folder", *options, folder=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "with one plain deck: deck:draw=28" in done.stdout
    reports = tmp_path / "new folder" / "reports"
    assert {path.name for path in reports.iterdir()} == {"study.html", "study.pdf", "study.json"}
    study = json.loads((reports / "study.json").read_bytes())
    assert (study["rules"][-1]["rule"], study["completed"]) == ("deck:draw=18", None)
    draws = [
        point["setting"] for point in study["trade_off"]["points"] if point["family"] == "draw"
    ]
    assert draws == list(range(1, 37))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rule", "duenes"], "Did you mean 'dueness'?"),
        (["--max-guess-rate", "20"], "such as 0.2 or 20%"),
        (["--workdir", "a file"], "Give another --workdir"),
    ],
)
def test_bad_usage_is_refused_before_any_work(tmp_path, options, message):
    (tmp_path / "a file").touch()
    done = run("diceaudit", "study", *options, folder=tmp_path)
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert not (tmp_path / "reports").exists()


def test_it_is_a_snakemake_target(tmp_path):
    done = run("snakemake", "-s", snakefile(), "-c", 2, "-np", "study", folder=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "-m diceaudit study --cores 2" in done.stdout + done.stderr
