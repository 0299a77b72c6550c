"""Runs the whole study."""

from collections.abc import Callable, Sequence

from diceaudit.rules import parse_rule
from diceaudit.store.study import StoredGames
from diceaudit.study.findings.completed import study_completed
from diceaudit.study.findings.measures import Trials, study_rule, study_sevens
from diceaudit.study.findings.model import Method, Study
from diceaudit.study.findings.published import design_article, single_dice_article
from diceaudit.study.findings.request import Named
from diceaudit.study.findings.single_dice import LONG_RUN, SIDES, study_single_die
from diceaudit.study.findings.trade_off import SWEEPS, Sweeps, study_trade_off
from diceaudit.study.measures.plan import (
    MARGIN,
    PLAYERS,
    ROLLS,
    RUN_ROLLS,
    STREAK,
    USUAL_LENGTHS,
    Plan,
)

OWN_DECKS = {"balanced": "deck:draw=24,scope=player", "full-deck": "deck:scope=player"}
"""Shared decks, and the same with one for each player."""


def run_study(
    named: Sequence[Named],
    plan: Plan,
    *,
    max_guess_rate: float | None = None,
    stored: StoredGames | None = None,
    sweeps: Sweeps = SWEEPS,
    announce: Callable[[str], object] = lambda stage: None,
) -> Study:
    trials = Trials(plan, [each.rule for each in named])
    announce("Measuring the rules")
    rules = [study_rule(each, trials[each.rule]) for each in named]
    published = [design_article(trials), single_dice_article(trials)]
    announce("Sweeping the settings")
    trade_off = study_trade_off(rules, trials, max_guess_rate, sweeps)
    announce("Counting sevens by seat")
    seated = {each.name: each.rule for each in named if each.rule.dice.has_robber}
    seated |= {name: parse_rule(name) for name in OWN_DECKS.values()}
    sevens = [study_sevens(name, trials[rule]) for name, rule in seated.items()]
    announce("Trying single dice")
    single_dice = [study_single_die(sides, trials) for sides in SIDES]
    if stored:
        announce("Comparing completed games")
    return Study(
        method=Method(
            seed=plan.seed,
            seeds=plan.seeds,
            games_per_seed=plan.games,
            sweep_games_per_seed=plan.lighter.games,
            rolls=ROLLS,
            players=PLAYERS,
            usual_lengths=(USUAL_LENGTHS[0], USUAL_LENGTHS[-1]),
            run_rolls=RUN_ROLLS,
            streak_length=STREAK,
            long_run=LONG_RUN,
            margin=MARGIN,
        ),
        published=published,
        rules=rules,
        trade_off=trade_off,
        sevens=sevens,
        completed=stored and study_completed(stored, named, plan),
        single_dice=single_dice,
    )
