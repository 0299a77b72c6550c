"""`diceaudit run`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from diceaudit.cli.record_options import (
    ColumnOption,
    ConfigOption,
    ReplaceOption,
    RuleOption,
    parse_columns,
    with_read_options,
)
from diceaudit.pipeline.garbage import collect_seldom

EXIT_ALARM = 3
WorkdirOption = Annotated[
    Path,
    typer.Option("--workdir", metavar="DIR", help="The folder that holds data/ and reports/."),
]
CoresOption = Annotated[
    int | None, typer.Option("--cores", metavar="N", min=1, help="How many to use; all by default.")
]


class PassingOn(TyperCommand):
    """Keeps what follows `--` apart from the records."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta["passed_on"] = args[split + 1 :]
        return super().parse_args(ctx, args[:split])


@with_read_options
def run(
    context: typer.Context,
    records: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Files or folders; data/records/ by default, and - for standard input.",
            readable=False,
        ),
    ] = None,
    workdir: WorkdirOption = Path(),
    rule: RuleOption = None,
    config: ConfigOption = None,
    cores: CoresOption = None,
    fail_on_alarm: Annotated[
        bool, typer.Option("--fail-on-alarm", help="Exit with 3 if the verdict is inconsistent.")
    ] = False,
    column: ColumnOption = None,
    replace: ReplaceOption = False,
    reread: Annotated[
        bool, typer.Option("--reread", help="Read each database in full, not just what changed.")
    ] = False,
    prune: Annotated[
        bool,
        typer.Option("--prune", help="Also drop the stored games that a database no longer gives."),
    ] = False,
    slurm: Annotated[
        bool, typer.Option("--slurm", help="Spread the jobs over a Slurm cluster.")
    ] = False,
    **reading: Any,
) -> None:
    """Add records to the store, and report on the whole store.

    Whatever follows -- is passed to Snakemake, as in: diceaudit run -- --dry-run
    """
    collect_seldom()
    from diceaudit import api
    from diceaudit.cli.auditing import tell
    from diceaudit.cli.status_line import status_line
    from diceaudit.pipeline.engine import slurm_arguments
    from diceaudit.sources.discover import printable

    with status_line() as show:
        outcome = api.run(
            records or [],
            workdir,
            show,
            rule=rule,
            config=config,
            columns=parse_columns(column) if column else None,
            replace=replace,
            reread=reread,
            prune=prune,
            cores=cores,
            snakemake=[*(slurm_arguments() if slurm else []), *context.meta["passed_on"]],
            **reading,
        )
    tell(outcome)
    published = outcome.published
    if published and published.failure:
        typer.echo(f"diceaudit: {printable(published.failure)}", err=True)
    if published and fail_on_alarm and published.verdict == "inconsistent":
        raise typer.Exit(EXIT_ALARM)
    if published and published.failure:
        raise typer.Exit(1)
