"""What the record shows about each claim, and how often sound dice show the same."""

from typing import Any, Literal

import numpy as np

from diceaudit.errors import InputError
from diceaudit.stats.odds import exact
from diceaudit.stats.odds.questions import outcome_of
from diceaudit.stats.odds.ranking import RESOLVED, Family
from diceaudit.tickets.case import NORMAL_RANGE, Case
from diceaudit.tickets.model import Answer, Chance, Lacking, Stretch
from diceaudit.tickets.request import KINDS, Claim

MOST_GAMES_HAVE_IT = 0.5
"""With no figure from the player, a claim is borne out if fewer games than this show as much."""
CLEARLY_OFF = 0.15


def scan_answers(case: Case) -> list[Answer]:
    """The most striking thing of each kind: the rarest first, then the commonplace by kind."""
    found = [_answer(case, Claim(family), claimed=False) for family in case.scan.features]
    found.sort(key=lambda each: KINDS.index(each.kind))
    return sorted(found, key=lambda each: min(_value(each.equally_striking), MOST_GAMES_HAVE_IT))


def claim_answer(case: Case, claim: Claim) -> Answer:
    """Any claim but `luck`, which needs a board: see `income`."""
    dice = case.rule.dice
    if claim.total is not None and claim.total not in dice.totals:
        raise InputError(
            f"The claim {claim.kind}:{claim.total} names a total that {dice} cannot show. "
            f"Use one from {dice.lowest} to {dice.highest}."
        )
    if claim.kind in case.scan.features:
        return _answer(case, claim, claimed=True)
    if claim.kind != "sevens":
        return unanswerable(claim, "order")
    return unanswerable(claim, "seats" if case.rule.dice.has_robber else "sevens")


def unanswerable(claim: Claim, lacking: Lacking) -> Answer:
    return Answer(
        kind=claim.kind,
        observed=None,
        chance=None,
        total=claim.total,
        seat=claim.seat,
        stated=claim.stated,
        lacking=lacking,
    )


def _answer(case: Case, claim: Claim, *, claimed: bool) -> Answer:
    find = {"count": _count, "sevens": _sevens, "shape": _shape, "repeat": _repeat}
    fields = find.get(claim.kind, _run)(case, claim, claimed)
    if claim.stated is not None and claim.kind != "count":
        fields["borne_out"] = fields["observed"] >= claim.stated
    fields.setdefault("borne_out", fields["anywhere"].value < MOST_GAMES_HAVE_IT)
    if not claimed:
        fields["borne_out"] = None
    return Answer(kind=claim.kind, chance=fields["anywhere"].value, stated=claim.stated, **fields)


def _run(case: Case, claim: Claim, claimed: bool) -> dict[str, Any]:
    rule, layout, scan = case.rule, case.layout, case.scan
    absent = claim.kind == "drought"
    family: Family = "drought" if absent else "streak"
    lengths, starts = scan.runs.droughts if absent else scan.runs.streaks
    any_total = claimed and not absent and claim.total is None
    if claim.total is not None:
        outcome = outcome_of(rule, claim.total)
    else:
        outcome = scan.ranking.most_striking(
            family, lengths[0] == lengths[0].max() if any_total else None
        )
    length, start = int(lengths[0, outcome]), int(starts[0, outcome])

    own = noticed = None
    if length and _unbroken(case):
        own = exact.run_chance(rule, outcome, length, layout.rolls, absent=absent)
    if length and _has_exact_counts(case):
        first = layout.indexes[start] - 1
        spread = exact.count_chances(rule, outcome, length, first, layout.players)
        noticed = float(spread[0 if absent else length])
    there = ((scan.games[:, start : start + length] == outcome) != absent).all(axis=1)
    fields = _chances(case, family, outcome, own)
    as_noticed = _best(case, noticed, int(there.sum()))
    if noticed is None and as_noticed.value > fields["anywhere"].value:
        as_noticed = Chance(value=fields["anywhere"].value, method="bound")
    fields |= {
        "observed": length,
        "total": rule.dice.lowest + outcome,
        "expected": float(np.median(lengths[1:, outcome])),
        "as_noticed": as_noticed if length else None,
        "stretches": [_stretch(case, start, length)] if length else [],
        "still_open": absent and length > 0 and start + length == layout.rolls,
    }
    if any_total:
        value = exact.any_streak_chance(rule, length, layout.rolls) if _unbroken(case) else None
        anywhere = _best(case, value, int((lengths.max(axis=1) >= length).sum()))
        if anywhere.method == "bound":
            anywhere = _any_streak_limit(case, length, anywhere)
        fields |= {"anywhere": anywhere, "any_total": True}
    if not absent:
        fields["borne_out"] = length > (1 if fields["anywhere"].value < MOST_GAMES_HAVE_IT else 2)
    return fields


def _any_streak_limit(case: Case, length: int, simulated: Chance) -> Chance:
    """No total streaks more readily than the commonest."""
    rule = case.rule
    commonest = int(rule.target.argmax())
    one = exact.run_chance(rule, commonest, length, case.layout.rolls, absent=False)
    if one is None or not _unbroken(case):
        return simulated
    return Chance(value=min(simulated.value, one * len(rule.target)), method="bound")


def _count(case: Case, claim: Claim, claimed: bool) -> dict[str, Any]:
    rule, layout, counts = case.rule, case.layout, case.scan.runs.counts
    width = len(rule.target)
    direction: Literal["many", "few"]
    if claim.total is None:
        few, outcome = divmod(case.scan.ranking.most_striking("count"), width)
        direction = "few" if few else "many"
    else:
        outcome = outcome_of(rule, claim.total)
    count = int(counts[0, outcome])
    expected = layout.rolls * rule.target[outcome] if rule.on_target else counts[1:, outcome].mean()
    if claim.total is not None:
        said = count if claim.stated is None else claim.stated
        direction = claim.direction or ("many" if said >= expected else "few")
    sign = 1 if direction == "many" else -1

    value = None
    if _has_exact_counts(case) and (rule.memoryless or layout.from_the_start):
        spread = exact.count_chances(rule, outcome, layout.rolls, players=layout.players)
        value = float((spread[count:] if sign > 0 else spread[: count + 1]).sum() / spread.sum())
    low, high = case.normal_counts[:, outcome]
    fields = _chances(case, "count", outcome + width * (sign < 0), value)
    borne_out: bool | None
    if claim.stated is not None:
        borne_out = sign * (count - claim.stated) >= 0
    elif claim.direction:
        borne_out = bool(sign * (count - expected) >= 1 or (count == 0 and sign < 0))
    else:
        # The player did not say which way, so only a clear result can be what they meant.
        borne_out = fields["anywhere"].value < CLEARLY_OFF or None
    return fields | {
        "observed": count,
        "total": rule.dice.lowest + outcome,
        "direction": direction,
        "expected": float(expected),
        "low": int(low),
        "high": int(high),
        "borne_out": borne_out,
    }


def _sevens(case: Case, claim: Claim, claimed: bool) -> dict[str, Any]:
    scan, rollers = case.scan, case.layout.rollers
    place = (
        scan.ranking.most_striking("sevens") if claim.seat is None else rollers.index(claim.seat)
    )
    own, every = int(scan.sevens[0, place]), int(scan.sevens[0].sum())
    expected = every * scan.turns[place] / scan.turns.sum()
    return _chances(case, "sevens", place, None) | {
        "observed": own,
        "seat": rollers[place],
        "out_of": every,
        "expected": float(expected),
        "borne_out": bool(own - expected >= 1),
    }


def _shape(case: Case, claim: Claim, claimed: bool) -> dict[str, Any]:
    errors = case.scan.errors
    low, high = np.quantile(errors[1:], NORMAL_RANGE)
    return _chances(case, "shape", 0, None) | {
        "observed": round(float(errors[0]), 12),
        "expected": float(errors[1:].mean()),
        "low": float(low),
        "high": float(high),
    }


def _repeat(case: Case, claim: Claim, claimed: bool) -> dict[str, Any]:
    length, *starts = case.scan.repeats[0].tolist()
    return _chances(case, "repeat", 0, None) | {
        "observed": length,
        "expected": float(np.median(case.scan.repeats[1:, 0])),
        "stretches": [_stretch(case, start, length) for start in starts if length],
    }


def _chances(case: Case, family: Family, feature: int, value: float | None) -> dict[str, Any]:
    """`value` is the feature's exact chance, where that is known."""
    ranks = case.scan.ranking.ranks[family]
    anywhere = _best(case, value, int(ranks[0, feature]))
    striking = case.share(case.scan.ranking.as_striking(family, feature))
    if ranks[0, feature] < RESOLVED:
        # Too rare to rank. Each feature of the family is this rare in at most that share of games.
        most = min(anywhere.value * ranks.shape[1], max(anywhere.value, 2 * striking.value))
        striking = Chance(value=most, method="bound")
    elif striking.value < anywhere.value:
        striking = striking.model_copy(update={"value": anywhere.value})
    return {"anywhere": anywhere, "equally_striking": striking}


def _best(case: Case, value: float | None, games: int) -> Chance:
    return case.share(games) if value is None else Chance(value=value, method="exact")


def _unbroken(case: Case) -> bool:
    layout = case.layout
    return layout.from_the_start or (case.rule.memoryless and not layout.breaks)


def _has_exact_counts(case: Case) -> bool:
    known_place = case.rule.memoryless or not case.layout.midway
    return exact.is_exact(case.rule) and known_place


def _stretch(case: Case, start: int, length: int) -> Stretch:
    indexes = case.layout.indexes
    return Stretch(first=indexes[start], last=indexes[start + length - 1])


def _value(chance: Chance | None) -> float:
    return 1.0 if chance is None else chance.value
