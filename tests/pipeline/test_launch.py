"""What a start of Snakemake does for local jobs only."""

import os
from unittest import mock

import pytest
from snakemake.settings.types import MaxJobsPerTimespan

from diceaudit.pipeline.job_client import ADDRESS_VARIABLE
from diceaudit.pipeline.launch import Launch


@pytest.mark.parametrize(
    ("local", "limit", "lifted"),
    [(True, "100/1s", True), (True, "2/1m", False), (False, "100/1s", False)],
)
def test_only_local_jobs_have_a_server_and_no_usual_limit(site, monkeypatch, local, limit, lifted):
    monkeypatch.chdir(site.root)
    monkeypatch.setenv(ADDRESS_VARIABLE, "the command's")
    workflow = mock.Mock(local_exec=local, resource_settings=mock.Mock(cores=2, nodes=2))
    workflow.scheduling_settings.max_jobs_per_timespan = MaxJobsPerTimespan.parse_choice(limit)
    launch = Launch(workflow, {}, [])
    launch.published(None)
    launch.begin()
    assert os.environ.get(ADDRESS_VARIABLE) == ("the command's" if local else None)
    launch.end(succeeded=False)
    assert (workflow.scheduling_settings.max_jobs_per_timespan is None) == lifted
