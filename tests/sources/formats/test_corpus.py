import json

import numpy as np

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.positions import decode
from diceaudit.sources.formats.parsing import CATAN_DICE
from diceaudit.sources.formats.production import INCOME_CHECK
from tests.sources.formats.reading import fact_values, read, unpacked


def on_the_total_rolled(table, which):
    rolls = Rolls(table)
    return getattr(decode(rolls, CATAN_DICE), which)[np.arange(len(rolls)), :, rolls.totals - 2]


def test_colonist_income_and_blocked_cards_equal_the_end_screen(corpus, tmp_path):
    for packed in (corpus / "colonist-replays").iterdir():
        path = unpacked(packed, tmp_path)
        result, data = read(path), json.loads(path.read_bytes())["data"]
        ending, colours = data["eventHistory"]["endGameState"], list(map(str, data["playOrder"]))
        assert result.examined(INCOME_CHECK) == len(result.game.totals)
        assert list(on_the_total_rolled(result.table, "paid").sum(axis=0)) == [
            ending["resourceStats"][colour]["rollingIncome"] for colour in colours
        ]
        assert list(on_the_total_rolled(result.table, "blocked").sum(axis=0)) == [
            ending["activityStats"][colour]["resourceIncomeBlocked"] for colour in colours
        ]
        assert ending["players"][colours[result.game.winner - 1]]["rank"] == 1
        assert result.game.takes_turns


def test_catanova_income_includes_both_kinds_of_shortage(corpus, tmp_path):
    result = read(unpacked(corpus / "catanova" / "sample.sqlite.gz", tmp_path))
    assert (result.examined(INCOME_CHECK), result.failures) == (184, [])
    claimants = (on_the_total_rolled(result.table, "withheld") > 0).sum(axis=1)
    assert 1 in claimants
    assert claimants.max() > 1
    actors = {value for game in result.games for value in fact_values(game, "roller")}
    assert actors == {"person", "bot", "timer"}


def test_only_the_soclog_excerpt_is_broken(corpus):
    games = {path.stem: read(path).game for path in (corpus / "jsettlers-soclog").iterdir()}
    assert [name for name, game in games.items() if not game.takes_turns] == ["sample"]
    unfinished = {name for name, game in games.items() if not game.completed}
    assert unfinished == {"sample", "big-sample-s2-league5-game0"}
