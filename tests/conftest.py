import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.browser"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    folder = os.environ.get("DICEAUDIT_CORPUS")
    if not folder:
        pytest.skip("DICEAUDIT_CORPUS is unset")
    return Path(folder)
