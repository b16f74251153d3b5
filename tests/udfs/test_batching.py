"""The GPU's way of running a graph, on the CPU."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from churnhouse.fitting import devices
from churnhouse.learn import bla, bla_training, boosting
from churnhouse_udfs import sessions
from churnhouse_udfs.batching import Gatherer


def rows(first, count=100):
    return {"x": np.arange(first, first + count)}


def test_calls_that_arrive_while_the_device_is_busy_run_together():
    sizes, has_begun, may_end = [], threading.Event(), threading.Event()

    def device(batch):
        sizes.append(len(batch["x"]))
        has_begun.set()
        may_end.wait(60)
        return 2 * batch["x"]

    gatherer = Gatherer(device)
    with ThreadPoolExecutor(8) as pool:
        calls = [pool.submit(gatherer.run, rows(0))]
        has_begun.wait(60)
        calls += [pool.submit(gatherer.run, rows(100 * n)) for n in range(1, 8)]
        while gatherer._waiting.qsize() < 7:
            may_end.wait(0.01)
        may_end.set()
    assert sizes == [100, 700]
    assert np.array_equal(np.concatenate([call.result() for call in calls]), 2 * np.arange(800))


def test_running_out_of_memory_halves_the_batch_for_good():
    sizes = []

    def device(batch):
        sizes.append(len(batch["x"]))
        if sizes[-1] > 300:
            raise RuntimeError("Failed to allocate memory for requested buffer of size 1")
        return batch["x"]

    gatherer = Gatherer(device)
    for _ in range(2):
        assert np.array_equal(gatherer.run(rows(0, 1000)), np.arange(1000))
    assert sizes == [1000, 500] + [250] * 8


@pytest.mark.parametrize("message", ["out of memory", "an illegal memory access"])
def test_other_errors_and_a_full_card_reach_the_caller(message):
    def device(_):
        raise RuntimeError(message)

    with pytest.raises(RuntimeError, match=message):
        Gatherer(device).run(rows(0, 1000))


@pytest.fixture(scope="module")
def network():
    rng = np.random.default_rng(0)
    shapes = {"activity": (6, 60), "status": (6,), "dynamic": (6, 9), "static": (4,)}
    inputs = {name: rng.random((3000, *shape), np.float32) for name, shape in shapes.items()}
    ensemble = [bla.initialise(inputs, 0)]
    graphs = [bla_training.export(ensemble, inputs), bla_training.export_gradient(ensemble, inputs)]
    return graphs, inputs | {"dynamic": inputs["dynamic"][:, -1].copy()}


@pytest.fixture
def pretended_gpu(monkeypatch):
    """Sessions believe that the CPU's provider is CUDA. Returns what each asked for."""
    asked, real_open = [], sessions._open

    def opening(graph, on_cuda):
        asked.append(on_cuda)
        return real_open(graph, False)

    monkeypatch.setattr(sessions, "_open", opening)
    monkeypatch.setattr(sessions, "cuda_problem", lambda: None)
    return asked


def test_bound_inputs_give_the_plain_result(network, pretended_gpu, monkeypatch):
    graphs, inputs = network
    expected = [sessions.Session(graph).run(inputs) for graph in graphs]
    monkeypatch.setattr(sessions, "CUDA", sessions.CPU)
    for graph, plain in zip(graphs, expected, strict=True):
        session = sessions.Session(graph, "auto")
        assert session._gatherer
        assert np.allclose(session.run(inputs), plain, atol=1e-6)


def test_networks_go_to_the_gpu_and_trees_do_not(network, pretended_gpu):
    data = boosting.Rows(np.arange(200.0)[:, None], np.arange(200) % 2, np.ones(200))
    trees = boosting.export(boosting.boost(data, {2: 2}), 0.5)
    for graph, device in [(network[0][0], "auto"), (network[0][0], "cpu"), (trees, "cuda")]:
        sessions.Session(graph, device)
    assert pretended_gpu == [True, False, False]


@pytest.mark.parametrize(
    ("device", "is_built", "problem", "expected"),
    [
        ("auto", True, None, "cuda"),
        ("cpu", True, None, "cpu"),
        ("auto", False, None, "cpu"),
        ("auto", True, "no driver", "cpu"),
    ],
)
def test_xgboost_needs_a_gpu_and_a_build_for_it(monkeypatch, device, is_built, problem, expected):
    monkeypatch.setattr("xgboost.build_info", lambda: {"USE_CUDA": is_built})
    monkeypatch.setattr(devices, "cuda_problem", lambda: problem)
    assert devices.for_xgboost(device) == expected


@pytest.mark.gpu
@pytest.mark.skipif(bool(sessions.cuda_problem()), reason="needs an NVIDIA GPU")
def test_cuda_scores_and_gradients_equal_the_cpus(network):
    graphs, inputs = network
    for graph in graphs:
        on_gpu = sessions.Session(graph, "cuda")
        assert on_gpu.provider == sessions.CUDA
        assert np.allclose(on_gpu.run(inputs), sessions.Session(graph).run(inputs), atol=1e-6)
