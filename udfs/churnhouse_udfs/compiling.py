"""numba, set to keep its compiled code in the user's cache instead of site-packages."""

import os
from collections.abc import Callable
from typing import Any

import platformdirs

os.environ.setdefault("NUMBA_CACHE_DIR", platformdirs.user_cache_dir("churnhouse"))

import numba  # it reads that on import


def compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator. The compiled function releases the GIL."""

    def compiled(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(nogil=True, cache=True, **options)(function)
        except RuntimeError:  # nowhere to write, as on many a cluster's workers
            return numba.njit(nogil=True, **options)(function)

    return compiled
