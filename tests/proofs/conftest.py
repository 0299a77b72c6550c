from tests.pipeline.conftest import clean, site

__all__ = ["clean", "site"]
