"""The rolls that a ticket is about, and the reading of "whose" that fits what the player says."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from diceaudit import wording
from diceaudit.errors import InputError
from diceaudit.rolls.games import Game
from diceaudit.rules import Rule
from diceaudit.sources.pasted import MAX_ROLLS
from diceaudit.stats.odds.scores import at_least_once
from diceaudit.tickets.answer import Answer, Chance, Whose
from diceaudit.tickets.claims.base import UNUSUAL, Asker, Claim
from diceaudit.tickets.claims.registry import CLAIMS
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.pool import RollPool
from diceaudit.tickets.game.views import side_of, typical_game
from diceaudit.tickets.intake.request import TicketRequest
from diceaudit.tickets.stored.choosing import PlayedGame, PlayedGames

PART_OF_A_GAME = 40
"""A shorter paste is priced as part of a full game, since it was picked out of one."""


@dataclass(frozen=True)
class Subject:
    """One game; or, for a player, all theirs and the one that was picked from them."""

    game: ExaminedGame | None
    """Of one side, or of the table. None if none of a player's games can be examined alone."""
    asker: Asker
    pool: RollPool | None = None
    played: PlayedGames | None = None

    @classmethod
    def of_game(cls, table: ExaminedGame, asker: Asker) -> Self:
        if table.whose != "table":
            return cls(table, asker)
        game = side_of(table, asker.whose, asker.place)
        if game is None and asker.whose:
            raise InputError(
                f"--whose {asker.whose} needs a record that says who made each roll, and the "
                "player's --player ID or --seat N. Without those, use --whose table."
            )
        return cls(game or table, asker)

    @classmethod
    def of_player(cls, pool: RollPool, played: PlayedGames, whose: Whose | None) -> "Subject":
        """With their most striking game."""
        return cls(None, Asker(None, whose, True), pool, played)._with(played.most_striking(whose))

    def chosen_by(self, claims: Sequence[Claim]) -> "Subject":
        """The first claim about one game that any of a player's can show chooses the game."""
        for claim in claims:
            if (
                self.played
                and not claim.pools
                and (pick := self.played.best_for(claim, self.asker.whose))
            ):
                return self._with(pick)
        return self

    def _with(self, pick: PlayedGame | None) -> "Subject":
        if pick is None:
            return self
        # Followed afresh, as the page shows the odds of the roll to come too.
        game = replace(pick, table=replace(pick.table, followed=None)).side(self.asker.whose)
        return replace(self, game=game, asker=self.asker._replace(place=pick.place))

    @property
    def rule(self) -> Rule:
        about = self.game or self.pool
        assert about
        return about.rule

    def answer(self, claim: Claim) -> Answer:
        if self.pool and claim.pools:
            return claim.over(self.pool, self.asker)
        if self.game is None:
            raise InputError(
                f"None of this player's games can be examined for the claim {claim.kind}: each "
                "is too long, or lacks those rolls. Ask about their counts, as in --claim count:1."
            )
        return self.priced(claim.examine(self.game, self.asker))

    def priced(self, answer: Answer) -> Answer:
        """With odds that allow for how its game, or its stretch of one, came to be picked."""
        game, claim = self.game, CLAIMS[answer.kind]
        if not (game and answer.odds and answer.anywhere):
            return answer
        if self.played:
            games = self.played.able_to_show(claim)
            method = "approximate" if answer.odds.method == "simulated" else answer.odds.method
            odds = Chance(value=at_least_once(answer.odds.value, games), method=method)
            unusual = answer.unusual and at_least_once(answer.anywhere.value, games) < UNUSUAL
            right = answer.borne_out and (unusual or answer.stated is not None)
            return answer.but(odds=odds, games=games, unusual=unusual, borne_out=right)
        if claim.runs_on and not game.record.game_id and game.table.layout.rolls < PART_OF_A_GAME:
            return claim.in_full_game(answer, self._full_game)
        return answer

    @cached_property
    def _full_game(self) -> ExaminedGame:
        assert self.game
        return typical_game(self.rule, self.game.seed, players=self.game.record.players)

    def across_games(self, claim: Claim, whose: Whose) -> Answer | None:
        """A wait that runs on from one game to the next, where a new game changes nothing."""
        pool = self.pool
        if not (pool and claim.runs_on and pool.rule.memoryless and pool.memoryless and self.game):
            return None
        totals = pool.in_order(whose)[-MAX_ROLLS:]
        if not len(totals) or pool.pays_everybody:
            return None
        answer = claim.examine(
            ExaminedGame(pool.rule, Game("", "", totals), self.game.seed, whose=whose), Asker()
        )
        exact = answer.anywhere and answer.anywhere.method == "exact" and answer.odds
        limit = min(1.0, exact.value * len(CLAIMS)) if exact else None
        return answer.but(pooled=True, games=len(pool.places), limit=limit, in_scan=False)

    def read_as(self, whose: Whose, claim: Claim) -> "Subject | None":
        """With other rolls meant, if the record can tell them apart."""
        other = replace(self, asker=self.asker._replace(whose=whose))
        if self.played and claim.pools:
            return other
        if self.played:
            other = replace(other, game=None).chosen_by([claim])
        elif self.game:
            other = replace(other, game=side_of(self.game.table, whose, self.asker.place))
        return other if other.game else None


def check_seats(request: TicketRequest, game: ExaminedGame) -> None:
    if not game.layout.rolls:
        raise InputError("Every roll is marked as chosen, so there are no odds to give.")
    named = [(request.seat, game.seats), *((c.seat, c.seats(game)) for c in request.claims)]
    for seat, seats in named:
        if seat is not None and seats and seat not in seats:
            listed = wording.listing([str(each) for each in seats])
            raise InputError(f"There is no seat {seat} in this game. Its seats are {listed}.")


def answered(subject: Subject, claims: tuple[Claim, ...]) -> tuple[Subject, list[Answer]]:
    """A figure that is true only of other rolls is confirmed of those, if none were named."""
    answers = [subject.answer(claim) for claim in claims]
    for place, (claim, answer) in enumerate(zip(claims, list(answers), strict=True)):
        if answer.borne_out is not False or claim.of_table or answer.own:
            continue
        if (longer := subject.across_games(claim, answer.whose)) and longer.borne_out:
            answers[place] = longer
            continue
        for whose in _other_readings(claim, answer):
            other = subject.read_as(whose, claim)
            second = other and other.answer(claim)
            if not (other and second and second.borne_out and second.rolls != answer.rolls):
                continue
            if claim.stated is None and (second.odds.value if second.odds else 1) >= UNUSUAL:
                continue
            answers[place] = answer.but(other_reading=second)
            if claim.stated is not None and subject.asker.whose is None:
                answers[place] = second.but(other_reading=answer)
                subject = other if len(claims) == 1 else subject
            break
    return subject, answers


def as_meant(claims: Sequence[Claim], answers: Sequence[Answer]) -> list[Claim]:
    return [claim.as_meant(answer) for claim, answer in zip(claims, answers, strict=True)]


def _other_readings(claim: Claim, answer: Answer) -> tuple[Whose, ...]:
    """A player counts the table's rolls or their own. What is off may be in the others' alone."""
    if answer.whose == "table":
        return ("mine",) if claim.stated is not None else ()
    if claim.stated is not None:
        return ("table",)
    return ("others",) if answer.whose == "mine" and claim.total is not None else ()
