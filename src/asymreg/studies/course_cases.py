"""Simulated studies of phases, sessions, steps and the rarer curves. None of the model's own code makes them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.signal import lfilter

PEOPLE, TRIALS, NOISE = 16, 240, 2.0
FLUCTUATION, TIME_CONSTANT = 0.6, 20
SD_LEVEL, SD_CHANGE, SD_LOG_RATE = 1.5, 1.5, 0.25
type Course = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""From the trial, and each participant's standard normal effect on their changes and factor on their rates."""


@dataclass(frozen=True)
class Case:
    course: Course
    truth: dict[tuple[str, str], float] = field(default_factory=dict)
    """The typical participant's, by condition and quantity."""
    data: dict[str, Any] = field(default_factory=dict)
    curves: tuple[str, ...] = ("asymptotic",)

    def simulate(self, rng: Generator) -> pd.DataFrame:
        trial = np.arange(1, TRIALS + 1)
        level, change, rate = rng.normal(size=(3, PEOPLE, 1))
        decay, settling = np.exp(-1 / TIME_CONSTANT), 10 * TIME_CONSTANT
        shocks = rng.normal(0, FLUCTUATION * np.sqrt(1 - decay**2), (PEOPLE, settling + TRIALS))
        mean = SD_LEVEL * level + self.course(trial, SD_CHANGE * change, np.exp(SD_LOG_RATE * rate))
        y = rng.normal(mean + lfilter([1], [1, -decay], shocks)[:, settling:], NOISE)
        columns = {"phase": np.array(["baseline", "rotation", "washout"])[np.searchsorted([40, 160], trial)]}
        columns |= {"day": 1 + (trial - 1) // 80}
        return pd.DataFrame(
            {"participant": np.arange(PEOPLE).repeat(TRIALS), "y": y.ravel()}
            | {name: np.tile(values, PEOPLE) for name, values in columns.items()}
        )


def _exponential(t: np.ndarray, change: np.ndarray, rate: np.ndarray) -> np.ndarray:
    return 10 + (12 + change) * np.exp2(-rate * t / 20)


def _phases(t: np.ndarray, change: np.ndarray, rate: np.ndarray) -> np.ndarray:
    learnt = (16 + change) * (1 - np.exp2(-rate * (t - 40).clip(0, 120) / 30))
    return np.where(t <= 160, learnt, (learnt - 3) * np.exp2(-rate * (t - 160).clip(0) / 8))


def _sessions(t: np.ndarray, change: np.ndarray, rate: np.ndarray) -> np.ndarray:
    day, since = np.divmod(t - 1, 80)
    return _exponential(t, change, rate) + np.array([0, -2, -1])[day] + 4 * (day > 0) * np.exp(-since / 3)


def _two_rates(t: np.ndarray, change: np.ndarray, rate: np.ndarray) -> np.ndarray:
    return 10 + (24 + change) * (0.6 * np.exp2(-rate * t / 4) + 0.4 * np.exp2(-rate * t / 50))


def _fatigue(t: np.ndarray, change: np.ndarray, rate: np.ndarray) -> np.ndarray:
    return _exponential(t, change, rate) + (12 + change) * 0.4 * (t / TRIALS) ** 2


def _delayed(t: np.ndarray, change: np.ndarray, rate: np.ndarray) -> np.ndarray:
    return 10 + (12 + change) * 15 / (14 + 16 ** (rate * t / 50))


def _best(course: Course) -> dict[tuple[str, str], float]:
    t = np.linspace(0, TRIALS, 100_000)
    typical = course(t, np.zeros(()), np.ones(()))
    return {("all", "best"): typical.min(), ("all", "best_time"): t[typical.argmin()]}


def _of_all(**truth: float) -> dict[tuple[str, str], float]:
    return {("all", name): value for name, value in truth.items()}


CASES = {
    "phases": Case(
        _phases,
        {("baseline", "last"): 0, ("rotation", "jump"): 0, ("rotation", "asymptote"): 16, ("rotation", "half_life"): 30}
        | {("washout", "jump"): -3, ("washout", "asymptote"): 0, ("washout", "half_life"): 8},
        {"phase": "phase"},
    ),
    "sessions": Case(
        _sessions,
        _of_all(start=22, asymptote=9, half_life=20, between_sessions=-0.5, warm_up=4)
        | {("all", "between_sessions 2"): -2, ("all", "between_sessions 3"): 1},
        {"session": "day"},
    ),
    "two rates": Case(
        _two_rates,
        _of_all(start=34, asymptote=10, half_life_fast=4, half_life_slow=50, fast_share=0.6),
        curves=("two_rate", "asymptotic"),
    ),
    "one rate": Case(_exponential, _of_all(start=22, asymptote=10, half_life=20), curves=("asymptotic", "two_rate")),
    "fatigue": Case(_fatigue, _of_all(start=22, half_life=20) | _best(_fatigue), curves=("fatigue",)),
    "delayed": Case(_delayed, _of_all(start=22, asymptote=10, half_life=50), curves=("delayed",)),
    "step": Case(lambda t, change, _: 10 + (1.5 + change / 3) * (t > 120)),
}
