import pytest

from diceaudit.errors import InputError
from diceaudit.tickets.reply.template import load_template, standard_template
from tests.tickets.support import NO_SIX, ask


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
