"""Rivals that are rules: other decks, other repeat weights and the named alternatives."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from diceaudit.analyses.common.outcomes import REPEAT
from diceaudit.rules import DeckShape, Dice, Rule, parse_rule, rule_name
from diceaudit.rules.colonist import ColonistBalanced
from diceaudit.rules.deck import Deck
from diceaudit.rules.memoryless import Flat, Independent, Rethrown
from diceaudit.stats.batching import batches
from diceaudit.verdict.diagnosis.early_sevens import house_candidates
from diceaudit.verdict.diagnosis.likelihood import (
    FITTED_PENALTY,
    Candidate,
    FittedSetting,
    RivalSample,
    plausible,
)
from diceaudit.verdict.diagnosis.weights import fit_weight

MAX_RIVAL_CARDS = 400
KNOWN_REPEAT_WEIGHTS = (1.0, 0.7)
REDUCTIONS = np.arange(0, 71) / 100
NO_DECK = DeckShape(draw=1)


def rule_candidates(sample: RivalSample, alpha: float) -> list[Candidate]:
    declared, dice = sample.declared, sample.declared.dice
    if not dice.is_plain:  # No other rule takes them.
        return []
    plain = Independent(dice).with_no_sevens(declared.no_sevens)
    named: list[tuple[str, str, Rule]] = [("independent", "independent dice", plain)]
    if dice.count > 1:
        named.append(("flat", "every total equally likely", Flat(dice)))
    if dice == Dice():
        named.append(("colonist", "Colonist's weighted deck", ColonistBalanced(dice)))
    named.append(
        (
            "dueness",
            "a lottery that favours totals that are due",
            parse_rule(f"dueness:dice={dice}"),
        )
    )
    candidates = [
        Candidate(rule_name(rule), kind, label, sample.score(rule), rule)
        for kind, label, rule in named
    ]
    if dice.combinations <= MAX_RIVAL_CARDS:
        candidates += _deck_candidates(sample, alpha)
    if isinstance(declared, ColonistBalanced):
        candidates += _colonist_candidates(sample, declared, alpha)
    candidates = [candidate for candidate in candidates if candidate.rule != declared]
    dealt = (one for one in candidates if isinstance(one.rule, Deck | Independent | Rethrown))
    ahead = max(dealt, key=lambda one: one.merit, default=None)
    bases = {declared: 0.0}
    if ahead and ahead.rule and ahead.merit > 0:
        bases[ahead.rule] = ahead.penalty
    return [*house_candidates(sample, bases), *candidates]


def _best_setting(
    sample: RivalSample, name: str, rivals: Mapping[Rule, float], alpha: float, margin: float = 0
) -> tuple[Rule, FittedSetting]:
    """`margin` widens the interval, for a setting that can lie between those tried."""
    scores = sample.race(rivals)
    ratios = np.array([score.merit for score in scores.values()])
    values = np.array([rivals[rival] for rival in scores])[plausible(ratios, alpha, len(rivals))]
    best = list(scores)[ratios.argmax()]
    return best, FittedSetting(
        name, rivals[best], max(0, values.min() - margin), values.max() + margin
    )


def _deck_candidates(sample: RivalSample, alpha: float) -> Iterator[Candidate]:
    declared, dice = sample.declared, sample.declared.dice
    own, house = declared.deck or NO_DECK, declared.no_sevens
    yield _with_repeat_weight(sample, own, alpha, None)

    cards = dice.combinations * own.copies
    draws = range(2, min(cards, MAX_RIVAL_CARDS) + 1)
    decks: dict[Rule, float] = {
        Deck(dice, replace(own, draw=draw), house=house): draw for draw in draws
    }
    best, setting = _best_setting(sample, "reshuffle point", decks, alpha)
    if best.deck and best.deck != own:
        candidate = _with_repeat_weight(sample, best.deck, alpha, setting)
        yield replace(candidate, penalty=candidate.penalty + float(np.log(len(draws))))

    one, two = dice.combinations, 2 * dice.combinations
    usual = own.draw if declared.deck else one
    shapes = {
        DeckShape(min(usual, one), 1, not own.per_seat),
        DeckShape(min(usual, one)),
        *(DeckShape(draw, 2, own.per_seat) for draw in (usual, 2 * usual, one, two) if draw <= two),
    }
    ordered = sorted(shapes, key=lambda shape: (shape.copies, shape.per_seat, shape.draw))
    others = [
        Deck(dice, shape, house=house) for shape in ordered if replace(shape, draw=own.draw) != own
    ]
    rule, score = max(sample.race(others).items(), key=lambda item: item[1].merit)
    yield Candidate(rule_name(rule), "deck", _deck_label(rule), score, rule, penalty=FITTED_PENALTY)


def _with_repeat_weight(
    sample: RivalSample, shape: DeckShape, alpha: float, draw: FittedSetting | None
) -> Candidate:
    """That deck with the repeat weight that suits the sample, a known one where it can."""
    plain = Deck(sample.declared.dice, shape, house=sample.declared.no_sevens)
    fitted = _fit_repeat_weight(sample, plain, alpha)
    known = [weight for weight in KNOWN_REPEAT_WEIGHTS if fitted.low <= weight <= fitted.high]
    weight = min(known, key=lambda one: abs(one - fitted.estimate), default=fitted.estimate)
    if draw and 1.0 in known:
        weight = 1.0
    rule = (
        Independent(plain.dice).with_no_sevens(plain.house)
        if (shape, weight) == (NO_DECK, 1)
        else replace(plain, repeat=weight)
    )
    if shape == (sample.declared.deck or NO_DECK) and isinstance(
        sample.declared.with_no_sevens(None), Deck | Independent
    ):
        kind, label, setting = (
            "repeat-weight",
            f"a repeat weight of {fitted.estimate:.2f}",
            fitted._replace(in_label=True),
        )
    else:
        kind = "reshuffle-point" if draw and sample.declared.deck else "deck"
        label, setting = _deck_label(rule), draw or fitted._replace(in_label=weight != 1)
    penalty = 0.0 if weight == 1 else FITTED_PENALTY
    gist = f"{REPEAT[1]} {weight > getattr(sample.declared, 'repeat', 1)}" * (
        kind == "repeat-weight"
    )
    score = sample.score(rule)
    return Candidate(rule_name(rule), kind, label, score, rule, setting, penalty, gist=gist)


def _fit_repeat_weight(sample: RivalSample, plain: Deck, alpha: float) -> FittedSetting:
    chances: Counter[float] = Counter()
    repeats = 0
    for batch in batches(sample.games, plain):
        last = batch.earlier(batch.replay.outcomes, 1)
        chance = batch.replay.chances[np.arange(len(last)), last]
        open_rolls = (last >= 0) & (batch.roll_days >= 0) & (chance < 1)
        repeats += int((batch.replay.outcomes == last)[open_rolls].sum())
        chances.update(dict(zip(*np.unique(chance[open_rolls], return_counts=True), strict=True)))
    values, times = np.array(sorted(chances.items())).reshape(-1, 2).T
    return fit_weight("repeat weight", repeats, values, times, alpha)


def _deck_label(rule: Rule) -> str:
    if not isinstance(rule, Deck):
        return "independent dice"
    label = f"a deck of {rule.cards} cards" + (" for each player" if rule.shape.per_seat else "")
    label += f", reshuffled after {rule.shape.draw}"
    return label + (f", with a repeat weight of {rule.repeat:.2f}" if rule.repeat != 1 else "")


def _colonist_candidates(
    sample: RivalSample, declared: ColonistBalanced, alpha: float
) -> Iterator[Candidate]:
    def candidate(label: str, rule: Rule, setting: FittedSetting | None = None) -> Candidate:
        score = sample.score(rule)
        name, gist = rule_name(rule), setting.name if setting else ""
        return Candidate(name, "colonist", label, score, rule, setting, FITTED_PENALTY, gist=gist)

    by_reduction: dict[Rule, float] = {replace(declared, reduction=float(x)): x for x in REDUCTIONS}
    rule, setting = _best_setting(sample, "reduction", by_reduction, alpha, margin=0.01)
    yield candidate(f"recent totals damped by {setting.estimate:.2f}", rule, setting)
    by_memory: dict[Rule, float] = {
        replace(declared, memory=rolls): rolls for rolls in range(1, 13)
    }
    rule, setting = _best_setting(sample, "memory", by_memory, alpha)
    yield candidate(
        f"a memory of {setting.estimate:.0f} rolls", rule, setting._replace(in_label=True)
    )
    flipped = replace(declared, share_sevens=not declared.share_sevens)
    yield candidate(f"sevens that are{'' if flipped.share_sevens else ' not'} shared out", flipped)
