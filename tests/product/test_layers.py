"""The rules of docs/development.md that a change could break without any result showing it."""

import ast
import functools
import re

import pytest

from churnhouse_udfs.functions import FUNCTIONS
from support import ROOT

PACKAGE = ROOT / "dbt_project"
MODELS = {path.stem: path for path in (PACKAGE / "models").rglob("churn_*.*")}
MACROS = {
    name: body
    for path in (PACKAGE / "macros").rglob("*.sql")
    for name, body in re.findall(r"{% macro (\w+)(.*?)endmacro", path.read_text("utf-8"), re.S)
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("udfs", r"(churnhouse|jax|optax|xgboost)\b"),
        ("pyengine/churnhouse/learn", r"(churnhouse\.(app|fitting)|dbt\w*|duckdb|pyspark)\b"),
        ("pyengine/churnhouse/fitting", r"(churnhouse\.app|duckdb|pyspark)\b"),
    ],
)
def test_imports_run_one_way(folder, barred):
    found = [(path.name, name) for path in (ROOT / folder).rglob("*.py") for name in imports(path)]
    assert len(found) > 20
    assert [pair for pair in found if re.match(barred, pair[1])] == []


@functools.cache
def source(model):
    """With every macro that it calls."""
    text, called = MODELS[model].read_text("utf-8"), set()
    while more := set(re.findall(r"churnhouse\.(\w+)", text)) & MACROS.keys() - called:
        called |= more
        text += "".join(MACROS[name] for name in more)
    return re.sub(r"{#.*?#}|--.*?\n", "", text, flags=re.S)


def parents(model):
    return (
        set(re.findall(r"""(?:own\('|"churnhouse", ")(\w+)['"]\)""", source(model))) & MODELS.keys()
    )


def ancestors(model, stop=()):
    found, waiting = set(), [model]
    while waiting:
        new = parents(waiting.pop()) - found - set(stop)
        found |= new
        waiting += new
    return found


def test_features_never_depend_on_labels():
    # These say which days need features, and as_of. None gives a feature's value.
    choosers = ["churn_int_snapshot_days", "churn_int_anchors", "churn_int_timeline"]
    feeding = ancestors("churn_int_model_inputs", stop=choosers)
    assert {"churn_int_event_totals", "churn_int_terms"} <= feeding
    assert [
        name for name in feeding if "label" in name or MODELS[name].parent.name == "training"
    ] == []
    assert [name for name in feeding if "churnhouse.labelled" in source(name)] == []


def test_training_and_scoring_read_the_same_features():
    assert "churn_int_model_inputs" in parents("churn_int_training_inputs") & parents(
        "churn_int_scored_inputs"
    )
    assert "churn_int_training_inputs" in parents("churn_int_bla_fit")
    assert "churn_int_scored_inputs" in parents("churn_int_assessments")


def test_no_view_calls_a_function_of_ours():
    callers = [name for name in MODELS if re.search(rf"\b({'|'.join(FUNCTIONS)})\(", source(name))]
    assert "churn_predictions" in callers
    assert [name for name in callers if "'view'" in MODELS[name].read_text("utf-8")] == []


def test_only_the_dialect_knows_the_engine():
    knowing = [
        path
        for path in PACKAGE.rglob("*.sql")
        if re.search(r"is_spark|target\.type", path.read_text("utf-8"))
    ]
    assert {path.parent.name for path in knowing} == {"dialect"}
