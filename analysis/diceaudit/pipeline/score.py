"""Scores one shard of games."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from diceaudit.analyses.scoring import score_games
from diceaudit.config import Settings
from diceaudit.pipeline.run_folder import Changes, Run
from diceaudit.rolls.side_facts import with_side_facts
from diceaudit.rules import parse_rule
from diceaudit.sources.side_table import read_side_table
from diceaudit.stats.sums import Sums, add_sums
from diceaudit.store.scores import ShardFiles, belongs_to_games, negated, to_rows, with_rule

GAMES_AT_ONCE = 32_768


def score(run: Run, shard: int) -> None:
    inputs, games = run.inputs(), 0
    for part in run.load("merge", Changes).score_shards[shard]:
        part.scores.mkdir(exist_ok=True)
        score_part(Path(part.path), part.scores, inputs.settings, inputs.describe)
        games += part.games
        run.report_progress(f"score-{shard}", games)
    (run.folder / f"score-{shard}.done").touch()


def score_part(
    games_parquet: Path, out_folder: Path, settings: Settings, describe: bool = True
) -> None:
    """The file holds games with a `rule`, and a `sign` of -1 for those to take back out."""
    out_folder.mkdir(parents=True, exist_ok=True)
    files, sums = ShardFiles(out_folder), dict[str, Sums]()
    writers: dict[Path, pq.ParquetWriter] = {}
    side = read_side_table(settings.side_table)
    with ExitStack() as stack:

        def write(path: Path, rows: pa.Table) -> None:
            if path not in writers:
                writer = pq.ParquetWriter(path, rows.schema, use_dictionary=["rule"])
                writers[path] = stack.enter_context(writer)
            writers[path].write_table(rows)

        for batch in pq.ParquetFile(games_parquet).iter_batches(GAMES_AT_ONCE, use_threads=False):
            table = with_side_facts(pa.Table.from_batches([batch]), side)
            for part in (
                table.group_by(["rule", "sign"], use_threads=False).aggregate([]).to_pylist()
            ):
                rule, adding = part["rule"], part["sign"] > 0
                games = table.filter(
                    (pc.field("rule") == rule) & (pc.field("sign") == part["sign"])
                )
                scores = score_games(games, parse_rule(rule), settings, describe)
                parts = [
                    scores.sums if adding else -scores.sums,
                    *([sums[rule]] if rule in sums else []),
                ]
                sums[rule] = add_sums(parts, np.unique(np.concatenate([one.days for one in parts])))
                for name, rows in scores.rows.items():
                    if adding or not belongs_to_games(rows.schema):
                        write(files.rows(name), with_rule(rule, rows if adding else negated(rows)))
                if not adding:
                    write(files.retracted, games.select(["game_id"]))
    pq.write_table(to_rows(sums), files.sums, compression="none")
