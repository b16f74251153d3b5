"""Where JAX and XGBoost train. Each uses a GPU only if it was installed with CUDA support."""

import os

from churnhouse_udfs.sessions import cuda_problem

# JAX would take three quarters of the card at once, and scoring shares it.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def use_for_jax(device: str) -> None:
    """Makes the choice for all threads."""
    import jax

    chosen = jax.devices("cpu" if device == "cpu" else None)[0]
    jax.config.update("jax_default_device", chosen)
    jax.config.update("jax_default_matmul_precision", "highest")  # no TF32


def for_xgboost(device: str) -> str:
    import xgboost

    can = device != "cpu" and xgboost.build_info()["USE_CUDA"] and not cuda_problem()
    return "cuda" if can else "cpu"
