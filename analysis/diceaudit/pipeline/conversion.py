"""Records of any format as one roll table."""

import filecmp
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.config import Database
from diceaudit.errors import InputError
from diceaudit.pipeline.merge import merged_games
from diceaudit.pipeline.parts import PartWriter
from diceaudit.rolls.event_die import without_series
from diceaudit.rolls.schema import GROUP_PREFIX
from diceaudit.rolls.strays import FACES_CHECK, are_stray
from diceaudit.rules import parse_rule
from diceaudit.sources.contract import Reading, SetAside
from diceaudit.sources.databases.reading import as_fetched
from diceaudit.sources.discover import RecordFile
from diceaudit.sources.export import extra_columns, roll_tables, with_false_faces, write_csv
from diceaudit.sources.fit import misfit_rows
from diceaudit.sources.mend import hints_for, mended
from diceaudit.sources.modes import resolve_rule
from diceaudit.sources.options import ReadOptions
from diceaudit.sources.read import read_file
from diceaudit.sources.spool import Spool
from diceaudit.store.games import as_stored
from diceaudit.store.reconciling import Origin

_LISTED_PER_FILE = 20


class Conversion:
    """Games are held back until every file is read, and then merged as in a run."""

    def __init__(
        self,
        options: ReadOptions,
        modes: Mapping[str, str],
        rule: str | None,
        say: Callable[[str], None],
        folder: Path,
        replacing: bool = False,
        threads: int = 1,
    ) -> None:
        self._options, self._modes, self._rule, self._say = options, modes, rule, say
        self._hints = hints_for(options, rule, threads, modes)
        self._folder, self._replacing = folder, replacing
        self._held = PartWriter(folder / "read")
        self._origins: dict[int, Origin] = {}
        self._files_by_size: defaultdict[int, list[RecordFile]] = defaultdict(list)
        self._tally = Counter[str]()
        self._false_faces = Counter[str]()

    def add(self, file: RecordFile) -> None:
        try:
            readings = Spool(self._readings(file))
        except InputError as error:
            self._skip(str(error))
            return
        self._take(file, readings)

    def add_database(self, name: str, database: Database, games: int | None = None) -> None:
        """Unlike a file, one that cannot be read is not skipped."""
        from diceaudit.sources.databases.fetch import label_of, preview  # Slow to import.

        file = RecordFile(self._folder / f"database-{len(self._origins)}", name, label_of(name))
        got = preview(name, database, self._options.columns, file.path, games)
        for note in got.notes:
            self._say(f"{file.label}: {note}")
        self._take(file, Spool(as_fetched(each, got.kind) for each in self._readings(file)))

    def _readings(self, file: RecordFile) -> Iterator[Reading]:
        return (mended(each, file, self._options) for each in read_file(file, self._hints))

    def _take(self, file: RecordFile, readings: Spool) -> None:
        notes, listed, number = set[str](), 0, len(self._origins)
        options, games, from_zero, openings = self._options, 0, False, set[int]()
        for reading in readings.drain():
            label = "/".join(filter(None, (file.label, reading.member)))
            for message in reading.skipped:
                self._skip(message)
            for note in (f"{label}: {note}" for note in reading.notes):
                if note not in notes:
                    notes.add(note)
                    self._say(note)
            if pc.any(reading.games["named_after_file"]).as_py() and (twin := self._twin(file)):
                self._say(f"{file.label}: It is a copy of {twin.label}, and counts once.")
                return
            games, from_zero = games + len(reading.games), from_zero or reading.counts_from_zero
            openings.update(reading.openings)
            for problem in self._keep(reading, number):
                listed += 1
                if listed <= _LISTED_PER_FILE:
                    self._say(f"{label}{problem}")
        self._origins[number] = Origin(
            file.label,
            file.name,
            several=games > 1,
            from_zero=from_zero,
            openings=tuple(sorted(openings)),
            apart=bool(options.separate_ids),
            goes_on=bool(options.join_files),
            opening=options.opening_rolls or 0,
        )
        if listed > _LISTED_PER_FILE:
            self._say(f"{file.label}: {listed - _LISTED_PER_FILE:,} more problems are not listed.")

    def write(self, stream: IO[bytes]) -> None:
        parts = self._held.finish()
        if not parts:
            raise InputError(
                "No rolls could be read." if self._tally else "There are no files there."
            )
        merged, extras, written = Spool(), set[str](), Counter[str]()
        for games in merged_games(parts, self._origins, self._replacing, self._folder, self._say):
            merged.extend([Reading(games)])
            extras.update(extra_columns(games))
            played = without_series(games)
            written.update(
                games=len(played), rolls=pc.sum(pc.binary_length(played["totals"])).as_py() or 0
            )
        columns = sorted(extras, key=lambda name: (name.startswith(GROUP_PREFIX), name))
        tables = roll_tables((reading.games for reading in merged.drain()), columns)
        if not are_stray(self._false_faces.total(), written["games"]):
            tables = (with_false_faces(table, self._false_faces) for table in tables)
            self._say(
                "Rolls that the dice cannot show are written as 0, the first few of each game, "
                "so that an audit of this table finds them too."
            )
        write_csv(tables, stream)
        stream.flush()
        counts = (f"{what}: {count:,}" for what, count in {**written, **self._tally}.items())
        self._say(", ".join(counts).capitalize() + ".")

    def _skip(self, message: str) -> None:
        self._say(f"Skipped: {message}")
        self._tally["files skipped"] += 1

    def _twin(self, file: RecordFile) -> RecordFile | None:
        if not file.path.is_file():
            return None
        alike = self._files_by_size[file.path.stat().st_size]
        if file in alike[-1:]:
            return None
        twin = next((other for other in alike if filecmp.cmp(other.path, file.path, False)), None)
        alike.append(file)
        return twin

    def _keep(self, reading: Reading, source_id: int) -> Iterator[str]:
        """Hold the games that can be written, and say what is wrong with any."""
        games, unfit = self._ruled(reading.games)
        for game in (*reading.set_aside, *unfit):
            self._tally["games set aside"] += 1
            place = f", {game.place}" if game.place else ""
            yield f"{place}: Game {game.game_id!r} is set aside. {game.reason}"
        for inspection in reading.inspections:
            if inspection.check == FACES_CHECK:
                self._false_faces |= Counter(cell.game_id for cell in inspection.failures)
            for game in inspection.failures:
                yield f", {game.place}: Game {game.game_id!r} fails a check. {game.reason}"
        self._held.add(as_stored(games, source_id=source_id, rule=""))

    def _ruled(self, games: pa.Table) -> tuple[pa.Table, list[SetAside]]:
        """The games that fit their rule, with its name wherever the record alone would not do."""
        modes = games["mode"].fill_null("").combine_chunks().dictionary_encode()
        unfit: dict[int, SetAside] = {}
        names = []
        for code, mode in enumerate(modes.dictionary.to_pylist()):
            rows = np.flatnonzero(modes.indices.to_numpy() == code)
            own, found = games.take(rows), resolve_rule(mode, self._modes, self._rule)
            if found.rule is None:
                ids = own["game_id"].to_pylist()
                misfits = {at: SetAside(name, "", found.reason) for at, name in enumerate(ids)}
            else:
                misfits = misfit_rows(own, parse_rule(found.rule).dice)
            unfit |= {int(rows[at]): game for at, game in misfits.items()}
            as_recorded = mode and resolve_rule(mode, {}).rule == found.rule
            names.append(mode if as_recorded else None if found.assumed else found.rule)
        named = pa.array(names, pa.string()).take(modes.indices)
        games = games.set_column(games.column_names.index("mode"), "mode", named)
        fits = np.ones(len(games), np.bool_)
        fits[list(unfit)] = False
        return games.filter(pa.array(fits)), [unfit[row] for row in sorted(unfit)]
