"""A work folder that is driven in process, step by step, without Snakemake's start-up."""

import json
from contextlib import chdir
from pathlib import Path
from unittest import mock

import numpy as np
import yaml

from diceaudit.pipeline.freshness import last_published, published_if_fresh
from diceaudit.pipeline.inputs import find_inputs
from diceaudit.pipeline.jobs import perform
from diceaudit.pipeline.lock import scratch_folder, take_lock
from diceaudit.pipeline.run_folder import Changes, ReadOptions, Run, RunRequest, Saved
from diceaudit.rolls.games import from_table
from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.sources.export import write_rolls
from diceaudit.store.connection import open_store
from diceaudit.store.games import stream_games
from diceaudit.store.ledger import read_ledger
from diceaudit.store.scores import read_sums
from diceaudit.workspace import Workspace


def simulated(rule, games, seed=1, mode=..., **scene):
    declared = {} if mode is ... else {"mode": mode}
    scene = Scene(**{"games_a_day": 10, "pool": 50} | scene)
    return simulate_games(
        parse_rule(rule), games, np.random.default_rng(seed), scene=scene, **declared
    )


def totals_csv(**games):
    rows = (f"{game.lstrip('_')},{total}\n" for game, totals in games.items() for total in totals)
    return "game_id,total\n" + "".join(rows)


def findings_only(run):
    """The result tables are made but not saved, as only `render` reads them."""
    with mock.patch("pandas.DataFrame.to_parquet"):
        perform("findings", run)


class Site:
    def __init__(self, root):
        self.root, self.workspace = root, Workspace(root)
        self.workspace.inbox.mkdir(parents=True, exist_ok=True)

    def put(self, name, content):
        """Writes text, or a games table as a roll table, into the inbox."""
        path = self.workspace.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content) if isinstance(content, str) else write_rolls(content, path)
        return path

    def configure(self, **settings):
        (self.root / "config.yaml").write_text(yaml.safe_dump(settings))

    def load(self, *records, workers=1, then=None, **options):
        """Takes a run as far as the saved store."""
        flags = {name: options.pop(name, False) for name in ("replace", "demo", "reread", "prune")}
        request = RunRequest(tuple(map(str, records)), None, ReadOptions(**options), **flags)
        with chdir(self.root), take_lock(Path()), scratch_folder(Path()) as folder:
            run = Run(folder)
            run.save("inputs", find_inputs(Path(), request, workers=workers))
            perform("survey", run)
            self.read_threads = run.read_threads()
            for shard, threads in enumerate(self.read_threads):
                perform("read", run, threads, shard)
            perform("merge", run)
            shards = run.load("merge", Changes).score_shards
            self.scored = sum(part.games for shard in shards for part in shard)
            for shard in range(len(shards)):
                perform("score", run, 1, shard)
            perform("save", run)
            if then:
                then(run)
            return run.load("save", Saved)

    def findings(self, *records, **options):
        found = {}

        def read_findings(run):
            findings_only(run)
            found.update(json.loads((run.folder / "findings.json").read_text()))

        self.load(*records, then=read_findings, **options)
        return found

    def publish(self, drawn=False, **options):
        """A whole run. Drawing the reports is slow, so by default they are stand-ins."""

        def report(run):
            if drawn:
                perform("findings", run)
                perform("render", run)
            else:
                findings_only(run)
                (run.folder / "tables").mkdir()
                for name in ("audit.html", "audit.pdf", "tables/totals.csv"):
                    (run.folder / name).write_bytes((run.folder / "findings.json").read_bytes())
            perform("publish", run)

        self.load(then=report, **options)
        return last_published(self.root)

    def reports_are_fresh(self):
        with chdir(self.root):
            return published_if_fresh(find_inputs(Path(), RunRequest())) is not None

    def query(self, sql):
        with open_store(self.workspace.store) as store:
            return store.sql(sql).fetchall()

    def games(self):
        with open_store(self.workspace.store) as store:
            tables = list(stream_games(store, "FROM games"))
        return {game.game_id: game for table in tables for game in from_table(table)}

    def totals(self):
        return {game_id: game.totals.tolist() for game_id, game in self.games().items()}

    def rules(self):
        return dict(self.query("SELECT game_id, rule FROM games"))

    def ledger(self):
        with open_store(self.workspace.store) as store:
            return read_ledger(store)

    def sums(self):
        """Every stored sum that is not zero."""
        rules = [rule for (rule,) in self.query("SELECT DISTINCT rule FROM day_sums")]
        with open_store(self.workspace.store) as store:
            by_rule = {rule: read_sums(store, rule) for rule in rules}
        return {
            (rule, name): (sums.days.tolist(), array.tobytes())
            for rule, sums in by_rule.items()
            for name, array in sums.arrays.items()
            if array.any()
        }
