"""The public data sets under CHURNHOUSE_DATA: their settings, and what really happened."""

import datetime
import os
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import duckdb


@dataclass(frozen=True)
class RealSet:
    name: str
    settings: dict
    at_risk: dict
    """By as_of. The one date of a set with its own labels is None."""
    xgboost_auc: float
    forest_auc: float
    """Mean ROC AUCs of tuned peers on hand-made features."""

    @property
    def folder(self):
        return Path(os.environ["CHURNHOUSE_DATA"]) / self.name

    def run(self, as_of, out, **more):
        command = [sys.executable, "-m", "churnhouse", "run", "--out", str(out)]
        for file in sorted(self.folder.glob("*.parquet")):
            command += [f"--{file.stem}", str(file)]
        for name, value in (self.settings | more | ({"as_of": as_of} if as_of else {})).items():
            command += ["--set", f"{name}={value}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def outcomes(self, as_of):
        """Whether each customer at risk then left. Worked out here, apart from the product."""

        def rows(table, columns):
            return duckdb.read_parquet(str(self.folder / f"{table}.parquet")).select(columns)

        if as_of is None:
            labels = rows("labels", "customer_id, churned, split").fetchall()
            return {customer: churned for customer, churned, split in labels if split == "test"}
        day = datetime.date.fromisoformat(as_of)
        horizon, gap = (datetime.timedelta(self.settings[k]) for k in ("horizon_days", "gap_days"))
        if not (self.folder / "subscriptions.parquet").exists():
            visits = rows("events", "customer_id, occurred_at::date").distinct().fetchall()
            back = {customer for customer, on in visits if day < on <= day + horizon}
            return {c: c not in back for c, on in visits if c and day - gap < on <= day}

        terms = defaultdict(list)
        for term in rows("subscriptions", "*").to_arrow_table().to_pylist():
            if term["started_at"] and term["started_at"] < term["ended_at"]:
                terms[term["customer_id"]].append(term)
        result = {}
        for customer, own in terms.items():
            if any(term["started_at"] <= day < term["ended_at"] for term in own):
                end, reason = day, None
                for term in sorted(own, key=lambda term: term["started_at"]):
                    if term["started_at"] <= end + gap and term["ended_at"] > end:
                        end, reason = term["ended_at"], term.get("end_reason")
                is_churn = reason not in self.settings.get("non_churn_reasons", [])
                result[customer] = end <= day + horizon and is_churn
        return result


SETS = {
    real.name: real
    for real in [
        RealSet(
            "online_retail",
            {"horizon_days": 90, "gap_days": 90},
            {"2011-03-01": 1733, "2011-06-01": 1989, "2011-09-01": 1955},
            0.777,
            0.732,
        ),
        RealSet(
            "oulad",
            {"horizon_days": 30, "gap_days": 0, "non_churn_reasons": ["completed"]},
            {"2014-11-15": 9013, "2015-01-15": 8401, "2015-03-15": 7830},
            0.726,
            0.620,
        ),
        RealSet(
            "kkbox",
            {"horizon_days": 30, "gap_days": 30},
            {"2016-07-31": 1964, "2016-10-31": 2406, "2017-01-29": 2446},
            0.912,
            0.873,
        ),
        RealSet("kdd2015", {"horizon_days": 10, "history_days": 30}, {None: 11473}, 0.864, 0.834),
    ]
}
