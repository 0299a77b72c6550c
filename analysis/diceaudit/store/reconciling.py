"""Decides what becomes of a game that has several differing records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from diceaudit.rolls.games import Game
from diceaudit.store.joining import ContradictionError, check_agreement, join, overwrite, richness
from diceaudit.store.sources import Problem


@dataclass(frozen=True)
class Origin:
    """A source, as merging sees it."""

    label: str
    name: str
    superseded: bool = False
    """Its file has since changed."""


@dataclass(frozen=True)
class Record:
    game: Game
    source_id: int
    shared: bool = False
    rule: str | None = None
    fault: str | None = None
    """`dice` or `mode`, where the record is at fault for being set aside."""
    place: str = ""
    reason: str = ""


@dataclass
class Reconciled:
    record: Record
    problems: list[Problem] = field(default_factory=list)
    replaced: bool = False


def reconcile(
    records: Sequence[Record], origins: Mapping[int, Origin], replacing: bool
) -> Reconciled:
    """One game from its records, of which the first, the stored one if any, wins a dispute."""
    fitting = [record for record in records if record.fault != "dice"]
    first, *rest = fitting or records
    result = Reconciled(first, replaced=first is not records[0])
    result.problems = [_rejection(each) for each in records if fitting and each.fault == "dice"]
    # Those that agree go first, so that an old copy cannot undo a correction beside it.
    disputed = [record for record in rest if _try_joining(result, record, origins)]
    for record in disputed:
        if not (dispute := _try_joining(result, record, origins)):
            continue
        held = result.record
        if record.fault and not held.fault:
            result.problems.append(_rejection(record))
        elif held.fault or replacing:
            result.problems += [_rejection(held)] if held.fault else []
            result.record = replace(record, game=overwrite(held.game, record.game), shared=True)
            result.replaced = True
        else:
            result.problems.append(_conflict(record, dispute, origins[held.source_id]))
    return result


def _try_joining(
    result: Reconciled, record: Record, origins: Mapping[int, Origin]
) -> ContradictionError | None:
    held = result.record
    if held.game.mode and record.game.mode and _rule_of(held) != _rule_of(record):
        modes = f"The dice mode is {record.game.mode!r} here, but {held.game.mode!r}"
        return ContradictionError(record.game, None, modes)
    try:
        check_agreement(held.game, record.game)
    except ContradictionError as dispute:
        return dispute
    preferred = sorted((held, record), key=lambda each: preference(origins[each.source_id]))
    leader, other = sorted(preferred, key=lambda each: richness(each.game), reverse=True)
    game = join(leader.game, other.game)
    named = held if held.game.mode else record
    alone = other.source_id == leader.source_id or origins[other.source_id].superseded
    shared = held.shared or not alone or len(game.totals) > len(leader.game.totals)
    result.record = replace(named, game=game, source_id=leader.source_id, shared=shared)
    return None


def preference(origin: Origin) -> tuple[bool, str]:
    """Between equal records, the lower is named as the game's source, whichever came first."""
    return origin.superseded, origin.label


def _rule_of(record: Record) -> str | None:
    return record.rule or record.game.mode


def _rejection(record: Record) -> Problem:
    game_id = record.game.game_id
    return Problem(record.source_id, "rejected", None, game_id, record.place, record.reason)


def _conflict(record: Record, dispute: ContradictionError, held: Origin) -> Problem:
    where = "an earlier version of " * held.superseded + held.label
    apart = "give the file a new name" if record.game.named_after_file else "use --separate-ids"
    reason = (
        f"{dispute} in {where}, which is kept. If this record is the right one, run again with "
        f"--replace. If they are different games that share an id, {apart}."
    )
    return Problem(record.source_id, "conflict", None, record.game.game_id, dispute.place, reason)
