import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

import diceaudit

PAGE = (Path(__file__).parents[1] / "docs/reference/api.md").read_text(encoding="utf-8")


def test_the_page_names_everything_that_is_public():
    listed = re.findall(r"^\| `(\w+)", PAGE, re.MULTILINE)
    assert sorted(listed) == sorted(diceaudit.__all__)
    assert all(getattr(diceaudit, name).__doc__ for name in listed)
    with pytest.raises(AttributeError):
        _ = diceaudit.is_exact


def test_the_examples_on_the_page_are_true():
    examples = doctest.DocTestParser().get_doctest(PAGE.replace("```", ""), {}, "api.md", None, 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert tried > 3
    assert not failed


def test_heavy_libraries_load_only_when_needed():
    script = (
        "import sys, diceaudit; assert 'numpy' not in sys.modules;"
        "diceaudit.drought_odds('balanced', total=6, length=20, rolls=70);"
        "assert not {'numba', 'scipy', 'pyarrow'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
