"""From the simulated events to BLA's scores, in pandas and PyTorch: the peer of speed.py.

With --check it takes the encoding from a build database, and fails unless its tensors equal
Churnhouse's. Its four networks have BLA's shapes; their weights make no difference to the time.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from torch_bla import TorchBla

H, STEPS, SEEDS, BATCH = 30, 6, 4, 2048


def read(folder):
    events = pd.read_parquet(
        folder / "events.parquet", read_dictionary=["customer_id", "event_type"]
    )
    day = events.pop("occurred_at").to_numpy().astype("datetime64[D]").astype(np.int32)
    ids, as_of = events["customer_id"].cat.categories, int(day.max())
    events = events.assign(who=events.pop("customer_id").cat.codes, age=as_of - day)
    is_at_risk = np.bincount(events["who"][events["age"] < H], minlength=len(ids)) > 0
    events = events[is_at_risk[events["who"]]].fillna({"amount": 0})
    events["who"] = (is_at_risk.cumsum() - 1)[events["who"]]
    customers = pd.read_parquet(folder / "customers.parquet").set_index("customer_id")
    return events, customers.loc[ids[is_at_risk]].reset_index(names="customer_id"), as_of


def features(daily, customers, as_of):
    own = daily.groupby("who")
    last = own.last()
    f = pd.DataFrame({"days_silent": last["age"], "days_known": own["age"].max() + 1})
    f["usual_gap"], f["longest_gap"] = own["gap"].mean(), own["gap"].max()
    f["gap_spread"], f["last_gap"] = own["gap"].std(ddof=0), last["gap"]
    f["last_day_events"], f["last_day_amount"] = last["events"], last["amount"]
    f["largest_day_amount"] = own["amount"].max()
    for days in (3, 8, 15, 30, 60, 120, 240, None):
        part = (daily[daily["age"] < days] if days else daily).groupby("who")
        totals = part[["events", "amount"]].sum().assign(active_days=part.size())
        f = f.join(
            totals.reindex(f.index, fill_value=0).add_suffix(f"_{days}d" if days else "_ever")
        )
    year_ago = daily["age"].between(365 - H, 364).groupby(daily["who"]).sum()
    f["active_days_a_year_ago"] = year_ago.where(f["days_known"] > 365)
    f["silence_in_usual_gaps"] = (f["days_silent"] + 1) / (f["usual_gap"] + 1)
    f["active_days_per_horizon"] = H * f["active_days_ever"] / (f["days_known"] + H)
    f["amount_per_horizon"] = H * f["amount_ever"] / f["days_known"].clip(lower=H)
    for name in ("events", "amount"):
        f[f"{name}_per_active_day"] = f[f"{name}_ever"] / f["active_days_ever"]
    f["season_sine"], f["season_cosine"] = (g(2 * np.pi * as_of / 365.25) for g in (np.sin, np.cos))
    signed_up = customers["signed_up_at"].to_numpy().astype("datetime64[D]").astype(int)
    f["tenure_days"] = np.maximum(as_of - signed_up, f["days_known"] - 1)
    return f.join(customers.add_prefix("customers:"))


def matrix(frame, columns):
    parts = []
    for column in columns:
        values = frame[column["name"]]
        if column["categories"]:
            parts += [values == category for category in column["categories"]]
            continue
        scaled = (np.sign(values) * np.log1p(values.abs()) - column["mean"]) / column["scale"]
        parts += [scaled.clip(-6, 6).fillna(0), *[values.isna()] * column["flags_missing"]]
    return np.column_stack(parts).astype(np.float32)


def tensors(folder, encoding):
    events, customers, as_of = read(folder)
    daily = events.groupby(["who", "age"]).agg(events=("amount", "size"), amount=("amount", "sum"))
    daily = daily.iloc[::-1].reset_index()
    daily["gap"] = -daily.groupby("who")["age"].diff()
    frame, sequence = features(daily, customers, as_of), encoding["sequence"]

    recent, types = events[events["age"] < H * STEPS], sequence["event_types"]
    activity = np.zeros((len(frame), H * STEPS, len(sequence["scales"])), np.float32)
    place = recent["who"].to_numpy(), H * STEPS - 1 - recent["age"].to_numpy()
    np.add.at(activity, (*place, recent["event_type"].cat.set_categories(types).cat.codes), 1)
    np.add.at(activity, (*place, -1), recent["amount"].to_numpy(np.float32))
    np.log1p(activity, out=activity)
    activity /= np.float32(sequence["scales"])

    status = np.zeros((len(frame), STEPS), np.float32)
    silences = daily[daily["gap"] > H]
    for ago in range(STEPS):
        is_lapsed = (silences["age"] < ago * H) & (silences["age"] + silences["gap"] - H >= ago * H)
        status[silences["who"][is_lapsed], STEPS - 1 - ago] = 1
    groups = {name: matrix(frame, columns) for name, columns in encoding["groups"].items()}
    activity = activity.reshape(len(frame), STEPS, -1)
    return customers["customer_id"], groups | {"activity": activity, "status": status}


@torch.inference_mode()
def scores(inputs):
    given = {name: torch.from_numpy(values) for name, values in inputs.items()}
    given["dynamic"] = given["dynamic"][:, None]
    widths = [given[name].shape[-1] for name in ("activity", "dynamic", "static")]
    networks = [TorchBla(*widths).eval() for _ in range(SEEDS)]
    batches = zip(*(values.split(BATCH) for values in given.values()), strict=True)
    return (
        torch.cat(
            [
                sum(net(**dict(zip(given, batch, strict=True))) for net in networks)
                for batch in batches
            ]
        )
        .div(SEEDS)
        .sigmoid()
    )


def check(folder, path, build):
    import duckdb

    from churnhouse_udfs.encoding import Encoding

    with duckdb.connect(build, read_only=True) as database:
        database.execute("use main_churn_internal")
        query = "select encoding from churn_int_current_fits where model_name = 'bla'"
        path.write_text(database.sql(query).fetchall()[0][0])
        rows = database.sql("select s from churn_int_scored_inputs as s").to_arrow_table()["s"]
    rows = rows.combine_chunks()
    ids, ours = tensors(folder, json.loads(path.read_text()))
    order = pd.Index(ids).get_indexer(rows.field("customer_id").to_pylist())
    assert len(ids) == len(rows)
    for name, theirs in Encoding.from_json(path.read_text()).pack(rows).items():
        np.testing.assert_allclose(ours[name][order], theirs, atol=1e-4, err_msg=name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("encoding", type=Path)
    parser.add_argument("--check", type=Path, metavar="BUILD_DATABASE")
    options = parser.parse_args()
    if options.check:
        check(options.folder, options.encoding, options.check)
    else:
        ids, inputs = tensors(options.folder, json.loads(options.encoding.read_text()))
        result = pd.DataFrame({"customer_id": ids, "churn_probability": scores(inputs)[:, 0]})
        result.to_parquet(options.encoding.with_name("peer_scores.parquet"))
