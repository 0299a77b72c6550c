"""`diceaudit odds`: the calculator."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from diceaudit.stats.odds import Odds, Sampling

odds = typer.Typer(
    help="Work out the odds of a drought, a streak or a count under any rule.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

RuleOption = Annotated[
    str, typer.Option("--rule", metavar="RULE", help="The dice rule. See `diceaudit rules`.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Total = Annotated[int, typer.Option("--total", metavar="T", help="A total, such as 6.")]
Length = Annotated[int, typer.Option("--length", metavar="L", help="This many rolls, or more.")]
Rolls = Annotated[int, typer.Option("--rolls", metavar="N", help="The length of the game.")]
AtLeast = Annotated[int, typer.Option("--at-least", metavar="K", help="This many times, or more.")]
Players = Annotated[
    int, typer.Option("--players", metavar="N", help="For rules that depend on who rolls.")
]
Seed = Annotated[
    int | None, typer.Option("--seed", metavar="N", help="Where the answer is simulated.")
]
Games = Annotated[
    int | None, typer.Option("--games", metavar="N", help="How many games to simulate, if any.")
]
USUAL_RULE = "independent"
USUAL_PLAYERS = 4


@odds.command()
def drought(
    total: Total,
    length: Length,
    rolls: Rolls,
    rule: RuleOption = USUAL_RULE,
    players: Players = USUAL_PLAYERS,
    seed: Seed = None,
    games: Games = None,
    as_json: Json = False,
) -> None:
    """The chance of L rolls running without a total, somewhere in N rolls."""
    from diceaudit.stats.odds import drought_odds

    sampling = _sampling(players, seed, games)
    answer = drought_odds(rule, total=total, length=length, rolls=rolls, sampling=sampling)
    question = f"No {total} for {length:,} rolls or more, somewhere in {rolls:,} rolls"
    _show(answer, _under(question, rule, players), as_json, "game")


@odds.command()
def streak(
    length: Length,
    rolls: Rolls,
    total: Annotated[
        int | None, typer.Option("--total", metavar="T", help="A total; without it, any.")
    ] = None,
    rule: RuleOption = USUAL_RULE,
    players: Players = USUAL_PLAYERS,
    seed: Seed = None,
    games: Games = None,
    as_json: Json = False,
) -> None:
    """The chance of the same total L times running, somewhere in N rolls."""
    from diceaudit.stats.odds import streak_odds

    sampling = _sampling(players, seed, games)
    answer = streak_odds(rule, length=length, rolls=rolls, total=total, sampling=sampling)
    which = "Some total" if total is None else f"The {total}"
    question = f"{which} {length:,} times running or more, somewhere in {rolls:,} rolls"
    _show(answer, _under(question, rule, players), as_json, "game")


@odds.command()
def count(
    total: Total,
    at_least: AtLeast,
    rolls: Rolls,
    rule: RuleOption = USUAL_RULE,
    players: Players = USUAL_PLAYERS,
    seed: Seed = None,
    games: Games = None,
    as_json: Json = False,
) -> None:
    """The chance that a total comes at least K times in N rolls."""
    from diceaudit.stats.odds import count_odds

    sampling = _sampling(players, seed, games)
    answer = count_odds(rule, total=total, at_least=at_least, rolls=rolls, sampling=sampling)
    question = f"The {total} at least {at_least:,} times in {rolls:,} rolls"
    _show(answer, _under(question, rule, players), as_json, "game")


@odds.command()
def error(
    rolls: Rolls,
    start: Annotated[
        int, typer.Option("--start", metavar="N", help="The roll that the window starts on.")
    ] = 1,
    rule: RuleOption = USUAL_RULE,
    players: Players = USUAL_PLAYERS,
    seed: Seed = None,
    games: Games = None,
    as_json: Json = False,
) -> None:
    """The mean histogram error of N rolls: the share that miss a perfect chart."""
    from diceaudit.stats.odds import mean_error

    answer = mean_error(rule, rolls=rolls, start=start, sampling=_sampling(players, seed, games))
    question = f"Mean histogram error of rolls {start:,} to {start + rolls - 1:,}"
    _show(answer, _under(question, rule, players), as_json)


@odds.command()
def guess(
    rolls: Rolls,
    rule: RuleOption = USUAL_RULE,
    players: Players = USUAL_PLAYERS,
    seed: Seed = None,
    games: Games = None,
    as_json: Json = False,
) -> None:
    """How often a perfect card counter names the next total, over N rolls."""
    from diceaudit.stats.odds import guess_rate

    answer = guess_rate(rule, rolls=rolls, sampling=_sampling(players, seed, games))
    _show(answer, _under(f"Best guesses right over {rolls:,} rolls", rule, players), as_json)


@odds.command("next")
def next_roll(
    after: Annotated[
        str, typer.Option("--after", metavar="TEXT", help='The game so far, such as "6 8 7".')
    ] = "",
    rule: RuleOption = USUAL_RULE,
    players: Players = USUAL_PLAYERS,
    as_json: Json = False,
) -> None:
    """Each total's chance on the next roll."""
    from diceaudit.stats.odds import next_odds

    chances = next_odds(rule, after=after, players=players)
    if as_json:
        print(json.dumps({"value": chances, "exact": True}))
        return
    print(f"{_under('The next roll', rule, players)} (exact):")
    for total, chance in chances.items():
        print(f"{total:>4} {chance:8.2%}")


@odds.command()
def event(
    p: Annotated[float, typer.Option("--p", metavar="P", help="Its chance on one try, 0 to 1.")],
    trials: Annotated[int, typer.Option("--trials", metavar="N", help="The number of tries.")],
    at_least: AtLeast = 1,
    rule: Annotated[str, typer.Option("--rule", hidden=True)] = USUAL_RULE,
    as_json: Json = False,
) -> None:
    """The chance that something happens at least K times in N independent tries."""
    from diceaudit.errors import InputError
    from diceaudit.rules import parse_rule
    from diceaudit.stats.odds import event_odds

    if not parse_rule(rule).memoryless:
        raise InputError(
            f"`odds event` is about independent tries, which the rule {rule} does not give. "
            "Leave out --rule, or use `odds count`."
        )
    answer = event_odds(p=p, trials=trials, at_least=at_least)
    _show(answer, f"At least {at_least:,} in {trials:,} tries, each of chance {p:g}", as_json)


def _sampling(players: int, seed: int | None, games: int | None) -> "Sampling":
    from diceaudit.stats.odds import Sampling

    given = {"players": players, "seed": seed, "games": games}
    return Sampling(**{name: value for name, value in given.items() if value is not None})


def _under(question: str, rule_text: str, players: int) -> str:
    from diceaudit.rules import parse_rule, rule_name

    rule = parse_rule(rule_text)
    table = f" with {players} players" if rule.needs_seats else ""
    return f"{question}, under {rule_name(rule)}{table}"


def _show(answer: "Odds", question: str, as_json: bool, unit: str | None = None) -> None:
    if as_json:
        print(json.dumps({key: item for key, item in asdict(answer).items() if item is not None}))
        return
    print(f"{question}: {answer.value:.6g}")
    if unit and 0 < answer.value < 1:
        from diceaudit.wording import one_in

        unseen = answer.games and answer.value * answer.games < 1
        never = "No simulated game had it, so it is likely rarer than that."
        print(never if unseen else f"That is {one_in(answer.value, unit)}.")
    if answer.exact:
        print("Exact.")
    else:
        print(
            f"Simulated: {answer.games:,} games, seed {answer.seed}, "
            f"standard error {answer.standard_error:.2g}."
        )
