"""Runs the whole study."""

from collections.abc import Callable, Sequence

from diceaudit.rules import parse_rule
from diceaudit.store.study import StoredGames
from diceaudit.study.completed.findings import study_completed
from diceaudit.study.measures.measured_rule import MeasuredRules
from diceaudit.study.model import Method, Study
from diceaudit.study.named_rules.findings import study_rule
from diceaudit.study.plan import MARGIN, PLAYERS, ROLLS, RUN_ROLLS, STREAK, USUAL_LENGTHS, StudyPlan
from diceaudit.study.published.findings import design_article, single_dice_article
from diceaudit.study.request import NamedRule
from diceaudit.study.sevens.findings import OWN_DECKS, study_sevens
from diceaudit.study.single_dice.findings import LONG_RUN, SIDES, study_single_die
from diceaudit.study.trade_off.findings import SWEEPS, Sweeps, study_trade_off


def run_study(
    named: Sequence[NamedRule],
    plan: StudyPlan,
    *,
    max_guess_rate: float | None = None,
    stored: StoredGames | None = None,
    sweeps: Sweeps = SWEEPS,
    announce: Callable[[str], object] = lambda stage: None,
) -> Study:
    measured_rules = MeasuredRules(plan, [each.rule for each in named])
    announce("Measuring the rules")
    rules = [study_rule(each, measured_rules[each.rule]) for each in named]
    published = [design_article(measured_rules), single_dice_article(measured_rules)]
    announce("Sweeping the settings")
    trade_off = study_trade_off(rules, measured_rules, max_guess_rate, sweeps)
    announce("Counting sevens by seat")
    seated = {each.name: each.rule for each in named if each.rule.dice.has_robber}
    seated |= {name: parse_rule(name) for name in OWN_DECKS.values()}
    sevens = [study_sevens(name, measured_rules[rule]) for name, rule in seated.items()]
    announce("Trying single dice")
    single_dice = [study_single_die(sides, measured_rules) for sides in SIDES]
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
