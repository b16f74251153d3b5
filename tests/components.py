"""Programs from outside Python that some tests need."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest


def require(program, *folders):
    """Its path. Without it the test skips, or in CI fails."""
    path = shutil.which(program, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if path is None and os.environ.get("CHURNHOUSE_REQUIRE_COMPONENTS") == "1":
        pytest.fail(f"{program} is not installed")
    return path or pytest.skip(f"{program} is not installed")


@contextlib.contextmanager
def postgres(password):
    """A new server on loopback, with the superuser `owner`. Yields its port."""
    programs = Path(require("initdb", *Path("/usr/lib/postgresql").glob("*/bin"))).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:

        def call(program, *arguments):
            subprocess.run(
                [programs / program, "-D", "data", *arguments], cwd=home, user=user, check=True
            )

        Path(home, "password").write_text(password)
        if user:
            shutil.chown(home, user)
        call(
            "initdb",
            "-U",
            "owner",
            "-A",
            "scram-sha-256",
            "--pwfile=password",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        )
        options = f"-h 127.0.0.1 -p {port} -k '' -F"
        call("pg_ctl", "start", "--wait", "--log", "log", "-o", options)
        try:
            yield port
        finally:
            call("pg_ctl", "stop", "--mode", "immediate")
