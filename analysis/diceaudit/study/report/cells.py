"""How the study names its measures and shows their values."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from diceaudit import wording
from diceaudit.report.document import Code, Column, Inline
from diceaudit.study.findings.model import Measure

SIMULATED_NOTE = (
    "Simulated figures carry their standard error (±), or say what was seen. The rest are exact."
)


@dataclass(frozen=True)
class Scale:
    factor: int
    places: int
    unit: str = ""

    def bare(self, value: float) -> str:
        if self.unit and value:
            return wording.percent(value, self.places)
        return wording.number(value * self.factor, self.places) if value else f"0{self.unit}"

    def __call__(self, measure: Measure) -> str:
        if measure.standard_error is None:
            return self.bare(measure.value)
        if not measure.standard_error and measure.value in (0, 1):
            return "all seen" if measure.value else "none seen"
        if self.bare(measure.value).startswith("<"):
            return f"{self.bare(measure.value)} seen"
        # Rounded up to the last place shown, so that no simulated figure looks exact.
        error = max(measure.standard_error * self.factor, 10.0**-self.places)
        return f"{self.bare(measure.value)} ±{wording.number(error, self.places)}"


ERROR, RATE, CHANCE, COUNT = Scale(1, 4), Scale(100, 2, "%"), Scale(100, 1, "%"), Scale(1, 2)


class Wording(NamedTuple):
    heading: str
    in_sentence: str
    scale: Scale


MEASURES = {
    "error_at_60": Wording("Error at 60 rolls", "error at 60 rolls", ERROR),
    "usual_error": Wording("Usual error", "usual error", ERROR),
    "error": Wording("Histogram error", "histogram error", ERROR),
    "guess_rate": Wording("Guess rate", "guess rate", RATE),
    "some_impossible": Wording("Some total impossible", "impossible totals", CHANCE),
    "next_certain": Wording("Next total certain", "certain rolls", RATE),
    "off_target": Wording("Shares off target", "shares off target", RATE),
    "lowest_share": Wording("Share of lowest total", "the lowest total", RATE),
    "repeat_rate": Wording("Repeats", "repeats", RATE),
    "drought": Wording("Games with a drought", "droughts", CHANCE),
    "streak": Wording("Games with a streak", "streaks", CHANCE),
    "top_seat_share": Wording("Top seat’s share of sevens", "lopsided sevens", CHANCE),
}


def columns(*fields: str) -> list[Column]:
    return [Column(MEASURES[field].heading, MEASURES[field].scale) for field in fields]


def measure_list(fields: Iterable[str]) -> str:
    return wording.listing([MEASURES[field].in_sentence for field in fields])


def rule_list(names: list[str], most: int = 3) -> list[Inline]:
    parts: list[Inline] = []
    for name in names[:most]:
        parts += [", ", Code(name)]
    return parts[1:] + ([f" and {len(names) - most} more"] if len(names) > most else [])
