"""What `make lint` does not hold of the package's layout."""

import ast
from collections import Counter
from pathlib import Path

import diceaudit
from diceaudit.analyses.catalogue import ANALYSIS_MODULES

PACKAGE = Path(diceaudit.__file__).parent


def test_no_class_name_has_two_meanings():
    trees = (ast.parse(file.read_bytes()) for file in PACKAGE.rglob("*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if type(node) is ast.ClassDef)
    assert [name for name, times in names.items() if times > 1] == []


def test_every_analysis_is_in_the_catalogue():
    found = {entry.stem for entry in (PACKAGE / "analyses").glob("[a-z]*")}
    assert found - {"catalogue", "common", "registry", "scoring", "summarising"} == set(
        ANALYSIS_MODULES
    )
