"""The `churnhouse` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from churnhouse.app.package import input_specs
from churnhouse_udfs import __version__
from churnhouse_udfs.errors import PREFIX, ChurnhouseError

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    os.environ["DO_NOT_TRACK"] = "1"
    if isinstance(sys.stdout, io.TextIOWrapper):  # an id must not crash a console that is ASCII
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parser().parse_args(arguments)
    try:
        return options.command(options)
    except ChurnhouseError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    except OSError as error:
        print(f"{PREFIX}{error}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="churnhouse", description="Churn analytics from an event log or a subscription table."
    )
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser(
        "run",
        help="analyse files and publish the results",
        description="Analyse files and publish the results. Running it again into the same "
        "folder is the daily run: it keeps the fits and the score history.",
        epilog="Files may be CSV, TSV, xlsx, JSON Lines or Parquet, gzipped or not, or a pattern "
        "such as 'logs/*.csv'. Exit codes: 0 done, 1 failed, 2 bad input.",
    )
    run.set_defaults(command=_run)
    for name, spec in input_specs().items():
        required = ", ".join(key for key, role in spec.items() if role.endswith("!"))
        run.add_argument(
            f"--{name.replace('_', '-')}",
            nargs="+",
            action="extend",
            metavar="FILE",
            help=f"needs {required}",
        )
    run.add_argument("--out", type=Path, required=True, metavar="DIR", help="where results go")
    for flag, metavar, text in [
        ("--set", "NAME=VALUE", "a setting, with a YAML value: horizon_days=90"),
        (
            "--column",
            "NAME=YOURS",
            'customer_id="Customer ID", or events.customer_id=… for one input',
        ),
    ]:
        run.add_argument(flag, action="append", default=[], type=_pair, metavar=metavar, help=text)
    run.add_argument("--date-order", choices=["dmy", "mdy", "ymd"], help="settles 03/01/2024")
    run.add_argument("--decimal", choices=[".", ","], metavar="MARK", help=". or , settles 2.500")
    run.add_argument("--encoding", help="for text that isn't UTF-8, UTF-16 or Windows-1252")
    run.add_argument("--engine", choices=["duckdb"], default="duckdb", help="what runs the SQL")

    init = commands.add_parser(
        "init", help="write a dbt project that uses Churnhouse", description="Overwrites nothing."
    )
    init.set_defaults(command=_init)
    init.add_argument("folder", type=Path, nargs="?", default=Path(), help="default: this folder")
    return top


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise argparse.ArgumentTypeError(f"{text!r} must look like NAME=VALUE")
    return name.strip(), value


def _setting(name: str, text: str) -> Any:
    if name in input_specs() or name == "publish_dir":
        flag = "out" if name == "publish_dir" else name
        raise ChurnhouseError(f"{name} is not for --set. Use --{flag}.")
    try:
        # Scalars stay text: YAML would read the event type `no` as false, and 010 as 8.
        return None if text in ("null", "~") else yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ChurnhouseError(f"The value of {name} is not valid YAML: {text}") from error


def _run(options: argparse.Namespace) -> int:
    from churnhouse.app.files.staging import Inputs
    from churnhouse.app.runner import RunFailed, run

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
    try:
        run(inputs, settings, options.out, lambda line: print(line, flush=True))
    except RunFailed as error:
        print(f"{PREFIX}{error}", file=sys.stderr)
        return FAILED
    return 0


def _init(options: argparse.Namespace) -> int:
    from churnhouse.app.scaffold import init

    print(init(options.folder))
    return 0
