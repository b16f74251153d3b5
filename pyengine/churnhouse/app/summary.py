"""The few lines that end a run. Every figure is read from a public table."""

from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from churnhouse.app.results import PARQUET, REPORT, SERVING_FILE, UNTRAINED

MOST_WARNINGS = 6
_NOTES = {
    "skipped": "Not trained",
    "failed": "Training failed",
    "rejected": "Not promoted",
    "trained": "Take care",
}


def summarise(cursor: DuckDBPyConnection, folder: Path) -> str:
    def rows(table: str, clause: str = "") -> list[dict[str, Any]]:
        return cursor.sql(f"from {table} {clause}").to_arrow_table().to_pylist()

    (run,) = rows("churn_summary")
    is_timeless = run["churn_defined_by"] == "lifetimes"
    title = "results" if is_timeless else f"results as of {run['as_of_date']}"
    lines = _headlines(run, is_timeless) if run["model_name"] else []
    notes = rows("churn_models", f"where {UNTRAINED} or is_champion order by model_name")
    notes += rows(
        "churn_models", f"where status = 'rejected' and trained_through = '{run['as_of_date']}'"
    )
    for reason, status in dict.fromkeys((n["reason"], n["status"]) for n in notes if n["reason"]):
        names = ", ".join(note["model_name"] for note in notes if note["reason"] == reason)
        lines.append((_NOTES[status], f"{names}: {reason}"))

    warnings = rows(
        "churn_data_quality",
        "where severity = 'warning' order by check_name != 'leaking_column', row_count desc",
    )
    for warning in warnings[:MOST_WARNINGS]:
        what = f"{warning['check_name']} in {warning['input']}.{warning['column_name']}"
        lines.append(("Data warning", f"{what} ({warning['row_count']:,}): {warning['example']}"))
    if warnings:
        lines.append(("", f"churn_data_quality says what was done ({len(warnings)} in all)"))
    files = {"Report": REPORT, "Tables": SERVING_FILE, "Parquet": PARQUET}
    lines += [(label, str(folder / name)) for label, name in files.items()]

    if run["is_simulated"]:
        title += ", for a SIMULATED business"
    return "\n".join([title, *(f"  {label:<19}{text}" for label, text in lines)])


def _headlines(run: dict[str, Any], is_timeless: bool) -> list[tuple[str, str]]:
    unit = "of the duration's unit" if is_timeless else "days"
    lines = [
        ("Customers at risk", f"{run['customers_at_risk']:,}"),
        ("Expected leavers", f"{run['expected_leavers']:,.1f} in {run['horizon_days']} {unit}"),
    ]
    if run["value_at_risk"] is not None:
        lines.append(("Value at risk", f"{run['value_at_risk']:,.0f}"))
    return [*lines, ("Held-out C-index" if is_timeless else "Held-out AUC", _accuracy(run))]


def _accuracy(run: dict[str, Any]) -> str:
    if run["roc_auc"] is None:
        return f"not known yet; the scores come from {run['model_name']}"
    text = f"{run['roc_auc']:.3f} for {run['model_name']}"
    if run["model_name"] != "recency" and run["baseline_roc_auc"] is not None:
        text += f", {run['baseline_roc_auc']:.3f} for the recency baseline"
    return f"{text} ({run['held_out_split']} rows)"
