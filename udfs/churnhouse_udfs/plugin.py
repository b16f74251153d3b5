"""The dbt-duckdb plugin. A profile lists it as `churnhouse_udfs.plugin`."""

from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.credentials import DuckDBCredentials
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError
from duckdb import DuckDBPyConnection

from churnhouse_udfs.errors import PREFIX, in_use, is_locked
from churnhouse_udfs.on_duckdb import register


class Plugin(BasePlugin):
    def update_connection_config(self, creds: DuckDBCredentials, config: dict[str, Any]) -> None:
        """The only hook before dbt connects, so the only place to explain a lock."""
        if not Path(creds.path).is_file() or (creds.retries and creds.retries.connect_attempts > 1):
            return
        try:
            duckdb.connect(creds.path, config=config).close()
        except duckdb.Error as error:  # dbt is about to meet, and report, any other kind
            if is_locked(error):
                serving = "churn.duckdb in churn_publish_dir (by default churn_results/TARGET)"
                raise DbtRuntimeError(PREFIX + in_use(creds.path, serving, error)) from None

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        register(conn)
