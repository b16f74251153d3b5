import os

import pytest

os.environ["DO_NOT_TRACK"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")  # killed runs leave semaphores


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """For the runs that a module's tests share: a run takes seconds."""
    return tmp_path_factory.mktemp("shared")
