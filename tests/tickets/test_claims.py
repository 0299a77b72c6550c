"""A claim is one class: one that is defined here works everywhere, and half of one is refused."""

import json
import re
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules
from unittest import mock

import numpy as np
import pytest
from pypdf import PdfReader
from typer.testing import CliRunner

from diceaudit.cli.app import app
from diceaudit.rolls.games import Game, to_table
from diceaudit.stats.odds.bounds import rate_limits
from diceaudit.tickets import claims
from diceaudit.tickets.claims.base import STATED, Claim
from diceaudit.tickets.claims.registry import CLAIMS, register
from diceaudit.tickets.claims.scanned import ScannedClaim
from diceaudit.tickets.model import Ticket
from diceaudit.tickets.reply.template import standard_template
from tests.tickets.support import COUNTS, NO_SIX, ask, work_folder

LOW_START = "3 2 4 3 2 4 " + NO_SIX


class LowStart(ScannedClaim):
    kind = "lowstart"
    pattern = f"(={STATED})?"
    forms = ("lowstart",)
    event = "{{ claim.observed }} of the first 6 rolls were under 5"
    marked = "the opening rolls"
    unanswered_wording = "**You asked about a low start.** {{ no_order() }}"

    @classmethod
    def lacking(cls, game):
        return None if game.layout.ordered else "order"

    @classmethod
    def features(cls, game, runs):
        return (runs.games[:, :6] < 3).sum(axis=1, keepdims=True)

    def measure(self, game):
        return self.found(int(self.ranks(game).values[0, 0]), **self.chances(game, 0))

    @classmethod
    def log_limits(cls, rolls):
        hits, chances = rolls.hits[:6, :3], rolls.chances[:6, :3]
        return rate_limits(np.array([hits.sum()]), np.array([chances.sum()]), 6)

    @classmethod
    def peers(cls, game, answer, others):
        return others.whole().count(lambda runs: cls.features(game, runs) >= answer.observed)

    @classmethod
    def highlight(cls, answer, rolls):
        return {roll.roll for roll in rolls[:6]}


@dataclass(frozen=True)
class Last(Claim):
    """The least that a claim needs, but for a field of its own."""

    back: int = 1

    kind = "last"
    pattern = "(:(?P<back>[1-3]))?"
    forms = ("last",)
    event = "the game ended on {{ claim.observed }}, {{ claim.details.back }} from the end"

    def answer(self, game, asker):
        rank = (game.runs.games[:, -self.back] == game.outcomes[-self.back]).sum()
        total = int(game.record.totals[-self.back])
        return self.found(total, game.share(int(rank)), details={"back": self.back})


@pytest.fixture(autouse=True)
def with_new_claims():
    with mock.patch.dict(CLAIMS):
        register(LowStart)
        register(Last)
        yield


def command(folder, *options):
    arguments = ["ticket", "--workdir", str(folder), *map(str, options)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_a_new_claim_works_through_the_command(tmp_path):
    assert "idle:1, lowstart or last." in " ".join(command(tmp_path, "--help").split())
    assert "{% block claim_lowstart scoped %}" in command(tmp_path, "--show-template")

    reply = command(tmp_path, "--rolls", LOW_START, "--claim", "lowstart=5", "--claim", "last:2")
    assert "**You are right: 6 of the first 6 rolls were under 5, which is rare.**" in reply
    assert "The game ended on 5, 2 from the end." in reply
    files = {path.suffix: path for path in (tmp_path / "reports/tickets").iterdir()}
    low, last = json.loads(files[".json"].read_text())["claims"]
    assert (low["kind"], low["observed"], low["stated"]) == ("lowstart", 6, 5)
    assert last["chance"] == pytest.approx(4 / 36, abs=0.01)
    printed = " ".join(" ".join(p.extract_text() for p in PdfReader(files[".pdf"]).pages).split())
    for words in ("rolls were under 5", "the opening rolls"):
        assert words in files[".html"].read_text()
        assert words in printed


def test_a_new_claim_works_in_a_batch(tmp_path):
    (tmp_path / "queue.csv").write_text(f"counts,claim\n{COUNTS},lowstart\n")
    (found,) = json.loads(command(tmp_path, "--batch", tmp_path / "queue.csv", "--json"))
    assert found["claims"][0]["lacking"] == "order"
    (reply,) = (tmp_path / "reports/tickets").glob("*.md")
    assert "**You asked about a low start.** Counts do not show" in reply.read_text()


def test_a_field_of_its_own_names_its_own_files(tmp_path):
    for claim in ("last", "last:2"):
        command(tmp_path, "--rolls", "6 8", "--claim", claim)
    assert len(list(tmp_path.glob("reports/tickets/*.md"))) == 2


def test_a_new_claim_joins_the_scan_and_counts_its_peers(tmp_path):
    rolls = {"a": LOW_START, "b": "2 2 3 3 4 4 7", "c": "8 7 6 9 5 10 7"}
    games = [Game(name, "test", list(map(int, text.split()))) for name, text in rolls.items()]
    ticket, reply = ask(
        work_folder(tmp_path, to_table(games), "independent", audited=False), game="a"
    )
    assert (ticket.claims[0].kind, ticket.verdict) == ("lowstart", "rare")
    assert "happened in 1 of 2 other games" in reply
    assert "last" not in {answer.kind for answer in ticket.scan}


@pytest.mark.parametrize(
    ("base", "written", "message"),
    [
        (Claim, {}, "Half in .* is half written: it needs kind, forms, event and answer"),
        (
            ScannedClaim,
            {"kind": "half", "forms": ("half",), "event": "x", "measure": print},
            "it needs features and log_limits",
        ),
        (Last, {"kind": "half", "lacking": print}, "it needs unanswered_wording"),
        (Last, {}, "a kind of its own.*'last'"),
        (Last, {"kind": "half", "pattern": "(?P<side>x)"}, "no dataclass field .* 'side'"),
        (Last, {"kind": "half", "forms": ("half=3",)}, "'half=3', which its pattern does not"),
    ],
)
def test_a_half_written_claim_is_refused(base, written, message):
    with pytest.raises(TypeError, match=message):
        register(type("Half", (base,), {"__module__": __name__, **written}))
    assert "half" not in CLAIMS


def test_every_claim_of_the_package_is_listed():
    for module in iter_modules(claims.__path__, f"{claims.__name__}."):
        for item in vars(import_module(module.name)).values():
            if isinstance(item, type) and issubclass(item, Claim) and hasattr(item, "kind"):
                assert CLAIMS.get(item.kind) is item


def test_no_claim_hides_another_name_of_the_template():
    names = re.findall(r"^{% (?:macro|set) (\w+)", standard_template(), re.MULTILINE)
    names += Ticket.model_fields
    assert len(set(names)) == len(names)
