"""The package inside someone's dbt project, and installed away from this checkout."""

import json
import shutil
import subprocess
import sys
import zipfile

import duckdb
import pytest
import yaml

from churnhouse.app.cli import main
from support import CASES, ROOT, command, random_log


def dbt(project, *arguments):
    done = command("dbt", *arguments, "--no-use-colors", cwd=project)
    return done.returncode, done.stdout


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="module")
def host(folder):
    """What `churnhouse init` writes, with the package taken from a git repository."""
    repository, project = folder / "repository", folder / "project"
    shutil.copytree(ROOT / "dbt_project", repository / "dbt_project")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "All"], ["tag", "v1"]):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(
            ["git", *identity, *arguments], cwd=repository, check=True, capture_output=True
        )
    assert main(["init", str(project)]) == 0
    package = {"git": repository.as_uri(), "subdirectory": "dbt_project", "revision": "v1"}
    (project / "packages.yml").write_text(yaml.safe_dump({"packages": [package]}))
    random_log(0, customers=300).write_csv(project / "data" / "events.csv")
    (project / "models" / "wide.sql").write_text("{{ churnhouse.wide_pivot(periods=3) }}")
    assert dbt(project, "deps")[0] == 0
    code, output = dbt(project, "build")
    assert code == 0, output
    return project


def rows(path, query):
    with duckdb.connect(path, read_only=True) as database:
        return database.sql(query).fetchall()


def test_the_host_gets_every_documented_table_and_column(host):
    documented = {
        (model["name"], column["name"])
        for path in (ROOT / "dbt_project" / "models").glob("*/*.yml")
        for model in yaml.safe_load(path.read_bytes())["models"]
        for column in model["columns"]
    }
    published = rows(
        host / "results" / "churn.duckdb",
        "select table_name, column_name, data_type from information_schema.columns",
    )
    assert {row[:2] for row in published} == documented
    assert {row[2] for row in published} <= {
        "VARCHAR",
        "DATE",
        "TIMESTAMP",
        "BOOLEAN",
        "INTEGER",
        "BIGINT",
        "DOUBLE",
    }
    assert {path.stem for path in (host / "results" / "parquet").iterdir()} == {
        name for name, _ in documented
    }


def test_dbt_docs_has_the_contracts_and_the_exposures(host):
    code, output = dbt(host, "docs", "generate")
    assert code == 0, output
    assert "WARNING" not in output
    manifest = json.loads((host / "target" / "manifest.json").read_bytes())
    names = [name for (name,) in rows(host / "results" / "churn.duckdb", "show tables")]
    public = [manifest["nodes"][f"model.churnhouse.{name}"] for name in names]
    assert all(node["contract"]["enforced"] for node in public if node["language"] == "sql")
    assert "exposure.churnhouse.churn_report" in manifest["exposures"]


def test_the_wide_pivot_has_months_across(host):
    wide = rows(
        host / "build.duckdb",
        'select inactive_periods, "2023-12-01" from wide where "2023-12-01" > 0',
    )
    query = "select inactive_periods, customers from churn_inactivity_pivot where period_start = '2023-12-01' and customers > 0"
    assert len(wide) > 5
    assert sorted(wide) == sorted(rows(host / "build.duckdb", query))
    assert len(rows(host / "build.duckdb", "describe wide")) == 4


def test_a_full_refresh_keeps_the_fits_and_the_history(host):
    query = "from churn_score_history order by all"
    before = rows(host / "build.duckdb", query)
    code, output = dbt(host, "run", "--full-refresh")
    assert code == 0
    assert "training on" not in output
    assert rows(host / "build.duckdb", query) == before


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("dbt_project.yml", "  churn_events:", "  my_events:", "No input is named"),
        ("dbt_project.yml", "churn_horizon_days", "churn_horizon", "churn_horizon_days"),
        (
            "models/events.sql",
            "    occurred_at",
            "    occurred_at as seen",
            "no column occurred_at",
        ),
        (
            "profiles.yml",
            "- module: churnhouse_udfs.plugin",
            "[]",
            "- module: churnhouse_udfs.plugin",
        ),
        ("dbt_packages/churnhouse/macros/settings.sql", "return('0.", "return('99.", "`dbt deps`"),
    ],
    ids=["no input", "misspelt", "no column", "no plugin", "two versions"],
)
def test_a_mistake_in_the_host_gives_one_error_with_the_fix(
    host, tmp_path, file, old, new, message
):
    project = shutil.copytree(host, tmp_path / "project")
    edit(project / file, old, new)
    code, output = dbt(project, "run")
    assert code != 0
    assert message in output
    assert "ERROR=1 " in output
    assert rows(project / "build.duckdb", "from churn_summary") == rows(
        host / "build.duckdb", "from churn_summary"
    )


def test_init_overwrites_nothing_and_its_package_installs(tmp_path, capsys):
    assert main(["init", str(tmp_path)]) == 0
    assert dbt(tmp_path, "deps")[0] == 0
    assert (tmp_path / "dbt_packages" / "churnhouse" / "macros" / "settings.sql").exists()
    assert main(["init", str(tmp_path)]) == 2
    assert "nothing was written" in capsys.readouterr().err


def test_the_wheel_runs_on_its_own_and_writes_nothing_into_itself(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    before = set(site.rglob("*"))
    assert {path.name for path in site.iterdir() if "dist-info" not in path.name} == {
        "churnhouse",
        "churnhouse_udfs",
        "dbt",
    }

    code = (
        "import sys; from churnhouse.app import cli, package;"
        f"assert package.package_dir().is_relative_to({str(site)!r}); sys.exit(cli.main())"
    )
    arguments = ["run", "--events", CASES / "events.csv", "--out", "out"]
    done = command("python", "-B", "-c", code, *arguments, cwd=tmp_path, PYTHONPATH=str(site))
    assert done.returncode == 0, done.stderr
    assert rows(tmp_path / "out" / "churn.duckdb", "select count(*) from churn_scores") == [(1,)]
    assert set(site.rglob("*")) == before


def test_the_demo_builds_from_the_root_and_says_that_it_is_simulated(tmp_path):
    for name in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "dbt_project", tmp_path / "dbt_project")
    code, output = dbt(
        tmp_path, "build", "--target", "subscriptions", "--vars", "{demo_customers: 400}"
    )
    assert code == 0, output
    assert "SIMULATED" in output
    serving = tmp_path / "churn_results" / "subscriptions" / "churn.duckdb"
    assert rows(serving, "select churn_defined_by, is_simulated from churn_summary") == [
        ("subscriptions", True)
    ]
