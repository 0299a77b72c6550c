"""The game and the player that a complaint names."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from duckdb import DuckDBPyConnection

from diceaudit import wording
from diceaudit.desk.proposal.text import FieldGuess, guess
from diceaudit.store.mentions import games_named, players_named

LINK = re.compile(r"\b(?:https?://|www\.|[a-z0-9-]{1,63}\.[a-z]{2,12}/)[^\s<>\"]+", re.IGNORECASE)
MOST_NAMED = 3

_WORD = re.compile(r'"([^"\n]{1,60})"|(?=([A-Z]\w{1,30} [A-Z]\w{1,30}))|([^\s,;()<>\[\]"]+)')
_AFTER_A_LABEL = r"(?:[ _-]?(?:id|name|number|no\.?))?(?: is| was)?[ :=#/\"]*$"
_LABELS = {
    "game": rf"\b(?:games?|match|session|replay|table){_AFTER_A_LABEL}",
    "player": rf"\b(?:players?|users?|account|profile|name|nick|i am|i'm|as){_AFTER_A_LABEL}|@$",
    "opponent": r"\b(?:against|versus|vs\.?|opponent(?: is| was)?|to)(?: player)?[ :@\"]*$",
}


class IdMention(NamedTuple):
    word: str
    label: str
    """What the words before it call it, if anything."""
    linked: bool = False

    def could_be(self, field: str, stored: str) -> bool:
        """A store may well have a game 20 and a player "bot", which a sentence does not mean."""
        if self.label == "opponent" and field == "player":
            return False
        if self.label in ("game", "player") and self.word.isdigit():
            return self.label == field
        if self.label == field or self.linked:
            return True
        if self.word.isdigit():
            return len(self.word) > 4 or (len(self.word) == 4 and not self.word.endswith("00"))
        if self.word.isalpha():
            return len(self.word) > 2 and self.word == stored and not stored.islower()
        return len(self.word) > 3

    @property
    def looks_like_an_id(self) -> bool:
        return len(self.word) > 2 and any(map(str.isdigit, self.word))


def find_ids(text: str, store: DuckDBPyConnection | None) -> tuple[list[FieldGuess], list[str]]:
    """Only ids that the store holds are proposed. The remarks tell of the rest."""
    mentions = list(dict.fromkeys(_mentions(text)))
    words = sorted({mention.word.lower() for mention in mentions})
    guesses, remarks = [], []
    for field, lookup in (("game", games_named), ("player", players_named)):
        held: dict[str, list[str]] = {}
        for stored in lookup(store, words) if store else ():
            held.setdefault(stored.lower(), []).append(stored)
        found = [
            stored
            for mention in sorted(mentions, key=lambda mention: mention.label != field)
            for stored in sorted(held.get(mention.word.lower(), ()), key=mention.word.__ne__)
            if mention.could_be(field, stored)
        ]
        found = list(dict.fromkeys(found))
        unknown = [each.word for each in mentions if each.label == field and each.looks_like_an_id]
        if found:
            guesses.append(guess(field, found[0]))
        elif unknown:
            lacking = "the store does not hold it" if store else "this desk has no stored games"
            remarks.append(f"It names the {field} “{unknown[0][:80]}”, but {lacking}.")
        if others := [f"“{each}”" for each in found[1 : 1 + MOST_NAMED]]:
            remarks.append(f"It also names the {field} {wording.listing(others)}.")
    return guesses, remarks


def _mentions(text: str) -> Iterator[IdMention]:
    for link in LINK.findall(text):
        parts = re.split(r"[/?&=#]+", link.rstrip(".,;:!?)]'").split("://")[-1])
        for before, part in pairwise(map(unquote, parts)):
            label = _label(before[-30:])
            # A session's game is SESSION/KIND, and a file's is its name without the suffix.
            for word in (part, part.rpartition(".")[0]):
                yield IdMention(word, label, linked=len(word) > 2)
            yield IdMention(f"{before}/{part}", "", linked=True)
    text = LINK.sub(" ", text)
    for found in _WORD.finditer(text):
        word, before = found[found.lastindex or 0], text[max(0, found.start() - 30) : found.start()]
        joined = re.match(r"(\w*[:=#@])(.+)", word)
        if joined:
            yield IdMention(_bare(joined[2]), _label(before + joined[1]))
        yield IdMention(_bare(word), _label(before))


def _bare(word: str) -> str:
    return word.strip(".:!?'*`").removesuffix("'s")


def _label(before: str) -> str:
    labels = (name for name in reversed(_LABELS) if re.search(_LABELS[name], before, re.IGNORECASE))
    return next(labels, "")
