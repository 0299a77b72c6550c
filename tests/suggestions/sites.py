"""Finds every place in the source that puts an option, or a key of the config, into a message."""

import ast
import re
import sys
import threading
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import diceaudit
from diceaudit.config import Settings

SOURCE = Path(diceaudit.__file__).parent
FLAG = r"(?<![\w(-])--[a-z][a-z-]+"
_KEYS = "|".join(key for key in Settings.model_fields if "_" in key)
_NAMES_ONE = re.compile(rf"{FLAG}|\b[Tt]he config\b|\b({_KEYS})\b|\badd \{{\}}")
_NO_MESSAGE = re.compile(r"\S*|(?s:.*(CREATE TABLE|SELECT |\.stepper).*)")
_MAKERS = ("option", "column_option", "ask")


class Site(NamedTuple):
    file: str
    lines: range
    text: str
    """With {} for whatever is filled in."""
    runs: bool
    """It is inside a function, so tracing shows whether it was used."""

    @property
    def is_worded(self):
        return not re.match(r"[\w.]+\(|--", self.text)


@cache
def sites():
    found = []
    for path in sorted(SOURCE.rglob("*.py")):
        found += _sites_in(ast.parse(path.read_text()), str(path), False)
    return found


def _sites_in(node, file, runs):
    called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
    docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if docstring or called.startswith("typer.") or called == "_option":
        return
    lines = range(getattr(node, "lineno", 0), getattr(node, "end_lineno", 0) + 1)
    if called.rpartition(".")[2] in _MAKERS:
        yield Site(file, lines, ast.unparse(node), runs)
    if isinstance(node, ast.JoinedStr | ast.Constant):
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        text = "".join(str(p.value) if isinstance(p, ast.Constant) else "{}" for p in parts)
        if _NAMES_ONE.search(text) and not _NO_MESSAGE.fullmatch(text):
            yield Site(file, lines, text, runs)
        return
    for child in ast.iter_child_nodes(node):
        yield from _sites_in(child, file, runs or isinstance(node, ast.FunctionDef))


@contextmanager
def tracing():
    """Gives the set of (file, line) that run meanwhile, in the files that hold a site."""
    files, ran = {site.file for site in sites()}, set()

    def on_line(frame, event, _):
        ran.add((frame.f_code.co_filename, frame.f_lineno))
        return on_line

    def on_call(frame, event, _):
        return on_line if frame.f_code.co_filename in files else None

    before = sys.gettrace(), threading.gettrace()
    sys.settrace(on_call)
    threading.settrace(on_call)
    try:
        yield ran
    finally:
        sys.settrace(before[0])
        threading.settrace(before[1])


def was_printed(site, ran, printed):
    """Whether its words are in some message. A reader's bare option must have run instead."""
    if site.runs and not site.is_worded and "/sources/" in site.file:
        return any((site.file, line) in ran for line in site.lines)
    words = ".*".join(map(re.escape, re.split(r"\{\w*\}", site.text)))
    return any(re.search(words, message) for message in printed)
