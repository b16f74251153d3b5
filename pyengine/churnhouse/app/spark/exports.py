"""Hands Spark's tables to the publishing code, as Parquet that the executors write."""

import contextlib
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb

from churnhouse.app.build import limit_memory
from churnhouse.app.results import ASIDE, scan
from churnhouse.app.spark.warehouse import Warehouse

LARGEST_COPIED = 1_000_000_000
"""Bytes of Parquet. A larger table is published as the executors wrote it, and only so."""


@contextlib.contextmanager
def exported(
    warehouse: Warehouse, relations: Mapping[str, str], folder: Path
) -> Iterator[tuple[duckdb.DuckDBPyConnection, dict[str, str], list[Path]]]:
    """A database, its relations for the small tables, and the folders of the large ones."""
    with tempfile.TemporaryDirectory(dir=folder, prefix=ASIDE) as aside:

        def export(name: str) -> Path:
            parts = Path(aside) / f"{name}.parquet"
            warehouse.export(warehouse.session.sql(f"select * from {relations[name]}"), parts)
            return parts

        with ThreadPoolExecutor(4) as pool:
            written = list(pool.map(export, relations))
        large = [parts for parts in written if _size(parts) > LARGEST_COPIED]
        small = {parts.stem: scan(parts) for parts in written if parts not in large}
        config = {"autoinstall_known_extensions": "false", "temp_directory": f"{aside}/spilled"}
        with duckdb.connect(config={**config}) as database:
            limit_memory(database, None)
            yield database, small, large


def _size(parts: Path) -> int:
    return sum(part.stat().st_size for part in parts.iterdir())
