import math

import pytest

from tests.golden.scenarios import SCENARIOS, pinned, results_of


def differences(old, new, path=""):
    """Keys may be added, and the last digits of a number differ between processors."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from differences(value, new.get(key, "(missing)"), f"{path}/{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path}/{index}")
    elif isinstance(old, float) and isinstance(new, float):
        if not math.isclose(old, new, rel_tol=1e-6, abs_tol=1e-9):
            yield f"{path}: {old} became {new}"
    elif old != new or type(old) is not type(new):
        yield f"{path}: {old!r:.300} became {new!r:.300}"


def test_a_changed_number_or_a_lost_key_is_a_difference():
    old = {"a": [1.0, {"b": 2}], "c": None}
    assert not list(differences(old, {"a": [1 + 1e-9, {"b": 2, "new": 3}], "c": None}))
    assert len(list(differences(old, {"a": [1.0001, {"b": 3}]}))) == 3


@pytest.mark.parametrize("name", SCENARIOS)
def test_findings_and_tickets_are_as_pinned(name, tmp_path):
    assert list(differences(pinned(name), results_of(SCENARIOS[name], tmp_path)))[:10] == []
