"""Each test of one series twice over: as Heathcote and Brown give it, and calibrated by resampling."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from asymreg.config.form import Form
from asymreg.least_squares import learning_rate
from asymreg.least_squares.apex import Apex
from asymreg.least_squares.curves import Curve, batches
from asymreg.least_squares.smooth import local_linear
from asymreg.limits import evenly

LEVEL = 0.05
TESTS = {
    "change": "Change",
    "nested": "Nested F",
    "bootstrap": "Bootstrap",
    "learning_rate": "Learning rate bend",
    "band": "Pointwise band",
}
EXACT = 1e-12
"""A share of unexplained variance that is only rounding."""
MOST_BAND_POINTS = 500
MOST_LEVERAGE = 0.75
SPREAD_LIMITS = (0.7, 5.0)
GOLDEN = (1 + 5**0.5) / 2


class Outcome(NamedTuple):
    statistic: float
    p: float
    p_paper: float


def f_test(full: np.ndarray, reduced: np.ndarray, count: int, terms: int, dropped: int) -> tuple[np.ndarray, ...]:
    """F and p from two values of R², on the paper's (dropped, count - terms - 1) degrees of freedom."""
    freedom = count - terms - 1 if count > terms + 1 else np.nan
    left, left_by_reduced = np.maximum(1 - full, EXACT), np.maximum(1 - reduced, EXACT)
    f = freedom / dropped * np.maximum(left_by_reduced / left - 1, 0)
    return f, fdtrc(dropped, freedom, f)


def tail(resampled: list[np.ndarray], seen: float) -> float:
    """The Monte Carlo p value, which counts the data as one of the samples and ties against them."""
    values = np.concatenate(resampled)
    return (1 + np.count_nonzero(~(values < seen * (1 - 1e-9)))) / (1 + len(values))


def change_p(curve: Curve, y: np.ndarray, samples: int, rng: np.random.Generator) -> float:
    """How often the curve explains as much when the points are shuffled. It is exact if their order is irrelevant."""
    shuffled = (rng.permuted(np.tile(y, (size, 1)), axis=1) for size in _sizes(samples, len(y)))
    return tail([curve.explained(batch) for batch in shuffled], curve.explained(y[None])[0])


def _sizes(samples: int, width: int) -> Iterator[int]:
    return (rows.stop - rows.start for rows in batches(samples, width))


@dataclass
class Null:
    """The hypothesis that `curve` made the series `y`, whose residuals from it are given."""

    curve: Curve
    y: np.ndarray
    residuals: np.ndarray
    form: Form
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self.fitted = self.y - self.residuals
        self.places = evenly(len(self.y), MOST_BAND_POINTS)
        self.rss = float(self.residuals @ self.residuals)
        self.total = float(len(self.y) * self.y.var())
        self.exact = self.rss <= EXACT * self.total

    def nested(self, apex_r_squared: float) -> Outcome:
        """Does APEX fit better? Its extra rate cannot be negative, which the F distribution ignores."""
        f, p_paper = f_test(np.array(apex_r_squared), np.array(1 - self.rss / self.total), len(self.y), 4, 1)
        if f < 1e-6:
            return Outcome(0.0, 1.0, 1.0)
        apex = Apex(self.curve.time, tolerance=1e-5)
        ratios = [self.curve.fit(y).rss / (apex.fit(y).rss + 1e-300) for y in self._resampled()]
        return Outcome(float(f), tail(ratios, 1 + float(f) / (len(self.y) - 5)), float(p_paper))

    def bend(self) -> Outcome:
        """Is the relative learning rate plot curved? Its two axes share their noise, which the F test ignores."""

        def line(y: np.ndarray) -> learning_rate.Line:
            return learning_rate.regress(*learning_rate.pairs(self.curve.name, self.curve.time, y))

        seen = line(self.y)
        p = 1.0 if self.exact else tail([line(y).f for y in self._resampled()], float(seen.f))
        return Outcome(float(seen.f), p, float(seen.p))

    def bootstrap(self) -> tuple[Outcome, np.ndarray]:
        """Does the smooth of the data stray from the smooth of the curve? Also the paper's band for that smooth.

        The paper's version weights residuals by the golden section, which adds variance to the statistic's squared
        terms and so seldom rejects. Random signs leave those terms alone.
        """
        seen = float(np.square(self._smooth(self.residuals)).sum())
        distances, gaps, shares = [], [], []
        for y in self._wild(self.form.samples, 1 - GOLDEN, GOLDEN):
            gap = self._smooth(self.curve.fit(y).residuals)
            distances.append(np.square(gap).sum(axis=1))
            gaps.append(gap[:, self.places])
        for y in self._wild(self.form.calibration_samples, -1.0, 1.0):
            fit = self.curve.fit(y)
            shares.append(np.square(self._smooth(fit.residuals)).sum(axis=1) / (fit.rss + 1e-300))
        if self.exact:
            return Outcome(0.0, 1.0, 1.0), self._band(gaps)
        return Outcome(seen / self.rss, tail(shares, seen / self.rss), tail(distances, seen)), self._band(gaps)

    def band(self) -> np.ndarray:
        """A calibrated pointwise band. A wild band is built from the very residuals that it is meant to judge."""
        gaps = (self._smooth(self.curve.fit(y).residuals) for y in self._resampled())
        return self._band([gap[:, self.places] for gap in gaps])

    def _band(self, gaps: list[np.ndarray]) -> np.ndarray:
        ordered = np.sort(np.concatenate(gaps).T, axis=1)
        beyond = int((ordered.shape[1] + 1) * LEVEL / 2)
        limits = np.full((2, len(self.y)), np.nan)
        limits[:, self.places] = ordered[:, [beyond - 1, -beyond]].T
        return self._smooth(self.fitted) + limits

    def _smooth(self, y: np.ndarray) -> np.ndarray:
        return local_linear(y, self.form.half_width)

    def _wild(self, samples: int, low: float, high: float) -> Iterator[np.ndarray]:
        """The curve plus each residual times `low` or `high`, at odds that make the mean weight 0."""
        for size in _sizes(samples, len(self.y)):
            is_high = self.rng.random((size, len(self.y)), dtype=np.float32) < low / (low - high)
            yield (self.fitted + low * self.residuals) + is_high * ((high - low) * self.residuals)

    def _resampled(self) -> Iterator[np.ndarray]:
        """The curve plus residuals drawn from the whole series."""
        (pool, spread), count = self._noise, len(self.y)
        for size in _sizes(self.form.calibration_samples, count):
            yield self.fitted + spread * pool[self.rng.integers(count, size=(size, count))]

    @cached_property
    def _noise(self) -> tuple[np.ndarray, np.ndarray]:
        """Residuals of a common size, and each point's spread: a bounded straight-line function of the curve.

        The curve chases its first points, which matter most to its form, so their residuals are scaled back up.
        """
        residuals = self.residuals / np.sqrt(1 - np.minimum(self.curve.leverage(self.y), MOST_LEVERAGE))
        size, height = np.abs(residuals), self.fitted - self.fitted.mean()
        slope = height @ size / (height @ height + 1e-300) / (size.mean() + 1e-300)
        spread = np.clip(1 + slope * height, *SPREAD_LIMITS)
        return residuals / spread - np.mean(residuals / spread), spread
