"""`diceaudit ticket`: the answer to one complaint, or to a file of them."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from diceaudit.cli.record_options import ConfigOption, RuleOption
from diceaudit.errors import InputError
from diceaudit.pipeline.startup import load_quickly

if TYPE_CHECKING:
    from diceaudit.tickets.request import Request
    from diceaudit.tickets.service import Desk

CLAIM_HELP = (
    "What the player says: drought:6, streak, streak:8, count:7, sevens, shape, repeat or luck. "
    "Add their figure as in drought:6=20. Repeatable. Without it, the whole game is scanned."
)


def ticket(
    game: Annotated[str | None, typer.Option(metavar="ID", help="A game in the store.")] = None,
    player: Annotated[
        str | None,
        typer.Option(metavar="ID", help="A player's games; with --game, who is complaining."),
    ] = None,
    rolls: Annotated[
        str | None, typer.Option(metavar="TEXT", help='Pasted rolls: "6 8 7" or "3+4 1+1".')
    ] = None,
    counts: Annotated[
        str | None, typer.Option(metavar="TEXT", help="How often each total came, lowest first.")
    ] = None,
    claim: Annotated[list[str] | None, typer.Option(metavar="CLAIM", help=CLAIM_HELP)] = None,
    rule: RuleOption = None,
    seat: Annotated[
        int | None, typer.Option(metavar="N", help="The seat of the player who is complaining.")
    ] = None,
    players: Annotated[
        int | None, typer.Option(metavar="N", help="How many took turns in the pasted rolls.")
    ] = None,
    excerpt: Annotated[
        bool, typer.Option("--excerpt", help="The paste may start in the middle of a game.")
    ] = False,
    batch: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV of tickets, one to a row.")
    ] = None,
    workdir: Annotated[Path, typer.Option(metavar="DIR", help="The work folder.")] = Path(),
    config: ConfigOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not the reply.")] = False,
    show_template: Annotated[
        bool, typer.Option("--show-template", help="Print the standard reply template, and stop.")
    ] = False,
) -> None:
    """Answer "are the dice broken?" with a reply to send and a page of evidence.

    The reply goes to standard output and notes for the agent to standard error. All files go to
    reports/tickets/.
    """
    from diceaudit.tickets.request import Request, parse_claim

    if show_template:
        from diceaudit.tickets.reply.reply import STANDARD

        print(STANDARD.read_text(encoding="utf-8"), end="")
        return
    if batch is not None:
        own = (game, player, rolls, counts, claim or None, seat, players, excerpt or None)
        if any(option is not None for option in own):
            raise InputError("With --batch, each ticket's details go in the file's columns.")
        _answer_batch(batch, rule, workdir, config, as_json)
        return
    claims = tuple(dict.fromkeys(map(parse_claim, claim or ())))
    request = Request(game, player, rolls, counts, claims, rule, seat, players, excerpt)

    load_quickly("diceaudit.tickets.service")
    from diceaudit.tickets.service import open_desk

    with open_desk(workdir, config) as desk:
        _answer_one(desk, request, as_json)


def _answer_one(desk: "Desk", request: "Request", as_json: bool) -> None:
    from diceaudit.finding import to_json
    from diceaudit.tickets.files import file_stem, write_pages, write_texts

    answered = desk.answer(request)
    stem = desk.folder / file_stem(request)
    reply, notes = write_texts(answered, desk.template, stem)
    print(to_json(answered) if as_json else reply, end="", flush=True)
    if not as_json:
        print(f"\n{notes}", end="", file=sys.stderr, flush=True)
    write_pages(answered, desk.template, stem)
    if not as_json:
        print(f"\nEvidence: {stem}.html, with .pdf, .md and .json beside it", file=sys.stderr)


def _answer_batch(
    file: Path, rule: str | None, workdir: Path, config: Path | None, as_json: bool
) -> None:
    import json

    from diceaudit.finding import to_json
    from diceaudit.sources.discover import printable
    from diceaudit.tickets.batch import answer_row, read_batch, write_summary
    from diceaudit.tickets.service import open_desk

    rows, results = read_batch(file), []
    with open_desk(workdir, config) as desk:
        for row in rows:
            results.append(result := answer_row(desk, row, rule))
            if result.ticket is None:
                print(printable(f"{file}, line {row.line}: {result.problem}"), file=sys.stderr)
            elif not as_json:
                line = f"{row.label}: {result.ticket.verdict}, {desk.folder / result.stem}.md"
                print(printable(line), flush=True)
        summary = write_summary(desk, file, results)
    if as_json:
        listed = [
            {"ticket": each.row.label}
            | (json.loads(to_json(each.ticket)) if each.ticket else {"error": each.problem})
            for each in results
        ]
        print(json.dumps(listed, indent=1))
    failed = sum(each.ticket is None for each in results)
    if failed:
        raise InputError(f"{failed} of {len(rows)} tickets could not be answered. See {summary}.")
    print(f"Summary: {summary}", file=sys.stderr)
