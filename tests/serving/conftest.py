import shutil

import pytest

from support import Results, analyse, random_log


@pytest.fixture(scope="session")
def untrained(tmp_path_factory):
    return analyse(tmp_path_factory.mktemp("untrained"), {"models": []}, events=random_log(0))


@pytest.fixture
def results(untrained, tmp_path):
    """Published files that a test may change."""
    ignored = shutil.ignore_patterns("build")
    return Results(shutil.copytree(untrained.out, tmp_path / "out", ignore=ignored))
