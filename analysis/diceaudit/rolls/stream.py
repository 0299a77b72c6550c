"""From the roll table to games, in bounded memory: validate, gather whole games, assemble."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import TypeVar

import pyarrow as pa

from diceaudit.rolls import dates, grouping
from diceaudit.rolls.assemble import Assembled, Assembler
from diceaudit.rolls.splitting import by_kind
from diceaudit.rolls.table import RollPart
from diceaudit.rolls.validate import validate

Result = TypeVar("Result")


def stream_games(
    assembler: Assembler, order: dates.Order, threads: int, scattered_rows: int | None = None
) -> Iterator[Assembled]:
    """The games of the assembler's table.

    On `ScatteredError`, throw away what came and start again, with a rough count of the rows.
    """
    table, remarks = assembler.table, assembler.remarks

    def validated(part: RollPart) -> pa.Table:
        return validate(part(), table, order, remarks)

    def assembled(rows: pa.Table) -> Assembled:
        return assembler(by_kind(rows.combine_chunks(), assembler))

    with ThreadPoolExecutor(threads) as pool:
        run = partial(_in_turn, pool=pool, ahead=threads if threads > 1 else 0)
        rows = grouping.with_ids_filled(
            run(partial(validated, part) for part in table.parts(remarks)), assembler.name
        )
        if scattered_rows is None:
            batches = grouping.between_games(rows, assembler.label)
        else:
            batches = grouping.partitioned(rows, assembler.label, scattered_rows)
        yield from run(partial(assembled, batch) for batch in batches)


def _in_turn(
    jobs: Iterable[Callable[[], Result]], pool: ThreadPoolExecutor, ahead: int
) -> Iterator[Result]:
    """Results in order, with at most `ahead` more being worked on."""
    pending: deque[Future[Result]] = deque()
    for job in jobs:
        if not ahead:
            yield job()
            continue
        pending.append(pool.submit(copy_context().run, job))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
