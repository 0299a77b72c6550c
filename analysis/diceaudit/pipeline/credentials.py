"""How the survey learns of the databases. A URL may hold a password, so no file carries one."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from diceaudit.config import Database, checked_settings, load_settings
from diceaudit.pipeline.run_folder import RunInputs

VARIABLE = "DICEAUDIT_DATABASES"


def databases_of(inputs: RunInputs) -> Mapping[str, Database]:
    if handed := os.environ.get(VARIABLE):
        return checked_settings({"databases": json.loads(handed)}).databases
    config = Path(inputs.request.config) if inputs.request.config else None
    return load_settings(config, Path(inputs.root).resolve()).databases


@contextmanager
def handed_over(databases: Mapping[str, Database]) -> Iterator[None]:
    """For those in Snakemake's own config, which a job cannot load for itself."""
    os.environ[VARIABLE] = json.dumps({name: one.model_dump() for name, one in databases.items()})
    try:
        yield
    finally:
        del os.environ[VARIABLE]
