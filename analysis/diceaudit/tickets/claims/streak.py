"""`streak`, `streak:8`: the same total came again and again."""

from diceaudit.rules import Rule
from diceaudit.stats.odds import exact
from diceaudit.tickets.answer import Answer, Chance, Trend
from diceaudit.tickets.claims.base import about, trend_of
from diceaudit.tickets.claims.run import RunClaim
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.picked import Picked
from diceaudit.tickets.model import AlarmTopic

EVENT = """\
  {% if claim.observed > 1 %}
    {% if claim.borne_out is false %}the longest run was {{ the(claim) }}, {{ times(claim.observed) }} in a row
    {% else %}{{ the(claim) }} came {{ times(claim.observed) }} in a row
    {% endif %}
  {% elif claim.any_total or claim.borne_out is none %}no number came twice in a row
  {% elif claim.observed %}{{ the(claim) }} never came twice in a row
  {% else %}{{ the(claim) }} did not come at all
  {% endif %}
"""  # noqa: E501
WORDING = """\
  {{ agree(claim, event(claim)) }}
  {% if claim.observed > 1 %}
    That was {{ where(claim) }}.
    {% if long %}
      On those very rolls, that happens in {{ odds(claim.as_noticed) }}.
      {{ somewhere(claim) }}, {{ "some number" if claim.any_total else the(claim) }} has a run that long in
      {{ odds(claim.in_full_game or claim.anywhere) }}.
    {% endif %}
  {% endif %}
"""  # noqa: E501
UNANSWERED = """\
  **You asked about a run of {{ "the same number" if claim.total is none else the(claim) }}.**
  {{ no_order() }}
"""
TYPICAL = """\
  {% set number = "the same number" if claim.total is none else the(claim) %}
  {% if claim.stated %}
    **A run of {{ claim.stated | counted("roll") }} that all show {{ number }} is {{ how_rare(claim.odds) }}.**
  {% else %}
    **In a typical game, the longest run of {{ number }} is about {{ claim.expected | number }}.**
  {% endif %}
"""  # noqa: E501


class StreakClaim(RunClaim):
    kind = "streak"
    forms = ("streak", "streak:8")
    event, wording, unanswered_wording, typical_wording = EVENT, WORDING, UNANSWERED, TYPICAL
    marked = "the longest run of {{ the(claim) }}"
    absent = False

    @classmethod
    def most_striking(cls, game: ExaminedGame) -> Answer:
        """The rarest streak, which need not be the longest."""
        rarest = Picked(game.rule, (cls.ranks(game).most_striking(),))
        return about(cls().run_of(game, rarest), game)

    def measure(self, game: ExaminedGame) -> Answer:
        """With no total named, the longest streak, at the odds of any total having it."""
        if self.total is not None:
            return super().measure(game)
        lengths = game.runs.streaks[0][0]
        longest = int(lengths.max())
        outcome = self.ranks(game).most_striking(lengths == longest)
        anywhere = self.any_run_chance(game, longest)
        found = self.run_of(game, Picked(game.rule, (outcome,)))
        return found.but(anywhere=anywhere, chance=anywhere.value, any_total=True)

    @classmethod
    def any_run_chance(cls, game: ExaminedGame, length: int) -> Chance:
        rule, rolls = game.rule, game.layout.rolls
        value = exact.any_streak_chance(rule, length, rolls) if game.unbroken else None
        chance = super().any_run_chance(game, length) if value is None else Chance.of(value)
        if chance.method != "bound" or not game.unbroken:
            return chance
        # No total streaks more readily than the commonest.
        one = exact.run_chance(rule, int(rule.target.argmax()), length, rolls, absent=False)
        if one is None:
            return chance
        return Chance(value=min(chance.value, one * len(rule.target)), method="bound")

    @classmethod
    def trend(cls, game: ExaminedGame, picked: Picked) -> Trend | None:
        came = picked.mask[game.runs.games]
        again, before = (came[:, 1:] & came[:, :-1]).sum(axis=1), came[:, :-1].sum(axis=1)
        due = before[0] * again[1:].sum() / max(1, before[1:].sum())
        if not again[0] > due > 0:
            return None
        # A watch sees the table's last result, and takes only one.
        total, alone = picked.naming["total"], game is game.table
        watch = {"outcomes": picked.outcomes, "when": f"previous_total = {total}"}
        asked = watch if alone and isinstance(total, int) else {}
        return trend_of(again[0], due, int(before[0]), game.layout.rolls, **asked)

    def is_found(self, found: AlarmTopic, rule: Rule) -> bool:
        return (found.kind, found.direction) == ("doubled", "many")
