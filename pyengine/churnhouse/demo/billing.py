"""Subscriptions for the simulated customers: terms of 30 days, renewed or not by their state."""

import numpy as np

from churnhouse.demo.business import (
    DAYS,
    ENGAGED,
    HORIZON,
    RESIGNED,
    Customers,
    chance_of_surviving,
)

TERM = 30
PLANS, PRICES = ("basic", "plus", "pro"), np.array([12.0, 29.0, 79.0])
LAPSING = np.array([[0.004, 0.06, 0.45, 1.0], [0.03, 0.25, 0.85, 1.0]])
"""The chance of not renewing in each state: with automatic renewal, and without."""
SHORTEST_ABSENCE = 45
"""Longer than the default gap_days, so that a win-back begins a new spell."""


def bill(
    customers: Customers, rng: np.random.Generator
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """One row for each term, with days as numbers and -1 for none; and each customer's true
    chance of leaving in the horizon after the last day, NaN for those not subscribed."""
    n = len(customers.numbers)
    is_manual = (rng.random(n) < 0.25).astype(int)
    plan = rng.choice(len(PLANS), n, p=(0.5, 0.35, 0.15))
    start, renewal = customers.sign_up.copy(), np.full(n, -1)
    terms = []
    while len(who := np.flatnonzero(start < DAYS)):
        end = start[who] + TERM
        days = np.minimum(start[who] + np.arange(TERM + 1)[:, None], DAYS - 1)
        states = customers.states[days, who]
        is_over = end < DAYS
        lapses = is_over & (rng.random(len(who)) < LAPSING[is_manual[who], states[-1]])
        has_resigned = states[-1] == RESIGNED
        notice = days[(states == RESIGNED).argmax(axis=0), np.arange(len(who))]
        terms.append(
            {
                "customer": who,
                "started_at": start[who],
                "ended_at": np.where(is_over, end, -1),
                "renews_at": end,
                "cancelled_at": np.where(has_resigned, notice, -1),
                "auto_renew": is_manual[who] == 0,
                "plan": plan[who],
                "lapses": lapses,
            }
        )
        renewal[who[~is_over]] = end[~is_over]

        is_late = rng.random(len(who)) < 0.04  # a failed payment, made good within a week
        start[who] = end + is_late * rng.integers(1, 8, len(who))
        change = rng.choice([-1, 0, 1], len(who), p=(0.015, 0.96, 0.025))
        plan[who] = (plan[who] + change).clip(0, len(PLANS) - 1)
        absent = np.arange(DAYS)[:, None] < end[lapses] + SHORTEST_ABSENCE
        is_back = (customers.states[:, who[lapses]] == ENGAGED) & ~absent
        start[who[lapses]] = np.where(is_back.any(axis=0), is_back.argmax(axis=0), DAYS)

    keeps = [1 - LAPSING[is_manual].T * (renewal == day) for day in range(DAYS, DAYS + HORIZON)]
    risk = np.where(renewal >= 0, 1 - chance_of_surviving(customers, keeps), np.nan)
    return {name: np.concatenate([term[name] for term in terms]) for name in terms[0]}, risk
