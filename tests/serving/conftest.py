import shutil

import pytest

from first_day import EVENTS, FIRST, WITHDRAWN
from support import Results, analyse


@pytest.fixture(scope="session")
def untrained(tmp_path_factory):
    settings = {"models": [], "as_of": str(FIRST)}
    return analyse(tmp_path_factory.mktemp("untrained"), settings, events=EVENTS.vstack(WITHDRAWN))


@pytest.fixture
def results(untrained, tmp_path):
    """Published files that a test may change."""
    ignored = shutil.ignore_patterns("build")
    return Results(shutil.copytree(untrained.out, tmp_path / "out", ignore=ignored))
