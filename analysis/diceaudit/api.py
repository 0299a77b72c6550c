"""The Python API, which the command line uses too. Each function imports its work when called.

`diceaudit.__all__` says which are public.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from diceaudit.errors import InputError
from diceaudit.machine import machine_faults

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    from numpy.typing import ArrayLike

    from diceaudit.config import RuleSource, Settings
    from diceaudit.pipeline.dag import Outcome, Progress
    from diceaudit.sources.options import ReadOptions
    from diceaudit.tickets.result import TicketResult
    from diceaudit.verdict.result import AuditResult

Source: TypeAlias = "pd.DataFrame | pa.Table | str | PathLike[str]"
Config: TypeAlias = str | PathLike[str] | Mapping[str, Any] | None
AnyRule: TypeAlias = str | Callable[[list[Any], int], Mapping[int, Any]] | None
DateOrder: TypeAlias = Literal["day-first", "month-first"]


def audit(
    records: "Source | Iterable[Source]",
    rule: AnyRule = None,
    *,
    alpha: float | None = None,
    config: Config = None,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    separate_ids: bool | None = None,
    **reading: Any,
) -> "AuditResult":
    """Audits the records, as `diceaudit run` does in a new work folder, but leaves no file.

    A file or game that cannot be used is left out, with a `UserWarning`.

    Args:
        records: A DataFrame or Arrow table, which is read as a file would be; the path of a file
            or folder; or a list of these. A table needs `die1` and `die2`, or `total`, and a
            `game_id` if it holds several games.
        rule: The rule for games that name none: its name, or your own function
            `weights(past, seat)`. Otherwise the config's, or `independent`.
        alpha: The chance that sound dice raise an alarm, for each cohort. Otherwise the
            config's, or 0.01.
        config: The settings, as a YAML file or a dict. No file is read unless it is named.
        columns: Which header holds a column, as in `{"total": "Score"}`.
        date_order: How to read dates such as 03/04/2025.
        separate_ids: Whether to keep each file's or table's game ids apart from the rest.
        reading: The other read options of `diceaudit run`, such as `newest_first=True`,
            `opening_rolls=4` (or `"players"`) and `sorted_dice=True`.

    Raises:
        InputError: An argument cannot be used, or no record can be read.

    Example:
        >>> import diceaudit, numpy, pandas
        >>> faces = numpy.random.default_rng(0).integers(1, 7, (2000, 2))
        >>> rolls = pandas.DataFrame(faces, columns=["die1", "die2"])
        >>> result = diceaudit.audit(rolls, rule="independent")
        >>> result.verdict
        'consistent'
        >>> int(result.tables["verdicts"]["rolls"].sum())
        2000
    """
    from diceaudit.pipeline.compiling import on_compiling
    from diceaudit.pipeline.in_process import passing_store
    from diceaudit.verdict.audit import run_audit
    from diceaudit.verdict.result import AuditResult

    reading |= {"columns": columns, "date_order": date_order, "separate_ids": separate_ids}
    with (
        _set_up(rule, config, alpha, reading) as (options, settings),
        machine_faults(),
        on_compiling(),
        passing_store(records, options, settings) as store,
    ):
        result = AuditResult(run_audit(store, settings), options.rule)
    if result.warnings:
        warnings.warn("\n".join(result.warnings), stacklevel=2)
    return result


def assert_consistent(
    records: "Source | Iterable[Source]",
    rule: AnyRule = None,
    *,
    alpha: float = 1e-6,
    config: Config = None,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    separate_ids: bool | None = None,
    **reading: Any,
) -> None:
    """For a game's own test suite: fails unless the rolls are consistent with their rule.

    It takes the arguments of `audit`. With this `alpha`, sound dice raise an alarm in at most one
    run in a million, so the test needs no fixed seed.

    Raises:
        AssertionError: Some cohort or watch is inconsistent or has too few rolls; a roll is
            missing or could not be used, as with a die that shows 7; or every game names another
            rule than `rule`. The message says what is off.
        InputError: An argument cannot be used, or no record can be read.

    Example:
        >>> import diceaudit, numpy, pandas
        >>> faces = numpy.random.default_rng(0).integers(1, 6, (2000, 2))  # The 6 never comes.
        >>> rolls = pandas.DataFrame(faces, columns=["die1", "die2"])
        >>> diceaudit.assert_consistent(rolls, rule="independent")  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        AssertionError: The rolls do not follow the independent rule. ... never show a 6. ...
    """
    __tracebackhide__ = True  # So that pytest shows the caller's line.
    from diceaudit.pipeline.compiling import on_compiling
    from diceaudit.pipeline.in_process import passing_store
    from diceaudit.verdict.objections import objections

    reading |= {"columns": columns, "date_order": date_order, "separate_ids": separate_ids}
    with (
        _set_up(rule, config, alpha, reading) as (options, settings),
        machine_faults(),
        on_compiling(),
        passing_store(records, options, settings, describe=False) as store,
    ):
        found = objections(store, settings, options.rule)
    if found:
        raise AssertionError("\n".join(found))


def verify(
    records: "Source | Iterable[Source]",
    rule: str | None = None,
    *,
    config: Config = None,
    **reading: Any,
) -> dict[str, Any]:
    """Recomputes each revealed game from its seeds, as `diceaudit verify` does.

    It takes the arguments of `audit`, and gives what findings.json has under `records.proofs`.
    A file or game that cannot be used is left out, with a `UserWarning`.

    Raises:
        InputError: An argument cannot be used, or no game has a proof.

    Example:
        >>> import diceaudit, pandas
        >>> dealer = diceaudit.Dealer("secret", "red|blue")
        >>> game = pandas.DataFrame([dealer.roll() for _ in range(50)], columns=["die1", "die2"])
        >>> game = game.assign(commitment=dealer.commitment, client_seed="red|blue")
        >>> diceaudit.verify(game.assign(server_seed="secret"))["verified"]
        1
    """
    from diceaudit.pipeline.verifying import verify_records

    with _set_up(rule, config, None, reading) as (options, settings), machine_faults():
        proofs, unused = verify_records(records, options, settings)
    if unused:
        warnings.warn("\n".join(unused), stacklevel=2)
    return proofs.model_dump(mode="json")


def ticket(
    *,
    rolls: "str | ArrayLike | pd.DataFrame | pa.Table | None" = None,
    counts: "str | ArrayLike | None" = None,
    game: str | None = None,
    player: str | None = None,
    claims: str | Sequence[str] = (),
    rule: AnyRule = None,
    seat: int | None = None,
    players: int | None = None,
    excerpt: bool = False,
    whose: Literal["mine", "table", "others"] | None = None,
    die: str | None = None,
    long: bool = False,
    workdir: str | PathLike[str] = ".",
    config: str | PathLike[str] | None = None,
) -> "TicketResult":
    """Answers one player's complaint, as `diceaudit ticket` does, but writes nothing.

    Give one of `rolls`, `counts`, `game` or `player`; only the last two go together. With none,
    the claims get their odds in a typical game.

    Args:
        rolls: One game. Text such as "6 8 3+4"; a sequence, array or Series of totals or of
            pairs of faces; or a DataFrame or Arrow table, which is read as a file would be.
        counts: How often each total came, lowest first, as text or a sequence.
        game: The id of a game in the store.
        player: A player in the store; with `game`, the one who is complaining.
        claims: What the player says, such as "drought:6=20". With none, the game is scanned.
        rule: The rule, if the record names none: its name, or your own function
            `weights(past, seat)`. Otherwise the config's, or `independent`.
        seat: The seat of the player who is complaining.
        players: How many took turns in `rolls` or `counts`.
        excerpt: Whether `rolls` or `counts` may start in the middle of a game.
        whose: Whose rolls the player means. Otherwise the table's in Catan, and else their own.
        die: Which dice, such as "d20". Otherwise the likeliest to be meant.
        long: Whether `reply` is the full text, and not the brief one.
        workdir: The work folder, whose store, latest audit and config are used if it has them.
        config: The settings, if not the work folder's.

    Raises:
        InputError: An argument cannot be used. The message gives the accepted form.

    Example:
        >>> import diceaudit
        >>> result = diceaudit.ticket(rolls=[6, 8, 8, 8, 7], claims="streak", rule="balanced")
        >>> result.verdict
        'insufficient'
        >>> result.to_dict()["claims"][0]["observed"]
        3
    """
    from diceaudit.pipeline.compiling import on_compiling
    from diceaudit.tickets.intake.arguments import read_request
    from diceaudit.tickets.service import open_service

    name, own = _named(rule)
    request = read_request(
        rolls, counts, game, player, claims, name, seat, players, excerpt, whose, die, long
    )
    with machine_faults(), on_compiling(), open_service(workdir, config, own) as service:
        return service.answer(request)


@contextmanager
def ticket_batch(
    workdir: str | PathLike[str] = ".", config: str | PathLike[str] | None = None
) -> Iterator[Callable[..., "TicketResult"]]:
    """Gives `ticket` for one work folder, which is opened once. It is for one thread."""
    from diceaudit.pipeline.compiling import on_compiling
    from diceaudit.tickets.intake.arguments import read_request
    from diceaudit.tickets.service import open_service

    with machine_faults(), on_compiling(), open_service(workdir, config) as service:
        yield machine_faults()(lambda **arguments: service.answer(read_request(**arguments)))


def run(
    records: Sequence[Path],
    workdir: Path,
    show: Callable[["Progress"], None],
    *,
    config: Path | None = None,
    replace: bool = False,
    reread: bool = False,
    prune: bool = False,
    cores: int | None = None,
    snakemake: Sequence[str] = (),
    **reading: Any,
) -> "Outcome":
    """The jobs of `audit`, but through Snakemake, into a work folder's store and reports."""
    from diceaudit.config import load_settings
    from diceaudit.pipeline.dag import run_dag
    from diceaudit.pipeline.inputs import check_named, locate_named, read_options
    from diceaudit.pipeline.lock import take_lock
    from diceaudit.pipeline.run_folder import RunRequest
    from diceaudit.rules.catalogue import knowing

    # Mistakes in the command are caught before the work folder is made.
    settings = load_settings(config, workdir)
    with knowing(settings.own_rules):
        options = read_options(**reading)
    if (reread or prune) and not settings.databases:
        raise InputError("There is no database to read again: `databases:` names none.")
    check_named(records)
    with machine_faults(), take_lock(workdir) as lock:
        named = tuple(str(locate_named(record, workdir)) for record in records)
        file = str(config.absolute()) if config else None
        request = RunRequest(named, file, options, replace, reread=reread, prune=prune)
        return run_dag(workdir, request, lock, show, cores, snakemake)


def demo(workdir: Path, show: Callable[["Progress"], None]) -> "Outcome":
    """`run`, on a simulated season."""
    from diceaudit.pipeline.dag import run_dag
    from diceaudit.pipeline.demo import demo_folder, stock_demo_store
    from diceaudit.pipeline.lock import take_lock
    from diceaudit.pipeline.run_folder import RunRequest

    root = demo_folder(workdir)
    with machine_faults(), take_lock(root) as lock:
        stock_demo_store(root)
        return run_dag(root, RunRequest(demo=True), lock, show)


@contextmanager
def _set_up(
    rule: AnyRule, config: Config, alpha: float | None, reading: Mapping[str, Any]
) -> Iterator[tuple["ReadOptions", "Settings"]]:
    from diceaudit.pipeline.inputs import read_options
    from diceaudit.rules.catalogue import knowing

    (name, own), settings = _named(rule), _settings(config, alpha)
    settings = settings.model_copy(update={"rules": settings.rules | own})
    with knowing(settings.own_rules):
        yield read_options(name, **reading), settings


def _named(rule: AnyRule) -> tuple[str | None, dict[str, "RuleSource"]]:
    """A rule's name, and for a function what it adds to the config's `rules`."""
    from diceaudit.config import RuleSource
    from diceaudit.rules.own.loading import as_rule
    from diceaudit.rules.own.rule import OwnRule

    if rule is None or isinstance(rule, str):
        return rule, {}
    found = as_rule(rule)
    return found.spec, {found.spec: RuleSource.of(found)} if isinstance(found, OwnRule) else {}


def _settings(config: Config, alpha: float | None) -> "Settings":
    from diceaudit.config import checked_settings, load_settings

    given = {} if alpha is None else {"alpha": alpha}
    if isinstance(config, str | PathLike):
        return load_settings(Path(config), overrides=given)
    if not isinstance(config, Mapping | None):
        raise InputError(f"config must be a path or a dict, not {type(config).__name__}.")
    return checked_settings({**(config or {}), **given})
