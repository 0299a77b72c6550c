"""Which of a player's dice a ticket is about, and which of their games."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit import wording
from diceaudit.errors import InputError
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.chosen import random_rolls
from diceaudit.rolls.games import from_table
from diceaudit.rules import Dice, parse_rule, rule_name
from diceaudit.rules.replay import IMPOSSIBLE, replay
from diceaudit.sources.pasted import MAX_ROLLS
from diceaudit.store.tickets import RuleUse
from diceaudit.tickets.answer import Whose
from diceaudit.tickets.claims.base import Asker, Claim
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.pool import by_rule
from diceaudit.tickets.game.views import side_of
from diceaudit.tickets.intake.request import TicketRequest
from diceaudit.tickets.scan import GameScan

MOST_GAMES = 500
"""Searched for one game. Claims about a history pool many more."""
SHORTLIST, SHORTLIST_SAMPLE = 6, 4_000
"""A quick guess picks the likeliest few, and a small simulation decides."""
MOST_KINDS_NAMED = 3
USUAL_DIE = Dice(1, 20)


def rules_meant(
    used: Sequence[RuleUse], request: TicketRequest, in_alarm: Collection[str], notes: list[str]
) -> list[str]:
    """Those of one kind of dice: the kind that was named, else the likeliest to be meant."""
    rules = {each.rule: parse_rule(each.rule) for each in used}
    kinds = list(dict.fromkeys(str(rule.dice) for rule in rules.values()))
    named = request.rule and rule_name(parse_rule(request.rule))
    wanted = [
        each
        for each in used
        if request.dice in (None, str(rules[each.rule].dice))
        and (each.rule == named or not (named and (each.seatless or named in rules)))
    ]
    if not wanted:
        asked = request.dice or f"rolls under {named}"
        raise InputError(
            f"The store has no {asked} for this ticket. It has "
            f"{wording.listing(kinds[: MOST_KINDS_NAMED + 1])}: choose with --die."
        )
    if named and named not in rules:
        notes.append("--rule was not used: each of a player's games keeps its own rule.")

    def likelihood(dice: Dice) -> tuple[int, ...]:
        own = [each for each in wanted if rules[each.rule].dice == dice]
        return (
            sum(claim.suits(rules[own[0].rule]) for claim in request.claims),
            not request.claims and any(each.rule in in_alarm for each in own),
            dice == USUAL_DIE and own[0].seatless,
            sum(each.games for each in own),
            sum(each.rolls for each in own),
        )

    dice = max((rules[each.rule].dice for each in wanted), key=likelihood)
    others = [kind for kind in kinds if kind != str(dice)][:MOST_KINDS_NAMED]
    if others and not (request.dice or named in rules):
        listed = wording.listing(others)
        notes.append(f"This is about the {dice} rolls. --die chooses others, such as {listed}.")
    return [each.rule for each in wanted if rules[each.rule].dice == dice]


@dataclass(frozen=True)
class PlayedGame:
    table: ExaminedGame
    place: int
    forbidden: bool

    def side(self, whose: Whose | None, sample: int | None = None) -> ExaminedGame | None:
        """Afresh, so that its simulated games are not kept. The table's stand in for the usual."""
        table = replace(self.table, sample=sample)
        unknown = whose is None and not table.rollers.any()
        return table if unknown else side_of(table, whose, self.place)


@dataclass(frozen=True)
class PlayedGames:
    """A player's latest games, but for any that are too long to examine."""

    games: list[PlayedGame]

    @classmethod
    def of(cls, table: pa.Table, player: str, seed: int) -> Self:
        order = [("started_at", "descending"), ("game_id", "descending")]
        latest = table.filter(pc.less_equal(table["rolls"], MAX_ROLLS)).sort_by(order)[:MOST_GAMES]
        games = []
        for rule, played in by_rule(latest):
            rolls = Rolls(random_rolls(played))
            followed = replay(rule, rolls)
            for row, record in enumerate(from_table(played)):
                own = slice(*rolls.offsets[row : row + 2])
                chances = np.pad(followed.chances[own], ((0, 1), (0, 0)))
                game = ExaminedGame(rule, record, seed, followed=chances)
                place = list(record.player_ids or ()).index(player) + 1
                if own.stop > own.start:
                    games.append(PlayedGame(game, place, IMPOSSIBLE in followed.status[own]))
        return cls(sorted(games, key=lambda each: each.table.record.game_id))

    def most_striking(self, whose: Whose | None) -> PlayedGame | None:
        def guess(game: ExaminedGame, each: PlayedGame) -> float:
            limit = -math.inf if each.forbidden else GameScan(game).log_limit
            return math.inf if limit is None else limit

        return self._best(whose, guess, lambda game, _: (GameScan(game).overall.value,))

    def best_for(self, claim: Claim, whose: Whose | None) -> PlayedGame | None:
        """The one that best bears it out. None if no game can show it."""

        def guess(game: ExaminedGame, each: PlayedGame) -> float | None:
            game = game.table if claim.of_table else game
            unfit = claim.lacking(game) or (claim.seat and claim.seat not in game.layout.rollers)
            return None if unfit else claim.interest(game, Asker(each.place, whose, True))

        def rarity(game: ExaminedGame, each: PlayedGame) -> tuple[float, ...]:
            return claim.rarity(game, Asker(each.place, whose, True))

        return self._best(whose, guess, rarity)

    def able_to_show(self, claim: type[Claim]) -> int:
        return sum(not claim.lacking(each.table) for each in self.games)

    def _best(
        self,
        whose: Whose | None,
        guess: Callable[[ExaminedGame, PlayedGame], float | None],
        rarity: Callable[[ExaminedGame, PlayedGame], tuple[float, ...]],
    ) -> PlayedGame | None:
        guesses = [
            (value, number)
            for number, each in enumerate(self.games)
            if (game := each.side(whose)) and (value := guess(game, each)) is not None
        ]

        def judged(each: PlayedGame) -> tuple[float, ...]:
            game = each.side(whose, min(SHORTLIST_SAMPLE, each.table.sound_games))
            return rarity(game, each) if game else (math.inf,)

        shortlist = [self.games[number] for _, number in sorted(guesses)[:SHORTLIST]]
        return min(shortlist, key=judged, default=None)
