"""Puts the guesses together, so that they make a request that can be answered."""

import re

from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from diceaudit.desk.limits import MOST_CLAIMS
from diceaudit.desk.proposal.claims import find_claims
from diceaudit.desk.proposal.ids import LINK, find_ids
from diceaudit.desk.proposal.record import find_dice, find_record
from diceaudit.desk.proposal.text import FieldGuess, plain, tidied
from diceaudit.errors import InputError
from diceaudit.tickets.claims.registry import parse_claim

MOST_READ = 10_000
"""Characters that are searched for ids and claims. Rolls are found anywhere."""


class Proposal(BaseModel):
    guesses: list[FieldGuess]
    remarks: list[str]
    """What was seen and not used."""


def propose(complaint: str, store: DuckDBPyConnection | None) -> Proposal:
    text = tidied(complaint)
    ids, remarks = find_ids(text[:MOST_READ], store)
    text = LINK.sub(" link ", text)
    for each in ids:
        named = rf"(?<![\w-]){re.escape(each.value)}(?![\w-])"
        # A short number is blanked once, as it may be a roll too.
        text = re.sub(named, "id", text, count=each.value.isdigit(), flags=re.IGNORECASE)
    text = plain(text)
    dice = find_dice(text)
    sides = next((int(each.value[1:]) for each in dice if each.field == "die"), None)
    record, text = find_record(text, sides)

    # A stored game is better evidence than a paste, and a paste says more than a name.
    if record and any(each.field == "game" for each in ids):
        remarks.append(f"It also quotes {record.field}. The stored game is used instead.")
        record = None
    elif record and ids:
        remarks.append(
            f"It also names the player “{ids[0].value}”. For all their games, give that instead "
            f"of the {record.field}."
        )
        ids = []
    if ids:
        dice = [each for each in dice if each.field != "rule"]
    if len(text) > MOST_READ:
        remarks.append(f"Only its first {MOST_READ:,} characters were read for ids and claims.")
    said = find_claims(text[:MOST_READ])
    said = [each for each in said if each.field != "claim" or _is_claim(each.value)]
    if (record or said) and not ids and not dice:
        remarks.append("It does not say which dice. If they are not the usual ones, give the die.")
    guesses = [*ids, *([record] if record else []), *dice, *said[:MOST_CLAIMS]]
    return Proposal(guesses=guesses, remarks=remarks)


def _is_claim(text: str) -> bool:
    try:
        parse_claim(text)
    except InputError:
        return False
    return True
