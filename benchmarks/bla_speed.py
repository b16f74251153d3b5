"""BLA's training, scoring and saliency, beside the same network in PyTorch on the same cores.

pip install torch
python benchmarks/bla_speed.py --threads 2
"""

import argparse
import io
import os
import time
from concurrent.futures import ThreadPoolExecutor

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--threads", type=int, default=2)
THREADS = parser.parse_args().threads
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])  # before any pool starts

import jax  # noqa: E402
import numpy as np  # noqa: E402
import torch  # noqa: E402
from torch import nn  # noqa: E402

from churnhouse.learn import bla, bla_training, descent  # noqa: E402
from churnhouse_udfs.sessions import Session  # noqa: E402
from torch_bla import TorchBla  # noqa: E402

ROUNDS = 5
ROWS = ROUNDS * descent.STEPS_PER_ROUND * descent.BATCH
DAYS, MEASURES, DYNAMIC, STATIC = 30, 7, 40, 16
UDF_BATCH = 2048


def rate(work):
    """Rows a second: the best of three, after one run to warm up."""
    times = []
    for _ in range(4):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return ROWS / min(times[1:])


def training(inputs, labels):
    data = bla_training.Sequences(*jax.device_put((inputs, labels, np.ones_like(labels))))
    ours = rate(
        lambda: jax.block_until_ready(bla_training.train(data, np.arange(ROWS), 0.5, ROUNDS, 0))
    )

    model, targets = TorchBla(DAYS * MEASURES, DYNAMIC, STATIC), torch.from_numpy(labels)
    tensors = {name: torch.from_numpy(values) for name, values in inputs.items()}
    optimiser = torch.optim.AdamW(model.parameters(), fused=True)
    decay = torch.from_numpy(bla.decay_weights(0.5, labels.shape[1]))

    def epoch():
        for rows in torch.randperm(ROWS).split(descent.BATCH):
            optimiser.zero_grad()
            logits = model(**{name: values[rows] for name, values in tensors.items()})
            nn.functional.binary_cross_entropy_with_logits(logits, targets[rows], decay).backward()
            optimiser.step()

    peers = []
    for threads in {1, THREADS}:
        torch.set_num_threads(threads)
        peers.append(rate(epoch))
    return ours, max(peers)


def scoring(inputs, is_saliency=False):
    export = bla_training.export_gradient if is_saliency else bla_training.export
    session = Session(export([bla.initialise(inputs, 0)], inputs))
    last = inputs | {"dynamic": inputs["dynamic"][:, -1].copy()}
    model = TorchBla(DAYS * MEASURES, DYNAMIC, STATIC).eval().requires_grad_(False)
    torch.set_num_threads(1)

    def in_batches(score, size):
        def one(start):
            return score({name: values[start : start + size] for name, values in last.items()})

        with ThreadPoolExecutor(THREADS) as pool:
            return rate(lambda: list(pool.map(one, range(0, ROWS, size))))

    def tensors(batch):
        batch = batch | {"dynamic": batch["dynamic"][:, None]}
        return {name: torch.from_numpy(values) for name, values in batch.items()}

    @torch.inference_mode()
    def scores(batch):
        return model(**tensors(batch)).sigmoid()

    def gradients(batch):
        given = {name: values.requires_grad_() for name, values in tensors(batch).items()}
        return torch.autograd.grad(model(**given).sigmoid().sum(), list(given.values()))

    if is_saliency:
        peers = [gradients]
    else:
        exported, example = io.BytesIO(), tensors({k: v[:2] for k, v in last.items()})
        axes = {name: {0: "batch"} for name in example}
        torch.onnx.export(
            model,
            tuple(example.values()),
            exported,
            input_names=list(example),
            dynamic_axes=axes,
            dynamo=False,
        )
        graph = Session(exported.getvalue())
        peers = [scores, lambda batch: graph.run(batch | {"dynamic": batch["dynamic"][:, None]})]
    best = max(in_batches(peer, size) for peer in peers for size in (512, 2048))
    return in_batches(session.run, UDF_BATCH), best


print(f"| Work, {THREADS} thread(s) | Snapshots | Churnhouse, rows/s | PyTorch, rows/s | Ratio |")
print("|---|---|---|---|---|")
rng = np.random.default_rng(0)
for steps in (6, 24):
    shapes = {
        "activity": (steps, DAYS * MEASURES),
        "status": (steps,),
        "dynamic": (steps, DYNAMIC),
        "static": (STATIC,),
    }
    inputs = {name: rng.random((ROWS, *shape), np.float32) for name, shape in shapes.items()}
    for work, (ours, peer) in [
        ("Training", training(inputs, inputs["status"].round())),
        ("Scoring", scoring(inputs)),
        ("Saliency", scoring(inputs, is_saliency=True)),
    ]:
        print(f"| {work} | {steps} | {ours:,.0f} | {peer:,.0f} | {ours / peer:.1f}× |")
