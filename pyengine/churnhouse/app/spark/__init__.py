"""Runs the package on Apache Spark. Only `session` can be imported without the extra."""
