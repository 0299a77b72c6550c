"""`versus`, `versus:bot`: the other side rolls better, in whatever the game rewards."""

from dataclasses import dataclass

import numpy as np

from diceaudit.rolls.facts import PLAYED_BY
from diceaudit.rules import MAX_SEATS, Rule
from diceaudit.rules.no_sevens import SEVEN
from diceaudit.tickets.answer import Answer
from diceaudit.tickets.claims.base import UNUSUAL, Asker
from diceaudit.tickets.claims.summed import Quantity, SummedClaim
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.pool import Mask, RollPool, tally
from diceaudit.tickets.model import AlarmTopic

EVENT = """\
  {% set own, others = claim.own, claim.others %}
  {% set they = "the bots" if claim.details.bots else "the others" if game.seatless else "your opponents" %}
  {% if claim.measure == "cards" %}
    the dice paid you {{ margin(own.observed - own.expected) }}, and {{ they }}
    {{ margin((others.observed - others.expected) / claim.details.seats) }}{{ " each" if claim.details.seats > 1 }}
  {% elif claim.measure == "sevens" %}
    {{ they }} rolled {{ others.observed | counted("seven") }} in {{ others.rolls | counted("roll") }},
    and you {{ own.observed | number }} in {{ own.rolls | number }}
  {% else %}
    {{ they }} averaged {{ (others.observed / others.rolls) | number(2) }}{{ " pips" if claim.measure == "pips" }} a roll,
    and you {{ (own.observed / own.rolls) | number(2) }}
  {% endif %}
"""  # noqa: E501
WORDING = """\
  {{ agree(claim, event(claim)) }}
  {% if not claim.unusual %}That gap is within the normal range.
  {% else %}That gap is wider than normal, in {{ "their" if claim.direction == "many" else "your" }} favour.
  {% endif %}
  {% if claim.measure == "sevens" %}Every roll pays everybody, and we have no record of the board, so we compared sevens.
  {% elif claim.measure != "cards" %}Fair dice average {{ (claim.own.expected / claim.own.rolls) | number(2) }}.
  {% endif %}
"""  # noqa: E501
UNANSWERED = """\
  **You asked whether the other side rolls better.**
  {% if claim.lacking == "values" %}These dice show symbols, so no roll is higher than another.
  {% elif claim.lacking == "player" %}We need to know which player you were.
  {% else %}This record does not set your rolls apart from theirs, so we cannot compare them.
  {% endif %}
"""


@dataclass(frozen=True)
class VersusClaim(SummedClaim):
    against: str | None = None

    kind = "versus"
    pattern = "(:(?P<against>bot))?"
    forms = ("versus",)
    event, wording, unanswered_wording = EVENT, WORDING, UNANSWERED

    def answer(self, game: ExaminedGame, asker: Asker) -> Answer:
        """On one board, cards are reckoned as `luck` and the page reckon them."""
        found, income = super().answer(game, asker), game.table.income
        if found.measure != "cards" or not income or asker.place not in income.seats:
            return found
        rest = set(income.seats) - {asker.place}
        if found.details["bots"]:
            pool = RollPool.of_game(game, asker.place)
            rest &= set(pool.rollers[pool.where(PLAYED_BY, "bot")].tolist())
        (own, sound_own), (others, sound_others) = income.of({asker.place}), income.of(rest)
        gap, gaps = others.observed - len(rest) * own.observed, sound_others - len(rest) * sound_own
        few = gap < gaps.mean()
        tail = 1 + int((gaps <= gap if few else gaps >= gap).sum())
        chance, either = game.table.share(tail), game.table.share(min(2 * tail, len(gaps) + 1))
        return self.found(
            (gap - others.expected) / len(rest) + own.expected,
            chance,
            **found.model_dump(include={"measure", "rolls", "limit"}),
            equally_striking=either,
            direction="few" if few else "many",
            unusual=either.value < UNUSUAL,
            borne_out=either.value < UNUSUAL and not few,
            own=own,
            others=others,
            details=found.details | {"seats": len(rest)},
        )

    def measures(self, pool: RollPool, asker: Asker) -> list[Quantity] | str:
        if pool.rollers.any() and not pool.places.any():
            return "player"
        own, others = pool.side("mine") & pool.scored, pool.side("others") & pool.scored
        # Where the record marks no bot, all their opponents stand in.
        bots = others & pool.where(PLAYED_BY, "bot") & (self.against == "bot")
        marks = {"bots": int(bots.any()), "unmarked_bots": int(bool(self.against) > bots.any())}
        if pool.playing.any():
            rest = pool.seats("others") & (_seats_of(pool, bots) if bots.any() else True)
            return _in_cards(pool, rest, marks)
        if bots.any():
            own, others = own & np.isin(pool.game_of, pool.game_of[bots]), bots
        own, others = own & ~pool.shared_openings, others & ~pool.shared_openings
        if not own.any() or not others.any():
            return "seats"
        if pool.dice.symbols:
            return "values"
        sevens = np.arange(len(pool.dice.totals)) == SEVEN
        name, scores = ("sevens", pool.event(sevens)) if pool.has_robber else pool.progress()
        # Whole weights that leave the two sides about equal.
        ratio = others.sum() / own.sum()
        mine, theirs = max(1, round(ratio)), max(1, round(1 / ratio))
        sides = {"own": tally(scores[own]), "others": tally(scores[others])}
        gap = scores.times(others * theirs - own * mine)
        fields = sides | {"details": marks}
        return [Quantity(name, "table", gap, own | others, per=mine, fields=fields)]

    def is_found(self, found: AlarmTopic, rule: Rule) -> bool:
        better = {"others": "many", "mine": "few"}.get(found.whose)
        return found.kind in ("doubles", "versus", "opening") and found.direction == better


def _in_cards(pool: RollPool, rest: Mask, marks: dict[str, int]) -> list[Quantity] | str:
    own = pool.seats("mine")
    gap, rolls, per = pool.cards_ahead(rest, own)
    if not rolls.any():
        return "seats"
    sides = {"own": tally(pool.cards(own)[rolls]), "others": tally(pool.cards(rest)[rolls])}
    fields = sides | {"details": marks | {"seats": per}}
    return [Quantity("cards", "table", gap, rolls, per=per, fixed=False, fields=fields)]


def _seats_of(pool: RollPool, rolls: Mask) -> Mask:
    """By roll and seat: those that made any of these rolls in that game."""
    seats = np.zeros((len(pool.places), MAX_SEATS), np.bool_)
    seats[pool.game_of[rolls], pool.rollers[rolls] - 1] = True
    return seats[pool.game_of]
