"""The thresholds of the one verdict. `docs/reference/tickets.md` explains them."""

from diceaudit.tickets.model import Reason, Shortage, Verdict

RARE = 0.05
ONE_IN_A_MILLION = 1e-6
FEW_ROLLS = 20
"""Fewer rolls than this were picked out of a game, or are barely one."""
RARE_IN_FEW_ROLLS = 0.001


def escalation_threshold(alpha: float, store_games: int) -> float:
    """Sound dice put any game of the whole store under this with chance at most `alpha`."""
    return min(ONE_IN_A_MILLION, alpha / max(1, store_games))


def too_little(chance: float, rolls: int, *, answerable: bool, measurable: bool) -> Shortage | None:
    """What stands in the way of calling a game ordinary or rare, if anything.

    `answerable`: the record speaks to some claim that was made. `measurable`: the game is within
    the reach of simulation or of an exact bound.
    """
    if not measurable:
        return "detail"
    if rolls < FEW_ROLLS:
        return None if chance < RARE_IN_FEW_ROLLS else "rolls"
    return None if answerable or chance < RARE else "answers"


def decide(reasons: list[Reason], shortage: Shortage | None, chance: float) -> Verdict:
    if reasons:
        return "escalate"
    if shortage:
        return "insufficient"
    return "rare" if chance < RARE else "ordinary"
