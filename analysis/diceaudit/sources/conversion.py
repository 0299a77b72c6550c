"""Records of any format as one roll table."""

import filecmp
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.errors import InputError
from diceaudit.rolls.schema import GROUP_PREFIX
from diceaudit.rules import parse_rule
from diceaudit.sources.contract import Reading, SetAside
from diceaudit.sources.discover import RecordFile
from diceaudit.sources.export import extra_columns, roll_tables, write_csv
from diceaudit.sources.fit import misfit_rows
from diceaudit.sources.mend import hints_for, mended
from diceaudit.sources.modes import resolve_rule
from diceaudit.sources.options import ReadOptions
from diceaudit.sources.read import read_file
from diceaudit.sources.spool import Spool

_LISTED_PER_FILE = 20
_GAMES_PER_WRITE = 512


class Conversion:
    """Games are held back until every file is read, as they decide the table's columns."""

    def __init__(
        self,
        options: ReadOptions,
        modes: Mapping[str, str],
        rule: str | None,
        say: Callable[[str], None],
        threads: int = 1,
    ) -> None:
        self._options, self._modes, self._rule, self._say = options, modes, rule, say
        self._hints = hints_for(options, rule, threads)
        self._held = Spool()
        self._extras: set[str] = set()
        self._written: dict[str, tuple[int, bool]] = {}
        self._files_by_size: defaultdict[int, list[RecordFile]] = defaultdict(list)
        self._tally = Counter[str]()

    def add(self, file: RecordFile) -> None:
        try:
            readings = Spool(
                mended(each, file, self._options) for each in read_file(file, self._hints)
            )
        except InputError as error:
            self._skip(str(error))
            return
        notes, listed = set[str](), 0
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
            for problem in self._keep(reading):
                listed += 1
                if listed <= _LISTED_PER_FILE:
                    self._say(f"{label}{problem}")
        if listed > _LISTED_PER_FILE:
            self._say(f"{file.label}: {listed - _LISTED_PER_FILE:,} more problems are not listed.")

    def write(self, stream: IO[bytes]) -> None:
        if not self._tally["games"]:
            raise InputError(
                "No rolls could be read." if self._tally else "There are no files there."
            )
        extras = sorted(self._extras, key=lambda name: (name.startswith(GROUP_PREFIX), name))
        write_csv(roll_tables(self._batches(), extras), stream)
        stream.flush()
        self._say(
            ", ".join(f"{what}: {count:,}" for what, count in self._tally.items()).capitalize()
            + "."
        )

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

    def _keep(self, reading: Reading) -> Iterator[str]:
        """Hold the games that can be written, and say what is wrong with any."""
        games, unfit = self._ruled(reading.games)
        for game in (*reading.set_aside, *unfit):
            self._tally["games set aside"] += 1
            place = f", {game.place}" if game.place else ""
            yield f"{place}: Game {game.game_id!r} is set aside. {game.reason}"
        for inspection in reading.inspections:
            for game in inspection.failures:
                yield f", {game.place}: Game {game.game_id!r} fails a check. {game.reason}"
        keep = []
        for name, totals, ordered in zip(
            *games.select(["game_id", "totals", "ordered"]).to_pydict().values(), strict=True
        ):
            before = self._written.get(name)
            if before is None:
                self._written[name] = hash(totals), ordered
            elif before[0] != hash(totals):
                # Ordered rolls meet again by their index; counts would simply add up.
                both = "Both are written" if ordered and before[1] else "The first is written"
                yield (
                    f": Game {name!r} has other rolls in an earlier record. {both}; "
                    "if they are two games, convert the files one at a time."
                )
            keep.append(before is None or (before[0] != hash(totals) and ordered and before[1]))
        games = games.filter(pa.array(keep, pa.bool_()))
        if len(games):
            self._held.extend([Reading(games)])
            self._extras.update(extra_columns(games))
            self._tally["games"] = len(self._written)
            self._tally["rolls"] += pc.sum(pc.binary_length(games["totals"])).as_py()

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

    def _batches(self) -> Iterator[pa.Table]:
        waiting: list[pa.Table] = []
        for reading in self._held.drain():
            waiting.append(reading.games)
            if sum(map(len, waiting)) >= _GAMES_PER_WRITE:
                yield pa.concat_tables(waiting).combine_chunks()
                waiting = []
        if waiting:
            yield pa.concat_tables(waiting).combine_chunks()
