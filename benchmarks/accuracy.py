"""Writes the tables of docs/results.md, from runs on the public data sets and the demo.

    CHURNHOUSE_DATA=… python benchmarks/accuracy.py [--keep FOLDER]

With --keep, finished runs in that folder are not repeated.
"""

import argparse
import calendar
import datetime
import json
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import duckdb
import numpy as np
from sklearn.metrics import roc_auc_score

from churnhouse.demo.tables import write
from real_sets import SETS, RealSet

PAGE = Path(__file__).parents[1] / "docs" / "results.md"
DEFAULTS = ["recency", "logistic", "forest", "hybrid_forest", "bla", "xgboost", "blend"]
BASELINES = ["logistic", "dnn", "random_forest", "naive_bayes", "svm", "deep_cnn", "lstm"]
VARIANTS = ["msmp", "igmp", "igms_ad", "igms_as", "igms_ds"]
DRAWS = 200


class Run:
    """One run, with each model's scores beside what then happened."""

    def __init__(self, real, as_of, folder, label="default", **settings):
        self.real, self.as_of, self.out = real, as_of, folder / f"{real.name}_{as_of}_{label}"
        if not (self.out / "churn.duckdb").exists():
            real.run(as_of, self.out, **settings)
        outcomes = real.outcomes(as_of)
        self.ids = sorted(outcomes)
        self.left = np.array([outcomes[customer] for customer in self.ids])

    def rows(self, query):
        with duckdb.connect(self.out / "churn.duckdb", read_only=True) as database:
            return database.sql(query).fetchall()

    def scores(self, model):
        source = f"churn_predictions where model_name = '{model}'" if model else "churn_scores"
        scores = dict(self.rows(f"select customer_id, churn_probability from {source}"))
        assert sorted(scores) == self.ids, "those scored are not those at risk"
        return np.array([scores[customer] for customer in self.ids])

    def aucs(self, model, draws=0):
        """The AUC, then that of each resample. A customer's weight is the same on every date."""
        scores = self.scores(model)
        counts = (
            [np.random.default_rng(list(c.encode())).poisson(1, draws) for c in self.ids]
            if draws
            else []
        )
        weights = [None, *np.transpose(counts)]
        return np.array([roc_auc_score(self.left, scores, sample_weight=w) for w in weights])

    def calibration_error(self):
        scores = self.scores(None)
        tenths = np.array_split(np.argsort(scores), 10)
        return np.mean([abs(scores[rows].mean() - self.left[rows].mean()) for rows in tenths])


def interval(figures, form=".3f"):
    low, high = np.quantile(figures[1:], [0.025, 0.975])
    return f"{figures[0]:{form}} ({low:{form}} to {high:{form}})"


def table(header, rows):
    return "\n".join(
        "| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows]
    )


def champions(runs):
    rows, gains = [], []
    for name, own in runs.items():
        aucs = np.mean([run.aucs(None, DRAWS) for run in own], axis=0)
        gains.append(aucs[0] - SETS[name].xgboost_auc)
        chosen = sorted({run.rows("select model_name from churn_summary")[0][0] for run in own})
        peers = [f"{figure:.3f}" for figure in (SETS[name].xgboost_auc, SETS[name].forest_auc)]
        rows.append([name, ", ".join(chosen), interval(aucs), *peers, f"{gains[-1]:+.4f}"])
    header = ["Set", "Champion", "AUC (95%)", "Peer XGBoost", "Peer forest", "Gain on XGBoost"]
    return table(header, [*rows, ["Mean", "", "", "", "", f"{np.mean(gains):+.4f}"]])


def each_model(runs):
    def mean(own, model):
        return f"{np.mean([run.aucs(model)[0] for run in own]):.3f}"

    return table(
        ["Set", *DEFAULTS],
        [[name, *(mean(own, m) for m in DEFAULTS)] for name, own in runs.items()],
    )


def calibration(runs):
    def figures(run):
        return [
            f"{x:.3f}" for x in (run.scores(None).mean(), run.left.mean(), run.calibration_error())
        ]

    rows = [
        [name, run.as_of or "test rows", *figures(run)] for name, own in runs.items() for run in own
    ]
    return table(["Set", "as_of", "Predicted", "Observed", "Calibration error"], rows)


def forecast_coverage(runs):
    rows = []
    for name, own in runs.items():
        hits = defaultdict(list)
        for run in (run for run in own if run.as_of):
            leaving = [day.replace(day=1) for day in run.real.leaving_days(run.as_of).values()]
            query = "select period_start, churners_low, churners_high from churn_forecast where segment_name = 'all' order by 1"
            for ahead, (start, low, high) in enumerate(run.rows(query)):
                end = start + datetime.timedelta(
                    calendar.monthrange(start.year, start.month)[1] - 1
                )
                if str(end) <= run.real.known_until:
                    hits[ahead < 3].append(low <= leaving.count(start) <= high)
        if hits:
            rows.append(
                [name, *(f"{sum(hits[soon])} of {len(hits[soon])}" for soon in (True, False))]
            )
    return table(["Set", "First three months", "Later months"], rows)


def comparison(runs):
    whole = [run.aucs("igms", DRAWS) for run in runs]
    rows = [["igms", *(cell for aucs in whole for cell in (f"{aucs[0]:.4f}", ""))]]
    for model in BASELINES + VARIANTS:
        cells = [model]
        for run, reference in zip(runs, whole, strict=True):
            aucs = run.aucs(model, DRAWS)
            cells += [f"{aucs[0]:.4f}", interval(aucs - reference, "+.4f")]
        rows.append(cells)
    return table(
        ["Model", *(cell for run in runs for cell in (run.real.name, "Against igms (95%)"))], rows
    )


def decays(run):
    details = run.rows("select details from churn_models where model_name = 'igms'")[0][0]
    losses = json.loads(details)["validation_loss"]
    return table(
        ["k", *losses], [["Validation loss", *(f"{loss:.4f}" for loss in losses.values())]]
    )


def simulated(scenario, folder):
    data = folder / scenario
    write(data, 5000, scenario)
    for unused in {"true_risk", "subscriptions"} - {scenario}:
        (data / f"{unused}.parquet").unlink()
    settings = {"horizon_days": 30, "gap_days": 30, "models": ["logistic", "forest", "blend"]}
    real = RealSet(f"simulated {scenario}", settings, {}, 0, 0, "2025-11-30", data)
    return real.name, [Run(real, as_of, folder) for as_of in ("2024-12-31", "2025-05-31")]


def main(folder):
    runs = {
        name: [Run(real, as_of, folder) for as_of in real.at_risk] for name, real in SETS.items()
    }
    papers = [
        Run(SETS[name], as_of, folder, "paper", models=["igms", *BASELINES, *VARIANTS])
        for name, as_of in [("kdd2015", None), ("oulad", "2015-01-15")]
    ]
    demos = dict(simulated(scenario, folder) for scenario in ("activity", "subscriptions"))
    page = PAGE.read_text(encoding="utf-8")
    for name, text in {
        "champions": champions(runs),
        "models": each_model(runs),
        "calibration": calibration(runs),
        "forecast": forecast_coverage(runs | demos),
        "comparison": comparison(papers),
        "decay": decays(papers[1]),
    }.items():
        page = re.sub(
            f"(<!-- {name} -->).*?(<!-- end -->)", f"\\1\n{text}\n\\2", page, count=1, flags=re.S
        )
    PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().keep or Path(scratch))
