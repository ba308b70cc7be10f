"""The curves. Each is mu(t) = a - (a - b) * remaining(t), as in stan/functions/curves.stan."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy import ndarray as Array

Remaining = Callable[[Array, Array, Array, float, float], Array]
"""The share of the change still to come, from t, rate = softplus(r), shape, t_s and the last time."""


def softplus(x: Array) -> Array:
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def inverse_logit(x: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


def _stationary(t: Array, rate: Array, shape: Array, t_s: float, t_end: float) -> Array:
    return 0 * t


def _linear(t: Array, rate: Array, shape: Array, t_s: float, t_end: float) -> Array:
    return 1 - t / t_end


def _asymptotic(t: Array, rate: Array, shape: Array, t_s: float, t_end: float) -> Array:
    return np.exp(rate * (t / -t_s))


def _power(t: Array, rate: Array, shape: Array, t_s: float, t_end: float) -> Array:
    return np.exp(rate * (np.log1p(t) / -float(np.log1p(t_s))))


def _apex(t: Array, rate: Array, shape: Array, t_s: float, t_end: float) -> Array:
    exponential = rate * inverse_logit(shape)
    return _asymptotic(t, exponential, shape, t_s, t_end) * _power(t, rate - exponential, shape, t_s, t_end)


def _weibull(t: Array, rate: Array, shape: Array, t_s: float, t_end: float) -> Array:
    return np.exp(-rate * (t / t_s) ** np.exp(shape))


@dataclass(frozen=True)
class Curve:
    code: int
    """Its number in Stan."""
    parameters: tuple[str, ...]
    remaining: Remaining
    shape_scale: float = 1.0
    """The SD of the default prior on `shape`."""
    steep: bool = False
    """Whether it can bend on a scale far below t_s, near time 0."""

    @property
    def settles(self) -> bool:
        """Whether it has an asymptote and a half-life."""
        return "r" in self.parameters


CURVES = {
    "stationary": Curve(1, ("a",), _stationary),
    "linear": Curve(2, ("a", "b"), _linear),
    "asymptotic": Curve(3, ("r", "a", "b"), _asymptotic),
    "power": Curve(4, ("r", "a", "b"), _power, steep=True),
    "apex": Curve(5, ("shape", "r", "a", "b"), _apex, shape_scale=1.5, steep=True),
    "weibull": Curve(6, ("shape", "r", "a", "b"), _weibull, shape_scale=0.4, steep=True),
}
