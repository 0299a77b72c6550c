"""Builds a very large store in pieces, with the pipeline's own scoring but no files of rolls."""

import shutil
from concurrent.futures import ProcessPoolExecutor
from itertools import islice, repeat
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from benchmarks.scale.seasons import BUSY_DAY, played
from benchmarks.scale.timing import timed
from diceaudit.analyses.summarising import add_scores
from diceaudit.config import Settings
from diceaudit.pipeline.parts import PartWriter
from diceaudit.pipeline.score import score_part
from diceaudit.rolls.games import GAMES
from diceaudit.rolls.mending import with_columns
from diceaudit.sources.export import write_rolls
from diceaudit.store.connection import open_store
from diceaudit.store.games import as_stored
from diceaudit.store.revision import add_games

CHUNKS_A_PIECE = 40


def grow_store(games: int, shape: str, path: Path) -> None:
    def shaped(chunk: pa.Table) -> pa.Table:
        nobody = pa.nulls(len(chunk), GAMES.field("player_ids").type)
        return with_columns(chunk, player_ids=nobody) if shape == "narrow" else chunk

    chunks = map(shaped, played(games, 0, BUSY_DAY, games, 1))
    with TemporaryDirectory() as scratch:
        write_rolls(next(chunks), first := Path(scratch, "first.csv"))
        timed("-m", "diceaudit", "run", first, "--workdir", scratch)
        shutil.move(Path(scratch, "data/audit.duckdb"), path)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as workers:
        while piece := list(islice(chunks, CHUNKS_A_PIECE)):
            with TemporaryDirectory() as scratch, open_store(path, read_only=False) as store:
                ((source,),) = store.sql("SELECT source_id FROM sources").fetchall()
                writer = PartWriter(Path(scratch, "part"))
                for chunk in piece:
                    writer.add(as_stored(chunk, source_id=source, rule="balanced"))
                parts = writer.finish()
                files, scores = [Path(p.path) for p in parts], [p.scores for p in parts]
                list(workers.map(score_part, files, scores, repeat(Settings())))
                add_games(store, files)
                add_scores(store, scores, Settings())
