import os
import pickle
from pathlib import Path

import pytest

os.environ["DO_NOT_TRACK"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")  # killed runs leave semaphores


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """For the runs that a module's tests share: a run takes seconds."""
    return tmp_path_factory.mktemp("shared")


@pytest.fixture(scope="session", autouse=True)
def parsed_once():
    """Parsing is a third of a small run. Runs in a process of their own still do it."""
    from dbt.cli.main import dbtRunner

    invoke, manifests = dbtRunner.invoke, {}

    def with_manifest(runner, words):
        profile = Path("profiles.yml").read_bytes()
        if profile not in manifests:
            manifests[profile] = pickle.dumps(invoke(dbtRunner(), ["parse", *words[1:]]).result)
        runner.manifest = pickle.loads(manifests[profile])
        return invoke(runner, words)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dbtRunner, "invoke", with_manifest)
        yield
