"""Every option that a message suggests works when typed, and no suggestion lacks a case."""

import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml

from tests.pipeline.support import Site
from tests.suggestions import databases, others, proofs, reading, tickets
from tests.suggestions.sites import FLAG, SOURCE, sites, tracing, was_printed
from tests.suggestions.typing_in import commands, output_of, suggested

CASES = [*others.CASES, *tickets.CASES, *databases.CASES, *proofs.CASES]


def write(folder, files):
    for name, content in files.items():
        if callable(content):
            content(folder / name)
        else:
            (folder / name).write_text(content.replace(" / ", "\n") + "\n")


@cache
def asked(name):
    """What `convert` says of a file, the lines that ran, and the outcome of each suggestion."""
    given, content, _ = reading.CASES[name]
    with TemporaryDirectory() as folder:
        write(Path(folder), {"t.csv": content})
        with tracing() as ran:
            said = output_of(f"convert t.csv {given}", folder)
        options = list(dict.fromkeys(suggested(said, "convert")))
        typed = [
            re.sub(r"\w+$", lambda m: reading.PLACEHOLDERS.get(m[0], m[0]), o) for o in options
        ]
        outcomes = [output_of(f"convert t.csv {given} {option}", folder) for option in typed]
    return said, ran, dict(zip(options, outcomes, strict=True))


@cache
def followed(number):
    """What a command says, and the outcome of doing as it says."""
    case = CASES[number]
    with TemporaryDirectory() as name:
        folder = Path(name)
        write(folder, case.files)
        if case.stored:
            Site(folder).load(*case.files)
        said = output_of(case.command, folder)
        if isinstance(case.then, dict):
            (folder / "config.yaml").write_text(yaml.safe_dump(case.then))
            again = case.command
        elif case.then.startswith("diceaudit "):
            again = case.then.removeprefix("diceaudit ")
        else:
            again = f"{case.command} {case.then}"
        return said, output_of(again, folder)


@pytest.mark.parametrize("name", reading.CASES)
def test_each_answer_to_a_question_reads_the_file(name):
    said, _, outcomes = asked(name)
    wanted = reading.CASES[name][2]
    assert len(outcomes) == len(wanted), said
    for (option, outcome), pattern in zip(outcomes.items(), wanted, strict=True):
        assert re.search(pattern, outcome), f"{option}: {outcome}"
        assert option not in suggested(outcome, "convert")
        assert "did not apply" not in outcome


@pytest.mark.parametrize("number", range(len(CASES)), ids=[c.says for c in CASES])
def test_doing_as_a_message_says_helps(number):
    case, (said, outcome) = CASES[number], followed(number)
    assert case.says in said
    assert case.says not in outcome
    assert "Refused" not in outcome
    assert re.search(case.gives, outcome), outcome


def test_every_flag_that_is_named_exists():
    known = {
        flag
        for command in commands().values()
        for parameter in command.params
        for flag in (*parameter.opts, *parameter.secondary_opts)
    }
    assert {flag for site in sites() for flag in re.findall(FLAG, site.text)} <= known


def test_every_suggestion_has_a_case():
    results = [*map(asked, reading.CASES), *map(followed, range(len(CASES)))]
    printed = [said for said, *_ in results]
    ran = set().union(*(asked(name)[1] for name in reading.CASES))
    excused = [*others.NO_SUGGESTION, *others.BEYOND_A_TEST]
    untested = [
        f"{Path(site.file).relative_to(SOURCE)}:{site.lines[0]}: {site.text}"
        for site in sites()
        if not any(words in site.text for words in excused) and not was_printed(site, ran, printed)
    ]
    assert not untested, "\n".join(["Add a case to tests/suggestions for each of:", *untested])
    assert not [words for words in excused if not any(words in site.text for site in sites())]
