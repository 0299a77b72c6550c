"""Decides what the records that were read change in the store, and what must be scored."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from diceaudit.analyses.catalogue import scoring_key
from diceaudit.config import Settings
from diceaudit.errors import InputError
from diceaudit.pipeline.assignment import assign_rules, assigned_alike, assignment_key
from diceaudit.pipeline.parts import PartWriter, write_batches
from diceaudit.pipeline.run_folder import Changes, Part, Run, RunInputs
from diceaudit.pipeline.sharding import share_out
from diceaudit.pipeline.survey import Fetched, ShardRead, Survey
from diceaudit.rolls import event_die
from diceaudit.rolls.games import GAMES, from_table, to_table
from diceaudit.store.aliases import plainly_distinct
from diceaudit.store.connection import confine, memory_store, open_or_empty
from diceaudit.store.databases import database_of
from diceaudit.store.games import ASSIGNED, ORIGIN, as_stored, count_games
from diceaudit.store.joining import content
from diceaudit.store.joins import Join
from diceaudit.store.merging import Comparison
from diceaudit.store.reconciling import Origin, Reconciled, Record, reconcile
from diceaudit.store.schema import read_meta
from diceaudit.store.sources import PROBLEMS, Problem, StoredSource, problem_table, read_sources
from diceaudit.store.tickets import count_by_rule

SHARD_ROLLS = (500_000, 100_000_000)
_GAMES_AT_ONCE = 2048
_LISTED = 20
_FEW_CORRECTIONS = 2


def merge(run: Run, threads: int = 1) -> None:
    inputs, survey = run.inputs(), run.load("survey", Survey)
    shards = read_shards(run, survey)
    read = [source for shard in shards for source in shard.sources]
    failed = [source.source_id for source in read if source.problem]
    folder = run.folder / "merge"
    folder.mkdir(exist_ok=True)
    with open_or_empty(inputs.workspace.store) as store:
        _require_something(inputs, read, survey.unchanged, count_games(store))
        confine(store, folder / "spill", threads)
        meta = read_meta(store)
        _require_own_rules(store, meta, inputs.settings)
        sources = read_sources(store) | {s.source_id: s for s in [*survey.relabelled, *read]}
        superseded = set(survey.superseded)
        origins = {i: _origin(s, i in superseded) for i, s in sources.items()}
        parts = [part for shard in shards for part in shard.parts]
        withdrawals = [each for each in survey.withdrawals if each.source_id not in failed]
        paths = [Path(part.path) for part in parts]
        comparison = Comparison(store, paths, origins, failed, withdrawals)
        merger = _Merger(comparison, folder, inputs.settings)
        merger.changes.meta = meta
        merger.changes.rescoring = meta.get("scoring_key") != scoring_key(inputs.settings)
        merger.take_new(parts)
        merger.reconcile_differing(origins, inputs.request.replace)
        if not inputs.request.replace:
            _require_same_database(survey.fetched, merger.changes)
        for fetched in (each for each in survey.fetched if each.has_rows):
            problems = [Path(shard.problems) for shard in shards]
            merger.follow_database(fetched, problems, inputs.request.prune)
        new_rule = None if inputs.files else inputs.request.options.rule
        outdated = meta.get("ruling_key") != assignment_key(inputs.settings)
        if new_rule or outdated or merger.changes.rescoring:
            merger.revisit_stored(new_rule)
        run.save("merge", merger.finish(inputs.workers))


def merged_games(
    parts: Sequence[Part],
    origins: dict[int, Origin],
    replacing: bool,
    folder: Path,
    say: Callable[[str], None],
) -> Iterator[pa.Table]:
    """The games that a new store would hold, in the order in which they were first read."""
    if len(parts) == 1:  # For so few games, setting up a merge takes longer than reading them.
        games = pq.read_table(parts[0].path, columns=GAMES.names).cast(GAMES)
        if plainly_distinct(games):
            yield games
            return
    with memory_store() as store:
        confine(store, folder / "spill", threads=1)
        comparison = Comparison(store, [Path(part.path) for part in parts], origins, [], [])
        merger = _Merger(comparison, folder, Settings())
        merger.take_new(parts)
        problems = merger.reconcile_differing(origins, replacing)
        for problem in problems[:_LISTED]:
            place = ", ".join(filter(None, (origins[problem.source_id].label, problem.place)))
            say(f"{place}: This record of game {problem.game_id!r} is not used. {problem.reason}")
        if len(problems) > _LISTED:
            say(f"{len(problems) - _LISTED:,} more records are not used.")
        for note in comparison.notes():
            say(note)
        added = merger.finish(workers=1).added
        if added == list(parts):
            yield from (pq.read_table(part.path, columns=GAMES.names).cast(GAMES) for part in parts)
        else:
            yield from comparison.as_first_read([Path(part.path) for part in added])


def read_shards(run: Run, survey: Survey) -> list[ShardRead]:
    return [run.load(f"read/{number}", ShardRead) for number in range(len(survey.threads))]


def _origin(source: StoredSource, superseded: bool) -> Origin:
    key = json.loads(source.reading_key)
    return Origin(
        source.label,
        source.name,
        superseded,
        several=source.games > 1 or database_of(source) is not None,
        from_zero=source.counts_from_zero,
        openings=source.openings,
        apart=bool(key.get("apart")),
        goes_on=key.get("join_files", False),
        opening=key.get("opening_rolls", 0),
        live=database_of(source) is not None,
    )


def _require_something(
    inputs: RunInputs, read: Sequence[StoredSource], unchanged: int, stored_games: int
) -> None:
    reasons = [source.problem for source in read if source.problem]
    if reasons and len(reasons) == len(read) and not unchanged:
        more = [f"... and {len(reasons) - 10:,} more."] if len(reasons) > 10 else []
        raise InputError("\n  ".join(["No file could be read.", *reasons[:10], *more]))
    if not stored_games and not unchanged and not any(source.games for source in read):
        places = ", ".join(inputs.request.records or [str(inputs.workspace.inbox.absolute())])
        places += "".join(f", the database {name}" for name in inputs.databases)
        notes = [f"{source.label}: {note}" for source in read for note in source.notes]
        raise InputError(
            f"There are no games in {places}, nor in the store. Name files or folders of records, "
            "put them in data/records/, or try `diceaudit demo`."
            + "".join(f"\n  {line}" for line in [*reasons, *notes][:10])
        )


def _require_own_rules(store: DuckDBPyConnection, meta: dict[str, str], settings: Settings) -> None:
    """Without this, a run that lacked its config would set those games aside and pass the rest."""
    for name in json.loads(meta.get("settings", "{}")).get("rules", {}):
        if name not in {*settings.rules, *settings.modes} and name in count_by_rule(store):
            raise InputError(
                f"The store has games under your own rule {name}, which is not in the config. Name "
                "the config that has it under `rules:` with --config FILE. To retire the rule, "
                f"give its games another, as in modes: {{{name}: independent}}."
            )


def _require_same_database(fetched: Sequence[Fetched], changes: Changes) -> None:
    """Without this, another server that counts its games from 1 would overwrite the stored ones."""
    moved = [each.name for each in fetched if each.moved]
    if moved and len(changes.replaced) > max(
        _FEW_CORRECTIONS, changes.known_games + changes.grown_games
    ):
        raise InputError(
            f"database {moved[0]} has a new url or name, and gives other rolls for "
            f"{len(changes.replaced):,} stored games. If its rolls are the right ones, run again "
            "with --replace. If they are different games that share ids, give it a name that no "
            "database has had, and use --separate-ids."
        )


class _Row(NamedTuple):
    record: Record
    given_rule: str | None
    stored_rule: str | None


class _Merger:
    def __init__(self, comparison: Comparison, folder: Path, settings: Settings) -> None:
        self.changes = Changes(comparison.count_new(), known_games=comparison.count_seen_again())
        self._comparison, self._folder, self._settings = comparison, folder, settings
        self._as_read: list[Part] = []
        self._audited = PartWriter(folder / "audited")
        self._unscored = PartWriter(folder / "unscored")
        self._rescored = PartWriter(folder / "rescored")

    def take_new(self, parts: Sequence[Part]) -> None:
        clean = self._comparison.clean_parts()
        self._as_read = [part for part in parts if part.number in clean]
        for games in self._comparison.other_new_games(clean):
            self._add(games)

    def reconcile_differing(self, origins: dict[int, Origin], replacing: bool) -> list[Problem]:
        leaving: dict[bool, list[str]] = {True: [], False: []}
        problems = list(self._comparison.problems)
        joins = self._comparison.joins_of_differing()
        joined: list[Join] = []
        rows = self._rows(self._comparison.differing_records())
        by_game = (list(group) for _, group in groupby(rows, lambda row: row.record.game.game_id))
        while batch := list(islice(by_game, _GAMES_AT_ONCE)):
            results = [
                reconcile([row.record for row in rows], origins, replacing, joins[game_id])
                for rows in batch
                for game_id in [rows[0].record.game.game_id]
            ]
            joined += (join for result in results for join in result.joins)
            kept = as_stored(
                to_table(result.record.game for result in results),
                source_id=[result.record.source_id for result in results],
                shared=[result.record.shared for result in results],
                given_rule=[rows[0].given_rule for rows in batch],
            )
            kept = assign_rules(kept, self._settings)
            to_score = []
            for (first, *_), result, rule in zip(
                batch, results, kept["rule"].to_pylist(), strict=True
            ):
                problems += result.problems
                changed = not first.record.is_stored or self._count_change(first.record, result)
                to_score.append(changed or rule != first.stored_rule or self.changes.rescoring)
                if first.record.is_stored:
                    leaving[to_score[-1]].append(first.record.game.game_id)
            self._add(kept.filter(pa.array(to_score)))
            self._unscored.add(kept.filter(pc.invert(pa.array(to_score))))
        self._comparison.add_joins(joined)
        for retract, game_ids in leaving.items():
            self._comparison.drop(game_ids, retract)
        write_batches(self._folder / "problems.parquet", PROBLEMS, [problem_table(problems)])
        return problems

    def follow_database(self, fetched: Fetched, problems: Sequence[Path], pruning: bool) -> None:
        """Takes out the stored games that a database now gives with a bad row, or by another id."""
        comparison = self._comparison
        if fetched.renamed:
            comparison.drop(comparison.former_ids(fetched.source_id, f"{fetched.name}/"))
        absent = comparison.absent_games(fetched.source_id, fetched.whole, problems)
        comparison.drop([game for game, is_rejected in absent.items() if is_rejected or pruning])
        self.changes.absent_games += sum(
            not (is_rejected or game.endswith(event_die.SUFFIX))
            for game, is_rejected in absent.items()
        )

    def revisit_stored(self, new_rule: str | None) -> None:
        """Assigns rules afresh to the games that no new record touched, without their files."""
        # One --rule must not flatten games that were loaded under several.
        overriding = len(self._comparison.given_rules()) <= 1
        leaving: list[str] = []
        for before in self._comparison.remaining_games():
            given = before["given_rule"]
            if new_rule:
                given = new_rule if overriding else given.fill_null(new_rule)
            after = assign_rules(as_stored(before, given_rule=given), self._settings)
            alike = assigned_alike(before, after)
            changed = after.filter(pc.invert(alike))
            leaving += changed["game_id"].to_pylist()
            self._add(changed)
            if self.changes.rescoring:
                self._rescored.add(audited(after.filter(alike)))
        self._comparison.drop(leaving)

    def finish(self, workers: int) -> Changes:
        retracted = PartWriter(self._folder / "retracted", sign=-1)
        if not self.changes.rescoring:
            for games in self._comparison.retracted_games():
                retracted.add(audited(games))
        ids = self._comparison.dropped_ids()
        self.changes.dropped = write_batches(self._folder / "dropped.parquet", ids.schema, ids)
        if restated := self._comparison.restatements():
            write_batches(self._folder / "restated.parquet", restated.schema, restated)
        if joins := self._comparison.changed_joins():
            write_batches(self._folder / "joins.parquet", joins.schema, joins)
        arriving = self._as_read + self._audited.finish()
        self.changes.added = arriving + self._unscored.finish()
        scored = arriving + self._rescored.finish() + retracted.finish()
        self.changes.score_shards = share_out(
            scored, lambda part: part.rolls, workers, *SHARD_ROLLS
        )
        return self.changes

    def _add(self, games: pa.Table) -> None:
        self._audited.add(audited(games))
        self._unscored.add(games.filter(games["rule"].is_null()))

    def _count_change(self, stored: Record, result: Reconciled) -> bool:
        counts = not stored.game.game_id.endswith(event_die.SUFFIX)
        if result.replaced:
            self.changes.replaced.append(stored.game.game_id)
        elif content(result.record.game) != content(stored.game):
            self.changes.grown_games += counts
        else:
            self.changes.known_games += counts and not result.problems
            return False
        return True

    def _rows(self, batches: Iterable[pa.Table]) -> Iterator[_Row]:
        for batch in batches:
            assigned = assign_rules(batch, self._settings)
            before = batch.select(["is_stored", "rule"]).to_pylist()
            details = assigned.select([*ORIGIN.names, *ASSIGNED.names]).to_pylist()
            for game, row, old in zip(from_table(assigned), details, before, strict=True):
                fault = None if row["set_aside_by"] == "config" else row["set_aside_by"]
                why = row["set_aside_place"] or "", row["set_aside_reason"] or ""
                record = Record(
                    game,
                    row["source_id"],
                    row["shared"],
                    row["rule"],
                    fault,
                    *why,
                    old["is_stored"],
                )
                yield _Row(record, row["given_rule"], old["rule"])


def audited(games: pa.Table) -> pa.Table:
    return games.filter(games["rule"].is_valid()) if games["rule"].null_count else games
