"""The survey's part in reading databases: it fetches each, and hands the rows on as a file.

The survey runs where the run was started, so no job on a cluster needs a connection.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from diceaudit.config import Database, Settings
from diceaudit.errors import InputError
from diceaudit.pipeline.credentials import databases_of
from diceaudit.pipeline.read import readings_of
from diceaudit.pipeline.run_folder import ReadOptions, Run, dumps, loads
from diceaudit.pipeline.survey import Fetched, Task, reading_key
from diceaudit.sources.databases.fetch import Mark, fetch, label_of
from diceaudit.sources.databases.result import ALL_OF_IT
from diceaudit.store.sources import StoredSource


def fetch_all(
    run: Run,
    stored: Mapping[str, StoredSource],
    marks: Mapping[str, str],
    conflicting: set[int],
    new_ids: Iterator[int],
) -> Iterator[tuple[Task | None, Fetched]]:
    """There is no task where there were no rows."""
    inputs = run.inputs()
    request, settings = inputs.request, inputs.settings
    for number, (name, database) in enumerate(databases_of(inputs).items()):
        before = stored.get(name)
        # Flags that come with files are meant for those files.
        options = ReadOptions() if request.records else request.options
        options = options.over(loads(ReadOptions, before.options)) if before else options
        source_id = before.source_id if before else next(new_ids)
        source = _source(source_id, name, database, options, settings)
        afresh = (
            not before
            or before.reading_key != source.reading_key
            or request.reread
            or request.prune
            or (request.replace and source_id in conflicting)
        )
        last = loads(Mark, marks.get(name) or "{}")
        path = run.folder / f"database-{number}.parquet"
        task = Task(str(path), source, source.label)
        got = fetch(
            name,
            database,
            options.in_force(settings).columns,
            path,
            replace(last, value=None) if afresh else last,
            partial(_reads_as_before, task, settings, before),
        )
        if request.prune and not got.has_rows:
            raise InputError(f"{source.label}: its query gives no rows, so nothing is pruned.")
        task = replace(task, source=replace(source, format=got.kind, notes=got.notes))
        renamed = before is not None and _is_apart(before) != _is_apart(source)
        moved = bool(stored) and last.place != got.mark.place
        yield (
            task if got.has_rows else None,
            Fetched(name, source_id, got.whole, dumps(got.mark), got.has_rows, renamed, moved),
        )


def _source(
    source_id: int, name: str, database: Database, options: ReadOptions, settings: Settings
) -> StoredSource:
    key = json.loads(reading_key(options, settings)) | {"database": name}
    sha256 = hashlib.sha256(database.query.encode(errors="replace")).hexdigest()
    reading = dumps(options), json.dumps(key, sort_keys=True)
    return StoredSource(source_id, label_of(name), sha256, 0, name, *reading)


def _is_apart(source: StoredSource) -> bool:
    return bool(json.loads(source.reading_key).get("apart"))


def _reads_as_before(task: Task, settings: Settings, before: StoredSource | None) -> bool:
    """The notes say all that a reader inferred, so the same notes mean the same reading."""
    try:
        notes = {note for each in readings_of(task, settings) for note in each.notes}
    except InputError:
        return False
    return before is not None and notes == set(before.notes) - {ALL_OF_IT}
