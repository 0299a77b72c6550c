"""How each verdict is shown, in the report and on the index page."""

from diceaudit.report.document import Badge

VERDICTS: dict[str, Badge] = {
    "consistent": Badge("Consistent", "good"),
    "inconsistent": Badge("Inconsistent", "bad"),
    "insufficient": Badge("Too few rolls", "warn"),
}
_NOT_THE_DICE = {
    "record": Badge("Faulty record", "warn"),
    "either": Badge("Record or dice", "warn"),
}


def badge_of(verdict: str, cause: str | None) -> Badge:
    return _NOT_THE_DICE.get(cause or "", VERDICTS[verdict])
