"""`diceaudit ticket`: the answer to one complaint, or to a file of them."""

import gc
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from diceaudit import api
from diceaudit.cli.record_options import ConfigOption, RuleOption
from diceaudit.errors import InputError
from diceaudit.machine import machine_faults

if TYPE_CHECKING:
    from diceaudit.tickets.result import TicketResult


class ListingClaims(TyperCommand):
    """Asks the claims for their help only when it is shown, as they are slow to import."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        from diceaudit.tickets.claims.registry import claim_help

        option: Any = next(each for each in self.params if each.name == "claim")
        option.help = f"{claim_help()} Repeatable. Without it, the whole game is scanned."
        super().format_help(ctx, formatter)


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
    claim: Annotated[list[str] | None, typer.Option(metavar="CLAIM")] = None,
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
    whose: Annotated[
        str | None,
        typer.Option(
            metavar="mine|table|others",
            help="Whose rolls are meant. Otherwise the table's in Catan, and else the player's.",
        ),
    ] = None,
    die: Annotated[
        str | None, typer.Option(metavar="DICE", help="Which dice are meant, such as d20.")
    ] = None,
    long: Annotated[bool, typer.Option("--long", help="Give the full reply.")] = False,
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
    if show_template:
        from diceaudit.tickets.reply.template import standard_template

        print(standard_template(), end="")
        return
    if batch is not None:
        own = (
            game,
            player,
            rolls,
            counts,
            claim or None,
            seat,
            players,
            excerpt or None,
            whose,
            die,
        )
        if any(option is not None for option in own):
            raise InputError("With --batch, each ticket's details go in the file's columns.")
        _answer_batch(batch, rule, long, workdir, config, as_json)
        return
    with _without_collections():
        result = api.ticket(
            game=game,
            player=player,
            rolls=rolls,
            counts=counts,
            claims=claim or (),
            rule=rule,
            seat=seat,
            players=players,
            excerpt=excerpt,
            whose=whose,  # type: ignore[arg-type]
            die=die,
            long=long,
            workdir=workdir,
            config=config,
        )
        _deliver(result, workdir, as_json)


@contextmanager
def _without_collections() -> Iterator[None]:
    """One ticket's objects are mostly those of imports, which the collector would walk in vain."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _deliver(result: "TicketResult", workdir: Path, as_json: bool) -> None:
    from diceaudit.tickets import files

    stem = files.write_texts(result, files.tickets_folder(workdir))
    print(files.json_text(result) if as_json else result.reply, end="", flush=True)
    if not as_json:
        print(f"\n{files.notes_text(result)}", end="", file=sys.stderr, flush=True)
    files.write_pages(result, stem)
    if not as_json:
        print(f"\nEvidence: {stem}.html, with .pdf, .md and .json beside it", file=sys.stderr)


def _answer_batch(
    file: Path, rule: str | None, long: bool, workdir: Path, config: Path | None, as_json: bool
) -> None:
    from diceaudit.sources.discover import printable
    from diceaudit.tickets import files
    from diceaudit.tickets.intake.batch import (
        BatchOutcome,
        read_batch,
        row_arguments,
        write_summary,
    )

    rows, outcomes, folder = read_batch(file), [], files.tickets_folder(workdir)
    with api.ticket_batch(workdir, config) as answer:
        for row in rows:
            try:
                with machine_faults():
                    result = answer(**row_arguments(row, rule) | ({"long": True} if long else {}))
                    stem = files.write_texts(result, folder)
                    files.write_pages(result, stem)
            except InputError as error:
                outcomes.append(BatchOutcome(row, problem=str(error)))
                print(printable(f"{file}, line {row.line}: {error}"), file=sys.stderr)
                continue
            outcomes.append(BatchOutcome.of(row, result, stem))
            if not as_json:
                print(printable(f"{row.label}: {result.verdict}, {stem}.md"), flush=True)
    summary = write_summary(folder, file, outcomes)
    if as_json:
        print(json.dumps([each.to_dict() for each in outcomes], indent=1))
    if failed := sum(each.findings is None for each in outcomes):
        raise InputError(f"{failed} of {len(rows)} tickets could not be answered. See {summary}.")
    print(f"Summary: {summary}", file=sys.stderr)
