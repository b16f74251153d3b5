"""Time-to-event models. Everywhere, a customer is at risk at time t if entry < t ≤ duration:
one who is censored at t still counts when others leave at t."""

import os

import platformdirs

# numba would otherwise keep compiled code beside the source, inside site-packages.
os.environ.setdefault("NUMBA_CACHE_DIR", platformdirs.user_cache_dir("churnhouse"))
