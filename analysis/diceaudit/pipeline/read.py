"""Reads one shard of the files into Parquet parts."""

import traceback
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from diceaudit.config import Settings
from diceaudit.errors import InputError
from diceaudit.pipeline.assignment import assign_rules
from diceaudit.pipeline.parts import PartWriter
from diceaudit.pipeline.run_folder import Part, ReadOptions, Run, loads
from diceaudit.pipeline.survey import ReadShard, ShardRead, Task, content_hash
from diceaudit.rolls.event_die import without_series
from diceaudit.sources.contract import Hints, Reading, SetAside
from diceaudit.sources.databases.reading import as_fetched
from diceaudit.sources.discover import RecordFile
from diceaudit.sources.mend import hints_for, mended
from diceaudit.sources.read import read_file
from diceaudit.store.databases import database_of
from diceaudit.store.games import as_stored
from diceaudit.store.sources import PROBLEMS, Examined, Problem, StoredSource, problem_table

MAX_NOTES = 20
_ASSIGNED_TOGETHER = 256


def read(run: Run, number: int, threads: int = 1) -> None:
    shard = run.load(f"read/{number}.plan", ReadShard)
    settings = shard.settings
    result = ShardRead(problems=str(run.folder / f"read/{number}.problems.parquet"))
    with (
        pq.ParquetWriter(result.problems, PROBLEMS) as problems,
        ThreadPoolExecutor(1) as background,
    ):
        sink = _Sink(run, number, shard, settings, problems, background)
        for task in shard.tasks:
            hashing = None if task.source.sha256 else background.submit(content_hash, task.path)
            source, inspections = _read_source(task, settings, threads, sink)
            result.sources.append(replace(source, sha256=hashing.result()) if hashing else source)
            result.inspections += inspections
        result.parts = sink.finish()
    run.save(f"read/{number}", result)


class _Sink:
    """Takes what is read. Small files get their rules in batches, as each call has a fixed cost."""

    def __init__(
        self,
        run: Run,
        number: int,
        shard: ReadShard,
        settings: Settings,
        problems: pq.ParquetWriter,
        background: Executor,
    ) -> None:
        self._run, self._job, self._forgotten = run, f"read-{number}", shard.forgotten
        self._settings, self._problems = settings, problems
        self._writer = PartWriter(run.folder / "read/part", shard=number, background=background)
        self._waiting: list[tuple[pa.Table, int, str | None]] = []
        self._games = self._passed_on = 0

    def add_games(self, games: pa.Table, source_id: int, given_rule: str | None) -> None:
        self._waiting.append((games, source_id, given_rule))
        self._games += len(games)
        if self._games - self._passed_on >= _ASSIGNED_TOGETHER:
            self._pass_on()

    def add_problems(self, problems: list[Problem]) -> None:
        if problems:
            self._problems.write(problem_table(problems))

    def finish(self) -> list[Part]:
        if self._waiting:
            self._pass_on()
        return self._writer.finish()

    def _pass_on(self) -> None:
        tables, source_ids, given_rules = zip(*self._waiting, strict=True)
        of_game = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
        games = as_stored(
            self._forgotten.scrub(pa.concat_tables(tables).combine_chunks()),
            source_id=pa.array(source_ids, pa.int32()).take(of_game),
            given_rule=pa.array(given_rules, pa.string()).take(of_game),
        )
        self._writer.add(assign_rules(games, self._settings))
        self._waiting, self._passed_on = [], self._games
        self._run.report_progress(self._job, self._games)


def _read_source(
    task: Task, settings: Settings, threads: int, sink: _Sink
) -> tuple[StoredSource, list[Examined]]:
    source, source_id = task.source, task.source.source_id
    options, is_database = loads(ReadOptions, source.options), database_of(source)
    games, formats, skipped = 0, set(), list[str]()
    notes = dict.fromkeys(source.notes if is_database else ())
    examined, from_zero, openings = Counter[str](), False, set[int]()
    try:
        for reading in readings_of(task, settings, threads):
            if len(reading.games):
                sink.add_games(reading.games, source_id, options.rule)
                formats.update(reading.games["format"].unique().to_pylist())
            sink.add_problems(_problems_in(reading, source_id))
            games += len(without_series(reading.games)) + len(reading.set_aside)
            notes |= dict.fromkeys(reading.notes)
            skipped += reading.skipped
            from_zero |= reading.counts_from_zero
            openings.update(reading.openings)
            for inspection in reading.inspections:
                examined[inspection.check] += inspection.examined
    except InputError as error:
        if is_database:  # To go on without it would be to pass games that nobody looked at.
            raise
        return replace(source, problem=str(error)), []
    source = replace(
        source,
        format=", ".join(sorted(formats)),
        games=games,
        notes=tuple(notes)[:MAX_NOTES],
        problem=None,
        skipped=tuple(skipped),
        counts_from_zero=from_zero,
        openings=tuple(sorted(openings)),
    )
    return source, [Examined(source_id, *counted) for counted in examined.items()]


def readings_of(task: Task, settings: Settings, threads: int = 1) -> Iterator[Reading]:
    source = task.source
    options = loads(ReadOptions, source.options).in_force(settings)
    hints = hints_for(options, options.rule or settings.rule, threads, settings.modes)
    file = RecordFile(Path(task.path), source.name, task.shown_as)
    readings = (mended(each, file, options) for each in _readings(file, hints))
    if database_of(source):
        return (as_fetched(each, source.format) for each in readings)
    return readings


def _readings(file: RecordFile, hints: Hints) -> Iterator[Reading]:
    """One file that trips a reader must not stop every night's audit of the rest."""
    try:
        yield from read_file(file, hints)
    except (InputError, OSError, MemoryError):
        raise
    except Exception as error:
        traceback.print_exc()
        raise InputError(
            f"{file.label} met a fault in diceaudit's reader ({type(error).__name__}). "
            "Please report it, with the job's log from data/.runs/."
        ) from error


def _problems_in(reading: Reading, source_id: int) -> list[Problem]:
    def problem(kind: str, check: str | None, found: SetAside) -> Problem:
        place = ", ".join(filter(None, (reading.member, found.place)))
        return Problem(source_id, kind, check, found.game_id, place, found.reason)

    failed = [(each.check, found) for each in reading.inspections for found in each.failures]
    rejected = [problem("rejected", None, found) for found in reading.set_aside]
    return rejected + [problem("failed", *failure) for failure in failed]
