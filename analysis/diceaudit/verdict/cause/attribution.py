"""Decides whether an alarm is the fault of the dice, of the record, or could be either.

Damage that can be undone is undone, and the games are audited again. Other damage leaves only what
it could not have caused to speak against the dice.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from diceaudit.analyses.common.cohort import once_a_cohort
from diceaudit.analyses.common.findings import Cause
from diceaudit.analyses.goodness_of_fit.checks import FACES, TOTALS
from diceaudit.analyses.idle.doubts import idle_doubt
from diceaudit.analyses.twins.checks import shared_stretches
from diceaudit.analyses.twins.findings import beyond_chance, find_twins
from diceaudit.analyses.violations.unused import unused
from diceaudit.errors import InputError
from diceaudit.rolls.arrays import Rolls
from diceaudit.rules import Rule, parse_rule
from diceaudit.rules.deck import Deck
from diceaudit.rules.memoryless import Independent
from diceaudit.verdict.cause import kinds
from diceaudit.verdict.cause.accounts import known_modes, other_rules
from diceaudit.verdict.cause.contest import Entry, Fitted, fit, rank_damage, rule_gains
from diceaudit.verdict.cause.kinds import Kind
from diceaudit.verdict.cause.losses import least_rolls, least_share_of_games
from diceaudit.verdict.cause.sample import DamageSample
from diceaudit.verdict.cause.selection import (
    faulty_games,
    rolls_in_gaps,
    sampled,
    share_without_faces,
    twin_games,
)
from diceaudit.verdict.cause.strays import find_strays
from diceaudit.verdict.cohorts import JudgedCohort
from diceaudit.verdict.diagnosis.build import build_diagnosis
from diceaudit.verdict.diagnosis.leading import leading
from diceaudit.verdict.unstored import cohort_of

EVERY_DAY = slice(None)
ROLLS_TO_NAME_SLIPS, ROLLS_TO_NAME_BIAS, ROLLS_TO_AUDIT = 20_000, 200_000, 3_000_000
"""Forbidden rolls show damage in a few games, where a bias takes many."""
MOST_MENDINGS = 4
CLEAR_LEAD = np.log(20)
"""Over any damage that a fault of the dice could mimic, for the cause to be `record`."""
SHARE_TO_EXPLAIN = 2 / 3
"""Without forbidden rolls, damage must win this much of what the strongest check wins."""
MOST_DAMAGED = 0.5
"""With a larger share of games damaged, the cohort's own checks are mostly about the damage."""
PLAIN_BIAS, GROSS_BIAS = 0.001, 0.005
"""In nats a roll, for a doubt about the dice and for a verdict on them. A repeat weight of 0.7
gives 0.004, and a tenth of all totals replaced at random 0.002."""
NEARLY_ALL, SURELY, NAMED_GAMES = 0.95, 0.99, 3
DOUBLING = 25.0
"""In nats. Rolls recorded twice widen every count, and can win about this much by luck."""
FITTING = 1.0
"""In nats."""
UNSEEN_DAMAGE = 3
"""Damaged games for each one with a forbidden roll, where the kind of damage is unknown."""
_MAKE_TWINS = (kinds.UNORDERED.name, kinds.DOUBLED.name)
_IDLE_DOUBTS = {"late_times": kinds.LATE_TIMES, "logged_twice": kinds.DOUBLED_OR_STUCK}


class Found(NamedTuple):
    kind: Kind
    setting: str = ""
    games: tuple[str, ...] = ()


@dataclass(frozen=True)
class Attribution:
    cause: Cause
    damage: tuple[Found, ...] = ()
    """In the order found. With the cause `dice`, damage that does not explain the alarm."""
    mended: JudgedCohort | None = None
    """The games audited again, where damage was undone."""
    least_share_missing: float = 1.0


@once_a_cohort
def attribute(data: JudgedCohort) -> Attribution:
    """For a cohort that is inconsistent."""
    return _attribute(data, MOST_MENDINGS)


def _attribute(data: JudgedCohort, mendings: int) -> Attribution:
    lead, forbids = leading(data), bool(data.impossible.any())
    if unused(data).first_row is not None:  # The gaps that they leave set off other checks.
        return Attribution("either", (Found(kinds.FALSE_FACES),))
    if not lead.check and not forbids:
        return Attribution("either", (Found(kinds.TURNS),))
    rolls = ROLLS_TO_NAME_SLIPS if forbids else ROLLS_TO_NAME_BIAS
    games = sampled(data, lead.days, rolls, [*faulty_games(data), *twin_games(data)])
    sample = _followed(data.rule, games)
    entries = rank_damage(sample) if len(sample.games) else []
    entries = [entry for entry in entries if entry.evidence >= -np.log(data.alpha)]
    # Sorting makes games open alike, as a script does.
    is_sorted = entries and entries[0].kind in (kinds.UNORDERED, kinds.SORTED_DICE)
    if mendings > 0 and not is_sorted and (found := _without_strays(data, games, mendings)):
        return found
    if _a_rule_wins(data, sample, entries):
        return _without_damage(data)
    if entries:
        return _with_damage(data, sample, _winner(entries), mendings)
    if forbids:
        return _despite(data, Found(kinds.SLIPS), UNSEEN_DAMAGE, mendings)
    return _without_damage(data)


def _winner(entries: list[Entry]) -> Fitted:
    close = [entry for entry in entries if entry.evidence > entries[0].evidence - CLEAR_LEAD]
    return next((entry for entry in close if entry.kind.dice_fault), entries[0]).best


def _without_strays(data: JudgedCohort, games: pa.Table, mendings: int) -> Attribution | None:
    twins = beyond_chance(data, shared_stretches(data)[0])
    if not find_strays(DamageSample(data.rule, games), twins):
        return None
    wider = _to_audit(data)
    if not (strays := find_strays(DamageSample(data.rule, wider), twins)):
        return None
    found = Found(strays.kind, games=_first_ids(wider.filter(strays.games)))
    rest = _again(data, found, wider.filter(~strays.games), mendings)
    # If the other games share rolls too, these were only the plainest of the twins.
    lead = leading(rest.mended).check if rest.cause == "dice" and rest.mended else None
    return None if lead and lead.family == "twins" else rest


def _with_damage(
    data: JudgedCohort, sample: DamageSample, best: Fitted, mendings: int
) -> Attribution:
    account, struck = best.account, best.struck(sample.rolls.lengths)
    found = Found(account.kind, account.setting)
    if best.share < NEARLY_ALL or account.rate < 1:
        plainest = np.argsort(-best.gains, kind="stable")[: (struck > SURELY).sum()]
        kind = account.kind.in_some_games or account.kind
        found = Found(kind, account.setting, _first_ids(sample.games.take(plainest)))
    if account.undo and mendings > 0:
        wider = DamageSample(sample.rule, _to_audit(data))
        mend = fit(account, wider).struck(wider.rolls.lengths) > 0.5
        parts = [account.undo(wider.games.filter(mend)), wider.games.filter(~mend)]
        return _again(data, found, pa.concat_tables(parts), mendings)
    if data.impossible.any():
        return _despite(data, found, struck.sum() / max(sample.forbidden.sum(), 1), mendings)
    read = min(1, len(sample.games) / data.sums["games"][leading(data).days].sum())
    if best.gain >= SHARE_TO_EXPLAIN * read * data.evidence.checks[0].log_peak:
        return Attribution(_by_counts(data, found.kind.cause), (found,))
    return _without_damage(data)


def _first_ids(games: pa.Table) -> tuple[str, ...]:
    return tuple(games["game_id"][:NAMED_GAMES].to_pylist())


def _to_audit(data: JudgedCohort) -> pa.Table:
    return sampled(data, EVERY_DAY, ROLLS_TO_AUDIT, [*faulty_games(data), *twin_games(data)])


def _followed(rule: Rule, games: pa.Table) -> DamageSample:
    """The games that can be followed. Where they break a deck, its weights are beside the point."""
    rolls = Rolls(games)
    games = games.filter(rolls.per_game("ordered") if rule.memoryless else rolls.whole)
    if rule.deck and (deck := Deck(rule.dice, rule.deck)) != rule:
        plain = DamageSample(deck, games, stands_in=True)
        if plain.forbidden.any():
            return plain
    return DamageSample(rule, games)


def _a_rule_wins(data: JudgedCohort, sample: DamageSample, entries: list[Entry]) -> bool:
    """Whether the games follow some other rule, more plainly than they show any damage."""
    scattered = [entry.best.gain for entry in entries if entry.kind is kinds.OTHER_MODE]
    damaged = [entry.best.gain for entry in entries if entry.kind is not kinds.OTHER_MODE]
    if not (sample.forbidden.any() or scattered):
        return False
    gains = rule_gains(other_rules(sample), sample)
    # A share that is fitted flatters a known mode by a little, as does a fitted setting.
    fair = gains.max() + 2 * FITTING
    if not (sample.plain_deck and sample.forbidden.any()) and (best := _best_rule(data)):
        gains = np.append(gains, rule_gains([best], sample))
        fair = max(fair, gains[-1] - FITTING)
    beyond_luck = gains.max() - np.log(len(gains) / data.alpha)
    return bool(beyond_luck >= max(damaged, default=0) and fair >= max(scattered, default=0))


def _best_rule(data: JudgedCohort) -> Rule | None:
    best = build_diagnosis(data).best
    try:
        return parse_rule(best.name) if best else None
    except InputError:  # A mistake that no rule can express.
        return None


def _again(
    data: JudgedCohort, found: Found, games: pa.Table, mendings: int, dropped: float = 0
) -> Attribution:
    """Audits the games that mending left, from which a share may have been `dropped`."""
    if not len(games):
        return Attribution(found.kind.cause, (found,))
    settings = data.settings.model_copy(update={"missing_games": _may_be_missing(data) + dropped})
    mended = cohort_of(games, data.rule, settings)
    if mended.alarm_row is None:
        return Attribution(found.kind.cause, (found,), mended)
    rest = _attribute(mended, mendings - 1)
    cause = found.kind.cause if rest.cause == "record" else rest.cause
    damage = (found, *(one for one in rest.damage if one.kind.name != found.kind.name))
    return replace(rest, cause=cause, damage=damage, mended=rest.mended or mended)


def _despite(
    data: JudgedCohort, found: Found, for_each_forbidden: float, mendings: int
) -> Attribution:
    """Damage that cannot be undone has struck so many games for each with a forbidden roll."""
    cause, lead, evidence = found.kind.cause, leading(data), data.evidence.log_peak
    damaged = for_each_forbidden * data.impossible.sum() / data.count("games")
    if lead.check and found.kind.name not in _MAKE_TWINS and find_twins(data).twins.games:
        return Attribution("dice")  # A stream that starts again breaks the deck too.
    if lead.check and damaged <= MOST_DAMAGED and mendings > 0:
        games = _to_audit(data)
        spared = games.filter(~DamageSample(data.rule, games).forbidden)
        rest = _again(data, found, spared, mendings, damaged)
        if rest.cause == "dice":
            return rest
        cause = rest.cause
    elif lead.check and found.kind is not kinds.UNORDERED:
        scored = data.count("recorded") - data.count("unscored")
        cause = "either" if evidence > PLAIN_BIAS * scored else cause
    return Attribution(_by_counts(data, cause), (found,))


def _by_counts(data: JudgedCohort, cause: Cause) -> Cause:
    """How often each total and pair comes does not depend on the order, and a deck evens it."""
    games = sampled(data, leading(data).days, ROLLS_TO_NAME_BIAS)
    counted = cohort_of(games, Independent(data.rule.dice), data.settings)
    evidence = replace(counted, all_families=[TOTALS, FACES]).evidence
    if evidence.log_peak > GROSS_BIAS * counted.count("recorded") + DOUBLING:
        return "dice"
    off = evidence.alarm_day(data.alpha) is not None and data.rule.on_target
    return "either" if off else cause


def _without_damage(data: JudgedCohort) -> Attribution:
    lead, forbids = leading(data), data.impossible.any()
    if data.games.assumed_games() == data.count("games"):
        best = build_diagnosis(data).best
        if best and _best_rule(data) in known_modes(data.rule.dice):
            return Attribution("record", (Found(kinds.UNNAMED_RULE, best.name),))
    if forbids or not lead.check:
        return Attribution("dice")
    if lead.check.family == "idle" and (doubt := idle_doubt(data, lead.days)):
        return Attribution("either", (Found(_IDLE_DOUBTS[doubt]),))
    least, missing = _least_share(data), _may_be_missing(data)
    if least <= missing:
        kind = kinds.MISSING_GAMES
    elif lead.check.family == FACES.name and least <= missing + share_without_faces(data):
        kind = kinds.MISSING_FACES
    elif least < 1 and least_rolls(lead.check, lead.days) <= rolls_in_gaps(data, lead.days):
        kind = kinds.GAPS
    else:
        return Attribution("dice", least_share_missing=least)
    return Attribution("either", (Found(kind),), least_share_missing=least)


def _may_be_missing(data: JudgedCohort) -> float:
    """The setting, and the games that reading is known to have set aside."""
    lost = unused(data).lost_games
    return min(0.99, data.settings.missing_games + lost / (lost + data.count("games")))


def _least_share(data: JudgedCohort) -> float:
    """A loss must explain both the strongest check and the one that leads."""
    lead = leading(data)
    checks = {check.id: check for check in (data.evidence.checks[0], lead.check) if check}
    return max(least_share_of_games(data, check, lead.days) for check in checks.values())
