"""How a defect is planted: the parts of a sound server that it replaces."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from diceaudit.errors import InputError
from diceaudit.rules import Rule
from diceaudit.rules.options import Options
from diceaudit.rules.totals import results_phrase, total_named
from diceaudit.simulation.batch import SimulatedBatch
from diceaudit.simulation.dealing import deal_soundly

Rng = np.random.Generator


def _keep_record(batch: SimulatedBatch, rng: Rng) -> SimulatedBatch:
    return batch


@dataclass(frozen=True)
class Mechanism:
    deal: Callable[[Rule, SimulatedBatch, Rng], SimulatedBatch] = deal_soundly
    spoil_record: Callable[[SimulatedBatch, Rng], SimulatedBatch] = _keep_record
    """Runs once the games have ended."""
    needs_payers: bool = False
    needs_boards: bool = False
    needs_players: int = 1
    commits: bool = False
    """It deals from seeds, which the record then holds."""


Recipe = Callable[[Rule, Options], Mechanism]


class UnsuitedError(Exception):
    """The defect cannot happen under this rule. The message says what kind of rule it needs."""


def outcome_option(
    rule: Rule, options: Options, default: int | None = None, key: str = "total"
) -> int:
    """The outcome of `total=`. The default is the commonest, so 7 on two dice."""
    dice = rule.dice
    usual = dice.lowest + (int(dice.ways.argmax()) if default is None else default)
    if dice.is_plain:
        return options.integer(key, usual, dice.lowest, dice.highest) - dice.lowest
    text = options.text(key, dice.name(usual))
    if (total := total_named(dice, text)) is None:
        raise InputError(f"On {dice}, {key}={text} must be a result {results_phrase(dice)}.")
    return total - dice.lowest


def chance_option(options: Options, default: float) -> float:
    return options.number("chance", default, 0, 1)


def weight_option(options: Options, default: float) -> float:
    return options.number("weight", default, 0, 100)
