"""The dbt-duckdb plugin. A profile lists it as `churnhouse_udfs.plugin`."""

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection

from churnhouse_udfs.functions import register


class Plugin(BasePlugin):
    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        register(conn)
