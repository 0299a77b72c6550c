"""The systemd units and the GitHub workflow, against the product and their checkers."""

import os
import re
import shlex
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from diceaudit.cli.app import app
from diceaudit.desk.access import TOKEN_VARIABLE

ROOT = Path(__file__).parents[1]
RECIPES = ROOT / "workflow"
MANUAL = (ROOT / "docs/reference/schedulers.md").read_text("utf-8")
JOB = yaml.safe_load((RECIPES / "github/audit.yml").read_bytes())["jobs"]["audit"]
STEPS = {step.get("name") or step["uses"].partition("@")[0]: step for step in JOB["steps"]}


def unit(name):
    """The words of each setting, from every line that gives it."""
    settings = defaultdict(list)
    for key, value in re.findall(r"(?m)^(\w+)=(.*)", (RECIPES / "systemd" / name).read_text()):
        settings[key] += value.split()
    return dict(settings)


NIGHTLY, DESK = unit("diceaudit.service"), unit("diceaudit-desk.service")


def environment(service):
    return dict(word.split("=") for word in service["Environment"])


def parsed(words):
    """The command and its options, as diceaudit reads them. It raises on any that it lacks."""
    program, name, *arguments = words
    assert Path(program).name == "diceaudit"
    return name, get_command(app).commands[name].make_context(name, arguments).params


def started(service):
    values = environment(service)
    return parsed([re.sub(r"\$\{(\w+)}", lambda m: values[m[1]], w) for w in service["ExecStart"]])


def run_step(name, **variables):
    command = ["bash", "-e", "-c", STEPS[name]["run"]]
    return subprocess.run(command, env=os.environ | variables, capture_output=True).returncode


def check(checker, recipes):
    if not shutil.which(checker):
        pytest.skip(f"{checker} is not installed")
    command = [ROOT / "tests/check_recipes.sh", checker, recipes]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.mark.parametrize("checker", ["systemd-analyze", "actionlint"])
def test_the_checker_passes_the_recipes(checker):
    done = check(checker, RECIPES)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("checker", "file", "right", "wrong"),
    [
        ("systemd-analyze", "systemd/diceaudit-desk.service", "ProtectHome", "ProtectHouse"),
        ("actionlint", "github/audit.yml", "run_attempt", "run_try"),
    ],
)
def test_the_checker_fails_a_typo(checker, file, right, wrong, tmp_path):
    copy = shutil.copytree(RECIPES, tmp_path / "workflow")
    (copy / file).write_text((RECIPES / file).read_text().replace(right, wrong))
    done = check(checker, copy)
    assert done.returncode == 1
    assert wrong in done.stdout


def test_the_units_run_and_serve_one_work_folder():
    (first, run), (second, serve) = started(NIGHTLY), started(DESK)
    assert (first, second) == ("run", "serve")
    assert run["fail_on_alarm"]
    assert (
        str(run["workdir"]) == str(serve["workdir"]) == f"/var/lib/{NIGHTLY['StateDirectory'][0]}"
    )


def test_the_desk_can_read_the_store_and_cannot_write_it():
    assert NIGHTLY["Group"] == DESK["SupplementaryGroups"]
    assert NIGHTLY["StateDirectoryMode"] == ["0750"]
    assert "DynamicUser" not in NIGHTLY
    assert DESK["ProtectSystem"] == ["strict"]
    assert not {"StateDirectory", "ReadWritePaths"} & set(DESK)


def test_the_node_exporter_can_read_the_metrics():
    metrics = Path(re.search(r"metrics_file: (\S+)", MANUAL)[1])
    assert f"-{metrics.parent}" in NIGHTLY["ReadWritePaths"]
    assert int(NIGHTLY["UMask"][0], 8) & 0o044 == 0


def test_each_unit_has_a_user_and_a_cache_of_its_own():
    users = re.findall(r"(?m)^u (\S+)", (RECIPES / "systemd/diceaudit.sysusers").read_text())
    assert users == NIGHTLY["User"] + DESK["User"]
    assert NIGHTLY["CacheDirectory"] != DESK["CacheDirectory"]
    for service in (NIGHTLY, DESK):
        cache = Path("%C", *service["CacheDirectory"])
        for variable in ("XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "MPLCONFIGDIR"):
            assert Path(environment(service)[variable]).is_relative_to(cache)


def test_the_manual_puts_the_token_where_the_desk_needs_it():
    assert re.search(rf'"{TOKEN_VARIABLE}=.* > (\S+)', MANUAL)[1] == DESK["EnvironmentFile"][0]


def test_the_manual_installs_files_and_runs_commands_that_exist():
    files = re.findall(r" (workflow/\S+)", MANUAL)
    installed = {file for pattern in files for file in ROOT.glob(pattern)}
    assert installed == set((RECIPES / "systemd").iterdir())
    lines = re.findall(r"/opt/\S+/diceaudit .*|(?<=`)diceaudit [^`]+(?=`)", MANUAL)
    assert [parsed(shlex.split(line))[0] for line in lines] == ["forget", "ticket"]
    variables = {*re.findall(r"vars\.(\w+)", str(JOB))}
    assert variables == {*re.findall(r"gh variable set (\w+)", MANUAL)}


def test_the_workflow_runs_an_audit_that_fails_on_an_alarm():
    name, options = parsed(re.search(r"diceaudit [^|]*", STEPS["Audit"]["run"])[0].split())
    assert name == "run"
    assert options["fail_on_alarm"]


@pytest.mark.parametrize(("private", "status"), [("true", 0), ("false", 1), ("", 1)])
def test_the_workflow_goes_on_only_in_a_private_repository(private, status):
    assert run_step(JOB["steps"][0]["name"], PRIVATE=private) == status


@pytest.mark.parametrize("status", [0, 1, 3])
def test_the_workflow_passes_on_the_status_of_the_run(status, tmp_path):
    (tmp_path / "diceaudit").write_text(f"#!/bin/sh\nexit {status}\n")
    (tmp_path / "diceaudit").chmod(0o755)
    output, path = tmp_path / "output", f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    assert run_step("Audit", PATH=path, GITHUB_OUTPUT=str(output)) == status
    assert output.read_text() == f"status={status}\n"


def test_the_workflow_restores_the_cache_that_it_saves():
    restore, save = (STEPS[f"actions/cache/{verb}"]["with"] for verb in ("restore", "save"))
    assert restore["path"] == save["path"]
    assert save["key"].startswith(restore["restore-keys"])
