"""Gathers what a ticket needs from the paste, the store and the latest audit."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cached_property

from duckdb import DuckDBPyConnection
from pydantic import ValidationError

from diceaudit import wording
from diceaudit.config import RuleSource, Settings, load_settings
from diceaudit.errors import InputError, NotFoundError
from diceaudit.machine import raise_if_machine
from diceaudit.rules import Rule, parse_rule, rule_name
from diceaudit.rules.catalogue import knowing
from diceaudit.store import tickets as lookups
from diceaudit.store.connection import open_store
from diceaudit.store.schema import read_meta
from diceaudit.tickets import from_store
from diceaudit.tickets.assemble import Background, build_ticket, typical_ticket
from diceaudit.tickets.claims.base import Asker
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.intake.arguments import read_path
from diceaudit.tickets.intake.request import TicketRequest
from diceaudit.tickets.intake.supplied import supplied_game
from diceaudit.tickets.model import Ticket, TwinGame
from diceaudit.tickets.reply.template import ReplyTemplate, load_template
from diceaudit.tickets.result import TicketResult
from diceaudit.tickets.stored.alarms import Concern, audit_summary, other_alarms
from diceaudit.tickets.stored.twins import twin_games
from diceaudit.tickets.subject import Subject, answered, as_meant, check_seats
from diceaudit.verdict.model import Audit
from diceaudit.workspace import Workspace

PEER_GAMES = 20_000
TELLTALE_ROLLS = 12
"""A paste as long as this is unlikely to open any stored game but its own."""


@contextmanager
def open_service(
    folder: object, config_file: object = None, own: Mapping[str, RuleSource] | None = None
) -> Iterator["TicketService"]:
    """The store is opened read-only, and a run replaces it whole, so neither blocks the other."""
    workdir = read_path("workdir", folder)
    config = None if config_file is None else read_path("config", config_file)
    if workdir.exists() and not workdir.is_dir():
        raise InputError(f"--workdir {workdir} is a file. Give a folder.")
    workspace = Workspace.holding_games(workdir)
    with ExitStack() as stack:
        store = None
        if workspace.store.exists():
            store = stack.enter_context(open_store(workspace.store))
        last_run = Settings.model_validate_json(
            read_meta(store).get("settings", "{}") if store else "{}"
        )
        configured = config is not None or (workdir / "config.yaml").exists()
        settings = load_settings(config, workdir) if configured else last_run
        template = load_template(
            workdir / settings.reply_template if settings.reply_template else None
        )
        # A rule that only the store names is known by name, and says so if it has to run.
        rules = {**last_run.rules, **settings.rules, **(own or {})}
        edited = {
            name for name, old in last_run.rules.items() if old.version != rules[name].version
        }
        settings = settings.model_copy(update={"rules": rules})
        yield TicketService(workspace, store, settings, last_run.simulated, template, edited)


@dataclass
class TicketService:
    """Answers tickets from one work folder, and keeps what it has looked up for the next."""

    workspace: Workspace
    store: DuckDBPyConnection | None
    settings: Settings
    simulated: bool
    template: ReplyTemplate
    edited: set[str] = field(default_factory=set)
    """The user's rules that are no longer as the latest audit had them."""
    _samples: dict[str, lookups.GameSelection] = field(default_factory=dict)

    def answer(self, request: TicketRequest) -> TicketResult:
        with knowing(self.settings.own_rules):
            if request.rule is not None:
                parse_rule(request.rule)
            stored = request.source in ("game", "player")
            ticket = self._stored(request) if stored else self._supplied(request)
            return TicketResult(request, ticket, self.template)

    def _supplied(self, request: TicketRequest) -> Ticket:
        supplied = supplied_game(request, self.settings)
        game, notes = supplied.game, list(supplied.notes)
        name, record = rule_name(game.rule), game.record
        background = Background(
            self.settings.alpha, self.settings.seed, rule_assumed=supplied.rule_assumed
        )
        if request.source == "none":
            asked = [claim.typical(game) for claim in request.claims]
        else:
            check_seats(request, game)
            subject = Subject.of_game(game, Asker(request.seat, request.whose))
            subject, asked = answered(subject, request.claims)
        # A demo's simulated games say nothing about rolls that a real player pasted.
        if self.store and not self.simulated:
            if (
                request.rolls is not None
                and record.ordered
                and len(record.totals) >= TELLTALE_ROLLS
            ):
                for game_id in lookups.games_opening_with(self.store, list(record.totals)):
                    notes.append(f"The stored game {game_id!r} opens with these rolls: try --game.")
            if supplied.rule_assumed and set(self._counts) - {name}:
                notes.append(f"The store's games use {wording.listing(list(self._counts))}.")
            concern = Concern(
                [(name, record.started_at.date() if record.started_at else date.max)],
                claims=as_meant(request.claims, asked),
                whose=request.whose,
                may_meet=lambda watch: "player_id" not in watch.columns,
            )
            background = self._with_store(background, game.rule, concern, notes)
        background = replace(background, notes=tuple(notes))
        if request.source == "none":
            return typical_ticket(request, game, asked, background)
        return build_ticket(request, subject, asked, background)

    def _stored(self, request: TicketRequest) -> Ticket:
        if self.store is None:
            raise NotFoundError(
                f"There is no store at {self.workspace.store}. Load games with `diceaudit run`, "
                "name the work folder with --workdir, or paste the game with --rolls or --counts."
            )
        if request.game is not None:
            found = from_store.of_game(self.store, request, self.settings.seed)
        else:
            cohorts = self._latest_audit[0].cohorts if self._latest_audit else []
            in_alarm = {cohort.rule for cohort in cohorts if cohort.cause}
            found = from_store.of_player(self.store, request, self.settings.seed, in_alarm)
        subject, game = found.subject, found.subject.game
        background = Background(
            self.settings.alpha,
            self.settings.seed,
            found.concern.player,
            found.rule_assumed,
            self.simulated,
            history=found.history,
            worst=found.worst,
            counted=found.counted,
            proof=found.proof,
            twins=self._twins(self.store, game.table) if game else None,
        )
        background = self._with_store(background, subject.rule, found.concern, found.notes)
        return build_ticket(request, subject, found.asked, background)

    def _twins(self, store: DuckDBPyConnection, game: ExaminedGame) -> list[TwinGame] | None:
        """Only games that the audit has scored under this rule can be searched."""
        name = rule_name(game.rule)
        if (
            name in self.edited
            or not game.layout.ordered
            or lookups.stored_rule(store, game.record.game_id) != name
        ):
            return None
        return twin_games(store, name, game.record.game_id, self.settings)

    def _with_store(
        self, background: Background, rule: Rule, concern: Concern, notes: list[str]
    ) -> Background:
        name, latest = rule_name(rule), self._latest_audit
        audit = audit_summary(*latest, concern) if latest else None
        if latest and (others := other_alarms(latest[0], audit, concern.games)):
            notes.append(f"These alarms do not reach this ticket: {wording.listing(others[:5])}.")
        if name in self.edited:
            notes.append(f"The rule {name} has changed since the latest audit. Run it again.")
            audit = audit if audit and audit.rule != name else None
        if self.store and name in self._counts and name not in self._samples:
            one_in = -(-self._counts[name] // PEER_GAMES)
            self._samples[name] = lookups.sample_of_rule(self.store, name, one_in)
        if audit and audit.games != self._counts.get(audit.rule) and not self.settings.epochs:
            notes.append(
                "The store has changed since the latest audit. A run brings it up to date."
            )
        damaged = audit and audit.cause == "record" and audit.rule == name
        peers = None if damaged else self._samples.get(name)
        return replace(
            background, store_games=self._counts, peers=peers, audit=audit, notes=tuple(notes)
        )

    @cached_property
    def _counts(self) -> dict[str, int]:
        return lookups.count_by_rule(self.store) if self.store else {}

    @cached_property
    def _latest_audit(self) -> tuple[Audit, date] | None:
        path = self.workspace.findings
        try:
            audit = Audit.model_validate_json(path.read_bytes())
            ran = datetime.fromtimestamp(path.stat().st_mtime, UTC).date()
        except (OSError, ValidationError) as error:
            raise_if_machine(error)
            return None
        # A demo run in the same folder leaves findings that are about other games.
        return (audit, ran) if audit.simulated == self.simulated else None
