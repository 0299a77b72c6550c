"""The study as one document, and its gist for a terminal."""

from diceaudit import wording
from diceaudit.report.characters import visible
from diceaudit.report.document import Bullets, Contents, Document, Section
from diceaudit.study.completed.section import completed_section
from diceaudit.study.model import Study
from diceaudit.study.named_rules.section import measures_section, rules_section
from diceaudit.study.published.section import published_section, summary
from diceaudit.study.report.cells import ERROR, RATE
from diceaudit.study.sevens.section import sevens_section
from diceaudit.study.single_dice.section import single_dice_section
from diceaudit.study.trade_off.section import (
    choice_callout,
    choice_title,
    no_choice,
    pick_figures,
    picks,
    trade_off_section,
)


def study_document(study: Study) -> Document:
    return Document(
        "Dice design study",
        [
            summary(study),
            *choice_callout(study),
            Contents(depth=1),
            published_section(study),
            rules_section(study),
            trade_off_section(study),
            measures_section(study),
            sevens_section(study),
            completed_section(study),
            single_dice_section(study),
            _method(study),
        ],
        subtitle="How smooth each rule is, how easy it is to guess, and what else it changes",
    )


def study_text(study: Study) -> str:
    rows = [("Rule", "Error at 60 rolls", "Guess rate")] + [
        (visible(rule.rule), ERROR(rule.measures.error_at_60), RATE(rule.measures.guess_rate))
        for rule in study.rules
    ]
    width = max(len(name) for name, _, _ in rows)
    lines = [f"{name:<{width}}  {error:<17}  {guess}" for name, error, guess in rows]
    if choice := study.trade_off.choice:
        lines += [
            "",
            f"{choice_title(choice)}:",
        ]
        lines += [
            f"  {label}: {pick.rule} ({pick_figures(pick)})" for label, pick in picks(study, choice)
        ] or [f"  {no_choice(study)}"]
    return "\n".join(lines)


def _method(study: Study) -> Section:
    method = study.method
    return Section(
        "Method",
        [
            Bullets(
                [
                    "Exact figures come from counting cards, or from following every state that "
                    "a rule can reach.",
                    f"The rest come from {method.seeds} seeds, all drawn from seed {method.seed}. "
                    f"Each plays {wording.count(method.games_per_seed, 'game')} of {method.rolls} "
                    f"rolls for a named rule, and {wording.number(method.sweep_games_per_seed)} "
                    "games for any other. Standard errors are taken across seeds, and shown "
                    "rounded up where they are below the last digit.",
                    f"One figure counts as lower than another only if it is lower by "
                    f"{method.margin} standard errors. Comparisons cover the rules tried, and say "
                    "nothing of rules that were not.",
                    f"Where a rule depends on who rolls, {method.players} players take turns "
                    "unless a table says otherwise.",
                    "Smoother does not mean fairer. Independent dice favour nobody; these "
                    "measures describe how a game feels, and what a player could exploit.",
                ]
            )
        ],
    )
