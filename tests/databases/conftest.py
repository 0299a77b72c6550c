from contextlib import closing

import pytest

from tests.databases.support import Operator
from tests.pipeline.conftest import clean, site

__all__ = ["clean", "site"]


@pytest.fixture
def pg(postgres, monkeypatch):
    monkeypatch.setenv("DICE_DB", postgres.url())
    with closing(Operator.of_postgres(postgres.url())) as operator:
        yield operator


@pytest.fixture
def lite(tmp_path, monkeypatch):
    monkeypatch.setenv("DICE_DB", f"sqlite:///{tmp_path}/game #1.db")
    with closing(Operator.of_sqlite(tmp_path / "game #1.db")) as operator:
        yield operator


@pytest.fixture(params=["pg", "lite"])
def db(request):
    return request.getfixturevalue(request.param)
