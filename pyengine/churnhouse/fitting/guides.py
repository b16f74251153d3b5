"""What reasons need from training: each input's topic, its typical value, and a rough slope."""

import re

import numpy as np

from churnhouse.fitting.backtest import Task
from churnhouse.fitting.examples import Plan
from churnhouse_udfs.encoding import OTHER_TYPES, Cell, Encoding, flat
from churnhouse_udfs.models import Model, log_odds, time_so_far
from churnhouse_udfs.reasons import Guide

SAMPLE, RIDGE = 1500, 1.0
TOPICS = {
    "recent_activity": "days_silent silence_in_usual_gaps last_gap last_day_events",
    "frequency": "usual_gap longest_gap gap_spread active_days_per_horizon events_per_active_day"
    " active_days_ever events_ever active_days_a_year_ago",
    "spend": "amount_per_horizon amount_per_active_day amount_ever last_day_amount"
    " largest_day_amount",
    "tenure": "tenure_days days_known days_since_first_term days_into_spell terms",
    "renewal": "days_to_renewal is_renewal_due days_into_term term_days",
    "notice": "has_given_notice notices days_since_notice",
    "auto_renew": "auto_renew",
    "plan": "plan monthly_amount highest_amount amount_change",
    "earlier_gaps": "spell_number days_between_terms share_of_days_covered",
}
"""macros/reasons.sql words each of them."""
_TOPIC_OF = {feature: topic for topic, features in TOPICS.items() for feature in features.split()}


def topic_of(cell: Cell, encoding: Encoding, plan: Plan) -> str:
    """'' for what is the same for everyone, such as the season."""
    feature, is_recent = cell.feature, cell.lag < plan.horizon
    if cell.path == "status":
        return "earlier_gaps" if plan.has_subscriptions else "frequency"
    if cell.path == "activity":
        assert encoding.sequence
        # The commonest type is what being active means. Each other one can be a reason.
        if feature in encoding.sequence.event_types[1:]:
            return f"event_type:{feature}"
        if feature in (*encoding.sequence.event_types, OTHER_TYPES):
            feature = "events"
    elif window := re.fullmatch(r"(events:.*|active_days|events|amount)_(\d+)d", feature, re.S):
        feature, is_recent = window[1], int(window[2]) <= plan.horizon
    if feature in ("active_days", "events", "amount"):
        return "recent_activity" if is_recent else "spend" if feature == "amount" else "frequency"
    return feature if ":" in feature else _TOPIC_OF.get(feature, "")


def learn_guide(task: Task, model: Model) -> Guide | None:
    """From the latest examples, drawn by weight so that they stand for all customers at risk.

    None for the blend, which is explained through its members.
    """
    examples, encoding = task.examples, model.encoding
    if "members" in encoding.groups:
        return None
    rows = examples.labelled(task.all_rows)
    if len(rows):
        rows = rows[examples.days[rows] > examples.days[rows].max() - 2 * task.plan.horizon]
        chances = examples.weights[rows] / examples.weights[rows].sum()
        rows = np.random.default_rng(0).choice(rows, SAMPLE, p=chances)
    sample = examples.inputs.take(rows)
    tensors, cells = encoding.pack(sample), encoding.cells()
    guide = Guide(
        {name: np.array([topic_of(c, encoding, task.plan) for c in cells[name]]) for name in cells},
        {name: _typical(name, cells[name], flat(tensors[name])) for name in cells},
        {name: np.zeros(len(cells[name]), np.float32) for name in cells},
    )

    elapsed, everyone = time_so_far(sample), np.arange(len(rows))
    score = log_odds(model.score(tensors, elapsed))
    departures = {name: guide.departures(name, tensor) for name, tensor in tensors.items()}
    for topic in guide.names:
        effect = score - log_odds(model.score(guide.without(topic, tensors, everyone), elapsed))
        masks = {name: topics == topic for name, topics in guide.topics.items()}
        x = np.hstack([departures[name][:, mask] for name, mask in masks.items()]).astype(float)
        slopes = np.linalg.solve(x.T @ x + RIDGE * np.eye(x.shape[1]), x.T @ effect)
        for name, mask in masks.items():
            guide.slopes[name][mask], slopes = np.split(slopes, [mask.sum()])
    return guide


def _typical(name: str, cells: list[Cell], values: np.ndarray) -> np.ndarray:
    """The median. One day or one category is mostly 0, so those take the mean."""
    if not len(values):
        return np.zeros(len(cells), np.float32)
    is_sparse = [name == "activity" or cell.part.startswith("=") for cell in cells]
    # NaN sorts last, so what is mostly unknown stays unknown.
    known = (~np.isnan(values)).sum(axis=0)
    middle = np.where(2 * known > len(values), known // 2, -1)
    medians = np.sort(values, axis=0)[middle, np.arange(len(cells))]
    return np.where(is_sparse, values.mean(axis=0), medians)
