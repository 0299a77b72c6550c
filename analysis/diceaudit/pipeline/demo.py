"""Sets up the demo, away from anything real."""

from pathlib import Path

from diceaudit.pipeline.assignment import assign_rules
from diceaudit.pipeline.inputs import DEMO_SETTINGS
from diceaudit.pipeline.lock import scratch_folder
from diceaudit.simulation.season import demo_season
from diceaudit.sources.discover import find_files
from diceaudit.store.durable import move_into_place
from diceaudit.store.games import append_games, as_stored
from diceaudit.store.revision import revise
from diceaudit.workspace import Workspace


def demo_folder(workdir: Path) -> Path:
    """`workdir`, unless it holds real records, games or reports; then a folder inside it."""
    real, demo = Workspace(workdir), Workspace(workdir, demo=True)
    real_reports = real.findings.exists() and not demo.store.exists()
    if real.store.exists() or real_reports or (real.inbox.exists() and find_files([real.inbox])):
        return demo_folder(workdir / "demo")
    return workdir


def stock_demo_store(root: Path) -> None:
    """Starts afresh. The games skip the inbox, as a file of rolls would lose their boards."""
    workspace = Workspace(root, demo=True)
    games = assign_rules(as_stored(demo_season(DEMO_SETTINGS.seed)), DEMO_SETTINGS)
    with scratch_folder(root) as scratch:
        fresh = scratch / workspace.store.name
        with revise(fresh, scratch) as store:
            append_games(store, games)
        move_into_place(fresh, workspace.store)
