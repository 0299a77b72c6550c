"""`study.json`, in which each subject defines its own part. Shares and chances are fractions."""

from typing import Literal

from diceaudit.finding import Finding
from diceaudit.study.completed.findings import StoreComparison
from diceaudit.study.named_rules.findings import StudiedRule
from diceaudit.study.published.findings import Article
from diceaudit.study.sevens.findings import SevensByRule
from diceaudit.study.single_dice.findings import SingleDie
from diceaudit.study.trade_off.findings import TradeOff


class Method(Finding):
    seed: int
    seeds: int
    games_per_seed: int
    sweep_games_per_seed: int
    rolls: int
    players: int
    usual_lengths: tuple[int, int]
    run_rolls: int
    streak_length: int
    long_run: tuple[int, int]
    margin: int
    """Standard errors."""


class Study(Finding):
    format: Literal[1] = 1
    method: Method
    published: list[Article]
    rules: list[StudiedRule]
    trade_off: TradeOff
    sevens: list[SevensByRule]
    completed: StoreComparison | None
    """None where there is no store."""
    single_dice: list[SingleDie]
