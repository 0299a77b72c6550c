"""The one job that writes the store."""

import time
from datetime import UTC, datetime
from pathlib import Path

from diceaudit.analyses.catalogue import scoring_key
from diceaudit.analyses.registry import ROW_TABLES
from diceaudit.analyses.summarising import add_scores
from diceaudit.config import Settings
from diceaudit.pipeline.assignment import assignment_key
from diceaudit.pipeline.freshness import is_stale
from diceaudit.pipeline.merge import read_shards
from diceaudit.pipeline.run_folder import Changes, Run, Saved
from diceaudit.pipeline.survey import Survey
from diceaudit.pipeline.watching import catch_up_watches
from diceaudit.rolls import event_die
from diceaudit.store import databases, revision, sources
from diceaudit.store.alarms import count_replaced
from diceaudit.store.connection import confine
from diceaudit.store.joins import put_joins
from diceaudit.store.schema import write_meta
from diceaudit.store.scores import reset_scores
from diceaudit.store.watches import TALLIED, note_first_seen, tallied_keys


def save(run: Run, threads: int = 1) -> None:
    inputs = run.inputs()
    survey, changes = run.load("survey", Survey), run.load("merge", Changes)
    shards = read_shards(run, survey)
    read = [source for shard in shards for source in shard.sources]
    failed = [source.source_id for source in read if source.problem]
    before = changes.meta
    meta = before | _meta_for(inputs.settings)
    meta |= {databases.mark_key(each.name): each.mark for each in survey.fetched}
    fetched = [each for each in survey.fetched if each.has_rows]
    if changes.new_games or changes.grown_games or "last_arrival" not in meta:
        meta["last_arrival"] = repr(time.time())
    files_changed = read or survey.files or survey.moved or survey.relabelled or survey.gone
    if files_changed or changes.dropped or meta != before:
        merged = run.folder / "merge"
        with revision.revise(inputs.workspace.store, run.folder) as store:
            confine(store, run.folder / "spill", threads)
            note_first_seen(store, inputs.settings.watches.values(), datetime.now(UTC).date())
            if changes.dropped:
                revision.drop_games(store, merged / "dropped.parquet")
            revision.add_games(store, [Path(part.path) for part in changes.added])
            revision.restate_games(store, merged / "restated.parquet")
            put_joins(store, merged / "joins.parquet")

            if amended := [each.source_id for each in fetched if not each.whole]:
                files = [file for s in shards for file in (s.problems, *(p.path for p in s.parts))]
                databases.clear_fetched_problems(store, amended, [*map(Path, files)])
            renewed = [s.source_id for s in read if not s.problem and s.source_id not in amended]
            sources.clear_problems_of(store, renewed)
            sources.put_sources(store, [*survey.relabelled, *read])
            sources.put_files(store, survey.files, survey.moved)
            sources.put_inspections(store, [each for s in shards for each in s.inspections])
            revision.clear_conflicts(store, changes.replaced)
            problems = [merged / "problems.parquet", *(Path(shard.problems) for shard in shards)]
            revision.add_problems(store, problems, failed)
            sources.retire(store, survey.gone)
            for each in fetched:
                databases.recount(store, each.source_id)

            if changes.rescoring:
                reset_scores(store, ROW_TABLES)
            scored = [part.scores for shard in changes.score_shards for part in shard]
            add_scores(store, scored, inputs.settings)
            if not changes.rescoring:
                catch_up_watches(store, inputs.settings)
            write_meta(store, **meta)
            count_replaced(store, len(changes.replaced))
    replaced = sum(not game.endswith(event_die.SUFFIX) for game in changes.replaced)
    games = changes.new_games, changes.grown_games, replaced, changes.known_games
    arrival = float(meta["last_arrival"])
    stale = meta["last_arrival"] == before.get("last_arrival") and is_stale(
        arrival, inputs.schedule
    )
    absent = (0, changes.absent_games) if inputs.request.prune else (changes.absent_games, 0)
    files_read = len(read) - len(failed) - len(fetched)
    run.save("save", Saved(files_read, *games, arrival, stale, len(survey.fetched), *absent))


def _meta_for(settings: Settings) -> dict[str, str]:
    return {
        "settings": settings.model_dump_json(exclude={"watches"}),  # One may name a player.
        TALLIED: tallied_keys(settings.watches.values()),
        "scoring_key": scoring_key(settings),
        "ruling_key": assignment_key(settings),
    }
