"""A regression spline of an outcome on time, whose uncertainty comes from the spread among sampling units."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import BSpline
from scipy.special import ndtri, stdtr, stdtrit

MOST_PIECES, ROWS_FOR_A_PIECE = 10, 25
WINDOWS = (1, 2, 4)
"""The widths, in B-splines, of the stretches of time that are compared."""
SIMULATIONS = 10_000


class Moves(NamedTuple):
    """The curve's average in an earlier and a later stretch of time, for many pairs of stretches."""

    before: np.ndarray
    after: np.ndarray
    p: np.ndarray
    """One-sided, in the direction seen, and adjusted for the search over all pairs."""


@dataclass(frozen=True)
class Spline:
    """Make one with `fit`."""

    basis: BSpline
    coefficients: np.ndarray
    covariance: np.ndarray
    freedom: int
    information: np.ndarray
    """The inverse of the covariance that independent errors of SD 1 would give."""
    gram: np.ndarray

    def design(self, time: np.ndarray) -> np.ndarray:
        return self.basis(np.clip(time, self.basis.t[0], self.basis.t[-1]))

    def estimate(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The value and standard error of each row of weights on the coefficients."""
        variance = np.sum(weights @ self.covariance * weights, -1)
        return weights @ self.coefficients, np.sqrt(variance.clip(1e-200))

    def band(self, time: np.ndarray, mass: float) -> tuple[np.ndarray, np.ndarray]:
        """The curve, and the half-width of its pointwise interval."""
        value, error = self.estimate(self.design(time))
        return value, error * stdtrit(self.freedom, 0.5 + mass / 2)

    def trend(self, time: np.ndarray) -> tuple[float, float]:
        """How far the best straight line moves across these times, and the one-sided p of that."""
        centred = time - time.mean()
        value, error = self.estimate(np.ptp(time) * centred / (centred @ centred or 1.0) @ self.design(time))
        return float(value), float(stdtr(self.freedom, -abs(value) / error))

    def moves(self) -> Moves:
        """Compare averages weighted by runs of B-splines.

        A spline overshoots a sharp bend, but these averages equal those of the data, and a monotonic curve keeps
        them in order however sharp it is. So a large study cannot mistake the spline's ripples for a turn.
        """
        size = len(self.coefficients)
        runs = [(start, start + width) for width in WINDOWS for start in range(size - width + 1)]
        sums = np.array([self.gram[start:stop].sum(0) for start, stop in runs])
        averages = sums / sums.sum(1, keepdims=True).clip(1e-12)
        pairs = itertools.permutations(np.flatnonzero(sums.sum(1) > 1e-9), 2)
        before, after = averages[np.array([(i, j) for i, j in pairs if runs[i][1] <= runs[j][0]]).T]
        value, error = self.estimate(after - before)
        z = -ndtri(stdtr(self.freedom, -np.abs(value) / error))
        root = (after - before) @ np.linalg.inv(np.linalg.cholesky(self.information)).T
        root /= np.linalg.norm(root, axis=1, keepdims=True).clip(1e-200)
        largest = np.sort((np.random.default_rng(0).normal(size=(SIMULATIONS, size)) @ root.T).max(1))
        p = 1 - np.searchsorted(largest, z) / (SIMULATIONS + 1)
        return Moves(before @ self.coefficients, after @ self.coefficients, p)


def fit(time: np.ndarray, y: np.ndarray, group: np.ndarray, unit: np.ndarray) -> Spline:
    """Each group has a level of its own, and the units are independent. There must be two distinct times.

    With one unit, the rows are the units, and their variance is inflated for their lag-1 autocorrelation.
    """
    order = np.argsort(unit, kind="stable")
    time, y, unit, group = time[order], y[order], unit[order], np.unique(group[order], return_inverse=True)[1]
    basis, centre = _basis(time), y.mean()
    table = np.c_[basis(time), y - centre]
    gram = table[:, :-1].T @ table[:, :-1]
    # Least squares with a random level for each group. Drop-outs then move the curve as little as newcomers do.
    counts = np.bincount(group)
    for column in table.T:
        column -= (np.bincount(group, column) / counts * (1 - 1 / np.sqrt(1 + counts)))[group]
    steps = np.diff(np.eye(len(gram)), axis=0)
    products = table.T @ table
    products[:-1, :-1] += 1e-4 * steps.T @ steps  # Bridges a stretch with no data.
    information = products[:-1, :-1]
    coefficients = np.linalg.solve(information, products[:-1, -1])
    parts = np.split(table, np.flatnonzero(np.diff(unit)) + 1)
    if len(parts) > 1:
        rest = products - np.array([part.T @ part for part in parts])
        shifts = np.linalg.solve(rest[:, :-1, :-1], rest[:, :-1, -1:])[..., 0] - coefficients
        covariance, freedom = shifts.T @ shifts * (1 - 1 / len(parts)), len(parts) - 1
    else:
        covariance = _covariance_of_rows(table[:, :-1], table[:, -1] - table[:, :-1] @ coefficients, information)
        freedom = max(len(y) // len(gram) - 1, 1)
    return Spline(basis, coefficients + centre, covariance, freedom, information, gram)


def _basis(time: np.ndarray) -> BSpline:
    """Cubic where the times allow, with knots crowded towards the start, where curves bend most."""
    distinct = np.unique(time)
    size = max(min(MOST_PIECES, 1 + 2 * len(distinct) // 3, max(len(time) // ROWS_FOR_A_PIECE, 4)), 2)
    degree = min(size - 1, 3)
    inner = np.unique(np.quantile(time, np.linspace(0, 1, size - degree + 1)[1:-1] ** 1.5))
    inner = inner[(inner > distinct[0]) & (inner < distinct[-1])]
    knots = np.r_[[distinct[0]] * (degree + 1), inner, [distinct[-1]] * (degree + 1)]
    return BSpline(knots, np.eye(len(knots) - degree - 1), degree)


def _covariance_of_rows(design: np.ndarray, residuals: np.ndarray, information: np.ndarray) -> np.ndarray:
    pull = design @ np.linalg.inv(information)
    shifts = pull * (residuals / (1 - np.sum(pull * design, 1)).clip(1e-3))[:, None]
    lag = residuals[1:] @ residuals[:-1] / (residuals @ residuals or 1.0)
    lag = np.clip(lag + len(information) / len(residuals), 0, 0.98)  # Fitting lowers it by about this much.
    return shifts.T @ shifts * (1 + lag) / (1 - lag)
