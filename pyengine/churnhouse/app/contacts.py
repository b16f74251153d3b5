"""Exports today's contact list for a spreadsheet or a mailing tool."""

import io
from pathlib import Path

import polars as pl
import xlsxwriter
from duckdb import DuckDBPyConnection

from churnhouse.app import atomic
from churnhouse_udfs.errors import ChurnhouseError

SUFFIXES = (".csv", ".xlsx")
_SHEET_ROWS = 1_048_575
# The holdout must never reach whoever sends the campaign.
_TODAY = """
    select * exclude (arm) from churn_contact_list
    where arm = 'contact' and as_of_date = (select as_of_date from churn_summary)
    order by contact_rank
"""


def export_contacts(database: DuckDBPyConnection, path: Path) -> str:
    """Writes the file, and returns what to do next."""
    contacts = database.sql(_TODAY).pl()
    with atomic.writing(path) as draft:
        (_write_xlsx if path.suffix.lower() == ".xlsx" else _write_csv)(contacts, draft)
    if contacts.is_empty():
        return f"Wrote {path} with only its header: the latest run lists nobody to contact."
    date, sent_on = contacts.select("as_of_date", "sent_on").row(0)
    done = f"Wrote {len(contacts):,} contacts as of {date} to {path}. The holdout is left out."
    if sent_on:
        return f"{done}\nThis list is already marked as sent, on {sent_on}."
    return (
        f"{done}\nOnce it has really been sent, give the next run --set mark_sent={date} "
        "(in dbt, the var churn_mark_sent), so that its effect is measured."
    )


def _write_csv(contacts: pl.DataFrame, path: Path) -> None:
    # CSV has no types: only an apostrophe stops a spreadsheet from running a cell as a formula.
    guarded = contacts.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+@-])", "'$1"))
    # Excel reads UTF-8 only after a byte order mark.
    guarded.write_csv(path, include_bom=True, quote_style="non_numeric")


def _write_xlsx(contacts: pl.DataFrame, path: Path) -> None:
    if len(contacts) > _SHEET_ROWS:
        raise ChurnhouseError(
            f"{len(contacts):,} contacts don't fit in a sheet. Export a .csv file."
        )
    options = {"default_date_format": "yyyy-mm-dd", "nan_inf_to_errors": True, "in_memory": True}
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, options) as book:
        sheet = book.add_worksheet("contacts")
        # Left to itself it turns some text into formulas and links.
        sheet.add_write_handler(str, type(sheet).write_string)
        sheet.write_row(0, 0, contacts.columns, book.add_format({"bold": True}))
        for number, row in enumerate(contacts.iter_rows(), start=1):
            sheet.write_row(number, 0, row)
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    path.write_bytes(content.getvalue())
