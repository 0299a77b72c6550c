"""Lets each kind of damage compete to explain a sample, against the rules that it might follow."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.evalues import log_sum
from diceaudit.verdict.cause import kinds
from diceaudit.verdict.cause.accounts import Account, accounts
from diceaudit.verdict.cause.kinds import Kind
from diceaudit.verdict.cause.sample import DamageSample

SHARES = np.array([0.001, 0.003, 0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 0.95, 1])
"""Of the games, that the damage may reach."""
MOST_IN_ANOTHER_MODE = 0.8
"""Beyond that share, it is the rule that is not being followed."""
FEWEST_IN_A_RUN = 10
"""Fewer may be one table's evening, under the wrong label."""
VARYING = "varying"
_WHEN_UNEVEN = {kinds.OPENING: kinds.UNEVEN_OPENING, kinds.LATE_START: kinds.LATE_START}
"""Kinds whose setting may differ from game to game, with what they are then called."""


@dataclass(frozen=True)
class Fitted:
    """An account of a sample, with the share of its games that were exposed."""

    account: Account
    gains: Floats
    """By game: the log of its chance if exposed, over its chance under the rule."""

    @cached_property
    def by_share(self) -> Floats:
        most = MOST_IN_ANOTHER_MODE if self.account.kind is kinds.OTHER_MODE else 1
        return np.array([self._mixed(share).sum() for share in SHARES[most >= SHARES]])

    @property
    def share(self) -> float:
        return float(SHARES[self.by_share.argmax()])

    @property
    def gain(self) -> float:
        return float(self.by_share.max())

    def struck(self, lengths: np.ndarray) -> Floats:
        """The probability that each game was in fact damaged."""
        spared = 1 - self.share + self.share * (1 - self.account.rate) ** lengths
        return np.asarray(1 - spared * np.exp(-self._mixed(self.share).clip(-50))).clip(0, 1)

    def _mixed(self, share: float) -> Floats:
        with np.errstate(divide="ignore"):
            return np.asarray(np.logaddexp(np.log1p(-share), np.log(share) + self.gains))


@dataclass(frozen=True)
class Entry:
    """A kind of damage, at the setting that fits best."""

    best: Fitted
    evidence: float
    """Its log likelihood ratio, averaged over settings and shares: a bet against the rule."""

    @property
    def kind(self) -> Kind:
        return self.best.account.kind


def rank_damage(sample: DamageSample) -> list[Entry]:
    """The likeliest first."""
    by_kind: dict[Kind, list[Fitted]] = defaultdict(list)
    for account in accounts(sample):
        by_kind[account.kind].append(fit(account, sample))
    for kind, varied in _WHEN_UNEVEN.items():
        if fits := by_kind.get(kind):
            gains = log_sum(np.stack([one.gains for one in fits]), axis=0) - np.log(len(fits))
            by_kind[varied].append(
                Fitted(Account(varied, fits[0].account.likelihoods, VARYING), gains)
            )
    entries = [
        Entry(max(fits, key=lambda one: one.gain), _log_mean([one.by_share for one in fits]))
        for fits in by_kind.values()
    ]
    return sorted(entries, key=lambda entry: -entry.evidence)


def fit(account: Account, sample: DamageSample) -> Fitted:
    return Fitted(account, account.likelihoods(sample) - sample.declared)


def rule_gains(rules: Iterable[Rule], sample: DamageSample) -> Floats:
    """For each rule, the log ratio that it wins over the whole sample, or over an unbroken run of
    its games: a fault of the server begins and ends, where a wrong label is scattered."""
    order, found = np.argsort(sample.began, kind="stable"), []
    for rule in rules:
        so_far = np.cumsum([0, *(sample.under(rule) - sample.declared)[order]])
        runs = so_far[FEWEST_IN_A_RUN:] - np.minimum.accumulate(so_far)[:-FEWEST_IN_A_RUN]
        found.append(max(so_far[-1], runs.max(initial=-np.inf) - 2 * np.log(len(order))))
    return np.array(found)


def _log_mean(logs: Sequence[Floats]) -> float:
    values = np.concatenate(logs).clip(-1e12)
    return float(log_sum(values) - np.log(len(values)))
