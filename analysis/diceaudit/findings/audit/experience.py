"""Descriptions of completed games: histogram error, droughts and lopsided sevens."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from diceaudit.findings.audit import model_experience as model
from diceaudit.findings.audit.case import Case
from diceaudit.inference.reference import Ranges, Reference, simulate_reference
from diceaudit.rolls.arrays import UNDATED, Rolls
from diceaudit.rules.base import Floats
from diceaudit.rules.memoryless import Independent
from diceaudit.stats import droughts as drought
from diceaudit.stats.histogram_error import COUNT, OVERALL, SUM, histogram_error
from diceaudit.stats.odds import exact
from diceaudit.stats.sums import UNIT, Whole
from diceaudit.tallies.experience import LONGEST_SEAT_RUN, SHARE_BINS, described

CALENDAR_SPANS = (1, 7, 28)
LONGEST_PER_TOTAL = 3
NOTABLE_GAPS = 3
DROUGHT_LENGTHS = (*range(1, 31), *range(35, 61, 5), *range(70, drought.LONGEST + 1, 10))


def build_experience(case: Case) -> model.Experience | None:
    if not case.count("described_games"):
        return None
    rng = np.random.default_rng(case.settings.seed)
    shapes, longest = _survey(case)
    shapes = Counter(dict(sorted(shapes.items())))
    reference = simulate_reference(case.rule, shapes, case.settings.windows, rng)
    return model.Experience(
        games=case.count("described_games"),
        reference=model.Reference(seed=case.settings.seed, games=reference.games),
        plain_dice_error=_plain_dice_error(case, shapes),
        windows=_windows(case, reference),
        calendar=_calendar(case, reference, rng),
        droughts=_droughts(case, reference, longest),
        lopsided_sevens=_lopsided(case, reference),
    )


def _survey(case: Case) -> tuple[Counter[tuple[int, int]], list[list[model.Drought]]]:
    """How many games there are of each table size and length, and each total's longest droughts."""
    dice, draw = case.rule.dice, case.rule.shared_draw
    shapes: Counter[tuple[int, int]] = Counter()
    longest: list[list[model.Drought]] = [[] for _ in dice.totals]
    for games in case.games.without_faces():
        rolls = Rolls(games)
        kept, ids = np.flatnonzero(described(rolls)), games["game_id"]
        sizes = rolls.table_sizes * rolls.has("seats")
        shapes.update(zip(sizes[kept].tolist(), rolls.lengths[kept].tolist(), strict=True))
        outcomes = rolls.totals.astype(np.int16) - np.int16(dice.lowest)
        lengths, starts = drought.longest_droughts(outcomes, rolls.offsets, len(dice.totals))
        for outcome, found in enumerate(longest):
            column = lengths[kept, outcome]
            rows = kept[column >= np.sort(column)[-LONGEST_PER_TOTAL:].min(initial=2**62).clip(1)]
            tied = zip(-lengths[rows, outcome], ids.take(rows).to_pylist(), rows, strict=True)
            for _, game_id, row in sorted(tied)[:LONGEST_PER_TOTAL]:
                start, length = int(starts[row, outcome]), int(lengths[row, outcome])
                found.append(
                    model.Drought(
                        total=dice.totals[outcome],
                        length=length,
                        game_id=game_id,
                        first_roll=start + 1,
                        reshuffles=drought.reshuffles_inside(start, length, draw) if draw else None,
                        still_open=bool(start + length == rolls.lengths[row]),
                    )
                )
            found.sort(key=lambda one: (-one.length, one.game_id))
            del found[LONGEST_PER_TOTAL:]
    return shapes, longest


def _plain_dice_error(case: Case, shapes: Counter[tuple[int, int]]) -> float | None:
    if case.rule.memoryless:
        return None
    lengths, plain = [length for _, length in shapes], Independent(case.rule.dice)
    errors = {length: exact.mean_error(plain, length, 0, 1) for length in set(lengths)}
    return float(np.average([errors[length] for length in lengths], weights=list(shapes.values())))


def _compared(observed: Floats | Whole, ranges: Ranges, *index: Any) -> model.Compared:
    values = {name: float(array[index]) for name, array in ranges._asdict().items()}
    return model.Compared(observed=float(observed[index]), **values)


def _windows(case: Case, reference: Reference) -> list[model.WindowError]:
    real, simulated = case.sums["errors"].sum(axis=0), reference.sums["errors"]
    games = real[..., COUNT]
    means = real[..., SUM] / UNIT / np.maximum(games, 1)
    ranges = reference.of_means(simulated[..., SUM] / UNIT, simulated[..., COUNT], games)
    known = (games > 0) & simulated[..., COUNT].any(axis=0)
    return [
        model.WindowError(
            window=window,
            overall=_compared(means, ranges, row, OVERALL),
            points=[
                model.ErrorPoint(
                    roll=roll, games=games[row, roll], error=_compared(means, ranges, row, roll)
                )
                for roll in np.flatnonzero(known[row])[1:]
            ],
        )
        for row, window in enumerate([*case.settings.windows, None])
        if known[row, OVERALL]
    ]


def _calendar(
    case: Case, reference: Reference, rng: np.random.Generator
) -> list[model.CalendarError]:
    rows = np.flatnonzero((case.sums.days != UNDATED) & (case.sums["described_games"] > 0))
    days = case.sums.days[rows]
    so_far = np.cumsum(np.pad(case.sums["described_totals"][rows], ((1, 0), (0, 0))), axis=0)
    series = []
    for span in CALENDAR_SPANS:
        ends = np.flatnonzero(days - span + 1 >= days[:1])
        if not len(ends):
            continue
        counts = so_far[ends + 1] - so_far[np.searchsorted(days, days[ends] - span + 1)]
        rolls, errors = counts.sum(axis=1), histogram_error(counts, case.rule.target)
        points = [
            model.CalendarPoint(
                day=case.date(rows[end]), rolls=size, error=error, expected=mean, low=low, high=high
            )
            for end, size, error, (mean, low, high) in zip(
                ends, rolls, errors, reference.of_pooled_error(rolls, rng), strict=True
            )
        ]
        series.append(model.CalendarError(days=span, points=points))
    return series


def _droughts(
    case: Case, reference: Reference, longest: Sequence[list[model.Drought]]
) -> list[model.TotalDroughts]:
    lengths = np.array(DROUGHT_LENGTHS)

    def reaching(counts: Whole) -> Whole:
        """By [..., outcome, kind, length], with all droughts as a last kind."""
        at_least = np.cumsum(counts[..., ::-1], axis=-1)[..., ::-1][..., lengths]
        return np.concatenate([at_least, at_least[..., :2, :].sum(-2, keepdims=True)], axis=-2)

    real = reaching(case.sums["droughts"].sum(axis=0))
    ranges = reference.of_counts(reaching(reference.sums["droughts"]))

    def row(outcome: int, column: int) -> model.DroughtLength:
        def split(kind: int) -> model.Compared | None:
            return _compared(real, ranges, outcome, kind, column) if case.rule.shared_draw else None

        return model.DroughtLength(
            length=lengths[column],
            all=_compared(real, ranges, outcome, -1, column),
            within_deck=split(drought.WITHIN_DECK),
            across_reshuffle=split(drought.ACROSS_RESHUFFLE),
            still_open=real[outcome, drought.STILL_OPEN, column],
        )

    found = []
    for outcome, total in enumerate(case.rule.dice.totals):
        shown = np.flatnonzero((real[outcome, -1] > 0) | (ranges.expected[outcome, -1] >= 0.05))
        if len(shown):
            # A rare total's usual gap outlasts most games, so stop where one in five has one.
            alike = np.isclose(case.rule.target, case.rule.target[outcome])
            usual = ranges.expected[alike, -1].mean(axis=0)
            common = shown[usual[shown] >= 0.2 * reference.real_games]
            limit = lengths[common[-1] if len(common) else shown[0]]
            wanted = min(round(NOTABLE_GAPS / case.rule.target[outcome], 3), 5 * np.ceil(limit / 5))
            notable = lengths[shown][abs(lengths[shown] - wanted).argmin()]
            found.append(
                model.TotalDroughts(
                    total=total,
                    notable_length=notable,
                    lengths=[row(outcome, column) for column in shown.tolist()],
                    longest=longest[outcome],
                )
            )
    return found


def _lopsided(case: Case, reference: Reference) -> list[model.Lopsidedness]:
    if "top_share_bins" not in case.sums:
        return []
    games = case.sums["top_share_bins"].sum(axis=(0, 2))
    simulated_games = reference.sums["top_share_bins"].sum(axis=2)

    def mean(name: str, unit: int, size: int) -> model.Compared:
        ranges = reference.of_means(reference.sums[name] / unit, simulated_games, games)
        return _compared(case.sums[name].sum(axis=0) / unit / np.maximum(games, 1), ranges, size)

    def bins(name: str, labels: list[str], size: int) -> list[model.Bin]:
        real, ranges = case.sums[name].sum(axis=0), reference.of_counts(reference.sums[name])
        return [
            model.Bin(label=label, games=_compared(real, ranges, size, column))
            for column, label in enumerate(labels)
        ]

    step = 100 // SHARE_BINS
    shares = [f"{low + 1}–{low + step}%" for low in range(0, 100, step)]
    runs = [*map(str, range(1, LONGEST_SEAT_RUN)), f"{LONGEST_SEAT_RUN}+"]
    return [
        model.Lopsidedness(
            players=size,
            games=games[size],
            top_share=mean("top_share", UNIT, size),
            by_top_share=bins("top_share_bins", shares, size)[(SHARE_BINS - 1) // size :],
            longest_run=mean("seat_run", 1, size),
            by_longest_run=bins("seat_run_bins", runs, size),
        )
        for size in np.flatnonzero((games > 0) & simulated_games.any(axis=0)).tolist()
    ]
