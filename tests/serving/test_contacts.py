"""The contact list as CSV and xlsx."""

import zipfile

import duckdb
import polars as pl
import pytest

from churnhouse.app.cli import main
from first_day import FIRST

FORMULAS = ["=1+1", "+4915", "-2", "@SUM(A1)", "\t=1+1"]
OTHERS = ["007", "{=1+1}", "mailto:a", 'Zoë, "Z"']


def export(results, path, change=None):
    if change:
        with duckdb.connect(results.out / "churn.duckdb") as database:
            database.execute(*change)
    assert main(["publish", "--out", str(results.out), "--to", str(path)]) == 0
    return pl.read_csv(path, infer_schema=False) if path.suffix == ".csv" else pl.read_excel(path)


@pytest.mark.parametrize("name", ["list.csv", "list.xlsx"])
def test_it_holds_todays_contacts_in_order_without_the_holdout(results, tmp_path, capsys, name):
    listed = results.rows("select customer_id, arm from churn_contact_list order by contact_rank")
    assert {arm for _, arm in listed} == {"contact", "control"}
    other_days = """
        create or replace table churn_contact_list as
        select lists.* replace (as_of_date + shift as as_of_date)
        from churn_contact_list as lists, (values (-1), (0), (1)) as shifts(shift) order by contact_rank desc"""
    exported = export(results, tmp_path / name, [other_days])
    assert exported["customer_id"].to_list() == [id for id, arm in listed if arm == "contact"]
    assert f"--set mark_sent={FIRST}" in capsys.readouterr().out


def test_text_stays_text(results, tmp_path):
    rename = "update churn_contact_list set arm = 'contact', customer_id = $1[contact_rank] where contact_rank <= len($1)"
    ids = FORMULAS + OTHERS
    assert (
        export(results, tmp_path / "a.xlsx", [rename, [ids]])["customer_id"].to_list()[: len(ids)]
        == ids
    )
    sheet = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet
    in_csv = export(results, tmp_path / "a.csv")["customer_id"].to_list()[: len(ids)]
    assert in_csv == [f"'{text}" for text in FORMULAS] + OTHERS


def test_an_empty_list_replaces_yesterdays_file(results, tmp_path, capsys):
    assert not export(results, tmp_path / "a.csv").is_empty()
    assert export(results, tmp_path / "a.csv", ["delete from churn_contact_list"]).is_empty()
    assert "nobody to contact" in capsys.readouterr().out
