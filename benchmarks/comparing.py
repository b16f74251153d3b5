"""Compares two folders of published results."""

import duckdb
import numpy as np
import polars as pl

DESCRIPTIVE = [
    f"churn_{name}"
    for name in (
        *("activity", "inactivity_pivot", "inactivity_curve", "spells", "cohorts"),
        *("revenue_movements", "survival_curves", "rates", "hazard_ratios", "data_quality"),
        "campaign_results",
    )
]
"""The tables that no trained model feeds."""


def sorted_rows(out, table, prepare):
    with duckdb.connect(out / "churn.duckdb", read_only=True) as database:
        rows = database.sql(f"from {table}").pl().drop("trained_at", strict=False).pipe(prepare)
    exact = [name for name, kind in rows.schema.items() if not kind.is_float()]
    return rows.sort(*exact, pl.col(pl.Float64).round(6))


def differences(first, second, tables, tolerance=1e-9, prepare=(pl.DataFrame,) * 2):
    """A line for each column that differs. `prepare` is applied to each side's rows first."""
    found = []
    for table in tables:
        ours, theirs = map(sorted_rows, (first, second), [table] * 2, prepare)
        if (ours.schema, len(ours)) != (theirs.schema, len(theirs)):
            found.append(f"{table}: {len(ours)} rows against {len(theirs)}, or other columns")
            continue
        for one, other in zip(ours, theirs, strict=True):
            is_same = (
                np.isclose(one, other, tolerance, tolerance, equal_nan=True)
                if one.dtype.is_float()
                else one.eq_missing(other).to_numpy()
            )
            if not is_same.all():
                row = int(is_same.argmin())
                found.append(f"{table}.{one.name}: {one[row]!r} against {other[row]!r}")
    return found
