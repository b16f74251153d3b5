"""numba, set to keep its compiled code in the user's cache instead of site-packages."""

import os

import platformdirs

os.environ.setdefault("NUMBA_CACHE_DIR", platformdirs.user_cache_dir("churnhouse"))

import numba  # it reads that on import

__all__ = ["numba"]
