"""The suggestions of `diceaudit ticket`."""

from tests.suggestions.others import D20, KARMA, OF_D20, SEATED, Case, one
from tests.suggestions.reading import ROLLS, games, table
from tests.tickets.support import COUNTS, NO_SIX

SESSIONS = one(
    table(
        "game_id,player_id,total,rule,seatless",
        40,
        lambda n: (
            f"1/d{20 if n < 30 else 4}",
            f"u{n % 3}",
            n % 4 + 1,
            f"d{20 if n < 30 else 4}",
            True,
        ),
    )
)
NAMELESS = one(games("game_id,seat,total", lambda g, n, roll: (g, n % 3 + 1, roll)))
OPENING = " ".join(map(str, ROLLS[:24]))
ANSWERED = "Share of sound (games|sessions|histories)"
ALONE = one(games("game_id,seat,player_id,total", lambda g, n, roll: (g, 1, "u1", roll)))
LONG = one(
    table("game_id,seat,player_id,total,rule", 10_001, lambda n: ("a", 1, "u1", n % 6 + 1, "d6"))
)

CASES = [
    Case(
        "ticket --rolls '2 3' --claim count:1", "For other dice, give --die", "--die d6", ANSWERED
    ),
    Case("ticket", "Start from one of --game ID", f"--counts '{COUNTS}'", ANSWERED),
    Case(
        "ticket --game 1",
        "paste the game with --rolls",
        f"diceaudit ticket --rolls '{NO_SIX}'",
        ANSWERED,
    ),
    Case(
        "ticket --workdir x --game 1",
        "name the work folder with --workdir",
        "--workdir .",
        ANSWERED,
        SEATED,
        True,
    ),
    Case(
        "ticket --game 9",
        "paste its rolls with --rolls",
        f"diceaudit ticket --rolls '{NO_SIX}'",
        ANSWERED,
        SEATED,
        True,
    ),
    Case(
        f"ticket --rolls '{OPENING}'",
        "'0' opens with these rolls: try --game",
        "diceaudit ticket --game 0",
        ANSWERED,
        SEATED,
        True,
    ),
    Case(
        "ticket --game 1/d20 --seat 2",
        "has no seats. Give --player ID",
        "diceaudit ticket --game 1/d20 --player u1",
        ANSWERED,
        SESSIONS,
        True,
    ),
    Case("ticket --player u1", "--die chooses others", "--die d4", ANSWERED, SESSIONS, True),
    Case("ticket --game 1", "Add --player ID or --seat N", "--seat 2", ANSWERED, SEATED, True),
    Case("ticket --game 1", "Add --player ID or --seat N", "--player u1", ANSWERED, SEATED, True),
    Case(
        "ticket --game 1 --player u1 --seat 2",
        "Give --seat or --player",
        "diceaudit ticket --game 1 --seat 2",
        ANSWERED,
        SEATED,
        True,
    ),
    Case(
        "ticket --player Ann",
        "use --game ID with --seat N",
        "diceaudit ticket --game 1 --seat 2",
        ANSWERED,
        NAMELESS,
        True,
    ),
    Case(
        "ticket --game 1 --player Ann",
        "give --seat N instead",
        "diceaudit ticket --game 1 --seat 2",
        ANSWERED,
        NAMELESS,
        True,
    ),
    Case("ticket --game a", "Or give --rule", "--rule balanced", ANSWERED, KARMA, True),
    Case(
        "ticket --game a --rule balanced",
        "does not fit --rule balanced",
        D20,
        ANSWERED,
        OF_D20,
        True,
    ),
    Case("ticket --rolls '2 2 7' --rule balanced", "try --excerpt", "--excerpt", ANSWERED),
    Case("ticket --rolls '6 8 7'", "ask again with --rule", "--rule balanced", ANSWERED),
    Case(
        "ticket --rolls '6 8 7' --rule colonist-balanced", "give --players", "--players 3", ANSWERED
    ),
    Case("ticket --rolls '6 8 7' --claim sevens", "with --players N", "--players 3", ANSWERED),
    Case(
        "ticket --rolls '6 8 7' --workdir t.csv",
        "is a file. Give a folder",
        "--workdir new",
        ANSWERED,
        KARMA,
    ),
    Case("ticket --player u1 --die d8", "choose with --die", "--die d4", ANSWERED, SESSIONS, True),
    Case(
        "ticket --game 1 --whose mine",
        "needs a record that says who",
        "--seat 2",
        ANSWERED,
        SEATED,
        True,
    ),
    Case(
        "ticket --player u1 --whose others",
        "Use --whose table",
        "--whose table",
        ANSWERED,
        ALONE,
        True,
    ),
    Case(
        "ticket --player u1 --claim streak",
        "as in --claim count:1",
        "diceaudit ticket --player u1 --claim count:1",
        ANSWERED,
        LONG,
        True,
    ),
    Case(
        "ticket --rolls '6 8 7' --rule balanced --whose mine",
        "with --players N and the player's --seat N",
        "--players 2 --seat 1",
        ANSWERED,
    ),
    Case(
        "ticket --claim drought:6=20 --config c.yaml",
        "is older than this kind of ticket",
        "diceaudit ticket --show-template",
        "claim_doubles",
        {"c.yaml": "reply_template: r.j2", "r.j2": "{{ claims[0].kind }}"},
    ),
]
