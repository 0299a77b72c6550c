"""The consistency checks that a Catanova journal allows, and their running results."""

from collections import Counter, defaultdict

from diceaudit.sources.contract import Inspection, SetAside
from diceaudit.sources.formats.production import INCOME_CHECK

STATES = "State hashes match their states"
BOARDS = "Board hashes match their boards"
CHAIN = "Rows carry the hash of the row before"
REVISIONS = "Games have all their revisions"
ENTRIES = "History entries match their moves"
DECKS = "Saved decks match the decks replayed from the rolls"

_ORDER = (STATES, BOARDS, CHAIN, REVISIONS, ENTRIES, DECKS, INCOME_CHECK)


class JournalChecks:
    def __init__(self) -> None:
        self._examined: Counter[str] = Counter()
        self._failures: defaultdict[str, list[SetAside]] = defaultdict(list)

    def hold(self, check: str, held: bool, game_id: str, revision: int, reason: str) -> bool:
        self._examined[check] += 1
        if not held:
            self._failures[check].append(SetAside(game_id, f"revision {revision}", reason))
        return held

    def inspections(self) -> list[Inspection]:
        return [
            Inspection(check, self._examined[check], self._failures[check])
            for check in _ORDER
            if self._examined[check]
        ]
