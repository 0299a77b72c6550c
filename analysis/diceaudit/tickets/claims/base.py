"""What a claim must say about itself, and what it may leave to a default."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from diceaudit.errors import InputError
from diceaudit.rules import Rule
from diceaudit.rules.totals import Shown
from diceaudit.stats.evalues import FINE, rate_log_factors
from diceaudit.tickets.answer import Answer, Chance, Direction, Peers, Roll, Trend, Whose
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.picked import Picked
from diceaudit.tickets.game.pool import RollPool
from diceaudit.tickets.model import AlarmTopic
from diceaudit.tickets.stored.peers import OtherGames

SEAT, STATED = (f"(?P<{name}>[0-9]{{1,9}})" for name in ("seat", "stated"))
TOTAL = "(?P<total>(?:[<>]=|[^:=]){1,80})"
FIGURE = f"({STATED}|(?P<direction>many|few))"
"""Parts of a `Claim.pattern`. A total may be a number, a symbol, a range or a set."""
UNUSUAL = 0.05
"""Half of it for what can be too many or too few, so that it means outside the normal range."""
UNCOMMON = 0.3


class Asker(NamedTuple):
    """The player who is complaining."""

    place: int | None = None
    """Their seat, or in a session their number."""
    whose: Whose | None = None
    """Whose rolls they mean, if they have said."""
    of_history: bool = False
    """The game has been picked from all of theirs."""


@dataclass(frozen=True)
class Claim(ABC):
    """One thing that a player says. A subclass is a kind of claim, such as a drought."""

    total: Shown | None = None
    seat: int | None = None
    stated: int | None = None
    """The length or the count that the player gave."""
    direction: Direction | None = None

    kind: ClassVar[str]
    """Its name on the command line, in the JSON and in the template."""
    pattern: ClassVar[str] = ""
    """A regular expression for what may follow the name. Each named group sets that field."""
    forms: ClassVar[tuple[str, ...]]
    """Examples, for the help and for refusals. So are the next two."""
    forms_with_figure: ClassVar[tuple[str, ...]] = ()
    forms_with_seat: ClassVar[tuple[str, ...]] = ()

    event: ClassVar[str]
    """What the record shows, as a clause: template text that sees the answer as `claim`."""
    wording: ClassVar[str] = "  {{ agree(claim, event(claim)) }}"
    """Its part of the reply."""
    unanswered_wording: ClassVar[str] = ""
    """The same where the record cannot show it. Required with `lacking`."""
    typical_wording: ClassVar[str] = ""
    """The same with no record at all, if it gives `typical` odds."""
    marked: ClassVar[str] = ""
    """What the page calls the rolls of `highlight`."""

    of_table: ClassVar[bool] = False
    """Whether it is about everybody's rolls, whoever asks."""
    usual_way: ClassVar[Direction | None] = "many"
    """What a player who does not say complains of. None if it could be either."""
    pools: ClassVar[bool] = False
    """Whether it takes a player's games together, by `over`, instead of choosing one."""
    runs_on: ClassVar[bool] = False
    """Whether a short paste has other odds `in_full_game`."""
    shown_by_twin: ClassVar[bool] = False
    """Whether a twin game bears it out, and takes its place in the reply."""
    charts_income: ClassVar[bool] = False
    """Whether the page charts the cards of the answer's seat, and not the player's own."""

    @abstractmethod
    def answer(self, game: ExaminedGame, asker: Asker) -> Answer:
        """What a game that lacks nothing shows."""

    def over(self, pool: RollPool, asker: Asker) -> Answer:
        raise NotImplementedError

    def typical(self, game: ExaminedGame) -> Answer:
        """With no record: the odds of what the player says, in sound games like this one."""
        return self.unanswered(game.rule, "record")

    @classmethod
    def lacking(cls, game: ExaminedGame) -> str | None:
        """What the record would need to show such a claim, such as "order"."""
        return None

    @classmethod
    def parse(cls, written: str) -> Self | None:
        """None if the text does not fit `pattern`."""
        match = re.fullmatch(f"{cls.kind}(?:{cls.pattern})", written)
        if match is None:
            return None
        given: dict[str, Any] = {
            name: int(text) if re.fullmatch("-?[0-9]{1,9}", text) else text
            for name, text in match.groupdict().items()
            if text
        }
        return cls(**given)

    def examine(self, game: ExaminedGame, asker: Asker) -> Answer:
        """The answer, or what stands in its way."""
        game = game.table if self.of_table else game
        lacking = self.lacking(game)
        answer = self.unanswered(game.rule, lacking) if lacking else self.answer(game, asker)
        return about(answer, game)

    def picked(self, rule: Rule) -> Picked | None:
        return None if self.total is None else Picked.read(rule, self.total, self.kind)

    def suits(self, rule: Rule) -> bool:
        """Whether it could be said of these dice."""
        try:
            self.picked(rule)
        except InputError:
            return False
        return True

    def interest(self, game: ExaminedGame, asker: Asker) -> float:
        """A quick guess at which of a player's games it is about: the lowest."""
        return 0.0

    def rarity(self, game: ExaminedGame, asker: Asker) -> tuple[float, ...]:
        """The same in earnest, for the few games that `interest` puts first."""
        answer = self.examine(game, asker)
        return not answer.borne_out, answer.odds.value if answer.odds else 2

    def as_meant(self, answer: Answer) -> Self:
        """With the direction that the player's figure implies."""
        return self

    def is_found(self, found: AlarmTopic, rule: Rule) -> bool:
        """Whether an alarm of the audit is about this very thing."""
        return found.kind == self.kind and self.agrees_with(found, rule)

    def agrees_with(self, found: AlarmTopic, rule: Rule) -> bool:
        if (self.direction or self.usual_way) not in (None, found.direction):
            return False
        picked = self.picked(rule)
        if picked is None or found.total is None:
            return picked is None
        return bool(set(Picked.read(rule, found.total, "").outcomes) & set(picked.outcomes))

    def found(self, observed: float | None, anywhere: Chance | None, **fields: Any) -> Answer:
        """An answer to this claim. `fields` are any others of `Answer`."""
        fields.setdefault("in_scan", False)
        return Answer(
            kind=self.kind,
            observed=observed,
            chance=anywhere.value if anywhere else None,
            anywhere=anywhere,
            stated=self.stated,
            said=self.direction,
            odds=fields.get("equally_striking", anywhere),
            **fields,
        )

    def unanswered(self, rule: Rule, lacking: str) -> Answer:
        naming = picked.naming if (picked := self.picked(rule)) else {}
        return self.found(None, None, **naming, seat=self.seat, lacking=lacking)

    @classmethod
    def seats(cls, game: ExaminedGame) -> list[int]:
        """Those that such a claim may name."""
        return game.seats

    def instead(self, lacking: str) -> "Claim | None":
        """The nearest claim that a record which lacks this can still answer."""
        return None

    @classmethod
    def unprompted(cls, game: ExaminedGame, asker: Asker) -> Answer | None:
        """What to add after the scan's findings, for a player who has claimed nothing."""
        return None

    @classmethod
    def glaring(cls, game: ExaminedGame) -> Answer | None:
        """What the scan does not look for, if it may be beyond luck."""
        return None

    @classmethod
    def in_full_game(cls, answer: Answer, typical: ExaminedGame) -> Answer:
        """For a short paste, which was picked out of a game: the answer at that game's odds."""
        return answer

    @classmethod
    def peers(cls, game: ExaminedGame, answer: Answer, others: OtherGames) -> Peers | None:
        """How many of the other stored games had the same."""
        return None

    @classmethod
    def cites_peers(cls, answer: Answer) -> bool:
        """Whether that count is worth a sentence of the reply."""
        return (answer.chance or 0) < UNCOMMON or (answer.observed or 0) > 1

    @classmethod
    def highlight(cls, answer: Answer, rolls: list[Roll]) -> set[int]:
        """The numbers of the rolls that the page marks."""
        return answer.stretched_over(rolls)


def about(answer: Answer, game: ExaminedGame) -> Answer:
    """With the rolls that it rests on, unless it has named others."""
    own = {} if answer.rolls else {"whose": game.whose, "rolls": game.layout.rolls}
    return answer.but(**own, game_id=game.record.game_id or None)


def trend_of(hits: float, due: float, trials: int, rolls: int, **watch: Any) -> Trend | None:
    """Of an event in `trials` of the `rolls`. `watch` holds the other fields of `Trend`."""
    if not trials:
        return None
    sums = np.array([hits, due / trials, trials], float)
    factors = rate_log_factors(sums[0], sums[1], sums[2], FINE.thetas)
    return Trend(log_factors=factors.tolist(), rolls=rolls, **watch)
