"""The rolls or counts that a complaint quotes, and the dice that it speaks of."""

import re

from diceaudit.desk.proposal.text import FieldGuess, guess

_ROLL = r"(?:\d{1,3}(?:\+\d{1,3})+|[1-6]-[1-6]|0|-?[1-9]\d{0,8})(?: \(chosen\))?"
_RUN = re.compile(
    rf"(?<![\w+/-])(?<!\d[.:]){_ROLL}(?:(?:[\s,;|]{{1,3}}|,? (?:and then|and|then) ){_ROLL}"
    r"(?![\w%+/-]|[.:]\d| (?:times|rolls|turns|games)))+"
)
_TALLY = r"(\d{1,3})s? ?(?::|=|->) ?(\d{1,9})(?: times|x)?"
_TALLIES = re.compile(rf"(?<![\w:]){_TALLY}(?:[\s,;|]{{1,3}}{_TALLY}){{3,}}")
_SAYS_COUNTS = re.compile(r"\b(counts?|histogram|chart|graph|distribution|stats|screen|tally)\b")
_SAYS_ROLLS = re.compile(r"\b(rolled|rolls|threw|got|went)\W*(were|was)?\W*$")
_DIE = re.compile(r"\b1?d(\d{1,3})s?\b|\b(\d{1,3})[- ]sided\b|\bnat (?:1|20)s?\b")
_RULE = re.compile(
    r"\bbackgammon\b|\bbalanced(?= dice| mode)|\b(?!2d6\b|1d)\d+d(?:f|\d+)(?:k[hl]\d)?\b"
)
FEWEST_ROLLS = 4
"""Or one fewer, if they are alike or follow a word such as "rolled"."""


def find_dice(text: str) -> list[FieldGuess]:
    if rule := _RULE.search(text):
        return [guess("rule", rule[0].replace("df", "dF"))]
    # A die that is named counts for more than one that "nat 1" implies.
    die = min(_DIE.finditer(text), key=lambda found: not found.lastindex, default=None)
    return [guess("die", f"d{die[1] or die[2] or 20}", die[0])] if die else []


def find_record(text: str, sides: int | None) -> tuple[FieldGuess | None, str]:
    """Also the text without it, so that its numbers are not taken for part of a claim."""
    totals = range(1, sides + 1) if sides else range(2, 13)
    if table := _TALLIES.search(text):
        counts = {int(total): count for total, count in re.findall(_TALLY, table[0])}
        if not counts.keys() <= set(totals):
            totals = range(min(counts), max(counts) + 1)
        written = " ".join(counts.get(total, "0") for total in totals)
        return guess("counts", written, table[0]), text.replace(table[0], ".")
    run = max(_RUN.finditer(text), key=lambda found: len(found[0]), default=None)
    if run is None:
        return None, text
    items, before = re.findall(_ROLL, run[0]), text[max(0, run.start() - 60) : run.start()]
    says_rolls = _SAYS_ROLLS.search(before)
    if len(items) < FEWEST_ROLLS - bool(says_rolls or len(set(items)) == 1):
        return None, text
    counted = len(items) == len(totals) and all(map(str.isdigit, items))
    unrollable = counted and any(int(item) not in totals for item in items) and "0" in items
    are_counts = unrollable or (counted and _SAYS_COUNTS.search(before) and not says_rolls)
    written = re.sub(r"(?<=\d)-", "+", " ".join(items))
    return guess("counts" if are_counts else "rolls", written), text.replace(run[0], ".")
