"""Every saved form of a file reads as the clean one does, or says what would settle it."""

import csv
import datetime
import gzip
import json

import duckdb
import polars as pl
import pytest
import xlsxwriter

from churnhouse.app.files import formats, plain
from churnhouse.app.files.staging import Inputs, stage
from churnhouse_udfs.errors import ChurnhouseError

HEADER = ["customer_id", "occurred_at", "event_type", "amount"]
ROWS = [
    ("007", datetime.datetime(2024, 1, 5, 9, 0), "order", 1234.5),
    ("7", datetime.datetime(2024, 1, 31, 17, 30), '5" disk, boxed', None),
    ("Zoë", datetime.datetime(2024, 3, 1, 0, 5), "return", -2.5),
]
EXPECTED = [(customer, at.date(), kind, amount) for customer, at, kind, amount in ROWS]


def text(separator=",", dates="%Y-%m-%d %H:%M:%S", number=str, header=HEADER):
    rows = [(c, at.strftime(dates), kind, number(n) if n else "") for c, at, kind, n in ROWS]

    def cell(value):
        return '"' + value.replace('"', '""') + '"' if separator in value else value

    return "".join(separator.join(map(cell, row)) + "\n" for row in [header, *rows])


def read(folder, content=None, name="events.csv", input_name="events", query="*", **options):
    if content is not None:
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with duckdb.connect() as database:
        database.execute("set timezone = 'UTC'")
        inputs = Inputs({input_name: [str(folder / name)]}, **options)
        relation = stage(inputs, database, folder / "staged")[input_name]
        return database.sql(f"select {query} from {relation}").fetchall()


def events(folder, content=None, name="events.csv", **options):
    query = "customer_id, occurred_at::date, event_type, amount::double"
    return read(folder, content, name, query=query, **options)


def european(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


DATE_FORMS = [
    *("%Y-%m-%d", "%Y%m%d", "%Y/%m/%d", "%Y-%m-%dT%H:%M:%S.%f", "%Y-%m-%dT%H:%M:%SZ"),
    *("%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y"),
    *("%B %d, %Y", "%a, %d %b %Y %H:%M:%S GMT", "%Y%m%d%H%M%S", "%Y-%m-%d %H:%M:%S UTC"),
]
FORMS = {
    **{f"separator {s!r}": text(s) for s in ",;\t|"},
    **{f"dates {form}": text(dates=form) for form in DATE_FORMS},
    **{f"encoding {name}": text().encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    "crlf": text().replace("\n", "\r\n"),
    "cr": text().replace("\n", "\r"),
    "decimal comma": text(";", number=european),
    "quoted decimal comma": text(number=european),
    "accounting": text(number=lambda n: f"${n:,.2f}" if n > 0 else f"(${-n:,.2f})"),
    "titles": "Orders report,,,\nExported by: finance; page 1\n\n" + text(),
    "sep line": "sep=;\n" + text(";"),
    "empty rows": text().replace("\n", "\n\n,,,\n"),
    "trailing separator": text().replace("\n", ",\n"),
    "extra comma on the last row": text()[:-1] + ",\n",
    "repeated header": text().replace("Zoë", ",".join(HEADER) + "\nZoë"),
    "names": text(header=[" Customer ID", "OccurredAt", "EVENT-TYPE", "Amount "]),
    "protected ids": text().replace("007", '="007"'),
    "null words": text().replace('boxed",', 'boxed",NULL'),
}


@pytest.mark.parametrize("form", FORMS)
def test_delimited_text(tmp_path, form):
    assert events(tmp_path, FORMS[form]) == EXPECTED


@pytest.mark.parametrize("name", ["Zoë", "Müller", "José", "Søren", "Ångström €", "O’Neil"])  # noqa: RUF001
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accented_name_at_the_end_of_a_long_file(tmp_path, name, encoding):
    content = "customer_id,occurred_at\n" + "a,2024-01-01\n" * 9000 + f"{name},2024-01-01\n"
    assert read(tmp_path, content.encode(encoding))[-1][0] == name


def test_a_rarer_encoding_can_be_named(tmp_path):
    content = text().replace("Zoë", "山田").encode("shift_jis")
    assert events(tmp_path, content, encoding="shift_jis")[2][0] == "山田"


def test_gzip_json_parquet_and_patterns(tmp_path):
    assert events(tmp_path, gzip.compress(text("\t").encode()), "events.tsv.gz") == EXPECTED
    records = [dict(zip(HEADER, row, strict=True)) | {"context": {"a": [1]}} for row in ROWS]
    lines = "\n".join(json.dumps(record, default=str) for record in records)
    assert events(tmp_path, lines, "events.jsonl") == EXPECTED

    frame = pl.DataFrame(ROWS, schema=HEADER, orient="row")
    frame.write_parquet(tmp_path / "typed.parquet")
    assert events(tmp_path, name="typed.parquet") == EXPECTED
    compact = pl.col("occurred_at").dt.strftime("%Y%m%d").cast(int)
    frame.with_columns(compact).write_parquet(tmp_path / "compact.parquet")
    assert events(tmp_path, name="compact.parquet") == EXPECTED

    header, *rows = text(dates="%d/%m/%Y").splitlines(keepends=True)
    for number, row in enumerate(rows):  # only the second file tells day from month
        (tmp_path / f"part{number}.csv").write_text(header + row, encoding="utf-8")
    assert events(tmp_path, name="part*.csv") == EXPECTED


def test_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("Notes").write("A1", "Read me")
        sheet = book.add_worksheet("Data")
        sheet.write("B1", "Orders")
        for number, row in enumerate([HEADER, *ROWS], start=2):
            sheet.write_row(number, 1, row)
    assert events(tmp_path, name="book.xlsx") == EXPECTED


@pytest.mark.parametrize(
    ("spelt", "expected"),
    [
        ("2024-01-31T23:30:00-02:00", "2024-02-01"),
        ("31/01/2024 01:00 +0530", "2024-01-30"),
        ("1706745600", "2024-02-01"),
        ("1706745599999", "2024-01-31"),
        ("45322", "2024-01-31"),
    ],
)
def test_zones_and_counted_dates(tmp_path, spelt, expected):
    content = f"customer_id,occurred_at\na,{spelt}\n"
    assert read(tmp_path, content, query="occurred_at::date::text") == [(expected,)]


def test_attributes_are_typed_by_all_their_values(tmp_path):
    content = "Customer_ID;Post Code;Age;Region;Born;Vip\n;;years;;;\n1;0150;41;NA;31.12.1980;TRUE\n2;1010;NA;EU;;FALSE\n"
    assert read(
        tmp_path, content, input_name="customers", query="post_code, age, region, born::date, vip"
    )[1:] == [
        ("0150", 41, "NA", datetime.date(1980, 12, 31), "true"),
        ("1010", None, "EU", None, "false"),
    ]


@pytest.mark.parametrize(
    ("content", "message", "option", "settled"),
    [
        (
            "a,03/01/2024,1",
            "--date-order dmy .2024-01-03. or",
            {"date_order": "mdy"},
            ("2024-03-01", 1),
        ),
        ("a,15/03/24,1", "--date-order ymd", {"date_order": "dmy"}, ("2024-03-15", 1)),
        ("a;2024-01-01;2.500", "--decimal", {"decimal": ","}, ("2024-01-01", 2500)),
        ('a,2024-01-01,"2,500"', "--decimal", {"decimal": ","}, ("2024-01-01", 2.5)),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(
    tmp_path, content, message, option, settled
):
    content = ("customer_id,occurred_at,amount\n".replace(",", content[1])) + content
    with pytest.raises(ChurnhouseError, match=message):
        read(tmp_path, content)
    assert read(tmp_path, content, query="occurred_at::date::text, amount", **option) == [settled]


def test_a_missing_column_lists_those_found_and_the_flag(tmp_path):
    content = text(header=["Customer No", "occurred_at", "event_type", "amount"])
    with pytest.raises(
        ChurnhouseError, match=r"Customer No, occurred_at.*--column customer_id='Customer No'"
    ):
        events(tmp_path, content)
    assert events(tmp_path, content, columns={"customer_id": "customer no"}) == EXPECTED


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "e.csv", "is empty"),
        (text() + "x,2024-01-01,order,1,234.5\n", "e.csv", "more cells than the header"),
        (text() + 'x,2024-01-01,"order,1\ny,2024-01-01,order,1\n', "e.csv", "cannot be read"),
        (text(dates="%d/%m/%Y") + "x,01/31/2024,,\n", "e.csv", "mixes month-first and day-first"),
        (text() + 'x,2024-01-01,,"1,5"\n', "e.csv", "both decimal marks"),
        (text() + "1.23457E+11,2024-01-01,,\n", "e.csv", "rounded long ids"),
        ("customer_id,occurred_at,Customer ID\n", "e.csv", "several columns named customer_id"),
        (gzip.compress(text().encode())[:-9], "e.csv.gz", "cannot be read"),
        ("not a workbook", "e.xlsx", "cannot be read"),
        ("PAR1 cut short", "e.parquet", "cannot be read"),
        ('{"customer_id": "a", "occurred_at": "2024-01-01"}\n{"cust', "e.jsonl", "cannot be read"),
    ],
    ids=range(11),
)
def test_a_broken_file_is_refused_with_the_cause(tmp_path, content, name, message):
    with pytest.raises(ChurnhouseError, match=message):
        read(tmp_path, content, name)


ODD_CELLS = [
    ["007", " 7", "7.0", '="007"', "Zoe\u0308", "NULL", "", "a,b", "two\nlines", "NA"],
    ["2024-01-05", "2024-01-05T23:59:59.5", "2024-01-05 23:00:00-08:00", "2024-01-05 23:00:00 UTC",
     "2024-02-30", "31/01/2024", "0024-01-05", "2024-01-05 24:00:00", "", "NaT"],
    ["order", "order ", "\uff4frder", "", 'a "b"', "None"],
    ["1", "-2.500", "1,234.50", "1e3", "1_000", "inf", "$5", "", "N/A", "-"],
]  # fmt: skip


def test_streaming_a_clean_log_changes_no_result(tmp_path, monkeypatch):
    def outcome():
        try:
            return read(tmp_path, query="typeof(occurred_at), left(columns(*)::text, 16)")
        except ChurnhouseError as error:
            return str(error)

    real_convert, streamed = plain.convert, []

    def watched(*arguments):
        streamed.append(real_convert(*arguments))
        return streamed[-1]

    usual = ["c1", "2024-01-31 10:00:00", "visit", "9.99"]
    for place, cell in [(place, cell) for place, cells in enumerate(ODD_CELLS) for cell in cells]:
        odd = [*usual[:place], cell, *usual[place + 1 :]]
        for rows in ([usual, odd, [""] * 4], [odd]):
            with (tmp_path / "events.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([HEADER, *rows])
            monkeypatch.setattr(plain, "convert", watched)
            quick = outcome()
            monkeypatch.setattr(plain, "convert", lambda *_: None)
            assert quick == outcome(), rows
    assert 25 < sum(map(bool, streamed)) < len(streamed) - 25


def test_a_file_too_large_for_memory_is_refused_unless_it_can_stream(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "LARGEST_FILE", 2000)
    clean = "customer_id,occurred_at\n" + "c1,2024-01-31\n" * 1000
    assert len(read(tmp_path, gzip.compress(clean.encode()), "events.csv.gz")) == 1000
    with pytest.raises(ChurnhouseError, match="the limit for a file"):
        read(tmp_path, gzip.compress(clean.replace(",", ";").encode()), "events.csv.gz")


def test_an_endless_cell_is_refused(tmp_path):
    with pytest.raises(ChurnhouseError, match="2000000"):
        read(tmp_path, f"customer_id,occurred_at\nc1,2024-01-31\n{'x' * 3_000_000},2024-01-31\n")
