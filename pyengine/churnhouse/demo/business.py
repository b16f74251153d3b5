"""The simulated business's customers and their behaviour.

Each customer moves, day by day, between four hidden states: engaged, fading, gone, and gone
with notice given. The state and the season set how likely a visit is. Because that is all there
is to it, a customer's true risk follows exactly from their state on the last day.
"""

from dataclasses import dataclass

import numpy as np

FIRST_DATE, DAYS = np.datetime64("2024-01-01"), 731
HORIZON = 30
ENGAGED, FADING, GONE, RESIGNED = range(4)
VISITING = np.array([1.0, 0.3, 0.0, 0.0])
"""How often each state visits, as a share of the customer's own rate."""

CAMPAIGN_DAY, CAMPAIGN_REACH = DAYS - 120, 0.7
"""Half of the recent visitors get an offer that evening. It wins back this share of those who
were fading or gone, and does nothing for the rest."""

CHANNELS = ("ads", "organic", "partner", "referral")
CHANNEL_SHARES, CHANNEL_RISKS = (0.35, 0.35, 0.1, 0.2), np.array([1.7, 1.0, 0.8, 0.5])
COUNTRIES, COUNTRY_SHARES = ("US", "GB", "DE", "BR", "JP"), (0.4, 0.2, 0.2, 0.1, 0.1)


@dataclass(frozen=True)
class Customers:
    """N customers. The arrays are [N] unless marked."""

    numbers: np.ndarray
    sign_up: np.ndarray
    channel: np.ndarray
    country: np.ndarray
    age: np.ndarray
    rate: np.ndarray
    """Visits a day while engaged."""
    basket: np.ndarray
    restlessness: np.ndarray
    states: np.ndarray
    """[DAYS, N]"""
    visits: np.ndarray
    """[DAYS, N], boolean."""
    is_in_campaign: np.ndarray
    is_offered: np.ndarray


def simulate(
    numbers: np.ndarray, rng: np.random.Generator, reach: float = CAMPAIGN_REACH
) -> Customers:
    n = len(numbers)
    sign_up = (DAYS * rng.random(n) ** 0.85).astype(np.int32)  # the business grows
    channel = rng.choice(len(CHANNELS), n, p=CHANNEL_SHARES)
    age = rng.integers(18, 75, n)
    rate = rng.lognormal(-1.4, 0.8, n)
    restlessness = CHANNEL_RISKS[channel] * np.exp((40 - age) / 50)

    states, visits = np.zeros((DAYS, n), np.int8), np.zeros((DAYS, n), bool)
    state, everyone = np.zeros(n, np.int8), np.arange(n)
    for day in range(DAYS):
        moves = transitions(restlessness, day - sign_up)[state, :, everyone]
        moved = (moves.cumsum(axis=1)[:, :-1] < rng.random((n, 1))).sum(axis=1)
        states[day] = state = np.where(day > sign_up, moved, ENGAGED)
        is_visiting = rng.random(n) < visit_chance(rate * VISITING[state], day)
        visits[day] = (is_visiting & (day > sign_up)) | (day == sign_up)
        if day == CAMPAIGN_DAY:
            is_in_campaign = visits[day - HORIZON + 1 : day + 1].sum(axis=0) > 0
            is_offered = is_in_campaign & (rng.random(n) < 0.5)
            state = np.where(is_offered & (rng.random(n) < reach), ENGAGED, state)

    country = rng.choice(len(COUNTRIES), n, p=COUNTRY_SHARES)
    basket = rng.lognormal(3.2, 0.6, n)
    traits = (numbers, sign_up, channel, country, age, rate, basket, restlessness)
    return Customers(*traits, states, visits, is_in_campaign, is_offered)


def transitions(restlessness: np.ndarray, tenure: np.ndarray) -> np.ndarray:
    """The daily chances of moving, [from, to, N]. New customers fade sooner."""
    chances = np.zeros((4, 4, len(tenure)))
    chances[ENGAGED, FADING] = 0.003 * restlessness * (1 + 2 * np.exp(-tenure.clip(0) / 45))
    chances[FADING, ENGAGED], chances[FADING, GONE] = 0.008, 0.022
    chances[GONE, ENGAGED], chances[GONE, RESIGNED] = 0.002, 0.02
    chances[RESIGNED, ENGAGED] = 0.0008  # a win-back
    chances[range(4), range(4)] = 1 - chances.sum(axis=1)
    return chances


def visit_chance(rate: np.ndarray, day: int) -> np.ndarray:
    """Busier in winter and on weekdays. Day 0 is a Monday."""
    season = (1 + 0.2 * np.cos(2 * np.pi * day / 365.25)) * (0.6 if day % 7 >= 5 else 1.16)
    return -np.expm1(-rate * season)


def chance_of_surviving(customers: Customers, keeps: list[np.ndarray]) -> np.ndarray:
    """The chance of passing a test on each coming day; `keeps` holds its odds, [state, N]."""
    mass = np.eye(4)[:, customers.states[-1]]
    for day, keep in enumerate(keeps, start=DAYS):
        moves = transitions(customers.restlessness, day - customers.sign_up)
        mass = np.einsum("fn,ftn->tn", mass, moves) * keep
    return mass.sum(axis=0)


def risk_of_silence(customers: Customers) -> np.ndarray:
    """The true chance of no visit in the horizon after the last day."""
    rates = VISITING[:, None] * customers.rate
    silent = [1 - visit_chance(rates, day) for day in range(DAYS, DAYS + HORIZON)]
    return chance_of_surviving(customers, silent)
