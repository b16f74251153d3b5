"""churn_hazard_ratios: Cox regression on what was known when each lifetime began."""

import numpy as np
import pyarrow as pa

from churnhouse.fitting.examples import Plan, Relation
from churnhouse.fitting.vocabulary import learn_columns
from churnhouse_udfs.rows import field, numbers, positions

FIGURES = [
    "hazard_ratio",
    "hazard_ratio_low",
    "hazard_ratio_high",
    "p_value",
    "proportional_hazards_p",
]
SCHEMA = pa.schema(
    {"feature": pa.string(), "compared_with": pa.string()} | dict.fromkeys(FIGURES, pa.float64())
)
FEWEST_LEAVERS = 10


def hazard_ratios(plan: Relation, lifetimes: Relation) -> pa.Table:
    table = lifetimes.to_arrow_table().sort_by("lifetime_number").combine_chunks()
    if not len(table):
        return SCHEMA.empty_table()
    rows = table.to_struct_array().combine_chunks()
    churned = numbers(field(rows, "churned")) == 1
    features = table.select(
        [name for name in table.column_names if ":" in name or name == "customer_id"]
    )
    terms = _terms(features.to_struct_array().combine_chunks(), Plan.read(plan))
    if not terms or churned.sum() < FEWEST_LEAVERS:
        return SCHEMA.empty_table()

    from churnhouse.learn.survival.cox import fit_cox, independent_columns  # scipy is slow to load
    from churnhouse.learn.survival.lifetimes import Lifetimes

    x = np.column_stack(list(terms.values())).astype(float)
    kept = independent_columns(x)
    if not kept:
        return SCHEMA.empty_table()
    cox = fit_cox(
        x[:, kept],
        Lifetimes.of(numbers(field(rows, "duration")), churned, numbers(field(rows, "entry"))),
    )
    ratios = [
        np.exp((cox.coefficients + z * cox.errors).clip(-700, 700))
        for z in (0, -1.959964, 1.959964)
    ]
    names, references = zip(*(list(terms)[i] for i in kept), strict=True)
    return pa.table(
        [list(names), list(references), *ratios, cox.p_values, cox.proportional_hazards_p], SCHEMA
    )


def _terms(rows: pa.StructArray, plan: Plan) -> dict[tuple[str, str], np.ndarray]:
    """The model's columns, by their name and what each is compared with."""
    terms = {}
    columns = learn_columns(rows, plan)
    keys = [column.name.partition(":")[2] for column in columns]
    for column, key in zip(columns, keys, strict=True):
        name, values = key if keys.count(key) == 1 else column.name, field(rows, column.name)
        if column.categories:
            commonest, *others = (value or "(none)" for value in (*column.categories, "(other)"))
            places = positions(values, column.categories)
            for place, value in enumerate(others, start=1):
                terms[f"{name}={value}", f"{name}={commonest}"] = places == place
        else:
            x = numbers(values)
            terms[name, "one unit less"] = np.where(np.isnan(x), np.nanmean(x), x)
            terms[f"{name}=(none)", f"the mean {name}"] = np.isnan(x)
    return terms
