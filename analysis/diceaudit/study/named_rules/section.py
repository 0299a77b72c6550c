"""The named rules, measure by measure."""

from collections.abc import Callable, Sequence

from diceaudit.report import plots
from diceaudit.report.document import (
    Code,
    Column,
    Definitions,
    Figure,
    Inline,
    Paragraph,
    Section,
    Table,
)
from diceaudit.study.measures.estimates import Series
from diceaudit.study.model import Study
from diceaudit.study.named_rules.findings import StudiedRule
from diceaudit.study.report.cells import CHANCE, RATE, SIMULATED_NOTE, columns
from diceaudit.study.report.lines import rule_lines
from diceaudit.study.request import EVENT_DECK

RULES_ABREAST = 4


def rules_section(study: Study) -> Section:
    shortest, longest = study.method.usual_lengths
    return Section(
        "The rules compared",
        [
            Definitions(
                [
                    (
                        "Histogram error",
                        "How lumpy a game’s chart is: the share of its rolls that would have to "
                        "move for the totals to match their targets. The usual error averages it "
                        f"over games of {shortest} to {longest} rolls.",
                    ),
                    (
                        "Guess rate",
                        "How often a player who knows the rule and remembers every roll names the "
                        f"next total, over {study.method.rolls} rolls.",
                    ),
                ]
            ),
            _table(
                study, "Smoothness and predictability", "error_at_60", "guess_rate", "usual_error"
            ),
            Table(
                "What each rule does",
                ["Rule", "How it works"],
                [[Code(rule.rule), _description(rule)] for rule in study.rules],
            ),
        ],
    )


def measures_section(study: Study) -> Section:
    return Section(
        "What each rule feels like",
        [_smoothness(study), _predictability(study), _shares(study), _runs(study)],
    )


def _description(rule: StudiedRule) -> list[Inline]:
    text: list[Inline] = [] if rule.rule == rule.canonical else [Code(rule.canonical), ". "]
    text.append(rule.description)
    if rule.canonical == EVENT_DECK:
        text.append(" This is the usual reading of the tabletop event deck, and is unconfirmed.")
    if not rule.comparable:
        text.append(" It aims at other shares than two dice do, so it is in the tables only.")
    return text


def _table(study: Study, title: str, *fields: str) -> Table:
    return Table(
        title,
        ["Rule", *columns(*fields)],
        [
            [Code(rule.rule), *(getattr(rule.measures, field) for field in fields)]
            for rule in study.rules
        ],
        note=SIMULATED_NOTE,
    )


def _each(
    study: Study, series: Callable[[StudiedRule], Series | None]
) -> Sequence[tuple[str, Series | None]]:
    return [(rule.rule, series(rule)) for rule in study.rules if rule.comparable]


def _smoothness(study: Study) -> Section:
    panels = [
        rule_lines(
            _each(study, lambda rule: rule.error_by_length),
            title="The whole game so far",
            across="Rolls",
            first=12,
        )
    ]
    for window in study.rules[0].rolling_error:
        named = [(rule.rule, rule.rolling_error[window]) for rule in study.rules if rule.comparable]
        panels.append(rule_lines(named, title=f"The last {window} rolls", across="Rolls"))
    return Section(
        "Smoothness",
        [
            Figure(
                "Histogram error as a game goes on",
                panels,
                "Players remember the last few rounds, not the whole game. A deck’s window is "
                "smoothest when it lies inside one deck, and lumpier when it spans a reshuffle. "
                "Over a dozen rolls, the rules differ much less.",
                "Histogram error by roll, for the whole game and for three rolling windows.",
            )
        ],
    )


def _predictability(study: Study) -> Section:
    panels = [
        rule_lines(
            _each(study, series),
            title=title,
            across=across,
            show=plots.percent_tick,
            limits=(0.1, 0.5),
        )
        for series, title, across in (
            (lambda rule: rule.guess_by_place, "By place in the deck", "Card"),
            (lambda rule: rule.guess_by_roll, "By roll of the game", "Roll"),
        )
    ]
    return Section(
        "Predictability",
        [
            Figure(
                "The best guess at the next total",
                panels,
                "A card counter gains little early in a deck and a great deal from its last few "
                "cards, which an early reshuffle takes away. Plain decks share one curve, each as "
                "far as its draw. A full deck’s runs off the top: its last card is certain.",
                "Guess rate by place in the deck and by roll.",
            ),
            _table(
                study,
                "The share of rolls on which a player could know something",
                "guess_rate",
                "some_impossible",
                "next_certain",
            ),
        ],
    )


def _shares(study: Study) -> Section:
    rules = [rule for rule in study.rules if rule.comparable]
    drifting = [rule for rule in rules if rule.measures.off_target.value]
    dueness = next(rule for rule in rules if rule.canonical == "dueness")
    return Section(
        "Shares and repeats",
        [
            Paragraph(
                "Plain decks give every total exactly its share. Rules that react to the last "
                f"rolls need not: dueness gives {RATE.bare(dueness.shares.values[0])} twos where "
                f"two dice give {RATE.bare(dueness.target[0])}."
            ),
            *(
                _share_table(study, drifting[first : first + RULES_ABREAST])
                for first in range(0, len(drifting), RULES_ABREAST)
            ),
            _table(
                study,
                "Rolls that land off target over many games, and that repeat the last total",
                "off_target",
                "repeat_rate",
            ),
        ],
    )


def _share_table(study: Study, rules: Sequence[StudiedRule]) -> Table:
    return Table(
        f"Each total’s share of {study.method.rolls} rolls, where a rule misses its target",
        ["Total", Column("Target", RATE.bare), *(Column(rule.rule, RATE) for rule in rules)],
        [
            [str(total), target, *(rule.shares.at(total) for rule in rules)]
            for total, target in enumerate(rules[0].target, rules[0].shares.first)
        ],
    )


def _runs(study: Study) -> Section:
    method, usual = study.method, study.rules[0]
    others = "".join(
        f" For {rule.rule}, it is {rule.drought_length} without a {rule.drought_total}."
        for rule in study.rules
        if rule.dice != usual.dice
    )
    return Section(
        "Droughts and streaks",
        [
            Paragraph(
                f"In games of {method.run_rolls} rolls. A drought is {usual.drought_length} or "
                f"more rolls without a {usual.drought_total}.{others} A streak is any total "
                f"{method.streak_length} times running. A deck does not end droughts: the cards "
                "left unseen in one deck can come late in the next."
            ),
            Table(
                "Droughts and streaks",
                [
                    "Rule",
                    *columns("drought"),
                    Column("Droughts that cross a reshuffle", CHANCE),
                    *columns("streak"),
                ],
                [
                    [
                        Code(rule.rule),
                        rule.measures.drought,
                        rule.droughts_across_reshuffle,
                        rule.measures.streak,
                    ]
                    for rule in study.rules
                ],
            ),
        ],
    )
