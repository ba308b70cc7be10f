"""Relative learning rate plots, which are straight if the curve has the form assumed."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

FEWEST_PAIRS = 5


class Line(NamedTuple):
    """The line through each plot, and the F test of a quadratic term. The slope estimates the rate or exponent."""

    slope: np.ndarray
    asymptote: np.ndarray
    f: np.ndarray
    p: np.ndarray


def pairs(curve: str, time: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each two consecutive points, and the fall per unit of time: for `power`, times their mean time."""
    first = np.flatnonzero(np.diff(time) > 0)
    before, after = y[..., first], y[..., first + 1]
    weight = (time[first] + time[first + 1]) / 2 if curve == "power" else 1.0
    return before / 2 + after / 2, (before - after) * (weight / np.diff(time)[first])


def regress(level: np.ndarray, fall: np.ndarray) -> Line:
    """Regress each row of `fall` on the same row of `level`. What cannot be estimated is NaN."""

    def centred(values: np.ndarray) -> np.ndarray:
        return values - values.mean(axis=-1, keepdims=True)

    def remove(values: np.ndarray, direction: np.ndarray) -> np.ndarray:
        return values - (np.vecdot(values, direction) / np.vecdot(direction, direction))[..., None] * direction

    x, y, freedom = centred(level), centred(fall), level.shape[-1] - 3
    with np.errstate(invalid="ignore", divide="ignore"):
        slope = np.vecdot(x, y) / np.vecdot(x, x)
        after_line = remove(y, x)
        after_bend = remove(after_line, remove(centred(x**2), x))
        gain = after_line - after_bend
        f = freedom * np.vecdot(gain, gain) / (np.vecdot(after_bend, after_bend) + 1e-12 * np.vecdot(y, y))
        return Line(slope, level.mean(axis=-1) - fall.mean(axis=-1) / slope, f, fdtrc(1, freedom, f))
