"""A complaint, made plain enough for a few patterns to read."""

import re
import unicodedata

from pydantic import BaseModel

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_UNITS.split())}
_VALUES |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
_NUMBER_WORD = re.compile(
    rf"\b(?:({_TENS.replace(' ', '|')})[- ](?=(?:{'|'.join(_UNITS.split()[1:10])})\b))?"
    rf"({'|'.join(_VALUES)})(e?s)?\b"
)
_RESPELT = {
    r"\bno[- ]one\b(?! (?:in|for) (?!the|my|our|this))": "nobody",
    r"\b(this|that|which|every|any|some|last|next|the|only) one\b(?! of)": r"\1 thing",
    r"\btwenties\b": "20s",
    r"\b(?:a|one) hundred\b": "100",
    r"\ba dozen\b": "12",
    r"\bsnake[- ]?eyes\b": "2s",
    r"\bboxcars\b": "12s",
    r"\b(?:crit(?:ical)? (?:fail|miss)\w*|fumbles?)\b": "nat 1s",
    r"\bcrit(?:s|ical hits?)?\b": "nat 20s",
    r"\bnat(?:ural)?[- ]?(?=\d|ones?\b|twenty)": "nat ",
    r"(?<=\d)'s\b": "s",
    r"(?<![\d,])([1-9]\d{0,2}),(\d00)\b(?!,\d)": r"\1\2",
    r"\b(do|does|did|is|was|has|have|had|ca|wo|could)n'?t\b": r"\1 not",
}
_QUOTED = 70


class FieldGuess(BaseModel):
    field: str
    value: str
    words: str = ""
    """What it was read from."""


def guess(field: str, value: str, words: str = "") -> FieldGuess:
    words = " ".join(words.split())
    shown = words if len(words) <= _QUOTED else f"{words[:_QUOTED]}…"
    return FieldGuess(field=field, value=value, words=shown)


def tidied(complaint: str) -> str:
    text = unicodedata.normalize("NFKC", complaint.encode(errors="replace").decode())
    text = text.translate(str.maketrans("’“”–−", '\'""--', "\u200b\ufeff\r\0"))
    return re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", text)


def plain(text: str) -> str:
    """In small letters, with numbers as digits: "Twenty-five sixes" becomes "25 6s"."""
    text = text.lower()
    for pattern, respelt in _RESPELT.items():
        text = re.sub(pattern, respelt, text)
    return _NUMBER_WORD.sub(
        lambda found: f"{_VALUES.get(found[1], 0) + _VALUES[found[2]]}{'s' * bool(found[3])}", text
    )
