"""The result of the operator's query, and the whole games in it that are wanted."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from diceaudit.config import Database
from diceaudit.errors import InputError, did_you_mean
from diceaudit.sources.column_names import AT_BREAKS, key_of, words_of
from diceaudit.sources.databases.address import SQLITE
from diceaudit.sources.databases.snapshot import DatabaseSnapshot
from diceaudit.sources.guess.headers import ANY_ID, NAMES, SERIAL, VAGUE_INDEXES

ALL_OF_IT = "Every run reads all of it, as `changed` needs a column called game_id."
_ORDER_BY = re.compile(r"(?i)\border\s+by\s+([^,)]+?)(?:\s+(?:asc|desc))?\s*(,|\)|limit\b)")


class QueryResult:
    def __init__(
        self, snapshot: DatabaseSnapshot, database: Database, columns: Mapping[str, str]
    ) -> None:
        """`columns` is the read option."""
        self.snapshot = snapshot
        # On lines of its own, as it may end in a comment.
        self.table = "(\n" + re.sub(r";\s*(--[^\n']*\s*)*\Z", "", database.query) + "\n) AS result"
        self.schema = snapshot.schema(f"SELECT * FROM {self.table} LIMIT 0")
        names = self.schema.names
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(
                f"{snapshot.label}: its query gives two columns called {twice[0]!r}. "
                "Rename one with AS."
            )
        self.changed = self._changed_column(database.changed) if database.changed else None
        self.game = _game_column(names, columns.get("game_id"))
        self._wanted = [n for n in names if n != self.changed or _may_have_role(n, columns)]
        self._is_ordered = (
            any(map(columns.get, ("roll_index", "rolled_at")))
            or any(_may_order(f.name) for f in self.schema if not pa.types.is_date(f.type))
            or self._sorts_within_games()
        )
        self.notes = (ALL_OF_IT,) if self.changed and not self.game else ()

    def games_where(self, condition: str, most: int) -> list[str]:
        """Their ids, as SQL. A server can push a list into the query, but not a subquery."""
        literal = "quote" if self.snapshot.kind == SQLITE else "quote_nullable"
        ids = f"SELECT DISTINCT {quoted(self.game)} AS id FROM {self.table} WHERE {condition}"
        found = self.snapshot.column(f"SELECT {literal}(id) FROM ({ids} LIMIT {most}) AS ids")
        if "NULL" in found:
            raise self._without_game()
        return found

    def write(self, path: Path, games: Sequence[str] | None = None) -> bool:
        """Streams these games, or all, into Parquet. With no rows there is no file."""
        if games is not None and not games:
            return False
        query = f"SELECT {', '.join(map(self._selected, self._wanted))} FROM {self.table}"
        if games is not None:
            query += f" WHERE {quoted(self.game)} IN ({', '.join(games)})"
        writer = None
        with ExitStack() as stack:
            for batch in stack.enter_context(closing(self.snapshot.batches(query))):
                if self.game and _has_blanks(batch[self.game]):
                    raise self._without_game()
                if not self._is_ordered:
                    self._require_a_row_for_each_game(batch)
                writer = writer or stack.enter_context(_scratch_writer(path, batch.schema))
                writer.write_batch(batch)
        return writer is not None

    def _sorts_within_games(self) -> bool:
        """Whether an ORDER BY names more than the game. A server leaves ties in any order."""
        query = re.sub(r"--[^\n]*", "", self.table)
        own = set()
        if self.game:
            given = re.findall(rf'(?i)([\w."]+)\s+as\s+"?{re.escape(self.game)}\b', query)
            own = {*map(_bare, (self.game, *given)), str(self.schema.names.index(self.game) + 1)}
        return any(end == "," or _bare(key) not in own for key, end in _ORDER_BY.findall(query))

    def _require_a_row_for_each_game(self, batch: pa.RecordBatch) -> None:
        """Shuffled rolls would look impossible under a rule with memory."""
        if len(batch) > (len(batch[self.game].unique()) if self.game else 1):
            raise InputError(
                f"{self.snapshot.label}: nothing in its query puts a game's rolls in order. Select "
                "their number or time, as roll_index or rolled_at, or sort them, as in "
                "ORDER BY game_id, id."
            )

    def _selected(self, name: str) -> str:
        column, kind = quoted(name), self.schema.field(name).type
        if self.snapshot.kind == SQLITE:
            # The driver takes each column's type from the first rows, and fails on any other.
            return (
                f"CASE typeof({column}) WHEN 'null' THEN '' WHEN 'blob' THEN lower(hex({column})) "
                f"ELSE CAST({column} AS TEXT) END AS {column}"
            )
        inner = kind.value_type if pa.types.is_list(kind) else kind
        plain = pa.types.is_integer(inner) or pa.types.is_timestamp(kind) or kind == pa.bool_()
        # As an export would spell them: the driver gives a uuid, say, as bytes.
        return column if plain else f"{column}::text AS {column}"

    def _changed_column(self, wanted: str) -> str:
        names = self.schema.names
        if found := [name for name in names if name == wanted] or [
            name for name in names if name.lower() == wanted.lower()
        ]:
            return str(found[0])
        raise InputError(
            f"{self.snapshot.label}: `changed` is {wanted!r}, but its query gives no such column."
            + (did_you_mean(wanted, names) or " Add it to the SELECT.")
        )

    def _without_game(self) -> InputError:
        return InputError(
            f"{self.snapshot.label}: its query gives rows with no {self.game!r}, which could be of "
            "any game. Give them one with COALESCE, or leave them out with WHERE."
        )


def quoted(name: str | None) -> str:
    return '"' + str(name).replace('"', '""') + '"'


def _bare(column: str) -> str:
    return column.rpartition(".")[2].strip('"`').lower()


def _scratch_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    """The file lives for one run, so speed matters and size little."""
    texts = [column.name for column in schema if pa.types.is_string(column.type)]
    return pq.ParquetWriter(path, schema, use_dictionary=texts, write_statistics=False)


def _game_column(names: Sequence[str], given: str | None) -> str | None:
    """A column that is the same throughout each game. A guess could cut games in pieces."""
    headers = ["game_id"] if given is None else [given, *reversed(given.split("+"))]
    wanted = [key_of(header) for header in headers if header.strip() != AT_BREAKS]
    return next((name for key in wanted for name in names if key_of(name) == key), None)


def _may_have_role(name: str, columns: Mapping[str, str]) -> bool:
    """As `created_at` or `id` may. Any other extra column only slows the reading."""
    known = {*VAGUE_INDEXES, *(key for keys in NAMES.values() for key in keys)}
    known |= {key_of(part) for header in columns.values() for part in header.split("+")}
    words = words_of(name)
    return bool(key_of(name) in known or SERIAL.fullmatch(words) or ANY_ID.search(words))


def _may_order(name: str) -> bool:
    known = (*NAMES["roll_index"], *NAMES["rolled_at"], *VAGUE_INDEXES)
    return bool(key_of(name) in known or SERIAL.fullmatch(words_of(name)))


def _has_blanks(column: pa.Array) -> bool:
    is_text = pa.types.is_string(column.type)
    return bool(column.null_count or (is_text and pc.any(pc.equal(column, "")).as_py()))
