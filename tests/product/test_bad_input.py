"""One clear message, and earlier results as they were."""

import polars as pl
import pytest

from churnhouse.app.cli import main
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.sessions import cuda_problem
from support import CASES, analyse, command, day, random_log, table

EVENTS = random_log(0, customers=30)


@pytest.fixture(scope="module")
def earlier(folder):
    results = analyse(folder, {"models": []}, events=EVENTS)
    return results, results.everything(), results.internal("from churn_scores order by all").rows()


@pytest.mark.parametrize(
    ("settings", "events", "message"),
    [
        ({"horizon_day": 9}, EVENTS, "no setting horizon_day. Did you mean horizon_days"),
        ({"horizon_days": "-3"}, EVENTS, "horizon_days is -3, but it must be a whole number"),
        ({"period": "monthly"}, EVENTS, "period cannot be monthly. Did you mean month"),
        ({"timezone": "Europe/Londn"}, EVENTS, "Did you mean Europe/London"),
        ({"as_of": "2023-02-30"}, EVENTS, "must be a date"),
        ({"as_of": "2020-01-01"}, EVENTS, "events begins on 2023-"),
        ({"gap_days": 0}, EVENTS, "nobody would ever be at risk"),
        ({"segments": ["value_teir"]}, EVENTS, "Did you mean value_tier"),
        ({"active_event_types": ["orders"]}, EVENTS, "Did you mean order\\?"),
        ({}, EVENTS.clear(), "events is empty"),
        ({}, EVENTS.drop("occurred_at"), "no column occurred_at. Its columns are: customer_id, "),
        (
            {},
            EVENTS.with_columns(occurred_at=pl.lit("soon")),
            "cannot be read, such as occurred_at: soon",
        ),
        pytest.param(
            {"device": "cuda"},
            EVENTS,
            "device is cuda, but",
            marks=pytest.mark.skipif(not cuda_problem(), reason="this machine has a GPU"),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_is_refused(folder, earlier, settings, events, message):
    results, published, built = earlier
    with pytest.raises(ChurnhouseError, match=message) as refusal:
        analyse(folder, settings, events=events)
    assert "macro" not in str(refusal.value)
    assert results.everything() == published
    assert results.internal("from churn_scores order by all").rows() == built


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "No input is named"),
        (["--events", "nowhere.csv"], "There is no file nowhere.csv"),
        (["--events", CASES / "events.csv", "--column", "amount=Total"], "matches nothing"),
        (["--events", CASES / "events.csv", "--set", "segments=[a"], "not valid YAML"),
    ],
)
def test_the_command_line_exits_with_2(tmp_path, capsys, arguments, message):
    assert main(["run", "--out", str(tmp_path), *map(str, arguments)]) == 2
    assert message in capsys.readouterr().err


def test_users_text_stays_text(tmp_path):
    odd = 'it\'s "{{ 1/0 }}"; -- 🙂'
    folder = tmp_path / "o'ut {{ x }} [1]"
    folder.mkdir()
    EVENTS.with_columns(event_type=pl.lit(odd)).rename({"customer_id": odd}).write_parquet(
        folder / "e.parquet"
    )
    table("customer_id x", *[(f"c{i}", odd) for i in range(30)]).rename(
        {"x": "o'{{x}}\""}
    ).write_csv(folder / "c.csv")
    done = command(
        "churnhouse",
        *(
            "run",
            "--events",
            folder / "e.parquet",
            "--customers",
            folder / "c.csv",
            "--out",
            folder,
        ),
        *("--column", f"events.customer_id={odd}", "--set", f"active_event_types={odd}"),
        *("--set", "segments=o'{{x}}\"", "--set", f"as_of={day(300)}"),
    )
    assert done.returncode == 0, done.stderr
    assert "Customers at risk" in done.stdout
    pivot = pl.read_parquet(folder / "parquet" / "churn_inactivity_pivot.parquet", glob=False)
    assert set(pivot.select("segment_name", "segment_value").rows()) == {
        ("all", "all"),
        ("o'{{x}}\"", odd),
    }
