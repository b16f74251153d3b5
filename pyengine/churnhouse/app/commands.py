"""What each command does. Each imports what it needs, so that `--help` answers at once."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

import yaml

from churnhouse.app.package import input_specs
from churnhouse.fitting.interrupts import ending_on_interrupt
from churnhouse_udfs.errors import ChurnhouseError, Failure


def run(options: argparse.Namespace) -> None:
    from churnhouse.app import runner
    from churnhouse.app.engine import Engine
    from churnhouse.app.files.staging import Inputs

    files = {name: given for name in input_specs() if (given := getattr(options, name))}
    if not files.keys() & {"events", "subscriptions", "lifetimes"}:
        raise ChurnhouseError("No input is named. Give --events, --subscriptions or --lifetimes.")
    names = {name.removeprefix("churn_"): text for name, text in options.set}
    settings = {name: _setting(name, text) for name, text in names.items()}
    measures = settings.get("measures") or []
    inputs = Inputs(
        files,
        columns=dict(options.column),
        measures=[measures] if isinstance(measures, str) else list(map(str, measures)),
        date_order=options.date_order,
        decimal=options.decimal,
        encoding=options.encoding,
    )
    # Those are meant for the user's own dbt project, and could empty or redirect this one.
    for name in [name for name in os.environ if name.startswith("DBT_")]:
        del os.environ[name]
    # After Ctrl-C a helper process removes dbt's semaphores, and would warn that it had to.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    engine = Engine(
        options.engine, options.memory, options.master, options.schema, dict(options.conf)
    )
    with ending_on_interrupt():
        runner.run(inputs, settings, options.out, lambda line: print(line, flush=True), engine)


def _setting(name: str, text: str) -> Any:
    if name in input_specs() or name == "publish_dir":
        flag = "out" if name == "publish_dir" else name
        raise ChurnhouseError(f"{name} is not for --set. Use --{flag}.")
    try:
        # Scalars stay text: YAML would read the event type `no` as false, and 010 as 8.
        return None if text in ("null", "~") else yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ChurnhouseError(f"The value of {name} is not valid YAML: {text}") from error


def init(options: argparse.Namespace) -> None:
    from churnhouse.app import scaffold

    print(scaffold.init(options.folder))


def sql(options: argparse.Namespace) -> None:
    from churnhouse.app import results, shell

    with shell.session(results.find(options.out)) as database:
        if options.query is None and sys.stdin.isatty():
            shell.converse(database, options.format)
        else:
            query = sys.stdin.read() if options.query is None else options.query
            shell.answer(database, query, options.format)


def report(options: argparse.Namespace) -> None:
    from churnhouse.app import atomic, results
    from churnhouse.app.report import write_report

    folder = results.find(options.out)
    path = options.to or folder / results.REPORT
    if path.suffix.lower() not in (".html", ".htm"):
        raise ChurnhouseError(f"--to is {path}, but it must be a file that ends in .html.")
    with results.opened(folder) as database, atomic.writing(path) as draft:
        write_report(database, draft)
    print(f"Wrote {path}")


def publish(options: argparse.Namespace) -> None:
    from churnhouse.app import contacts, postgres, results

    is_server = options.to.startswith(postgres.SCHEMES)
    # The value is not repeated: a mistyped address may hold a password.
    if not is_server and (
        "://" in options.to or not options.to.lower().endswith(contacts.SUFFIXES)
    ):
        raise ChurnhouseError("--to must begin with postgresql://, or be a .csv or .xlsx file.")
    with results.opened(results.find(options.out)) as database:
        if is_server:
            with ending_on_interrupt():  # the server rolls back
                print(postgres.publish_to_postgres(database, options.to, options.schema))
        else:
            print(contacts.export_contacts(database, Path(options.to)))


def forget(options: argparse.Namespace) -> None:
    from churnhouse.app import forget, results

    print(forget.forget(options.ids, results.find(options.out), options.database))


def doctor(options: argparse.Namespace) -> None:
    from churnhouse.app.doctor import examine

    failures = 0
    for is_well, line in examine(Path()):
        print(line, flush=True)
        failures += not is_well
    if failures:
        raise Failure(f"{failures} of the checks failed.")
