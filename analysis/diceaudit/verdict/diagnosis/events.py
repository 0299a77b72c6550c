"""The events whose odds a server might scale, each picked as the furthest off of its sort."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from diceaudit.analyses.common.outcomes import REPEAT, total_names, totals_table
from diceaudit.analyses.sevens_per_seat.checks import seats_table
from diceaudit.rolls.facts import facts_by_roll, settled_afterwards
from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.rules.totals import as_word, shown_totals
from diceaudit.stats.batch import SEVEN, Batch
from diceaudit.stats.batching import batches
from diceaudit.stats.sums import Sums
from diceaudit.stats.tables import Mask
from diceaudit.verdict.diagnosis.likelihood import RivalSample

LONGEST_DROUGHT = 200
MOST_VALUES = 50
"""A fact with more values than this names people, not groups."""

Marks = Callable[[Batch], Mask]
"""By [roll, outcome], from what is known before the roll."""


@dataclass(frozen=True)
class Event:
    kind: str
    options: str
    """As `simulate` takes them, each followed by a comma."""
    label: str
    """A total_names noun phrase."""
    marks: Marks
    picked_from: int = 1
    elsewhere: Marks | None = None
    """The same totals on the other rolls, where the server may make up the difference."""
    mirrored: bool = False
    """The odds are against the total's mirror image alone, as 6 is to 8."""


def suspect_events(sample: RivalSample, sums: Sums) -> Iterator[Event]:
    """`sums` are the sample's, pooled."""
    rule, totals = sample.declared, shown_totals(sample.declared.dice)
    table = totals_table(rule, sums)
    _, outcome = _furthest(table.observed[0], table.expected[0])
    alone = _only(rule, outcome)
    yield Event(
        "total-weight",
        f"total={as_word(totals[outcome])},",
        total_names(rule.dice)[outcome][1],
        lambda _: alone,
        len(totals),
    )
    table = seats_table(rule, sums)
    if (seats := table.observed[0].any(axis=1).sum()) > 1:
        seat, outcome = _furthest(table.observed[0], table.expected[0])
        own = _only(rule, outcome)
        yield Event(
            "seat-weight",
            f"seat={seat + 1},total={as_word(totals[outcome])},",
            f"{total_names(rule.dice)[outcome][1]} for seat {seat + 1}",
            lambda batch: (batch.seats == seat)[:, None] & own,
            seats * len(totals),
        )
    yield Event("repeat-weight", "", REPEAT[1], _last_total)
    yield _drought(sample)
    if sample.rolls.has("facts").any():
        yield from _group(sample)
    if sample.rolls.has("positions").any():
        label = "the totals that pay the last on points better than their mirror images do"
        yield Event("trailer-numbers", "", label, _pays_the_trailer, mirrored=True)
        if rule.dice.has_robber:
            label = "sevens while a hand is over the limit"
            yield _within("big-hand-sevens", "", label, _big_hand, _only(rule, SEVEN))


def _furthest(observed: Floats, expected: Floats) -> tuple[int, int]:
    """The cell whose count, as a Poisson one, is most at odds with its forecast."""
    due = np.maximum(expected, 1e-9)
    surprise = due - observed + observed * np.log(np.maximum(observed, 1e-9) / due)
    row, column = np.unravel_index(surprise.argmax(), surprise.shape)
    return int(row), int(column)


def _only(rule: Rule, outcome: int) -> Mask:
    return np.asarray(np.arange(len(rule.target)) == outcome)


def _within(
    kind: str, options: str, label: str, rolls: Callable[[Batch], Mask], totals: Mask
) -> Event:
    return Event(
        kind,
        options,
        label,
        lambda batch: rolls(batch)[:, None] & totals,
        elsewhere=lambda batch: ~rolls(batch)[:, None] & totals,
    )


def _came(batch: Batch) -> Mask:
    """By [roll, outcome], on scored rolls."""
    return np.asarray(
        (batch.outcomes[:, None] == np.arange(batch.width)) & (batch.roll_days >= 0)[:, None]
    )


def _last_total(batch: Batch) -> Mask:
    return np.asarray(batch.earlier(batch.outcomes, 1)[:, None] == np.arange(batch.width))


def _absences(batch: Batch) -> Mask:
    """How many rolls each total has stayed away."""
    rolls = np.arange(len(batch.outcomes), dtype=np.int32)[:, None]
    after_last = np.maximum.accumulate(
        (batch.outcomes[:, None] == np.arange(batch.width)) * (rolls + 1)
    )
    away = rolls - np.pad(after_last[:-1], ((1, 0), (0, 0)))
    return np.asarray(np.minimum(away, np.minimum(batch.depth, LONGEST_DROUGHT)[:, None]))


def _drought(sample: RivalSample) -> Event:
    cells = np.zeros((2, LONGEST_DROUGHT + 1))
    for batch in batches(sample.games, sample.declared):
        away = _absences(batch).ravel()
        for row, values in zip(cells, (_came(batch), batch.replay.chances), strict=True):
            row += np.bincount(away, values.ravel(), len(row))
    hits, due = cells[:, ::-1].cumsum(axis=1)[:, ::-1]
    # After one roll away is the opposite of a repeat, which has rivals of its own.
    variance = np.maximum(due * (1 - due / max(due[0], 1)), 1)
    after = 2 + int(((hits - due) ** 2 / variance)[2:].argmax())
    label = f"totals that have stayed away for {after} rolls or more"
    return Event(
        "drought-weight", f"after={after},", label, lambda batch: _absences(batch) >= after, 30
    )


def _group(sample: RivalSample) -> Iterator[Event]:
    rule, groups = sample.declared, dict[tuple[str, str], Floats]()
    for batch in batches(sample.games, rule):
        both = np.stack([_came(batch), batch.replay.chances])
        for fact in facts_by_roll(batch.rolls):
            if len(fact.values) <= MOST_VALUES and not settled_afterwards(fact.name):
                for code, value in enumerate(fact.values.to_pylist()):
                    cells = (fact.codes == code) @ both
                    groups[fact.name, value] = groups.get((fact.name, value), 0) + cells
    if not groups:
        return
    keys = sorted(groups)
    row, outcome = _furthest(*np.stack([groups[key] for key in keys], axis=1))
    (name, value), total = keys[row], shown_totals(rule.dice)[outcome]
    kind, options = "group-weight", f"fact={name},value={value},total={as_word(total)},"
    label = f"{total_names(rule.dice)[outcome][1]} where {name} is {value}"
    payers = [one for fact, one in keys if fact == "paid" and one.lower() in ("yes", "true", "1")]
    if (name, total) == ("paid", 7) and rule.dice.has_robber and payers:
        kind, options, value, label = "payer-sevens", "", payers[0], "payers' sevens"

    def members(batch: Batch) -> Mask:
        for fact in facts_by_roll(batch.rolls):
            if fact.name == name and value in (values := fact.values.to_pylist()):
                return np.asarray(fact.codes == values.index(value))
        return np.zeros(len(batch.outcomes), bool)

    event = _within(kind, options, label, members, _only(rule, outcome))
    yield replace(event, picked_from=len(keys) * len(rule.target))


def _big_hand(batch: Batch) -> Mask:
    if batch.positions is None:
        return np.zeros(len(batch.outcomes), bool)
    return np.asarray(batch.positions.at_risk.any(axis=1))


def _pays_the_trailer(batch: Batch) -> Mask:
    if (positions := batch.positions) is None:
        return np.zeros(batch.width, bool)
    playing, points = positions.playing, positions.points
    last = playing & (points == np.where(playing, points, 255).min(axis=1, keepdims=True))
    beyond_mean = last * playing.sum(axis=1)[:, None] - playing * last.sum(axis=1)[:, None]
    gain = np.einsum("rs,rso->ro", beyond_mean, positions.paid)
    return np.asarray(gain > gain[:, ::-1])
