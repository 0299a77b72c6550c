import pytest

from tests.pipeline.support import Site


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "site")


@pytest.fixture
def clean(tmp_path):
    """A second work folder, for the one clean run that another history must equal."""
    return Site(tmp_path / "clean")
