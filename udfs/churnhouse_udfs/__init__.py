"""The SQL functions of Churnhouse. Scoring needs only this package, and it imports no JAX."""

import os

__version__ = "0.1.0"

# ONNX Runtime reads this once, on import, and reports home without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
