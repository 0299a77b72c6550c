from pathlib import Path

import numpy as np
import pytest

import diceaudit
from diceaudit.errors import InputError
from diceaudit.tickets.reply.template import load_template, standard_template
from tests.tickets.support import COUNTS, NO_SIX, ask, briefly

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
    assert changed == f"Hello!\n\n{standard}\nThe team\n"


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
    ticket, _ = ask(**request_)
    reply = worded(tmp_path, ticket, FIRST_RELEASE.read_text(encoding="utf-8"))
    assert reply.startswith("Thank you for telling us about this. We checked the")
    assert reply.count("**") >= 2 * len(request_.get("claims", ()))
    assert "Here are the" in reply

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
    assert today.startswith("Hello, seat 1: your True")
    assert "twice 3 cards more than expected" in today
    assert today.endswith("The team\n")


@pytest.mark.parametrize(
    ("request_", "said"),
    [
        ({"claims": "drought:6=20"}, "A wait of 20 rolls for the 6 is common"),
        ({"rolls": "2 3 4 4", "claims": "count:2-4"}, "2 to 4 came 4 times"),
        ({"rolls": "1 2 6 1 3 3 5 4", "die": "d6", "players": 2, "seat": 2}, "your own d6 rolls"),
        ({"rolls": "3+3 2+2 1+4", "claims": "doubles"}, "2 doubles in 3 rolls"),
        ({"rolls": "13 13 13 13 4 4 4 4 4", "die": "d20"}, "7 of 8 rolls repeated"),
    ],
)
def test_a_copy_of_the_first_frames_what_it_cannot_word(tmp_path, request_, said):
    own = FIRST_RELEASE.read_text(encoding="utf-8").replace(
        "Thank you for telling", "Ta for telling"
    )
    (tmp_path / "mine.j2").write_text(own.replace("closing %}", "closing %}The team"))
    (tmp_path / "config.yaml").write_text("reply_template: mine.j2")
    result = diceaudit.ticket(workdir=tmp_path, **request_)
    assert result.reply.startswith("Ta for telling us about this.\n\n**")
    assert said in result.reply
    assert result.reply.endswith("The team\n")
    assert "mine.j2 is older than this kind of ticket" in result.notes[-1]
    assert said in result._html().decode()


def test_a_copy_of_the_first_says_nothing_untrue_of_todays_answers(tmp_path):
    first = FIRST_RELEASE.read_text(encoding="utf-8")
    ticket, _ = ask(rolls=NO_SIX, claims="drought:6", rule="balanced")
    assert ticket.claims[0].borne_out is False
    assert "most games have one" not in worded(tmp_path, ticket, first)  # Only 22% do.
    for claims in ((), "count:1"):
        ticket, _ = ask(
            rolls=np.random.default_rng(0).integers(2, 11, 60), die="d10", claims=claims
        )
        assert ticket.overall_chance > 0.05
        assert "This was a rare game" in worded(tmp_path, ticket, first)


def test_one_claim_can_be_reworded_alone(tmp_path):
    ticket, reply = briefly(counts=COUNTS, claims=["count:7", "shape", "streak"])
    changed = worded(
        tmp_path,
        ticket,
        '{% extends "standard" %}'
        "{% block claim_count %}{{ claim.total }}: {{ times(claim.observed) }}.{% endblock %}"
        "{% block claim_streak_unanswered %}{{ super() }} Sorry.{% endblock %}",
    )
    new = [part for part in changed.split("\n\n") if part not in reply]
    assert new[0].startswith("7: 16 times. We counted")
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
    claims = [ticket.claims[0].but(game_id=game_id)]
    stored = ticket.model_copy(update={"source": "game", "claims": claims})
    assert f"in game {shown}." in load_template(None).render(stored)
