import pytest

from diceaudit.errors import InputError
from diceaudit.rules import Dice
from diceaudit.sources.pasted import Pasted, parse_counts, parse_rolls


@pytest.mark.parametrize("text", ["6 8 7", "[6, 8, 7]", "6;8\n7\r\n", "6\u00a0\uff18\t3 + 4"])
def test_totals_however_they_are_pasted(text):
    assert parse_rolls(text, Dice()) == Pasted([6, 8, 7])


def test_faces_are_kept_only_if_every_roll_has_them():
    assert parse_rolls("3+4, 1+1", Dice()) == Pasted([7, 2], [(3, 4), (1, 1)])
    assert parse_rolls("1+2+3", Dice(3, 6)) == Pasted([6])


@pytest.mark.parametrize("item", ["13", "1", "six", "6.5", "-6", "3+7", "1+2+3", "3+", "9" * 5000])
def test_a_bad_roll_is_named_with_its_place(item):
    with pytest.raises(InputError, match=r"Roll 2 is .* Write totals from 2 to 12"):
        parse_rolls(f"6 {item}", Dice())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 " * 10, "10 counts were given. Give 11"),
        ("1 x" + " 1" * 9, "Count 2 is 'x'"),
        ("0 " * 11, "Every count is 0"),
    ],
)
def test_bad_counts(text, message):
    with pytest.raises(InputError, match=message):
        parse_counts(text, Dice())
