"""What to look at, for each kind of rival. Each family of checks has advice of its own."""

from diceaudit.analyses.common.cohort import CohortData
from diceaudit.analyses.violations.findings import FOR_IMPOSSIBLE, FOR_TURNS, RecordFaults
from diceaudit.stats.evidence import Weighed
from diceaudit.verdict.diagnosis.model import Rival

FOR_RIVAL = {
    "repeat-weight": "Look for code that weighs or redraws a roll by the last total. If that is "
    "meant, publish it, and map the mode to the rule that fits in the config.",
    "reshuffle-point": "Look at the test that rebuilds the deck, and at whether it counts cards "
    "dealt or cards left.",
    "deck": "Look at how the deck is built and who shares it, and at which dice mode these games "
    "were really given.",
    "independent": "Look at whether the dice mode reaches the code that rolls, and whether the "
    "deck is saved between rolls.",
    "flat": "Look for one random draw from the range of totals, where each die should be drawn.",
    "colonist": "Look at the weights given to recent totals and to sevens.",
    "dueness": "Look for code that favours totals that have fallen behind.",
    "modulo-bias": "Look for a small random number taken modulo the faces or the cards left. Use "
    "the library's own uniform integer instead.",
    "rounded-modulo": "Look for a rounded random number taken modulo the faces. Use the library's "
    "own uniform integer instead.",
    "rounded-faces": "Look for rounding to the nearest face where rounding down was meant.",
    "missing-face": "Look for an exclusive bound taken as inclusive, or a face that makes the "
    "roll fail before it is recorded.",
    "naive-shuffle": "Look at the shuffle: each position must swap with one of those not yet "
    "fixed, not with any position.",
    "sattolo-shuffle": "Look at the shuffle's upper bound: a position must be able to swap with "
    "itself.",
}
FOR_SHUFFLE = (
    "Look at the shuffle: whether it runs at every reshuffle, on all the cards, and leaves no "
    "trace of the order that they were in."
)


def what_to_look_at(
    data: CohortData, lead: Weighed | None, best: Rival | None, record: RecordFaults
) -> str:
    if best:
        return FOR_RIVAL[best.kind]
    if lead and data.rule.shared_draw and data.families[lead.family].blames_shuffle(data, lead):
        return FOR_SHUFFLE
    if record.impossible:
        return FOR_IMPOSSIBLE
    if record.out_of_turn or lead is None:
        return FOR_TURNS
    return data.families[lead.family].advice
