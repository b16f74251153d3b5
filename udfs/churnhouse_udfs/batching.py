"""Cuts and gathers rows into the batches that a device runs best."""

import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from queue import SimpleQueue

import numpy as np

from churnhouse_udfs.encoding import Tensors

GPU_BATCH, SMALLEST_BATCH = 65_536, 64
_OUT_OF_MEMORY = re.compile("out of memory|failed to allocate|alloc_failed|available memory", re.I)


def row_count(tensors: Tensors) -> int:
    return len(next(iter(tensors.values())))


def batches(tensors: Tensors, size: int) -> Iterator[Tensors]:
    for start in range(0, row_count(tensors), size):
        yield {name: values[start : start + size] for name, values in tensors.items()}


class Gatherer:
    """Joins the calls of DuckDB's threads, 2,048 rows each, into batches that fill a GPU.

    Nobody waits for a batch to fill: calls that arrive while the device is busy go together next.
    """

    def __init__(self, run: Callable[[Tensors], np.ndarray], size: int = GPU_BATCH) -> None:
        self.size = size
        """Halved, for good, each time that the device runs out of memory."""
        self._run = run
        self._waiting: SimpleQueue[tuple[Tensors, Future[np.ndarray]]] = SimpleQueue()
        self._device = threading.Lock()

    def run(self, tensors: Tensors) -> np.ndarray:
        result: Future[np.ndarray] = Future()
        self._waiting.put((tensors, result))
        with self._device:
            if not result.done():
                self._serve([self._waiting.get() for _ in range(self._waiting.qsize())])
        return result.result()

    def _serve(self, calls: list[tuple[Tensors, Future[np.ndarray]]]) -> None:
        try:
            joined = {name: np.concatenate([own[name] for own, _ in calls]) for name in calls[0][0]}
            ends = np.cumsum([row_count(own) for own, _ in calls])
            outputs = np.split(self._within_memory(joined), ends[:-1])
        except BaseException as error:  # every caller must hear of it, or would wait for ever
            for _, result in calls:
                result.set_exception(error)
        else:
            for (_, result), output in zip(calls, outputs, strict=True):
                result.set_result(output)

    def _within_memory(self, tensors: Tensors) -> np.ndarray:
        while True:
            try:
                return np.concatenate([self._run(batch) for batch in batches(tensors, self.size)])
            except Exception as error:  # ONNX Runtime has no class for it
                tried = min(self.size, row_count(tensors))
                if tried <= SMALLEST_BATCH or not _OUT_OF_MEMORY.search(str(error)):
                    raise
                self.size = tried // 2
