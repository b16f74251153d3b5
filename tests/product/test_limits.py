"""Past a stated limit comes a refusal, in little memory and time."""

import subprocess
import sys

import polars as pl
import pytest

from support import day

NUMBERS = pl.DataFrame({"n": range(12_000)})
EVENTS = NUMBERS.select(customer_id="n", occurred_at=day(0) + pl.duration(days=pl.col("n") % 400))
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
from churnhouse.app.cli import main
sys.exit(main())
"""


@pytest.mark.parametrize(
    ("events", "settings", "message"),
    [
        (EVENTS.with_columns(event_type="customer_id"), [], "12000 different values, and the limit is 10000"),
        (EVENTS, ["segments=n"], "The limit is 5000 segments"),
        (EVENTS.with_columns(occurred_at=day(0) - pl.duration(days="customer_id") * 30), [], "the limit is 100 years"),
        (EVENTS.with_columns(occurred_at=day(0) - pl.duration(days="customer_id") * 2), ["period=day"], "200 million rows"),
    ],
    ids=["event types", "segments", "span", "periods"],
)  # fmt: skip
def test_is_refused(tmp_path, events, settings, message):
    events.write_parquet(tmp_path / "events")
    NUMBERS.with_columns(customer_id="n").write_parquet(tmp_path / "customers")
    words = ["run", "--events=events", "--customers=customers", "--out=out"]
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *words, *(f"--set={pair}" for pair in settings)],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2, done.stderr
    assert message in done.stderr
