"""The BLA paper's baselines and variants. Its logistic regression is the `logistic` family."""

import functools
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from churnhouse.fitting.backtest import Task, backtest_and_train
from churnhouse.fitting.families.bla import Recipe, fit_network
from churnhouse.fitting.fit import Artifact, Fit
from churnhouse.fitting.folds import Fold
from churnhouse.fitting.tabular import arrays, learn_encoding
from churnhouse.learn import baselines
from churnhouse.learn.bla import Design

_UNGUIDED = ("status",)
NETWORKS = {
    "igms": Recipe(decays=(0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0)),
    "msmp": Recipe(Design(_UNGUIDED)),
    "igmp": Recipe(decays=(0.0,)),
    "igms_ad": Recipe(Design(("static",))),
    "igms_as": Recipe(Design(("dynamic",))),
    "igms_ds": Recipe(Design(("activity",))),
    "lstm": Recipe(Design(_UNGUIDED), decays=(0.0,), taps=1),
    "deep_cnn": Recipe(Design(_UNGUIDED, is_recurrent=False), decays=(0.0,)),
}
"""`igms` is the whole network from one seed, with a finer sweep of k: what variants compare with."""


def fits(task: Task, steps: pa.Table) -> Iterator[Fit]:
    def train(name: str, rows: np.ndarray, _: Fold | None) -> Artifact:
        encoding = learn_encoding(task, rows)
        return Artifact(getattr(baselines, name)(*arrays(task, encoding, rows)), encoding)

    for name in task.names:
        if name in NETWORKS:
            yield fit_network(name, NETWORKS[name], task, steps)
        else:
            yield backtest_and_train(name, task, functools.partial(train, name), {})
