"""What a cohort's records cannot show, and what its verdict takes on trust."""

from diceaudit import wording
from diceaudit.findings.audit.case import Case, to_date
from diceaudit.findings.audit.model_evidence import Diagnosis
from diceaudit.tallies.experience import LONGEST_DESCRIBED

WORTH_STATING = 0.001


def caveats(case: Case, assumed_games: int, diagnosis: Diagnosis | None) -> list[str]:
    found, games = [], case.count("games")
    if diagnosis and diagnosis.missing_games_could_explain:
        loss = diagnosis.least_share_missing
        how_many = f", if at least {wording.percent(loss)} of games were lost"
        found.append(
            "Missing games are a possible cause: sound dice can raise this alarm when games "
            "abandoned because of their rolls are left out of the export"
            f"{how_many if loss >= WORTH_STATING else ''}. Export the abandoned games too, and run "
            "again."
        )
    elif case.count("completed_games") == games > 1 and case.rule.dice.count > 1:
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
    if diagnosis and case.count("broken_games"):
        found.append(
            f"The record has gaps in {wording.count(case.count('broken_games'), 'game')}. If rolls "
            "go missing because of what they showed, that alone can raise an alarm."
        )
    if unscored := case.count("unscored"):
        found.append(f"{wording.count(unscored, 'roll')} went unscored: {_why_unscored(case)}.")
    return found


def _why_unscored(case: Case) -> str:
    reasons = {
        "a game's scoring stops at an impossible roll": case.count("impossible"),
        "the rule's memory is unknown after a gap or a late start": case.count("broken_games"),
        "a rule with memory cannot be followed from counts alone": case.count("unordered_games"),
    }
    given = [reason for reason, games in reasons.items() if games]
    if case.rule.needs_seats and (not given or "seat" not in case.sums):
        given.append("this rule depends on who rolls, and some records do not say")
    return "; ".join(given)


def unavailable(case: Case) -> dict[str, str]:
    dice, games, missing = case.rule.dice, case.count("games"), {}
    counts_only = case.count("unordered_games") == games
    if case.count("unscored") == case.count("recorded"):
        missing["Goodness of fit"] = wording.capitalised(f"{_why_unscored(case)}.")
    elif dice.has_pairs and "pairs" not in case.sums:
        missing["Pairs, single dice and doubles"] = "The records give totals, but not the faces."
    if dice.has_robber and "seat" not in case.sums:
        missing["Sevens per seat"] = "No scored roll says which seat made it."
    if dice.has_robber and not case.rollers.facts:
        missing["Effects of who rolls"] = (
            "The records give no facts about the roller, such as paid, bot or guest. To test "
            "one, add a column such as group_paid."
        )
    if dice.has_robber and "positioned" not in case.sums:
        missing["Who benefits, and luck in cards"] = (
            "No scored roll comes with the board, or with what it paid."
        )
    if counts_only:
        reason = "The records give counts, but not the order of the rolls."
        return missing | dict.fromkeys(("Repeats and twins", "Histogram error", "Droughts"), reason)
    if not case.count("described_games"):
        reason = (
            "No game is both completed and recorded whole, in at most "
            f"{wording.count(LONGEST_DESCRIBED, 'roll')}."
        )
        missing |= dict.fromkeys(("Histogram error", "Droughts"), reason)
    if to_date(case.sums.days[-1]) is None:
        missing["Change over the calendar"] = "The records have no dates."
    return missing
