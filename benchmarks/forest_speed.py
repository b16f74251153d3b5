"""The survival forest beside scikit-survival and randomForestSRC, on the same cores.

    python benchmarks/forest_speed.py [--rscript PATH] [--million]

All grow 100 trees with leaves of 5, and try the square root of the features at each node.
scikit-survival grows only --peer-trees of them on the larger input, and its time is scaled up;
our C-index with that many trees is printed for comparison.
"""

import argparse
import os
import pickle
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from churnhouse.learn.survival.forest import grow_forest
from churnhouse.learn.survival.lifetimes import Lifetimes
from churnhouse.learn.survival.metrics import concordance
from churnhouse.learn.threads import CORES

TREES, HELD_OUT = 100, 5000
R_SCRIPT = """
suppressMessages(library(randomForestSRC)); options(rf.cores = {cores})
train <- read.csv("train.csv"); test <- read.csv("test.csv")
fit <- system.time(forest <- rfsrc(Surv(time, left) ~ ., train, ntree = 100, nodesize = 5, perf.type = "none"))
use <- system.time(risk <- predict(forest, test, perf.type = "none")$predicted)
cat(fit[3], use[3], object.size(forest$forest), risk)
"""


def business(rows, features, seed):
    """Durations in days over two years, with an interaction and a curve in the risk."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, features), np.float32)
    risk = 0.7 * x[:, 0] - 0.5 * np.abs(x[:, 1]) + 0.5 * x[:, 2] * (x[:, 3] > 0) + 0.3 * x[:, 4]
    leaves, seen = rng.exponential(250 * np.exp(-risk)), rng.uniform(0, 730, rows)
    return x, Lifetimes.of(np.ceil(np.minimum(leaves, seen)), leaves <= seen)


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def ours(train, test):
    grow_forest(*train, size=2).survival(test[0])
    forest, fit = min(
        (timed(lambda: grow_forest(*train)) for _ in range(3)), key=lambda run: run[1]
    )
    risk, use = timed(lambda: forest.risk(forest.survival(test[0])))
    return fit, use, sum(part.nbytes for tree in forest.trees for part in tree), risk


def scikit_survival(train, test, trees):
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.util import Surv

    forest = RandomSurvivalForest(trees, min_samples_leaf=5, n_jobs=CORES, random_state=0)
    _, fit = timed(
        lambda: forest.fit(train[0], Surv.from_arrays(train[1].churned, train[1].duration))
    )
    risk, use = timed(lambda: forest.predict(test[0]))
    size = len(pickle.dumps(forest.estimators_[0])) * trees
    return *(figure * TREES / trees for figure in (fit, use, size)), risk


def random_forest_src(train, test, rscript):
    with tempfile.TemporaryDirectory() as folder:
        for name, (x, lifetimes) in [("train", train), ("test", test)]:
            header = ",".join(["time", "left", *(f"x{i}" for i in range(x.shape[1]))])
            rows = np.column_stack([lifetimes.duration, lifetimes.churned, x])
            np.savetxt(Path(folder) / f"{name}.csv", rows, "%.6g", ",", header=header, comments="")
        command = [rscript, "-e", R_SCRIPT.format(cores=CORES)]
        figures = np.array(subprocess.check_output(command, cwd=folder).split(), float)
    return *figures[:3], figures[3:]


def in_new_process(rows, **environment):
    """Seconds to import, compile if need be, and fit; and the peak memory in GB."""
    code = f"import forest_speed as f; f.report_fit({rows})"
    command, folder = [sys.executable, "-c", code], Path(__file__).parent
    memory, seconds = timed(
        lambda: subprocess.check_output(command, cwd=folder, env=os.environ | environment)
    )
    return f"{seconds:.1f} s, {float(memory):.2f} GB"


def report_fit(rows):
    grow_forest(*business(rows, 20, 0))
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", help="an Rscript that has randomForestSRC")
    parser.add_argument("--peer-trees", type=int, default=TREES)
    parser.add_argument("--million", action="store_true")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as cache:
        for label in ("First ever fit", "With compiled code cached"):
            print(f"{label}, 5,000 × 20:", in_new_process(5000, NUMBA_CACHE_DIR=cache))
    if options.million:
        print("1,000,000 × 20:", in_new_process(1_000_000))
    print(
        "| Rows × features | Forest | Fit, s | Times slower | Predict 5,000, s | Size, MB | C-index |"
    )
    print("|---|---|---|---|---|---|---|")
    for rows, features, peer_trees in [(5000, 8, TREES), (50_000, 20, options.peer_trees)]:
        data = business(rows, features, 0), business(HELD_OUT, features, 1)
        results = {"Churnhouse": ours(*data), "scikit-survival": scikit_survival(*data, peer_trees)}
        if peer_trees < TREES:
            few = grow_forest(*data[0], size=peer_trees)
            c_index = concordance(data[1][1], few.risk(few.survival(data[1][0])))
            print(
                f"| {rows:,} × {features} | Churnhouse, {peer_trees} trees | | | | | {c_index:.4f} |"
            )
        if options.rscript:
            results["randomForestSRC"] = random_forest_src(*data, options.rscript)
        for name, (fit, use, size, risk) in results.items():
            print(
                f"| {rows:,} × {features} | {name} | {fit:.3f} | {fit / results['Churnhouse'][0]:.0f} "
                f"| {use:.3f} | {size / 1e6:.0f} | {concordance(data[1][1], risk):.4f} |",
                flush=True,
            )
