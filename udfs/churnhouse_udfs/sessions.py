"""Runs ONNX graphs: on CUDA where it really works, otherwise on the CPU."""

import contextlib
import ctypes
import functools
import sys
from collections.abc import Callable

import numpy as np
import onnxruntime as ort

from churnhouse_udfs.batching import Gatherer, batches, row_count
from churnhouse_udfs.encoding import Tensors
from churnhouse_udfs.errors import ChurnhouseError

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
DEVICES = ("auto", "cpu", "cuda")
CPU_BATCH = 512
"""Rows for each call on a CPU: their intermediate values stay in its cache."""


class Session:
    """One graph, ready to run from any number of threads."""

    def __init__(self, graph: bytes, device: str = "cpu") -> None:
        if device not in DEVICES:
            raise ChurnhouseError(f"device is {device}, but it must be auto, cpu or cuda.")
        problem = device != "cpu" and cuda_problem()
        if problem and device == "cuda":
            raise ChurnhouseError(problem)
        self.provider: str = CPU
        self.run: Callable[[Tensors], np.ndarray] = self._run_in_batches
        if (
            b"TreeEnsembleRegressor" in graph
        ):  # it has no CUDA kernel, so a GPU would only add copies
            from churnhouse_udfs import trees  # numba is slow to import

            self.run = trees.runner(graph, lambda part: _open(part, on_cuda=False))
            return
        self._session = _open(graph, on_cuda=device != "cpu" and not problem)
        self.provider = self._session.get_providers()[0]
        self._gatherer = Gatherer(self._run_bound) if self.provider == CUDA else None

    def _run_in_batches(self, tensors: Tensors) -> np.ndarray:
        if self._gatherer and row_count(tensors):
            return self._gatherer.run(tensors)
        parts = [self._session.run(None, batch)[0] for batch in batches(tensors, CPU_BATCH)]
        shape = self._session.get_outputs()[0].shape[1:]
        return np.concatenate(parts) if parts else np.empty((0, *shape), np.float32)

    def _run_bound(self, tensors: Tensors) -> np.ndarray:
        """Each input crosses to the device once, and only the output comes back."""
        binding = self._session.io_binding()
        for name, values in tensors.items():
            binding.bind_cpu_input(name, values)
        binding.bind_output("output")
        self._session.run_with_iobinding(binding)
        return binding.copy_outputs_to_cpu()[0]


@functools.cache
def cuda_problem() -> str | None:
    """Why CUDA can't be used, or None if a graph has just run on it.

    ONNX Runtime lists CUDA as available with no GPU present, and silently falls back.
    """
    advice = "Set device to auto or cpu, or see docs/gpu.md."
    if CUDA not in ort.get_available_providers():
        return f"device is cuda, but this build of ONNX Runtime has no CUDA support. {advice}"
    if not _has_driver():
        return f"device is cuda, but this machine has no NVIDIA driver. {advice}"
    try:
        with contextlib.redirect_stdout(None):  # it prints each library that it misses
            ort.preload_dlls()  # finds those that pip installed
        probe = _open(probe_graph(), on_cuda=True)
        if probe.get_providers()[0] != CUDA:
            return f"device is cuda, but the CUDA and cuDNN libraries did not load. {advice}"
        probe.run(None, {"x": np.ones((2, 2), np.float32)})
    except Exception as error:  # its errors share no base class
        return f"device is cuda, but CUDA failed: {error}. {advice}"
    return None


def _has_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def _open(graph: bytes, on_cuda: bool) -> ort.InferenceSession:
    ort.set_default_logger_severity(4)
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1  # the callers bring the threads
    # TF32 keeps ten bits of a float, which would make scores differ from the CPU's.
    providers = [(CUDA, {"use_tf32": 0}), CPU] if on_cuda else [CPU]
    return ort.InferenceSession(graph, options, providers=providers, enable_fallback=False)


def probe_graph() -> bytes:
    from onnx import parser  # slow to import, and rarely needed

    return parser.parse_model(
        '<ir_version: 9, opset_import: ["": 18]>'
        "probe (float[2, 2] x) => (float[2, 2] y) { y = MatMul(x, x) }"
    ).SerializeToString()
