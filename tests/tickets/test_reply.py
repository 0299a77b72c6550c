from pathlib import Path
from unittest import mock

import pytest

from diceaudit.errors import InputError
from diceaudit.tickets.reply.template import load_template, standard_template
from tests.tickets.support import COUNTS, NO_SIX, ask

FIRST_RELEASE = Path(__file__).parent / "first_release.md.j2"
"""What `--show-template` printed in release 0.1.0. Operators have copies, so never edit it."""
EVERY_CLAIM = ["drought:6", "streak", "streak:8=4", "count:7", "sevens", "shape", "repeat", "luck"]


@pytest.fixture(scope="module")
def ticket():
    return ask(rolls=NO_SIX, claims=["drought:6"])[0]


def worded(tmp_path, ticket, template):
    (tmp_path / "reply.j2").write_text(template, encoding="utf-8")
    return load_template(tmp_path / "reply.j2").render(ticket)


def test_the_config_names_the_template(tmp_path):
    (tmp_path / "config.yaml").write_text("reply_template: mine.j2\nrule: balanced\n")
    with pytest.raises(InputError, match=r"mine\.j2 cannot be read"):
        ask(tmp_path, rolls=NO_SIX)
    (tmp_path / "mine.j2").write_text("{{ verdict }}: {{ claims[0].anywhere | games }}")
    reply = ask(tmp_path, rolls=NO_SIX, claims=["drought:6"])[1]
    assert reply == "ordinary: about 1 game in 4 (22%)\n"


def test_a_template_may_copy_the_standard_or_change_parts_of_it(tmp_path, ticket):
    standard = load_template(None).render(ticket)
    assert worded(tmp_path, ticket, standard_template()) == standard
    changed = worded(
        tmp_path,
        ticket,
        '{% extends "standard" %}{% block greeting %}Hello!{% endblock %}'
        "{% block closing %}The team{% endblock %}",
    )
    assert (
        changed
        == standard.replace("Thank you for telling us about this.", "Hello!") + "\nThe team\n"
    )


@pytest.mark.parametrize(
    "request_",
    [
        {"rolls": NO_SIX, "players": 4, "seat": 2, "claims": EVERY_CLAIM},
        {"counts": COUNTS, "claims": EVERY_CLAIM},
        {"rolls": "1 20 3", "rule": "independent:dice=d20", "claims": EVERY_CLAIM},
        {"rolls": "7 " * 10},
    ],
)
def test_templates_written_for_the_first_release_still_work(tmp_path, request_):
    ticket, reply = ask(**request_)
    first = FIRST_RELEASE.read_text(encoding="utf-8")
    assert worded(tmp_path, ticket, first) == reply

    # One that extends the standard may call its macros, and read its variables.
    extending = """{% extends "standard" %}
    {% block greeting %}Hello, {{ who(1) }}: {{ your }} {{ pasted }} {{ scanned }}{% endblock %}
    {% block findings %}{% for claim in claims %}
    {{ cannot_tell(claim) if claim.lacking else {"drought": drought, "streak": streak,
      "count": count, "sevens": sevens, "shape": shape, "repeat": repeat}[claim.kind](claim) }}
    {{ finding(claim) }}{% endfor %}{% endblock %}
    {% block conclusion %}{{ times(2) }} {{ margin(3) }} {{ super() }}{% endblock %}
    {% block background %}{% endblock %}{% block record %}{% endblock %}
    {% block closing %}The team{% endblock %}"""
    today = worded(tmp_path, ticket, extending)
    with mock.patch("diceaudit.tickets.reply.template.standard_template", return_value=first):
        assert worded(tmp_path, ticket, extending) == today


def test_one_claim_can_be_reworded_alone(tmp_path):
    ticket, reply = ask(counts=COUNTS, claims=["count:7", "shape", "streak"])
    changed = worded(
        tmp_path,
        ticket,
        '{% extends "standard" %}'
        "{% block claim_count %}{{ claim.total }}: {{ times(claim.observed) }}.{% endblock %}"
        "{% block claim_streak_unanswered %}{{ super() }} Sorry.{% endblock %}",
    )
    new = [part for part in changed.split("\n\n") if part not in reply]
    assert new[0] == "7: 16 times."
    assert new[1].endswith("we cannot see that here. Sorry.")
    assert len(new) == 2


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("\n{% if %}", "line 2"),
        ("\n\n{{ verdikt }}", "line 3.*'verdikt' is undefined"),
        ("{{ notes }}", "'notes' is undefined"),
        ("{{ verdict.__class__.__mro__ }}", "unsafe"),
        ('{% include "reply.j2" %}', "template fails"),
    ],
)
def test_a_faulty_template_is_named(tmp_path, ticket, template, message):
    with pytest.raises(InputError, match=message):
        worded(tmp_path, ticket, template)


@pytest.mark.parametrize(
    ("game_id", "shown"),
    [
        ("[x](y) **b**", "`[x](y) **b**`"),
        ("`a``<b>", "``` `a``<b> ```"),
        ("a\n\n# b\x1b[2J", "`a # b[U+001B][2J`"),
    ],
)
def test_an_id_stays_text_in_markdown(ticket, game_id, shown):
    game = ticket.game.model_copy(update={"id": game_id})
    stored = ticket.model_copy(update={"source": "game", "game": game})
    assert f"of game {shown}." in load_template(None).render(stored)
