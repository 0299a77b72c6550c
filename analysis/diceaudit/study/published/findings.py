"""The two articles' figures, each set against a fresh calculation."""

import math
from dataclasses import replace
from typing import Literal

from diceaudit.finding import Finding
from diceaudit.rules import parse_rule
from diceaudit.rules.base import Floats
from diceaudit.stats.odds import event_odds, streak_odds
from diceaudit.study.measures.estimates import Measure
from diceaudit.study.measures.measured_rule import MeasuredRules
from diceaudit.study.plan import MARGIN
from diceaudit.study.single_dice.findings import long_run
from diceaudit.study.single_dice.shuffles import count_orders, position_chances

ARTICLE_GAMES = 10_000
ARTICLE_ROUNDING = 0.00005
UNLABELLED = "value"
"""The key in `reproduced` of a figure that needs no label."""
RECONSTRUCTED = "With the reconstructed setting."

Unit = Literal["share", "number"]


class PublishedClaim(Finding):
    statement: str
    published: str
    reproduced: dict[str, Measure]
    """Each figure behind the reproduction, by what it is."""
    unit: Literal["share", "number"]
    outcome: Literal["agrees", "differs", "computed"]
    """`computed` where the article gives no figure."""
    reason: str = ""


class Article(Finding):
    title: str
    claims: list[PublishedClaim]


def design_article(measured_rules: MeasuredRules) -> Article:
    """Its figures came from one simulation, so each is allowed that simulation's error."""

    def claim(
        rule: str, what: str, published: float, unit: Unit, ours: Floats, simulated: Floats
    ) -> PublishedClaim:
        measure = Measure.of(ours)
        theirs = simulated.std(ddof=1) * math.sqrt(measured_rules.plan.games / ARTICLE_GAMES)
        allowed = MARGIN * math.hypot(theirs, measure.standard_error or 0)
        gap = abs(measure.value - published)
        agrees = gap <= ARTICLE_ROUNDING + allowed
        reasons = [RECONSTRUCTED] if rule == "dueness" else []
        if gap > ARTICLE_ROUNDING:
            side = "within" if agrees else "beyond"
            reasons.append(f"The gap is {side} the error of a {ARTICLE_GAMES:,}-game simulation.")
        return PublishedClaim(
            statement=f"{rule.capitalize()}: {what}",
            published=f"{published:.2%}" if unit == "share" else f"{published:.4f}",
            reproduced={UNLABELLED: measure},
            unit=unit,
            outcome="agrees" if agrees else "differs",
            reason=" ".join(reasons),
        )

    claims = []
    for rule, error, guess in (
        ("independent", 0.1565, 0.1667),
        ("balanced", 0.1012, 0.1913),
        ("dueness", 0.0352, 0.2992),
    ):
        ours = measured_rules[rule]
        played = replace(ours, simulate_all=True) if len(ours.error_at()) == 1 else ours
        claims += [
            claim(rule, "error at 60 rolls", error, "number", ours.error_at(), played.error_at()),
            claim(rule, "guess rate", guess, "share", ours.guess_rate, played.guess_rate),
        ]
    twos = measured_rules["dueness"].by_roll.shares[:, :, 0].mean(axis=1)
    claims.append(claim("dueness", "share of twos", 0.0297, "share", twos, twos))
    at_36, at_60 = (float(measured_rules["full-deck"].error_at(rolls)[0]) for rolls in (36, 60))
    claims += [
        _exact("Full deck: error at 36 rolls", "zero", {UNLABELLED: at_36}, "number", at_36 == 0),
        _exact(
            "Full deck: error at 60 rolls", "not zero", {UNLABELLED: at_60}, "number", at_60 > 0
        ),
    ]
    return Article(title="How we designed our dice", claims=claims)


def single_dice_article(measured_rules: MeasuredRules) -> Article:
    return Article(
        title="Fairly unfair dice", claims=[*_fair_dice(), *_bags(measured_rules), *_shuffles()]
    )


def _fair_dice() -> list[PublishedClaim]:
    ones = streak_odds("independent:dice=d20", total=1, length=2, rolls=180).value
    shortcut = event_odds(p=1 / 400, trials=180).value
    means = {}
    for dice in ("d20", "2d10", "3d6"):
        rule = parse_rule(f"independent:dice={dice}")
        means[dice] = float(rule.target @ rule.dice.totals)
    return [
        _exact(
            "Two 1s running on a d20, in 180 rolls",
            "36%",
            {UNLABELLED: ones, "by its shortcut": shortcut},
            "share",
            round(ones, 2) == 0.36,
            "The article treats pairs of rolls as independent, but they overlap.",
        ),
        _exact(
            "A 0.2% drop within 100 tries",
            "left to the reader",
            {UNLABELLED: event_odds(p=0.002, trials=100).value},
            "share",
            None,
        ),
        _exact(
            "Means of a d20, 2d10 and 3d6",
            "all 10.5",
            means,
            "number",
            all(math.isclose(mean, 10.5) for mean in means.values()),
            "Each d10 averages 5.5.",
        ),
    ]


def _bags(measured_rules: MeasuredRules) -> list[PublishedClaim]:
    repeats = float(long_run(measured_rules["deck:dice=d4"].by_roll.repeats).sum())
    coin = measured_rules["deck:dice=d2"].by_roll
    heads, twice = (float(long_run(each)[0, 0]) for each in (coin.shares, coin.repeats))
    odds = (heads - twice) / twice
    thrice = streak_odds("deck:dice=d2", total=1, length=3, rolls=100).value
    sixteenth = math.isclose(repeats, 1 / 16)
    return [
        _exact(
            "A d4 bag repeats its last draw", "1 in 16", {UNLABELLED: repeats}, "share", sixteenth
        ),
        _exact(
            "A coin bag: HT for each HH", "3", {UNLABELLED: odds}, "number", math.isclose(odds, 3)
        ),
        _exact("A coin bag gives HHH", "never", {UNLABELLED: thrice}, "share", thrice == 0),
    ]


def _shuffles() -> list[PublishedClaim]:
    ratio, two_first = {}, {}
    for label, shuffle in (("as written", "naive"), ("one swap fewer", "naive-short")):
        orders = count_orders(shuffle, 4)
        ratio[label] = orders[2, 3, 4, 1] / orders[1, 4, 2, 3]
        two_first[label] = float(position_chances(shuffle, 4)[1, 0])
    literal, intended = count_orders("sattolo", 4), count_orders("fisher-yates", 4)
    early = "The article’s figure fits a loop that stops one position early, not its pseudocode."
    return [
        _exact(
            "Naive shuffle of 1234: 2341 for each 1423",
            "about 5",
            ratio,
            "number",
            round(ratio["as written"]) == 5,
            early,
        ),
        _exact(
            "Naive shuffle of 1234: 2 comes first",
            "about 33%",
            two_first,
            "share",
            round(two_first["as written"], 2) == 0.33,
            early,
        ),
        _exact(
            "Its Fisher-Yates shuffle: orders of 1234 reached",
            "all 24, evenly",
            {"as written": len(literal), "with self-swaps": len(intended)},
            "number",
            len(literal) == 24 and len(set(literal.values())) == 1,
            "Read literally, no position may swap with itself, which is Sattolo’s shuffle.",
        ),
    ]


def _exact(
    statement: str,
    published: str,
    values: dict[str, float],
    unit: Unit,
    agrees: bool | None,
    reason: str = "",
) -> PublishedClaim:
    return PublishedClaim(
        statement=statement,
        published=published,
        reproduced={label: Measure(value=value) for label, value in values.items()},
        unit=unit,
        outcome="computed" if agrees is None else "agrees" if agrees else "differs",
        reason=reason,
    )
