"""Real records, against what their authors published."""

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from diceaudit.rules import parse_rule
from diceaudit.sources.contract import Hints
from diceaudit.sources.discover import find_files
from diceaudit.sources.read import read_file
from diceaudit.verdict.memory import audit_games

D6, D20 = "independent:dice=d6", "independent:dice=d20"
CHESSEX = "dicehistogram/151023d20chessexgeminicoppersteel"


def read(paths, rule):
    hints = Hints(dice=parse_rule(rule).dice)
    return pa.concat_tables(r.games for file in find_files(paths) for r in read_file(file, hints))


def audited(corpus, rule, *names):
    return audit_games(read([corpus / name for name in names], rule), rule).cohorts[0]


def test_colonist_follows_its_own_rule_and_not_the_plain_deck(corpus):
    games = read([corpus / "colonist-replays"], "balanced")
    games = games.filter(pc.field("mode") == "colonist-balanced")
    (own,), (plain,) = (audit_games(games, r).cohorts for r in ("colonist-balanced", "balanced"))
    assert (own.games, own.rolls, own.verdict) == (92, 6861, "consistent")
    assert (plain.verdict, plain.best_fit) == ("inconsistent", "colonist-balanced")


@pytest.mark.parametrize(
    ("name", "rule", "published"),
    [
        (
            "wolf-two-dice",
            "independent",
            {
                "The first die's faces follow the rule": 94.19,
                "The second die's faces follow the rule": 270.96,
                "The ordered pairs follow the rule": 382.88,
                "The two dice are independent": 18.76,
            },
        ),
        ("labby", D6, {"The faces follow the rule": 24.73}),
        ("izbicki", D6, {"The faces follow the rule": 31.62}),
    ],
)
def test_classical_tests_give_the_published_values(corpus, name, rule, published):
    cohort = audited(corpus, rule, f"published-tables/{name}.csv")
    found = {test.hypothesis: round(test.statistic, 2) for test in cohort.fit.classical}
    assert published.items() <= found.items()


def test_biased_dice_are_inconsistent(corpus):
    assert (
        audited(corpus, "independent", "published-tables/wolf-two-dice.csv").verdict
        == "inconsistent"
    )
    d20 = audited(corpus, D20, CHESSEX)
    assert (d20.verdict, round(d20.fit.classical[0].p_value, 6)) == ("inconsistent", 0.000007)


def test_ordinary_dice_are_consistent(corpus):
    box = audited(corpus, D6, "dicehistogram/160117catanredd6", "dicehistogram/160117catanyellowd6")
    assert [box.verdict, *(die.verdict for die in box.each_die)] == ["consistent"] * 3
    assert sorted(round(die.classical.p_value, 2) for die in box.each_die) == [0.49, 0.90]
    tallied = audited(corpus, "independent", "colonist-4p-tallies")
    assert (tallied.games, tallied.verdict) == (934, "consistent")
    assert round(tallied.fit.classical[0].statistic, 2) == 9.83
