"""Every defect by name."""

from dataclasses import dataclass
from datetime import date

from diceaudit.errors import InputError, did_you_mean
from diceaudit.rules import Rule, rule_name
from diceaudit.rules.options import Options, split_spec
from diceaudit.simulation.defects import (
    cheating,
    chosen,
    computer,
    events,
    faces,
    favouritism,
    seeds,
    shuffles,
    weights,
)
from diceaudit.simulation.defects.mechanism import Mechanism, Recipe, UnsuitedError


@dataclass(frozen=True)
class DefectEntry:
    recipe: Recipe
    summary: str
    options: str = ""
    """With the defaults for two dice."""


@dataclass(frozen=True)
class Defect:
    mechanism: Mechanism
    start: date | None = None
    """It strikes games that begin on or after this day."""
    share: float = 1.0


DEFECTS = {
    "repeat-weight": DefectEntry(
        weights.repeat_weight, "A repeat of the last total is weighted", "weight=0.7"
    ),
    "total-weight": DefectEntry(
        weights.total_weight, "One total is weighted", "total=6,weight=1.05"
    ),
    "seat-weight": DefectEntry(
        weights.seat_weight, "One total is weighted for one seat", "seat=1,total=7,weight=1.1"
    ),
    "drought-weight": DefectEntry(
        weights.drought_weight, "Totals that have stayed away are weighted", "after=15,weight=1.2"
    ),
    "reshuffle-point": DefectEntry(
        weights.reshuffle_point, "The deck is rebuilt at another point", "draw=18"
    ),
    "changed-damping": DefectEntry(
        weights.changed_damping, "Recent totals are damped by another amount", "reduction=0.3"
    ),
    "mode-ignored": DefectEntry(weights.mode_ignored, "The server throws independent dice instead"),
    "flat-totals": DefectEntry(
        weights.flat_totals, "One flat draw stands in for the sum", "top=12"
    ),
    "rounded-faces": DefectEntry(
        faces.rounded_faces, "Rounding halves the lowest and highest face"
    ),
    "missing-top-face": DefectEntry(faces.missing_top_face, "The highest face never comes"),
    "rounded-modulo": DefectEntry(
        faces.rounded_modulo, "A small rounded number is taken modulo the faces", "range=100"
    ),
    "modulo-bias": DefectEntry(
        shuffles.modulo_bias, "A few bits are taken modulo the faces or cards left", "bits=8"
    ),
    "shared-number": DefectEntry(
        faces.shared_number, "The second die reuses the first's random number", "chance=0.05"
    ),
    "naive-shuffle": DefectEntry(
        shuffles.naive_shuffle, "Each card swaps with any place", "order=sorted|previous"
    ),
    "sattolo-shuffle": DefectEntry(
        shuffles.sattolo_shuffle, "No card may stay in its place", "order=sorted|previous"
    ),
    "comparator-shuffle": DefectEntry(
        shuffles.comparator_shuffle, "The deck is sorted by coin tosses", "order=sorted|previous"
    ),
    "skipped-shuffle": DefectEntry(
        shuffles.skipped_shuffle, "A reshuffle keeps the old order", "chance=0.05,at=any|first"
    ),
    "same-seed": DefectEntry(
        seeds.same_seed, "Games between two restarts share a seed", "games=100"
    ),
    "clock-seed": DefectEntry(
        seeds.clock_seed, "The seed is the time in seconds", "each=roll|game|die"
    ),
    "forked-workers": DefectEntry(
        seeds.forked_workers,
        "Workers inherit one generator state",
        "workers=4,games=100,serving=one|several",
    ),
    "rematch-seed": DefectEntry(seeds.rematch_seed, "A rematch keeps the old seed", "chance=0.01"),
    "reload-replays": DefectEntry(
        seeds.reload_replays, "A reloaded game replays its opening rolls", "chance=0.05"
    ),
    "reload-refills": DefectEntry(
        seeds.reload_refills, "A reloaded game loses its deck and memory", "chance=0.05"
    ),
    "undo-redraw": DefectEntry(
        weights.undo_redraw, "One seat undoes a total and rolls again", "seat=1,total=7,chance=1"
    ),
    "double-roll": DefectEntry(events.double_roll, "One request makes two rolls", "chance=0.001"),
    "lost-face": DefectEntry(
        events.lost_face,
        "Rolls that show one face go unrecorded",
        "face=1,chance=1,gaps=hidden|shown",
    ),
    "lost-rolls": DefectEntry(
        events.lost_rolls,
        "Rolls of one total go unrecorded",
        "total=7,chance=0.1,gaps=hidden|shown",
    ),
    "lost-games": DefectEntry(
        events.lost_games, "One total can crash a game, which is lost", "total=7,chance=0.05"
    ),
    "lost-start": DefectEntry(
        events.lost_start, "A game's first rolls are lost", "rolls=10,gaps=hidden|shown"
    ),
    "recorded-twice": DefectEntry(
        events.recorded_twice, "A game is recorded twice", "chance=0.05,id=new|same"
    ),
    "alchemist": DefectEntry(
        chosen.alchemist,
        "Some results are chosen, and take no card",
        "chance=0.03,totals=5/6/8/9,marked=yes|no",
    ),
    "script": DefectEntry(
        chosen.script,
        "Every game's first rolls, or one seat's, are fixed",
        "rolls=8,seat=0,totals=5/6/8/9,marked=yes|no",
    ),
    "altered-roll": DefectEntry(
        cheating.altered_roll, "A server commits to its seeds, then changes one roll", "games=1"
    ),
    "payer-sevens": DefectEntry(
        favouritism.payer_sevens, "Payers' sevens are weighted, and others make it up", "weight=0.8"
    ),
    "trailer-numbers": DefectEntry(
        favouritism.trailer_numbers, "Totals that pay the last player are weighted", "weight=1.2"
    ),
    "big-hand-sevens": DefectEntry(
        favouritism.big_hand_sevens, "Sevens seek out hands over the limit", "weight=1.2"
    ),
    "computer-doubles": DefectEntry(
        computer.computer_doubles, "In backgammon, the computer gets more doubles", "times=1.3"
    ),
    "computer-pips": DefectEntry(
        computer.computer_pips, "The computer sometimes takes the better of two rolls", "chance=0.2"
    ),
    "computer-opens": DefectEntry(
        computer.computer_opens, "The computer wins the opening roll more often", "chance=0.65"
    ),
}


def parse_defect(text: str, rule: Rule) -> Defect:
    """The defect written `NAME` or `NAME:key=value,...`, as it would afflict `rule`."""
    name, given = split_spec(text)
    if name not in DEFECTS:
        raise InputError(
            f"There is no defect {name!r}.{did_you_mean(name, DEFECTS)} "
            "`diceaudit rules` lists them all."
        )
    options = Options(f"the defect {name}", given)
    try:
        mechanism = DEFECTS[name].recipe(rule, options)
    except UnsuitedError as need:
        raise InputError(
            f"The defect {name} cannot happen under the rule {rule_name(rule)}. It needs {need}."
        ) from None
    defect = Defect(mechanism, _start(name, options), options.number("share", 1, 0, 1))
    options.refuse_unknown()
    return defect


def _start(name: str, options: Options) -> date | None:
    text = options.text("from", "")
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise InputError(
            f"In the defect {name}, from={text} must be a date written YYYY-MM-DD."
        ) from None
