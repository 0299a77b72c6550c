import pytest

from diceaudit.errors import InputError
from diceaudit.rules import parse_rule
from diceaudit.study.request import DEFAULT_RULES, named_rules, parse_guess_limit


def test_rules_are_added_once_and_may_be_named():
    rules = named_rules(["balanced", "deck:draw=9", "deck:draw=9", "House rule = deck:draw=9"])
    assert [each.name for each in rules] == [*DEFAULT_RULES, "deck:draw=9", "House rule"]
    assert [each.name for each in rules if each.own] == ["balanced", "deck:draw=9", "House rule"]
    assert rules[-1].rule == parse_rule("deck:draw=9")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["deck:draw=99"], "from 1 to 36"),
        (["draw=18"], "options follow a colon"),
        (["=balanced"], "the name before ="),
        (["a\udcff=balanced"], "printable"),
        (["flat=balanced"], "already a rule"),
        (["a=flat", "a=balanced"], "Two rules are named 'a'"),
    ],
)
def test_unclear_rules_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        named_rules(given)


@pytest.mark.parametrize("text", ["0.2", "20%", " 20 % "])
def test_a_limit_is_a_fraction_or_a_percentage(text):
    assert parse_guess_limit(text) == 0.2


@pytest.mark.parametrize("text", ["20", "0", "-1", "nan", "120%", "low", ""])
def test_other_limits_are_refused(text):
    with pytest.raises(InputError, match="or 20%"):
        parse_guess_limit(text)
