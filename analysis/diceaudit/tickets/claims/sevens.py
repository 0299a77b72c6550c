"""`sevens`, `sevens:2`: one seat rolled more than its share of the sevens."""

import numpy as np

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.odds.bounds import ScoredRolls, rate_limits
from diceaudit.stats.odds.runs import Outcomes, Runs
from diceaudit.stats.sevens import sevens_by_seat
from diceaudit.stats.sums import Whole
from diceaudit.tickets.answer import Answer, Peers, Roll
from diceaudit.tickets.claims.base import SEAT, Claim, trend_of
from diceaudit.tickets.claims.count import CountClaim
from diceaudit.tickets.claims.scanned import ScannedClaim
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.model import AlarmTopic
from diceaudit.tickets.stored.peers import OtherGames

EVENT = """\
  {% if claim.out_of == claim.observed == 1 %}{{ who(claim.seat) }} rolled the only seven
  {% elif claim.out_of %}{{ who(claim.seat) }} rolled {{ claim.observed }} of the {{ claim.out_of | counted("seven") }}
  {% else %}there were no sevens at all
  {% endif %}
"""  # noqa: E501
WORDING = """\
  {{ agree(claim, event(claim)) }}
  {% if claim.out_of %}
    An even share would be {{ average(claim.expected) }}.
    {% if seat and seat != claim.seat and whose == "table" and claim.game_id == game.id %}
      You rolled {{ rolls | selectattr("seat", "eq", seat) | selectattr("total", "eq", 7) | list | length }}.
    {% endif %}
    {% if long %}That seat gets so far over its share in {{ odds(claim.anywhere) }}.{% endif %}
  {% endif %}
"""  # noqa: E501
UNANSWERED = """\
  **You asked about who rolled the sevens.**
  {% if claim.lacking == "seats" %}
  This record does not show the rolls of different players, so we cannot compare them.
  {% else %}
  Sevens have no special part with these dice, so there is nothing to compare.
  {% endif %}
"""


class SevensClaim(ScannedClaim):
    kind = "sevens"
    pattern = f"(:{SEAT})?"
    forms = ("sevens",)
    forms_with_seat = ("sevens:2",)
    event, wording, unanswered_wording = EVENT, WORDING, UNANSWERED
    marked = "the sevens that {{ who(claim.seat) }} rolled"
    of_table, growth = True, 1.5

    @classmethod
    def lacking(cls, game: ExaminedGame) -> str | None:
        if game.record.seatless or not game.rule.dice.has_robber:
            return "sevens"
        return None if len(game.layout.rollers) > 1 else "seats"

    def instead(self, lacking: str) -> Claim | None:
        return CountClaim(7) if lacking == "seats" else None

    def is_found(self, found: AlarmTopic, rule: Rule) -> bool:
        return (found.kind, found.direction) == (self.kind, "many")

    @classmethod
    def seats(cls, game: ExaminedGame) -> list[int]:
        return list(game.layout.rollers)

    @classmethod
    def features(cls, game: ExaminedGame, runs: Runs) -> Whole:
        """Each seat's sevens beyond its share of the game's, in whole numbers."""
        sevens, turns = _sevens(game, runs.games), _turns(game)
        return sevens * turns.sum() - sevens.sum(axis=1, keepdims=True) * turns

    def measure(self, game: ExaminedGame) -> Answer:
        rollers, turns = game.layout.rollers, _turns(game)
        place = self.ranks(game).most_striking() if self.seat is None else rollers.index(self.seat)
        (sevens,) = _sevens(game, game.outcomes[None])
        every, seven = int(sevens.sum()), 7 - game.rule.dice.lowest
        due = turns[place] * game.runs.counts[1:, seven].mean() / game.layout.rolls
        watch = {"outcomes": (seven,), "when": f"seat = {rollers[place]}"}
        return self.found(
            int(sevens[place]),
            seat=rollers[place],
            out_of=every,
            expected=float(every * turns[place] / turns.sum()),
            trend=trend_of(sevens[place], due, int(turns[place]), game.layout.rolls, **watch),
            **self.chances(game, place),
        )

    @classmethod
    def log_limits(cls, rolls: ScoredRolls) -> Floats:
        theirs = np.array(rolls.layout.seats)[rolls.scored, None] == rolls.layout.rollers
        seven = [7 - rolls.rule.dice.lowest]
        hits, chances = rolls.hits[:, seven] & theirs, rolls.chances[:, seven] * theirs
        return rate_limits(hits.sum(axis=0), chances.sum(axis=0), theirs.sum(axis=0))

    @classmethod
    def peers(cls, game: ExaminedGame, answer: Answer, others: OtherGames) -> Peers | None:
        """Games at as large a table, where some seat had as many sevens and as large a share."""
        rolls, observed = others.rolls, answer.observed or 0
        rolled, seated = rolls.lengths > 0, np.zeros(len(rolls.lengths), np.int64)
        seated[rolled] = np.maximum.reduceat(rolls.seats, rolls.offsets[:-1][rolled])
        others = others.whole().of_similar_length().where(seated == max(game.layout.rollers))
        sevens = sevens_by_seat(rolls.totals, rolls.seats, rolls.offsets)[0][others.kept]
        most, every = sevens.max(axis=1), sevens.sum(axis=1)
        as_large = most * (answer.out_of or 0) >= observed * every
        return others.of_which(int(((most >= observed) & as_large).sum()))

    @classmethod
    def highlight(cls, answer: Answer, rolls: list[Roll]) -> set[int]:
        return {roll.roll for roll in rolls if (roll.total, roll.seat) == (7, answer.seat)}


def _sevens(game: ExaminedGame, games: Outcomes) -> Whole:
    """By row of `games`, for each seat that rolled."""
    layout = game.layout
    totals = (games + np.uint8(game.rule.dice.lowest)).ravel()
    seats = np.tile(np.array(layout.seats, np.uint8), len(games))
    offsets = np.arange(len(games) + 1) * layout.rolls
    return sevens_by_seat(totals, seats, offsets)[0][:, np.array(layout.rollers) - 1]


def _turns(game: ExaminedGame) -> Whole:
    return np.bincount(game.layout.seats)[list(game.layout.rollers)]
