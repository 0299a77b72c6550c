"""`diceaudit verify`, and `diceaudit dealer`, which prints the dealer for a game server."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from diceaudit.cli.record_options import (
    ColumnOption,
    ConfigOption,
    RuleOption,
    parse_columns,
    with_read_options,
)

A_GAME_FAILS = 3


@with_read_options
def verify(
    records: Annotated[
        list[Path], typer.Argument(metavar="RECORDS...", help="Files or folders.", readable=False)
    ],
    rule: RuleOption = None,
    column: ColumnOption = None,
    config: ConfigOption = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print what findings.json has under records.proofs.")
    ] = False,
    **reading: Any,
) -> None:
    """Recompute each revealed game from its seeds. Exits with 3 if any game fails.

    It writes nothing, and needs no work folder.
    """
    from diceaudit.config import load_settings
    from diceaudit.finding import to_json
    from diceaudit.pipeline.inputs import read_options
    from diceaudit.pipeline.verifying import verify_records
    from diceaudit.rules.catalogue import knowing
    from diceaudit.sources.discover import printable
    from diceaudit.verdict.proofs import sentences

    settings = load_settings(config)
    with knowing(settings.own_rules):
        options = read_options(rule, parse_columns(column), **reading)
        proofs, warnings = verify_records(records, options, settings)
    for warning in warnings:
        print(printable(warning), file=sys.stderr)
    if as_json:
        print(to_json(proofs), end="")
    else:
        lines = [sentences.proof_headline(proofs)] if proofs.failed else []
        lines += sentences.proof_lines(proofs)
        lines += ["Some records could not be used, and were not verified."] * bool(warnings)
        print(*map(printable, [*lines, sentences.NOT_SHOWN]), sep="\n\n")
    if proofs.failed:
        raise typer.Exit(A_GAME_FAILS)


def dealer() -> None:
    """Print the JavaScript dealer, for a game server or a page: diceaudit dealer > dealer.cjs"""
    from diceaudit.proofs import dealer_script

    sys.stdout.buffer.write(dealer_script().encode())
