from churnhouse_udfs import __version__ as version  # noqa: F401
