"""The dealer that a game server uses."""

from collections.abc import Collection, Sequence

from diceaudit.errors import InputError
from diceaudit.proofs.stream import SeedStream, commitment
from diceaudit.proofs.weights import WeightedGame, whole_weights
from diceaudit.rolls.marks import is_missing
from diceaudit.rules import MAX_SEATS, parse_rule


class Dealer:
    """Deals one game from its two seeds, by the scheme `weighted`.

    Args:
        server_seed: The server's secret, from `new_seed`. Use each for one game only.
        client_seed: Text from the players, fixed after they have seen the commitment.
        rule: Independent dice, a deck or backgammon, as in `diceaudit rules`.
        rolled: To carry on after a restart: how many rolls the game has had.
        seats: The seat of each of those rolls, if the rule depends on who rolls.
        chosen: The numbers of those that were chosen and not rolled.

    Attributes:
        commitment: What the players were shown before play.
        rolled: The `roll_index` of the latest roll.

    Raises:
        InputError: A seed would not come back from a record as it is, or the rule has no
            whole-number weights.

    Example:
        >>> import diceaudit
        >>> dealer = diceaudit.Dealer("secret", "red|blue", "balanced")
        >>> first, second = dealer.roll(), dealer.roll()
        >>> diceaudit.Dealer("secret", "red|blue", "balanced", rolled=1).roll() == second
        True
    """

    def __init__(
        self,
        server_seed: str,
        client_seed: str,
        rule: str = "independent",
        *,
        rolled: int = 0,
        seats: Sequence[int] = (),
        chosen: Collection[int] = (),
    ) -> None:
        _check_seed("server_seed", server_seed)
        _check_seed("client_seed", client_seed)
        if not isinstance(rule, str):
            raise InputError("A dealer's rule must be text, such as 'balanced'.")
        self._weights = whole_weights(parse_rule(rule))
        self._game = WeightedGame(self._weights, SeedStream(server_seed, client_seed))
        self.commitment, self.rolled = commitment(server_seed), 0
        if not isinstance(rolled, int) or rolled < 0:
            raise InputError(f"rolled is {rolled!r}. Give the number of rolls so far, from 0.")
        if len(seats) not in (0, rolled) or any(not 1 <= each <= rolled for each in chosen):
            raise InputError(
                f"seats and chosen must be about the {rolled} rolls so far: a seat for each, and "
                "the numbers, from 1, of those that were chosen."
            )
        for number in range(1, rolled + 1):
            if number in chosen:
                self.skip()
            else:
                self.roll(seats[number - 1] if len(seats) else None)

    def roll(self, seat: int | None = None) -> tuple[int, ...]:
        """The next roll's faces, in order. Only some rules need the `seat`, from 1."""
        if self._weights.rule.needs_seats and seat not in range(1, MAX_SEATS + 1):
            raise InputError(
                f"This rule depends on who rolls, so each roll needs a seat from 1 to {MAX_SEATS}."
            )
        self.rolled += 1
        outcome = self._game.pick(self.rolled, seat or 0)
        self._game.take(outcome, seat or 0)
        return self._weights.dice.faces(outcome)

    def skip(self) -> None:
        """For a result that a player chose: it takes a number, but no card."""
        self.rolled += 1


def _check_seed(name: str, seed: object) -> None:
    """The message never quotes it, as it may reach a log."""
    if (
        not isinstance(seed, str)
        or seed != seed.strip()
        or is_missing(seed)
        or any(letter < " " or "\ud800" <= letter <= "\udfff" for letter in seed)
    ):
        raise InputError(
            f"The {name} would not come back from a record as it is. Give text with no control "
            "characters and no space at either end, which is not empty or a word such as NULL."
        )
