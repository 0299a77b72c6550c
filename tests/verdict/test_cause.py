"""Whether an alarm is put down to the dice, to the record, or to either."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.sensitivity.damage import DAMAGE
from diceaudit.config import Settings
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import Game, from_table, to_table
from diceaudit.rolls.mending import reversed_games, without_faces
from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.verdict.cause.attribution import attribute
from diceaudit.verdict.memory import audit_games
from diceaudit.verdict.messages import explanation
from diceaudit.verdict.unstored import cohort_of

BY_NAME = {damage.about: damage for damage in DAMAGE}
UNTIMED = Scene(times=False)


def played(rule, games, defect=None, scene=UNTIMED):
    return simulate_games(
        parse_rule(rule), games, np.random.default_rng(0), defect=defect, scene=scene
    )


def cause_of(games, rule, **settings):
    cohort = cohort_of(games, rule, Settings(**settings))
    assert cohort.verdict == "inconsistent"
    found = attribute(cohort)
    return found.cause, [one.kind.name for one in found.damage]


def heavily(about, rule="balanced", games=40):
    return BY_NAME[about].record(rule, games, BY_NAME[about].heavy, True, about)


@pytest.mark.parametrize(
    ("about", "cause", "kind"),
    [
        ("Reversed games", "record", "reversed"),
        ("Shuffled rows", "record", "unordered"),
        ("Rows sorted by total", "record", "unordered"),
        ("Ties in time", "record", "reordered"),
        ("Four opening rolls", "record", "opening-rolls"),
        ("Sorted faces", "record", "sorted-dice"),
        ("Merged games", "record", "fresh-deck"),
        ("A restart with a fresh deck", "record", "fresh-deck"),
        ("Lost first rolls", "either", "late-start"),
        ("A scripted opening", "record", "scripted"),
        ("Doubled rolls", "record", "doubled"),
        ("Another mode", "either", "other-mode"),
        ("Lost rolls", "either", "lost-rolls"),
        ("Mistyped rolls", "either", "mistyped"),
        ("Lost, doubled and mistyped", "either", "slips"),
    ],
)
def test_damage_to_a_sound_deck_is_named(about, cause, kind):
    assert cause_of(heavily(about), "balanced") == (cause, [kind])


@pytest.mark.parametrize(
    ("about", "cause"),
    [("Sorted faces", "record"), ("Rows sorted by total", "record"), ("Doubled rolls", "either")],
)
def test_damage_to_sound_independent_dice_is_not_put_down_to_them(about, cause):
    assert cause_of(heavily(about, "independent"), "independent")[0] == cause


@pytest.mark.parametrize("rule", ["catanova-balanced", "colonist-balanced", "dueness"])
def test_reversal_is_seen_under_any_rule_with_memory(rule):
    games = without_faces(reversed_games(played(rule, 40)))
    assert cause_of(games, rule) == ("record", ["reversed"])


def test_a_deck_s_weights_are_no_rival_to_itself():
    games = without_faces(played("colonist-balanced", 100))
    mixed = pa.concat_tables([reversed_games(games[:8]), games[8:]])
    assert cause_of(mixed, "colonist-balanced")[0] != "dice"


@pytest.mark.parametrize(
    ("rule", "defect", "games"),
    [
        ("balanced", "mode-ignored", 3),
        ("balanced", "mode-ignored:from=2026-01-02", 130),
        ("balanced", "reshuffle-point", 5),
        ("balanced", "repeat-weight", 100),
        ("balanced", "same-seed", 6),
        ("balanced", "skipped-shuffle:chance=0.2,at=first", 60),
        ("independent", "repeat-weight:weight=1.5", 60),
        ("independent", "total-weight:total=7,weight=0.7", 60),
    ],
)
def test_a_planted_defect_is_put_down_to_the_dice(rule, defect, games):
    assert cause_of(played(rule, games, defect), rule) == ("dice", [])


def test_a_stream_that_starts_again_is_the_dice_only_where_times_rule_out_a_copy():
    for times, cause in ((True, "dice"), (False, "either")):
        games = played("balanced", 30, "reload-replays:chance=0.3", Scene(times=times))
        assert cause_of(games, "balanced")[0] == cause


def test_a_game_recorded_twice_is_the_record_only_where_times_prove_it():
    for times, cause in ((True, "record"), (False, "either")):
        games = played("balanced", 30, "recorded-twice:chance=0.2", Scene(times=times))
        assert cause_of(games, "balanced") == (cause, ["copies"])


def test_damage_does_not_hide_a_fault_of_the_dice():
    faulty = played("balanced", 100, "repeat-weight")
    (cohort,) = audit_games(reversed_games(faulty), "balanced").cohorts
    assert (cohort.cause, cohort.best_fit) == ("dice", "catanova-balanced")
    assert "damaged too" in cohort.caveats[0]
    assert "--newest-first" in cohort.caveats[0]

    first, *others = from_table(without_faces(faulty))
    slipped = to_table([replace(first, totals=[2, 2, *first.totals[2:]]), *others])
    assert cause_of(slipped, "balanced")[0] == "dice"


def test_an_option_is_offered_only_if_every_game_needs_it():
    games = played("balanced", 30)
    every = audit_games(reversed_games(games), "balanced")
    assert (every.cause, every.cohorts[0].best_fit) == ("record", None)
    assert every.headline.startswith("The record is at fault")
    assert every.headline.endswith("Run again with --newest-first.")
    assert explanation(every)[1].startswith("What to do: Give --newest-first only the files")
    crowded = every.model_copy(update={"headline": "Several cohorts have a faulty record."})
    assert explanation(crowded)[1].startswith("What to do: Run again with --newest-first.")

    some = audit_games(pa.concat_tables([reversed_games(games[:5]), games[5:]]), "balanced")
    assert "--newest-first" not in some.headline
    named = some.cohorts[0].damage[0].games
    assert named
    assert set(named) <= set(games["game_id"][:5].to_pylist())


def test_either_gives_both_causes_and_what_would_tell_them_apart():
    assert audit_games(heavily("Lost rolls"), "balanced").headline == (
        "Either some rolls are missing from the record, or the deck is sometimes reshuffled early. "
        "The server's own number for each roll would tell which."
    )


def test_no_alarm_has_no_cause():
    audit = audit_games(played("balanced", 20), "balanced")
    assert (audit.cause, audit.cohorts[0].cause, audit.cohorts[0].damage) == (None, None, ())


def test_the_setting_decides_whether_missing_games_could_explain_an_alarm():
    games = without_faces(played("independent", 12_000, scene=Scene(lengths=(20, 20), times=False)))
    rolls = Rolls(games)
    sevens = np.bincount(rolls.game_of, rolls.totals == 7)
    kept = games.take(np.argsort(sevens, kind="stable")[: -len(games) // 25])
    assert cause_of(kept, "independent") == ("either", ["missing-games"])
    assert attribute(cohort_of(kept, "independent")).least_share_missing == pytest.approx(
        0.04, abs=0.012
    )
    assert cause_of(kept, "independent", missing_games=0)[0] == "dice"


def test_a_plain_fault_from_a_known_day_is_not_excused_by_missing_games():
    games = played("independent", 300, "total-weight:total=7,weight=0.7,from=2026-01-03")
    (cohort,) = audit_games(games, "independent").cohorts
    assert cohort.cause == "dice"
    assert cohort.diagnosis.least_share_missing > 0.25
    assert not cohort.diagnosis.missing_games_could_explain
    assert not any("left out" in caveat for caveat in cohort.caveats)


@pytest.mark.parametrize("gaps", ["shown", "hidden"])
def test_gaps_or_skipped_seats_that_could_hold_the_missing_sevens_give_either(gaps):
    games = played("independent", 600, f"lost-rolls:chance=0.15,gaps={gaps}")
    assert cause_of(games, "independent") == ("either", ["gaps"])


def test_a_roll_out_of_turn_says_nothing_of_the_odds():
    games = played("balanced", 20, "double-roll:chance=0.01")
    assert cause_of(games, "balanced") == ("either", ["turns"])


def test_times_logged_after_a_seven_is_played_give_either():
    start = datetime(2026, 1, 1)
    games = [
        replace(
            game, seconds=np.cumsum(20 + 60 * (game.totals == 7)), started_at=start + timedelta(n)
        )
        for n, game in enumerate(from_table(played("independent", 20)))
    ]
    assert cause_of(to_table(games), "independent") == ("either", ["late-times"])


def test_merged_games_beside_their_own_parts_are_not_the_dice():
    parts = list(from_table(without_faces(played("balanced", 30))))
    merged = [
        replace(one, game_id=f"m{n}", totals=np.concatenate([one.totals, other.totals]), seats=None)
        for n, (one, other) in enumerate(zip(parts[::2], parts[1::2], strict=True))
    ]
    assert cause_of(to_table([*parts, *merged]), "balanced")[0] != "dice"


def test_copies_in_another_time_zone_are_known_by_their_waits():
    games = list(from_table(played("balanced", 12, scene=Scene())))
    copies = [
        replace(
            game,
            game_id=f"{game.game_id}-{hours}",
            started_at=game.started_at + timedelta(hours=hours),
        )
        for game in games[:3]
        for hours in range(1, 6)
    ]
    assert cause_of(to_table([*games, *copies]), "balanced") == ("record", ["copies"])


def test_one_seed_for_every_game_from_some_day_on_is_no_script():
    games = played("balanced", 130, "same-seed:from=2026-01-02")
    assert cause_of(games, "balanced") == ("dice", [])


@pytest.mark.parametrize(
    ("spoil", "kind"),
    [
        (lambda totals: [total for total, _ in groupby(totals)], "deduplicated"),
        (lambda totals: list(dict.fromkeys(totals)), "deduplicated"),
        (lambda totals: np.sort(totals[:48].reshape(-1, 2)).ravel(), "sorted-ties"),
        (lambda totals: sorted(totals, key=str), "unordered"),
        (lambda totals: [*totals[:40], *totals[35:]], "copies"),
    ],
)
def test_what_a_query_does_to_independent_rolls_is_not_put_down_to_the_dice(spoil, kind):
    games = [
        Game(one.game_id, "csv", spoil(one.totals)) for one in from_table(played("independent", 60))
    ]
    cause, damage = cause_of(to_table(games), "independent")
    assert (cause != "dice", damage) == (True, [kind])


def test_reversal_is_named_though_rolls_are_lost_as_well():
    assert cause_of(
        reversed_games(BY_NAME["Lost rolls"].record("balanced", 60, 0.01, True, 0)), "balanced"
    ) == ("either", ["reversed", "lost-rolls"])


def test_a_game_that_no_dice_would_give_is_named_though_it_breaks_the_deck():
    first, *others = from_table(without_faces(played("balanced", 60)))
    rigged = np.random.default_rng(0).choice([5, 6, 8, 9], len(first.totals))
    games = to_table([replace(first, totals=rigged), *others])
    (cohort,) = audit_games(games, "balanced").cohorts
    assert (cohort.cause, cohort.suspects.games) == ("dice", [first.game_id])
    assert first.game_id in cohort.diagnosis.what_is_off


def test_a_loaded_die_is_not_taken_for_sorted_faces():
    rng = np.random.default_rng(0)
    first, second = rng.choice(6, 4000, p=[0.15] * 5 + [0.25]) + 1, rng.integers(1, 7, 4000)
    games = to_table([Game("g", "csv", first + second, first, second)])
    assert cause_of(games, "independent") == ("dice", [])


def test_a_face_that_never_comes_is_the_dice_only_if_no_seat_was_passed_over():
    assert cause_of(played("independent", 5, "lost-face"), "independent") == ("either", ["gaps"])
    assert cause_of(played("independent", 5, "missing-top-face"), "independent") == ("dice", [])
