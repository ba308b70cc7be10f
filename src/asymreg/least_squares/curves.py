"""Least-squares fits of A + B exp(-rate t) t^-exponent to many series that share their times.

Each curve is an exponential, exp(-speed clock), on a clock that runs from 0 to 1: time for `asymptotic`, log time for
`power` and a blend of the two for `apex`. A and B have an exact solution at any speed, so only the speed is searched,
on a grid that covers every shape from a straight line to a single step. One matrix product scores the whole grid, and
the score is so smooth that a polynomial through its neighbours places a peak to about eight digits.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

RIVALS = ("asymptotic", "power")
CURVES = (*RIVALS, "apex")
SLOWEST = 1e-6
"""The speed that stands for 0, where the curve is a straight line on its clock."""
FASTEST = 25.0
"""The greatest decay, in natural log units, between the first two times."""
STEP_LIKE = 12.0
"""A decay between the first two times past which data cannot tell one rate from another."""
CELLS = 32_768
"""How many values are worked on together; this many stay in the processor's cache."""
GRID_STEP = 0.1
REACH = 5
NEIGHBOURS = np.arange(-REACH, REACH + 1)
TO_POLYNOMIAL = (
    np.linalg.inv(np.vander(NEIGHBOURS / REACH, increasing=True)) / REACH ** np.arange(2 * REACH + 1)[:, None]
)


def batches(count: int, width: int) -> Iterator[slice]:
    """Cut `count` rows of `width` values into runs of a convenient size."""
    size = max(CELLS // width, 8)
    return (slice(first, min(first + size, count)) for first in range(0, count, size))


@dataclass(frozen=True)
class Fit:
    """One row for each series. `position` is where the search ended: first of all, the arcsinh of the speed."""

    position: np.ndarray
    residuals: np.ndarray
    size: np.ndarray
    """The fitted value at the start of the clock, less the asymptote."""
    asymptote: np.ndarray

    @cached_property
    def rss(self) -> np.ndarray:
        return np.vecdot(self.residuals, self.residuals)


class Curve:
    """The `asymptotic` or `power` curve at sorted times, which for `power` must be above 0.

    With `anchored`, the exponential is 0 at time 0. Outcomes are rows of a matrix, of moderate magnitude.
    """

    def __init__(self, name: str, time: np.ndarray, anchored: bool = False) -> None:
        self.name, self.time, self.anchored = name, time, anchored
        self.origin = 0.0 if anchored else time[0]
        elapsed = time - self.origin
        clocks = np.stack([elapsed, elapsed if name == "asymptotic" else np.log1p(elapsed / self.origin)])
        self.spans = clocks[:, -1]
        self.clocks = clocks / self.spans[:, None]
        self.first_tick = self.clocks[:, np.argmax(elapsed > 0)]
        self.fastest = np.arcsinh(FASTEST / self.first_tick[int(name == "power")])

    def fit(self, y: np.ndarray) -> Fit:
        """The least-squares curve of each row of `y`."""
        level = np.zeros(len(y)) if self.anchored else y.mean(axis=1)
        residuals = y - level[:, None]
        position = np.concatenate([self.search(residuals[rows]) for rows in batches(len(y), len(self.time) // 8 + 1)])
        size, offset = np.empty((2, len(y)))
        for rows in batches(*y.shape):
            shapes, offset[rows] = self.shapes(self.rates(position[rows]))
            size[rows] = np.vecdot(residuals[rows], shapes) / np.vecdot(shapes, shapes)
            shapes *= size[rows, None]
            residuals[rows] -= shapes
        return Fit(position, residuals, size, level - size * (1 + offset))

    def explained(self, y: np.ndarray) -> np.ndarray:
        """The greatest sum of squares that a curve on the grid explains."""
        return np.square(y @ self.directions[self.grid[:, 0] >= 0].T).max(axis=1)

    def parameters(self, fit: Fit) -> dict[str, np.ndarray]:
        """A, B, rate and exponent. Where the best curve is `straight` or a `step`, those with no value are NaN."""
        rates = self.rates(fit.position)
        rate, exponent = (rates / self.spans).T
        with np.errstate(over="ignore", invalid="ignore"):
            scale = fit.size * np.exp(rate * self.origin) * self.origin**exponent
        straight, step = rates.sum(axis=1) < 10 * SLOWEST, rates @ self.first_tick > STEP_LIKE
        lost = straight | (step & (not self.anchored)) | ~np.isfinite(scale)
        return {
            "asymptote": np.where(straight, np.nan, fit.asymptote),
            "scale": np.where(lost, np.nan, scale),
            "rate": np.where(step | (self.name == "power"), np.nan, rate * ~straight),
            "exponent": np.where(step | (self.name == "asymptotic"), np.nan, exponent * ~straight),
            "straight": straight,
            "step": step,
        }

    def leverage(self, y: np.ndarray) -> np.ndarray:
        """How far the fit to one series follows each of its points, from 0 to 1."""
        exponent = (self.rates(self.fit(y[None]).position) @ self.clocks)[0]
        tangents = [np.expm1(-exponent), exponent * np.exp(-exponent), *([] if self.anchored else [np.ones(len(y))])]
        return np.square(np.linalg.qr(np.column_stack(tangents)).Q).sum(axis=1)

    def release(self) -> None:
        """Free the grid, which is far larger than the series. It is made again if it is needed."""
        vars(self).pop("directions", None)

    def search(self, y: np.ndarray) -> np.ndarray:
        """Refine every peak of the grid that might prove the highest, and return the position of the one that does."""
        scores = y @ self.directions.T
        heights = np.abs(scores[:, REACH:-REACH])
        peak = heights >= 0.99 * heights.max(axis=1, keepdims=True)
        peak[:, 1:] &= heights[:, 1:] > heights[:, :-1]
        peak[:, :-1] &= heights[:, :-1] >= heights[:, 1:]
        owner, place = np.nonzero(peak)
        around = scores[owner, place + REACH + NEIGHBOURS[:, None]]
        shift, height = _summit(around * np.sign(around[REACH]), place > 0, place < heights.shape[1] - 1)
        order = np.lexsort((-height, owner))
        best = order[np.searchsorted(owner[order], np.arange(len(y)))]
        return GRID_STEP * (place + shift)[best, None]

    @cached_property
    def grid(self) -> np.ndarray:
        """It runs past both ends of the search, so that every peak has its neighbours."""
        return GRID_STEP * np.arange(-REACH, self.fastest / GRID_STEP + REACH)[:, None]

    @cached_property
    def directions(self) -> np.ndarray:
        shapes, _ = self.shapes(self.rates(self.grid))
        shapes /= np.copysign(np.sqrt(np.vecdot(shapes, shapes)), self.grid[:, 0])[:, None]
        return shapes

    def rates(self, position: np.ndarray) -> np.ndarray:
        """The speed on the clock of time, and on that of log time."""
        return (np.sinh(position) + SLOWEST) * ([0, 1] if self.name == "power" else [1, 0])

    def shapes(self, rates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each exponential less 1, which keeps a slow one precise, and less its mean; and that mean."""
        shapes = -rates @ self.clocks
        np.expm1(shapes, out=shapes)
        mean = shapes @ np.full(len(self.time), 0 if self.anchored else 1 / len(self.time))
        shapes -= mean[:, None]
        return shapes, mean


def _summit(values: np.ndarray, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The place and height of the top of the polynomial through each column, within a step `left` or `right`."""
    terms = TO_POLYNOMIAL @ (values - values[REACH])
    orders = np.arange(1, len(terms))[:, None]
    first = terms[1:] * orders
    second = first[1:] * orders[:-1]
    shift, powers = np.zeros(values.shape[1]), np.ones_like(terms)
    powers[1:] = 0
    for _ in range(5):
        slope, bend = (first * powers[:-1]).sum(axis=0), (second * powers[:-2]).sum(axis=0)
        shift = np.clip(shift + slope / (np.abs(bend) + 1e-300), -1.0 * left, 1.0 * right)
        for order in range(1, len(terms)):
            powers[order] = powers[order - 1] * shift
    gain = (terms * powers).sum(axis=0)
    return shift * (gain > 0), values[REACH] + np.maximum(gain, 0)
