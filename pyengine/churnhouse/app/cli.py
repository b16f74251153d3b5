"""The `churnhouse` command: its options, its help and its exit codes."""

import argparse
import io
import os
import sys
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path

import duckdb

from churnhouse.app import commands
from churnhouse.app.package import input_specs
from churnhouse_udfs import __version__
from churnhouse_udfs.errors import PREFIX, ChurnhouseError, Failure

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    os.environ["DO_NOT_TRACK"] = "1"
    if isinstance(sys.stdout, io.TextIOWrapper):  # an id must not crash a console that is ASCII
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parser().parse_args(arguments)
    try:
        options.command(options)
    except ChurnhouseError as error:
        print(error, file=sys.stderr)
        return FAILED if isinstance(error, Failure) else BAD_INPUT
    except BrokenPipeError:  # as with `| head`; Python would complain again while it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except (OSError, duckdb.Error) as error:
        print(f"{PREFIX}{error}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="churnhouse",
        description="Churn analytics from an event log or a subscription table.",
        epilog="Each command has its own --help. Exit codes: 0 done, 1 failed, 2 bad input.",
    )
    top.add_argument("--version", action="version", version=__version__)
    choices = top.add_subparsers(required=True, metavar="COMMAND")

    def add(
        command: Callable[[argparse.Namespace], None], purpose: str, more: str, *examples: str
    ) -> argparse.ArgumentParser:
        name = command.__name__
        own = choices.add_parser(
            name,
            help=purpose,
            description=f"{purpose[0].upper()}{purpose[1:]}.\n\n{textwrap.fill(more, 79)}",
            epilog="\n".join(["examples:", *(f"  churnhouse {name} {text}" for text in examples)]),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        own.set_defaults(command=command)
        return own

    run = add(
        commands.run,
        "analyse files and publish the results",
        "Running it again into the same folder is the daily run: it keeps the fits and the history. "
        "Files may be CSV, TSV, xlsx, JSON Lines or Parquet, gzipped or not, or a pattern.",
        "--events 'logs/*.csv' --set horizon_days=90 --out results",
        '--subscriptions plans.xlsx --column customer_id="Account ID" --out results',
    )
    _run_options(run)

    init = add(
        commands.init, "write a dbt project that uses Churnhouse", "It overwrites nothing.", "churn"
    )
    init.add_argument("folder", type=Path, nargs="?", default=Path(), help="default: this folder")

    sql = add(
        commands.sql,
        "query the results, or open a SQL shell",
        "It has the public tables, today's model inputs (churn_int_scored_inputs), and functions "
        "such as churn_score(inputs). It is read-only, and a run can go on meanwhile.",
        "--out results 'from churn_scores order by risk_rank limit 10'",
        "--out results --format csv < question.sql > answer.csv",
    )
    sql.add_argument("query", nargs="?", help="default: standard input, or a shell on a terminal")
    sql.add_argument(
        "--format",
        choices=["table", "csv", "json"],
        default="table",
        help="csv and json (a line for each row) show every row; default: table",
    )

    report = add(
        commands.report,
        "write the HTML report again",
        "Every run writes report.html. This makes it from the published tables, without a run.",
        "--out results --to churn-june.html",
    )
    report.add_argument("--to", type=Path, metavar="FILE", help="default: DIR/report.html")

    publish = add(
        commands.publish,
        "copy the tables to PostgreSQL, or the contact list to a spreadsheet",
        "PostgreSQL gets every table in one transaction, and views and grants on them survive. The "
        "password is read from PGPASSWORD. A file gets today's contact list, without the holdout.",
        "--out results --to postgresql://USER@HOST/DATABASE --schema churn",
        "--out results --to contacts.xlsx",
    )
    publish.add_argument(
        "--to",
        required=True,
        metavar="TARGET",
        help="a postgresql:// address, or a .csv or .xlsx file",
    )
    publish.add_argument("--schema", default="churn", help="in PostgreSQL; default: churn")

    forget = add(
        commands.forget,
        "delete customers' data",
        "It removes them from the history, the contact lists, the fits' held-out rows and the "
        "published files, for good. First take them out of your inputs and run once, or the next "
        "run brings them back.",
        "--out results c1042 c2210",
        "--database warehouse.duckdb c1042",
    )
    forget.add_argument("ids", nargs="+", metavar="CUSTOMER_ID", help="as churn_scores shows it")
    forget.add_argument(
        "--database", type=Path, metavar="FILE", help="in a dbt project, the path in profiles.yml"
    )

    add(
        commands.doctor,
        "check the install, the plugin and the GPU",
        "In a dbt project it checks the profile too. It exits with 1 if a check fails.",
        "",
    )

    for reader in (sql, report, publish, forget):
        reader.add_argument(
            "--out",
            type=Path,
            default=Path(),
            metavar="DIR",
            help="the folder of a run's results, or a dbt project; default: this folder",
        )
    return top


def _run_options(run: argparse.ArgumentParser) -> None:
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
    run.add_argument(
        "--engine", choices=["duckdb", "spark"], default="duckdb", help="what runs the SQL"
    )
    run.add_argument("--memory", metavar="SIZE", help="what the engine may use here, such as 8GB")
    spark = run.add_argument_group("with --engine spark", "An input may be table:SCHEMA.NAME.")
    spark.add_argument(
        "--master",
        metavar="ADDRESS",
        help="such as spark://HOST:7077, or sc://HOST for Spark Connect; default: this machine",
    )
    spark.add_argument("--schema", help="the catalog's schema for the tables; default: churn")
    spark.add_argument(
        "--conf",
        action="append",
        default=[],
        type=_pair,
        metavar="NAME=VALUE",
        help="a Spark property",
    )


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise argparse.ArgumentTypeError(f"{text!r} must look like NAME=VALUE")
    return name.strip(), value
