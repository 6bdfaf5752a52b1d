"""Tests that run over every algorithm share one set of tiny inputs."""

import pytest

from lithoscope.tests.everything.trial import Trial


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    return tmp_path_factory.mktemp("inputs")


@pytest.fixture
def trial(job, shelf, tmp_path):
    return Trial(job, shelf, tmp_path)
