"""What can be wrong with a record of sound dice, in words, and how to mend each."""

from dataclasses import dataclass, replace

from diceaudit.analyses.common.findings import Cause

_NUMBER_THEM = "Export the server's own number for each roll as roll_index"


@dataclass(frozen=True)
class Kind:
    """Its texts may quote `{setting}`, such as a number of rolls."""

    name: str
    damage: str
    remedy: str
    """One sentence, for the headline."""
    advice: str
    dice_fault: str | None = None
    """The fault of the dice that would look the same, if any."""
    in_some_games: "Kind | None" = None
    """What to say instead, where the remedy is an option that would spoil the other games."""

    @property
    def cause(self) -> Cause:
        return "either" if self.dice_fault else "record"


REVERSED = Kind(
    "reversed",
    "games are listed from their last roll to their first",
    "Run again with --newest-first.",
    "That option reverses every game in the files named.",
    in_some_games=Kind(
        "reversed",
        "some games are listed from their last roll to their first",
        f"{_NUMBER_THEM}.",
        "If they have files of their own, name just those and add --newest-first.",
    ),
)
UNEVEN_OPENING = Kind(
    "opening-rolls",
    "some games begin with extra rolls, such as those that choose who starts",
    "Leave those rolls out of the export.",
    "They are not the same in every game, so only the export can tell them from the rest.",
)
OPENING = Kind(
    UNEVEN_OPENING.name,
    "games begin with extra rolls, such as those that choose who starts",
    "Run again with --opening-rolls {setting}.",
    "That option drops the first rolls of every game in the files named.",
    in_some_games=UNEVEN_OPENING,
)
LATE_START = Kind(
    "late-start",
    "games are recorded from part-way through a deck",
    f"{_NUMBER_THEM}.",
    "If the numbers are not known, add a column starts_midway that is true for those games.",
)
SORTED_DICE = Kind(
    "sorted-dice",
    "the two dice are listed by size, not as they were rolled",
    "Run again with --sorted-dice.",
    "That option reads totals only. To have each die checked too, export the dice as rolled.",
)
REORDERED = Kind(
    "reordered",
    "neighbouring rolls have changed places, as when they share a time",
    f"{_NUMBER_THEM}.",
    "A time orders rolls only if no two share it. An id that rises with each row will do too.",
)
UNORDERED = Kind(
    "unordered",
    "the rolls of a game are not listed in the order that they came",
    f"{_NUMBER_THEM}.",
    "A query without ORDER BY, or a sorted sheet, loses the order. If it cannot be had, add a "
    "column ordered that is false, and only the counts are checked.",
)
UNORDERED_OR_NOT = replace(UNORDERED, dice_fault="the dice are independent, and ignore the rule")
FRESH_DECK = Kind(
    "fresh-deck",
    "a new deck begins part-way through games, as when several are recorded as one",
    "Give each game an id of its own.",
    "Look for ids that are used again, on another day or server. If each id is one game, look for "
    "a stretch of lost rolls, or a restart of the server that did not keep the deck.",
)
DOUBLED = Kind(
    "doubled",
    "some rolls are recorded twice running",
    f"{_NUMBER_THEM}, and repeated rows count once.",
    "Look for a retried write, or a join that repeats rows.",
)
DOUBLED_OR_STUCK = Kind(
    DOUBLED.name,
    DOUBLED.damage,
    "The server's own number for each roll would tell which.",
    f"{_NUMBER_THEM}. A row recorded twice then counts once, and a true repeat stays.",
    "the dice repeat their last roll too often",
)
LOST = Kind(
    "lost-rolls",
    "some rolls are missing from the record",
    "The server's own number for each roll would tell which.",
    f"{_NUMBER_THEM}, not a count of the rows. Lost rolls then show as gaps, which raise no alarm.",
    "the deck is sometimes reshuffled early",
)
MISTYPED = Kind(
    "mistyped",
    "some rolls were recorded wrongly",
    "The server's log, or a second record, would tell which.",
    "Compare a few games with it. Games known to be wrong can be set aside in the config.",
    "the dice now and then break their rule",
)
SLIPS = Kind(
    "slips",
    "some rolls were lost, doubled or mistyped",
    MISTYPED.remedy,
    f"Compare a few games with it. {_NUMBER_THEM}. Games known to be wrong can be set aside "
    "in the config.",
    MISTYPED.dice_fault,
)
OTHER_MODE = Kind(
    "other-mode",
    "some games were meant to follow {setting} and are filed under the wrong rule",
    "The mode that their players chose would tell which.",
    "Export each game's dice mode in a column named rule, and check what it says.",
    "the server gave them the wrong dice",
)
UNNAMED_RULE = Kind(
    "unnamed-rule",
    "it names no rule, and the games follow another than the one assumed",
    "If that is the rule promised, run again with --rule {setting}.",
    "To name it for every run, set `rule` in the config.",
)
COPIES = Kind(
    "copies",
    "some games are recorded twice, under different ids",
    "Export each game under one id.",
    "The copies have the same rolls at the same times. Copies already loaded can be set aside in "
    "the config.",
)
COPIES_OR_SEEDS = Kind(
    COPIES.name,
    "some games, or stretches of them, are recorded twice",
    "The time of each roll would tell which.",
    "Export it as rolled_at. A copy has the same times as its original, and a seed that is used "
    "again has not.",
    "a seed was used again",
)
SCRIPTED = Kind(
    "scripted",
    "some games open with the same fixed rolls, as a tutorial does",
    "Leave scripted games out of the export.",
    "Those already loaded can be set aside in the config. If these games were meant to be random, "
    "look for a fixed seed for their first deck or rolls.",
)
SCRIPTED_OR_SEEDS = Kind(
    SCRIPTED.name,
    "some games are scripted, as a tutorial is",
    "The kind of game that they were would tell which.",
    "Leave scripted games out of the export, or set them aside in the config. If they were "
    "ordinary games, look at how their generator is seeded.",
    "they share a seed",
)
GAPS = Kind(
    "gaps",
    "rolls were lost because of what they showed",
    "A record without gaps would tell which.",
    "The gaps are enough to explain the alarm. Find out why those rolls were not recorded.",
    "the dice are off",
)
MISSING_GAMES = Kind(
    "missing-games",
    "games were left out because of their rolls",
    "An export of every game begun would tell which.",
    "Export the abandoned and crashed games too. If none is missing, set missing_games to 0 in "
    "the config.",
    "the dice are slightly off",
)
TURNS = Kind(
    "turns",
    "rolls or seats were recorded wrongly",
    "The server's log would tell which.",
    "",
    "the game let a seat roll out of turn",
)
FALSE_FACES = Kind(
    "false-faces",
    "rolls were recorded wrongly",
    "The server's log, or the dice themselves, would tell which.",
    "",
    "the dice show faces that they should not have",
)
LATE_TIMES = Kind(
    "late-times",
    "a roll's time is logged once it has been played, and some results take longer to play",
    "The time at which each roll was asked for would tell which.",
    "Export that time as rolled_at.",
    "the dice depend on the wait before a roll",
)
MISSING_FACES = Kind(
    "missing-faces",
    "the games that lack some faces, and are read as totals, differ from the rest",
    "A record with every face would tell which.",
    "Fill in the faces, or export totals only.",
    "the dice are slightly off",
)
