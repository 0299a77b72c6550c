"""What a table's index counts, by the signs in all of its games. The dice have no say."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from diceaudit.rolls.conventions import SHORTEST_GAME, Conventions, IndexUse, Signs
from diceaudit.rolls.numbering import LARGEST_SEEN, LATEST_SETUP
from diceaudit.rules import MAX_SEATS
from diceaudit.sources.column_names import column_option, words_of
from diceaudit.sources.tables.layout import TableLayout
from diceaudit.sources.tables.raw import RawTable

_OF_ROLLS = re.compile(r"roll|throw|wurf|trial")
_OF_EVENTS = re.compile(r"seq|event|step|move|action")
_MOST = 0.8
_FEWEST_GAMES, _FEWEST_STEPS = 3, 4

Use = tuple[Conventions, list[str]]
"""How to read the index, and the notes that say so."""


@dataclass(frozen=True)
class Index:
    raw: RawTable
    layout: TableLayout
    signs: Signs

    @property
    def _header(self) -> str:
        return self.layout.headers["roll_index"]

    @property
    def _names_rolls(self) -> bool:
        return bool(_OF_ROLLS.search(words_of(self._header)))

    def _as(self, name: str) -> str:
        return column_option(name, self._header)

    def use(self, plain: Conventions) -> Use:
        """`plain` is how the table was read for the signs."""
        if not self.signs["games"]:
            return plain, []
        if "roll_index" in self.layout.said:
            note = (
                f"{self._header!r} is taken to count rolls, as was asked, but seems to count more. "
                f"If it does, give {self._as('order')} instead."
            )
            return plain, [note] * self._jumps_over_events()
        if self._counts_rounds():
            note = f"{self._header!r} counts rounds, so it only puts rolls in order."
            return replace(plain, index=IndexUse.ROUNDS), [note]
        if plain.index is IndexUse.ORDERS:
            return self._as_an_id(plain)
        # Scraps of games show no pattern: their jumps stay gaps.
        telling = self._steps() >= _FEWEST_STEPS * self.signs["games"]
        step = self._step() if telling else 1
        if telling and step == 1 and self._counts_more():
            note = (
                f"{self._header!r} counts more than a game's rolls, so it only puts them in order. "
                f"If its jumps are lost rolls, add {self._as('roll_index')}."
            )
            return replace(plain, index=IndexUse.ORDERS), [note]
        return self._from_openings(replace(plain, step=step))

    def _counts_rounds(self) -> bool:
        signs = self.signs
        shared, share = signs["shared_numbers"], signs["shared_numbers"] / signs["numbered"]
        if "order" in self.layout.said:
            return share > 0.2
        if shared < SHORTEST_GAME or share < 0.4 or self.layout.index_runs_on:
            return False
        if signs["shared_with_seats"] >= _MOST * shared:
            return signs["shared_by_one_seat"] <= (1 - _MOST) * shared
        if share > 0.6 and not self._names_rolls:
            return True
        raise self.raw.ask(
            f"different rolls share most numbers of {self._header!r}",
            ("If it counts rounds", self._as("order")),
            ("If it counts rolls, to list the games that clash", self._as("roll_index")),
        )

    def _as_an_id(self, plain: Conventions) -> Use:
        if "order" in self.layout.said or self._was_given_in_order():
            return plain, [
                f"{self._header!r} does not count a game's rolls, but puts them in order."
            ]
        note = (
            f"{self._header!r} does not seem to follow the order of play, so it orders nothing. "
            f"If it does, add {self._as('order')}."
        )
        return replace(plain, index=IndexUse.NOTHING), [note]

    def _was_given_in_order(self) -> bool:
        signs = self.signs
        timed, untimely = signs["with_time"] + signs["against_time"], signs["against_time"]
        if untimely > max(1, timed / 5) or signs["shared_numbers"] > max(2, self._steps() / 50):
            return False
        games, ways = signs["serial_games"], (signs["with_line"], signs["against_line"])
        if timed >= SHORTEST_GAME or min(ways) <= sum(ways) / 10:
            return True
        in_ids, in_lines = (
            games > 1 and signs[f"{name}_spans"] < 0.7 * games * signs.span(name)
            for name in ("serial", "line")
        )
        room = signs.span("serial") / signs["serial_rows"]
        if in_ids or (room <= 2 and not in_lines):
            return True
        if room > (2 if in_lines else 20):
            return False
        raise self.raw.ask(
            f"the rows are not in the order of {self._header!r}",
            ("If it grows with each roll", self._as("order")),
            ("If it is random", column_option("order")),
        )

    def _steps(self) -> int:
        return max(self.signs["numbered"] - self.signs["games"], 1)

    def _skips_seats(self) -> bool | None:
        """Whether the seats show that rolls are lost at the jumps; None if they cannot tell."""
        signs = self.signs
        if (jumps := signs["jumps_with_seats"]) >= SHORTEST_GAME:
            if signs["jumps_past_seats"] >= _MOST * jumps:
                return True
            if signs["jumps_in_turn"] >= _MOST * jumps:
                return False
        return None

    def _step(self) -> int:
        jumps = self.signs.seen("jumps")
        step = min(jumps, default=1)
        regular = jumps[step] >= max(0.9 * self._steps(), SHORTEST_GAME) and step < LARGEST_SEEN
        even = not any(jump % step for jump in jumps) and not self.signs["steps_of_one"]
        return step if regular and even and not self._skips_seats() else 1

    def _jumps_over_events(self) -> bool:
        """Whether its jumps are too many, or too heedless of the seats, to be lost rolls."""
        jumps, skips = self.signs.seen("jumps").total(), self._skips_seats()
        return jumps >= max(SHORTEST_GAME, 0.55 * self._steps()) if skips is None else not skips

    def _counts_more(self) -> bool:
        signs, jumps = self.signs, self.signs.seen("jumps").total()
        games, late = signs["games"], signs.seen("openings").total()
        filled = signs["numbered"] / signs.span("index")
        several = games >= _FEWEST_GAMES and signs["numbered"] >= SHORTEST_GAME * games
        if several and late >= games - 1 and 0.9 <= filled <= 1:
            return True  # It runs on from each game to the next.
        if jumps < SHORTEST_GAME or self._skips_seats():
            return False
        if self._jumps_over_events():
            return True
        widespread = signs["games_with_jumps"] >= _MOST * games
        if self._names_rolls and jumps < 0.4 * self._steps():
            return False
        if not widespread or jumps < self._steps() / 20 or games < _FEWEST_GAMES:
            return False
        if _OF_EVENTS.search(words_of(self._header)):
            return True
        raise self.raw.ask(
            f"{self._header!r} jumps in nearly every game",
            ("If it also counts other events", self._as("order")),
            ("If the jumps are lost rolls", self._as("roll_index")),
        )

    def _from_openings(self, read: Conventions) -> Use:
        openings, games = self.signs.seen("openings"), self.signs["games"]
        same, midway = _commonest(openings, games), self.signs.seen("midway")
        if same is None and games - midway.total() >= 2:
            # Games that go on from another file say nothing of where games open.
            openings, games = openings - midway, games - midway.total()
        usual = tuple(first for first, count in openings.items() if count >= games / 10)
        if read.step > 1:
            note = f"{self._header!r} counts in steps of {read.step}."
            starts = () if same is None else (same,)
            return replace(read, openings=starts), [note]
        told, after_setup = "turn" in self.layout.said, self._after_setup(openings, games, usual)
        if after_setup is None and same is None and not (told and usual):
            return read, []
        first = " or ".join(map(str, usual))
        as_turns = ("If the numbers before went to setting up", self._as("turn"))
        as_lost = ("If the rolls before are not in this file", self._as("roll_index"))
        # A count of rolls that opens at 9 may as well have lost eight of them.
        sure = after_setup is not None and (len(usual) > 1 or not self._names_rolls)
        if told or sure:
            note = f"{self._header!r} counts the set-up too, so {first} is a game's first roll."
            doubt = "" if told else " {}, add {}.".format(*as_lost)
            return replace(read, openings=usual, after_setup=after_setup), [note + doubt]
        doubt = f"games open at {self._header!r} {first}"
        may_be_setup = not self._names_rolls and min(usual) <= 2 * MAX_SEATS + 1
        if games >= _FEWEST_GAMES and (after_setup is not None or may_be_setup):
            raise self.raw.ask(doubt, as_turns, as_lost)
        return read, ["G{}, which leaves a gap. {}, add {}.".format(doubt[1:], *as_turns)]

    def _after_setup(
        self, openings: Counter[int], games: int, usual: tuple[int, ...]
    ) -> int | None:
        """1, or 0, if games open just after two turns for each player."""
        sized = self.signs.seen("after_setup")
        if openings.total() < _MOST * games or not usual:
            return None
        if sized.total() >= games / 2:
            after = _commonest(sized, sized.total())
            return after if after in (0, 1) else None
        # With no table sizes to go by, a few games, or a count of rolls, must open as most do.
        wide = games >= _FEWEST_GAMES and (len(usual) > 1 or not self._names_rolls)
        low, high = (4, LATEST_SETUP) if wide else (5 if games >= _FEWEST_GAMES else 7, 9)
        parity = usual[0] % 2
        fitting = all(low <= first <= high and first % 2 == parity for first in usual)
        common = sum(openings[first] for first in usual) >= _MOST * games
        return parity if fitting and common and (wide or parity) else None


def _commonest(values: Counter[int], among: int) -> int | None:
    """The value that most have, if there is one."""
    return next((v for v, n in values.items() if n >= _MOST * among and v < LARGEST_SEEN), None)
