"""What a cohort's verdict takes on trust."""

from diceaudit import wording
from diceaudit.analyses.common.cohort import CohortData
from diceaudit.analyses.common.volume import why_unscored
from diceaudit.verdict.diagnosis.model import Diagnosis

WORTH_STATING = 0.001


def caveats(data: CohortData, assumed_games: int, diagnosis: Diagnosis | None) -> list[str]:
    found, games = [], data.count("games")
    if diagnosis and diagnosis.missing_games_could_explain:
        loss = diagnosis.least_share_missing
        how_many = f", if at least {wording.percent(loss)} of games were lost"
        found.append(
            "Missing games are a possible cause: sound dice can raise this alarm when games "
            "abandoned because of their rolls are left out of the export"
            f"{how_many if loss >= WORTH_STATING else ''}. Export the abandoned games too, and run "
            "again."
        )
    elif data.count("completed_games") == games > 1 and data.rule.dice.count > 1:
        found.append(
            "The records hold no unfinished or abandoned games. The verdict assumes that no game "
            "was left out because of its rolls."
        )
    if assumed_games:
        which = "these records" if assumed_games == games else wording.count(assumed_games, "game")
        found.append(
            f"No rule was named for {which}, so fair independent dice were assumed. If that is "
            "wrong, run again with --rule."
        )
    if diagnosis and data.count("broken_games"):
        found.append(
            f"The record has gaps in {wording.count(data.count('broken_games'), 'game')}. If rolls "
            "go missing because of what they showed, that alone can raise an alarm."
        )
    if unscored := data.count("unscored"):
        found.append(f"{wording.count(unscored, 'roll')} went unscored: {why_unscored(data)}.")
    return found
