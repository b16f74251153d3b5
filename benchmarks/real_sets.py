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
    known_until: str = ""
    """The last day whose leavers the data can confirm."""
    elsewhere: Path | None = None

    @property
    def folder(self):
        return self.elsewhere or Path(os.environ["CHURNHOUSE_DATA"]) / self.name

    def run(self, as_of, out, **more):
        command = [sys.executable, "-m", "churnhouse", "run", "--out", str(out)]
        for file in sorted(self.folder.glob("*.parquet")):
            command += [f"--{file.stem}", str(file)]
        for name, value in (self.settings | more | ({"as_of": as_of} if as_of else {})).items():
            command += ["--set", f"{name}={value}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def rows(self, table, columns):
        return duckdb.read_parquet(str(self.folder / f"{table}.parquet")).select(columns)

    def outcomes(self, as_of):
        """Whether each customer at risk then left. Worked out here, apart from the product."""
        if as_of is None:
            labels = self.rows("labels", "customer_id, churned, split").fetchall()
            return {customer: churned for customer, churned, split in labels if split == "test"}
        last = datetime.date.fromisoformat(as_of) + self.days("horizon_days")
        return {customer: day <= last for customer, day in self.leaving_days(as_of).items()}

    def days(self, setting):
        return datetime.timedelta(self.settings[setting])

    def leaving_days(self, as_of):
        """When each customer at risk left, as far as the data shows; or the last possible date."""
        day, horizon, gap = (
            datetime.date.fromisoformat(as_of),
            *map(self.days, ("horizon_days", "gap_days")),
        )
        own, result = defaultdict(list), {}
        if not (self.folder / "subscriptions.parquet").exists():
            for customer, on in (
                self.rows("events", "customer_id, occurred_at::date").distinct().fetchall()
            ):
                own[customer].append(on)
            for customer, visits in own.items():
                if customer and any(day - gap < on <= day for on in visits):
                    last = max(on for on in visits if on <= day)
                    for on in sorted(visits):
                        last = on if last < on <= max(last, day) + horizon else last
                    result[customer] = last + horizon
            return result

        for term in self.rows("subscriptions", "*").to_arrow_table().to_pylist():
            start, end = term["started_at"], term["ended_at"] or datetime.date.max - gap
            if start and start < end:
                own[term["customer_id"]].append((start, end, term.get("end_reason") or ""))
        for customer, terms in own.items():
            if any(start <= day < end for start, end, _ in terms):
                last, why = day, ""
                for start, end, reason in sorted(terms):
                    if start <= last + gap and end > last:
                        last, why = end, reason
                result[customer] = (
                    datetime.date.max if why in self.settings.get("non_churn_reasons", []) else last
                )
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
            "2011-12-09",
        ),
        RealSet(
            "oulad",
            {"horizon_days": 30, "gap_days": 0, "non_churn_reasons": ["completed"]},
            {"2014-11-15": 9013, "2015-01-15": 8401, "2015-03-15": 7830},
            0.726,
            0.620,
            "2015-06-27",
        ),
        RealSet(
            "kkbox",
            {"horizon_days": 30, "gap_days": 30},
            {"2016-07-31": 1964, "2016-10-31": 2406, "2017-01-29": 2446},
            0.912,
            0.873,
            "2017-03-01",
        ),
        RealSet("kdd2015", {"horizon_days": 10, "history_days": 30}, {None: 11473}, 0.864, 0.834),
    ]
}
