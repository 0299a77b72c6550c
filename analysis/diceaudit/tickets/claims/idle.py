"""`idle:1`, `idle:1=60`: a total comes too often after a pause, of so many seconds if given."""

from dataclasses import dataclass

from diceaudit.stats.known_before import waits
from diceaudit.tickets.claims.base import TOTAL, Asker
from diceaudit.tickets.claims.summed import Quantity, SummedClaim, furthest_total
from diceaudit.tickets.game.pool import RollPool

PAUSES = (15, 30, 60, 120, 300, 900, 3600)
"""In seconds. Each is tried if it is at most half as common as the one before."""

EVENT = """\
  {{ the(claim) }} {{ "came " ~ times(claim.observed) if claim.observed else "never came" }} in
  {{ of_rolls(claim, claim.rolls) }} that followed a pause of {{ duration(claim.details.seconds) }} or more
"""  # noqa: E501
WORDING = """\
  {{ agree(claim, event(claim)) }}
  {{ against_usual(claim) }}
"""
UNANSWERED = """\
  **You asked about rolls after a pause.**
  {% if claim.lacking == "times" %}This record does not say when each roll was made.
  {% else %}We found no roll that followed an unusually long one.
  {% endif %}
"""


@dataclass(frozen=True)
class IdleClaim(SummedClaim):
    seconds: int | None = None

    kind = "idle"
    pattern = f"(:{TOTAL})?(=(?P<seconds>[0-9]{{1,9}}))?"
    forms = ("idle:1",)
    event, wording, unanswered_wording = EVENT, WORDING, UNANSWERED

    def measures(self, pool: RollPool, asker: Asker) -> list[Quantity] | str:
        whose, waited = asker.whose or pool.usual_side(), pool.each(waits)
        usable, found = pool.side(whose) & pool.scored & (waited >= 0), []
        if not usable.any():
            return "times"
        most = usable.sum() / (1 if self.seconds else 2)
        for seconds in [self.seconds] if self.seconds else PAUSES:
            rolls = usable & (waited >= seconds)
            if not 0 < rolls.sum() <= most:
                continue
            most, picked = rolls.sum() / 2, self.picked(pool.rule) or furthest_total(pool, rolls)
            found.append(
                Quantity(
                    "total",
                    whose,
                    pool.event(picked.mask),
                    rolls,
                    "many" if self.total is not None else None,
                    picked,
                    fixed=False,
                    when=f"seconds_idle >= {seconds}",
                    fields={"details": {"seconds": seconds}},
                )
            )
        return found
