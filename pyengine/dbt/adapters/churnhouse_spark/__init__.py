"""Where dbt looks for `type: churnhouse_spark`. It needs the extra `spark`."""

from churnhouse.app.spark.adapter import PLUGIN as Plugin  # noqa: F401
