"""Calls the statistics macros without dbt, so that they can be tested on many inputs quickly."""

import functools
import types

import duckdb
import jinja2

from support import ROOT


class _Returned(Exception):
    pass


def _return(value):
    raise _Returned(value)


def _callable(macro):
    def call(*args, **kwargs):
        try:
            return macro(*args, **kwargs)
        except _Returned as returned:
            return returned.args[0]

    return call


@functools.cache
def _macros():
    namespace = types.SimpleNamespace()
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    environment.globals |= {
        "churnhouse": namespace,
        "return": _return,
        "target": {"type": "duckdb"},
    }
    for folder in ("stats", "dialect"):
        for path in (ROOT / "dbt_project" / "macros" / folder).glob("*.sql"):
            for name, macro in vars(environment.from_string(path.read_text()).module).items():
                if isinstance(macro, jinja2.runtime.Macro):
                    setattr(namespace, name, _callable(macro))
    return namespace


def sql(name, *args, **kwargs):
    return getattr(_macros(), name)(*args, **kwargs)


def query(text, rows):
    """Runs `text`, in which the data frame `rows` is the table `given`."""
    with duckdb.connect() as database:
        database.register("given", rows.to_arrow())
        return database.sql(text).pl()
