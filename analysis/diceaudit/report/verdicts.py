"""How each verdict is shown, in the report and on the index page."""

from diceaudit.report.document import Badge

VERDICTS: dict[str, Badge] = {
    "consistent": Badge("Consistent", "good"),
    "inconsistent": Badge("Inconsistent", "bad"),
    "insufficient": Badge("Too few rolls", "warn"),
}
