"""The claims in a complaint, and whose rolls they are about."""

import re
from collections.abc import Iterator

from diceaudit.desk.proposal.text import FieldGuess, guess

_ONE = r"(?:an? )?(?:nat )?\d{1,3}s?"
_NO_FACE = r"(?![\w%]|[.:/]\d|[- ](?:times|rolls?|turns?|games?|rounds?|players?|cards?|sided|points?|min|sec|hours?|days?|weeks?|stars?|dice|of\b))"
_PARTS = {
    "FACES": rf"(?<![\w.])(?P<faces>{_ONE}(?:(?:-to-| to |-|, |,? or |,? and | nor |/){_ONE}){{0,5}}){_NO_FACE}",
    "PLURAL": r"(?<![\w.])(?P<faces>(?:nat )?\d{1,3}s(?:(?:, | or | and )(?:nat )?\d{1,3}s){0,5})\b",
    "FIGURE": r"(?<![\w.])(?P<figure>\d{1,6})",
    "TURNS": r"(?:straight |consecutive |whole )?(?:\d*d\d+ )?(?:rolls?|turns?|throws?|tries|goes)",
    "SPAN": r"(?:in|out of|over) (?:\w+ ){0,2}\d+(?: d\d+)?(?: (?:rolls|turns|throws|games))?\b",
    "NONE": r"\b(?:no|without|never|not|nobody|0)(?: (?:even|once|ever|has|had|have|been|seen?|roll\w*|g[eo]t\w*|thr[eo]wn?|hit|any|a single|1 single|1(?= \d))){0,6} ",
    "BOT": r"\b(?:bots?|computer|ai|cpu|machine)\b",
    "RIVAL": r"\b(?:opponents?|friend|other (?:players?|guy|side)|(?:every|some)(?:one|body) else|the others|he|she|they)\b",
    "BETTER": r"\b(?:better|luck\w*|higher|perfect|cheat\w*|favou?r\w*|needs?|advantage|all the good)\b",
    "MANY": r"\b(?:too many|so many|(?:way|far) more|more|lots of|a lot of|tons of|nothing but|only (?:ever )?(?:roll|get)|(?:always|keeps?|kept|constantly) (?:roll|get|throw)\w*)",
    "FEW": r"\b(?:too few|so few|fewer|less|not enough|(?:hardly|barely|rarely|seldom)(?: ever)?(?: (?:roll|get|see)s?)?(?: any)?)",
    "BEHIND": r"\b(?:behind|losing|trailing|last place|(?:am|'m|is) (?:ahead|winning|leading)|in the lead|the leader|rubber[- ]?band\w*|catch[- ]?up)\b",
    "PAUSE": r"\b(?:idl(?:e|es|ed|ing)|afk|inactive|(?:after|if|when\w*) (?:i |a )?(?:long |take a )?(?:wait|pause|break)\w*)\b",
    "…": r"[^.!?\n]{0,50}?",
}
# In order: what one pattern has read, no later one sees.
_PATTERNS = (
    ("FACES…PAUSE", "idle:{faces}"),
    ("PAUSE…FACES", "idle:{faces}"),
    ("PAUSE…(?:roll|dice)|(?:roll|dice)…PAUSE", "idle"),
    ("BEHIND…FACES", "trailing:{faces}"),
    ("PLURAL…BEHIND", "trailing:{faces}"),
    (r"(?:who|when|if|once|soon as)…BEHIND|rubber[- ]?band|react\w* to the score", "trailing"),
    ("(?:opening|first) (?:roll|throw)…FACES", "opening:{faces}"),
    ("(?:(?:opens?|starts?) (?:with|on)) FACES", "opening:{faces}"),
    ("FACES (?:on|as) (?:the|my|its) (?:opening|first) (?:roll|throw|turn)", "opening:{faces}"),
    ("opening (?:roll|throw)|wins? the (?:opening|first)|(?:always|never) (?:go\\w*|gets? to go|moves?) first", "opening"),
    (r"\bi (?:\w+ )?(?:NONE|FEW )doubles?\b", "doubles=few"),
    (r"\bi (?:\w+ )?MANY doubles\b", "doubles=many"),
    (r"(?:each|every) (?:roll|number|result)…(?:twice|doubled|repeat\w*)|(?:rolls?|numbers?|results?)…(?:doubled|duplicated|in pairs|twice (?:in a row|running))|duplicate (?:roll|result)", "doubled"),
    (r"\bdoubles\b|\bdouble \ds?\b|\ba double\b", "doubles"),
    ("FIGURE PLURAL (?:in a row|running|straight|back.to.back)", "streak:{faces}={figure}"),
    ("FIGURE (?:consecutive|straight) PLURAL", "streak:{faces}={figure}"),
    ("FACES(?: came(?: up)?| was rolled| rolled)? FIGURE (?:times|TURNS) (?:in a row|running|straight)", "streak:{faces}={figure}"),
    ("NONEFACES…FIGURE TURNS", "drought:{faces}={figure}"),
    ("FIGURE TURNS…NONEFACES", "drought:{faces}={figure}"),
    ("FACES (?:\\w+ )?(?:not|never) …FIGURE TURNS", "drought:{faces}={figure}"),
    ("FIGURE TURNS (?:to (?:get|roll|see)|for|before|until)(?: i got)? FACES", "drought:{faces}"),
    ("PLURAL (?:in a row|back.to.back)", "streak:{faces}"),
    (r"(?:streak|run)s? of PLURAL", "streak:{faces}"),
    (r"same (?:number|total|roll|thing)\b…(?:in a row|over and over|running|again and again)|(?<!losing )(?<!winning )\bstreak[sy]?\b", "streak"),
    (r"same (?:\w+ )?(?:rolls|sequence|dice|order|numbers|pattern)|(?:sequence|pattern|rolls)…repeat|identical (?:rolls|games)", "repeat"),
    (r"(?:all|most of) the 7s", "sevens"),
    # A claim's figure is for the whole record, so one for some other span is left out.
    ("FIGURE (?:of|out of) …TURNS (?:are|were|was|came up) FACES", "count:{faces}"),
    ("FIGURE PLURAL SPAN", "count:{faces}"),
    (r"FACES (?:[a-z]+ ){0,3}FIGURE times SPAN", "count:{faces}"),
    ("(?:(?:was|were|got|rolled) )FACES FIGURE times", "count:{faces}={figure}"),
    ("FACES (?:came(?: up)?|was rolled|rolled|showed up)(?: only)? FIGURE times", "count:{faces}={figure}"),
    ("FIGURE PLURAL", "count:{faces}={figure}"),
    ("(?:NONE|not )(?:too|so|that) many FACES", ""),
    ("FEW FACES", "count:{faces}=few"),
    ("MANY FACES", "count:{faces}=many"),
    (r"FACES (?:\w+ ){0,3}(?:too rare|rarely|hardly|barely|less often|not (?:\w+ ){0,3}enough)", "count:{faces}=few"),
    (r"FACES (?:\w+ ){0,4}(?:too (?:often|much|frequent)|more (?:often|than)|all the time|constantly)", "count:{faces}=many"),
    ("NONEFACES", "drought:{faces}"),
    (r"FACES (?:\w+ )?(?:never|not) (?:\w+ )?(?:c[oa]me|roll|show|appear|land|hit)\w*", "drought:{faces}"),
    (r"my (?:numbers|tiles|hexes|spots)…(?:never|not|hardly)|(?:no|any|fewer|few) (?:resources|cards)\b|starved", "luck"),
    ("BOT…BETTER|BETTER…BOT", "versus:bot"),
    ("RIVAL…BETTER|worse (?:rolls |dice )?than|favou?r…RIVAL", "versus"),
    (r"\b(?:chart|graph|histogram|distribution|bell curve)\b", "shape"),
)  # fmt: skip
_WHOSE = (
    (r"\b(?:nobody|anyone|anybody|we|whole table|all players)\b", "table"),
    (r"BOT|RIVAL|\b(?:its|his|her|their) (?:\S+ ){0,2}(?:rolls|hits|dice|attacks)\b", "others"),
    (r"\bmy (?:\w+ ){0,3}(?:rolls|dice|die|turns|throws|d\d+s?)\b|\bi(?:'ve)? (?:\w+ ){0,2}(?:roll|g[eo]t|thr[eo]w)\w*", "mine"),
)  # fmt: skip
_ABOUT_SOMEBODY = ("count", "drought", "streak")
_NO_COMPLAINT = re.compile(
    r"\b(?:no (?:problem|issue|complaint)|not (?:complaining|saying|about)|(?:are|is|seems?|looks?) "
    r"(?:fine|ok|okay|normal|fair)\b)"
)
_CLAUSE = re.compile(
    r"[!?\n;]+|\.(?!\d)|,? but | (?:and|while) (?=(?:i|we|he|she|it|they|my|the [a-z]+)\b)|, (?:and|while|yet) (?=[a-z]{2}|i )|, (?=(?:the|my|i) [a-z]+ (?:always|never))"
)
_WAIT = re.compile(r"\b(\d{1,4}|an?) (sec|min)")


def _compiled(table: tuple[tuple[str, str], ...]) -> list[tuple[re.Pattern[str], str]]:
    part = re.compile("|".join(_PARTS))
    return [(re.compile(part.sub(lambda name: _PARTS[name[0]], text)), to) for text, to in table]


_CLAIMS, _OWNERS = _compiled(_PATTERNS), _compiled(_WHOSE)


def find_claims(text: str) -> list[FieldGuess]:
    """`text` is `plain`. Whose rolls are meant is read from the first claim's own clause."""
    claims: dict[str, FieldGuess] = {}
    whose: list[FieldGuess] = []
    for clause in _CLAUSE.split(text):
        if _NO_COMPLAINT.search(clause):
            continue
        for claim, words in _claims_in(clause):
            claims.setdefault(claim, guess("claim", claim, words))
            if claim.startswith(_ABOUT_SOMEBODY):
                whose += _whose(clause)
    # "No 6s! No 6 for 20 turns!" is one claim.
    vague = {re.split(mark, claim)[0] for claim in claims for mark in ":=" if mark in claim}
    return [each for claim, each in claims.items() if claim not in vague] + whose[:1]


def _claims_in(clause: str) -> Iterator[tuple[str, str]]:
    unread = clause
    for pattern, form in _CLAIMS:
        for found in pattern.finditer(unread):
            parts = found.groupdict()
            claim = form.format_map(parts | {"faces": _faces(parts.get("faces") or "")})
            if claim.startswith("idle:") and (wait := _WAIT.search(clause)):
                length = int(wait[1]) if wait[1].isdigit() else 1
                claim += f"={length * (60 if wait[2] == 'min' else 1)}"
            if claim:
                yield claim, found[0]
        unread = pattern.sub(".", unread)


def _faces(words: str) -> str:
    """From "a 1 or a 20" to 1,20, and from "1s to 3s" to 1-3."""
    ranges = re.sub(r"s?(?:-to-| to |-)\D*", "-", words)
    return ",".join(dict.fromkeys(re.findall(r"\d+(?:-\d+)?", ranges)))


def _whose(clause: str) -> list[FieldGuess]:
    """Whoever is named first: "I roll more 1s than the bot" is about the player."""
    named = [(found, whose) for pattern, whose in _OWNERS if (found := pattern.search(clause))]
    named.sort(key=lambda each: each[0].start())
    return [guess("whose", whose, found[0]) for found, whose in named[:1]]
