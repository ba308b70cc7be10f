"""Each participant's slow fluctuation about their curve, in units of the noise's spread.

It is constant within a stretch of time, and a stationary AR(1) from one stretch to the next. The sums of normal errors
in each stretch say all that the data can of it. With other errors it is sampled.

Arrays are [stretch, participant, draw].
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.random import Generator

from asymreg.model.draws import Draws
from asymreg.model.model import Model
from asymreg.model.series import stretch_at

SLOW = "slow_effect"


def stretch_of(model: Model, rows: pd.DataFrame) -> np.ndarray:
    return stretch_at(rows, model.spec.constants["stretch"])


class Cells(NamedTuple):
    """Where some rows lie. Stretches and participants are counted from `origin`."""

    stretch: np.ndarray
    person: np.ndarray
    counts: np.ndarray
    """[stretch, participant]"""
    origin: tuple[int, int]

    @classmethod
    def of(cls, model: Model, rows: np.ndarray | None = None) -> Self:
        """Of all the rows or, with a choice of rows, of just the participants from its first to its last."""
        chosen = slice(None) if rows is None else rows
        stretch, person = stretch_of(model, model.rows.iloc[chosen]), model.columns["participant codes"][chosen]
        first, people = (0, len(model.participants)) if rows is None else (person.min(), np.ptp(person) + 1)
        earliest, length = model.spec.stretches or (stretch.min(), np.ptp(stretch) + 1)
        origin, stretch, person = (earliest, first), stretch - earliest, person - first
        counts = np.bincount(stretch * people + person, minlength=length * people)
        return cls(stretch, person, counts.reshape(-1, people), origin)


class Process(NamedTuple):
    """Each is by draw."""

    size: np.ndarray
    steps: np.ndarray
    """A stretch's length, in time constants."""

    @classmethod
    def of(cls, model: Model, draws: Draws) -> Self:
        size, time = (np.exp(draws[f"{name}_coefficient"][:, 0]) for name in ("fluctuation", "fluctuation_time"))
        return cls(size, model.spec.constants["stretch"] / time)

    def draw(self, stretches: np.ndarray, people: int, rng: Generator, before: np.ndarray | None = None) -> np.ndarray:
        """At these rising stretches: afresh, or on from the values `before`, which are at stretch 0."""
        values = self.size * rng.normal(size=(len(stretches), people, len(self.size)))
        gaps = np.diff(stretches, prepend=-np.inf if before is None else 0)
        for place, gap in enumerate(gaps):
            values[place] *= np.sqrt(-np.expm1(-2 * gap * self.steps))
            values[place] += np.exp(-gap * self.steps) * (values[place - 1] if place or before is None else before)
        return values

    def given(self, counts: np.ndarray, sums: np.ndarray) -> Posterior:
        """The sweep of stan/functions/fluctuation.stan. It ends with one more stretch, which is empty."""
        phi, fresh = np.exp(-self.steps), -np.expm1(-2 * self.steps)
        variance = self.size**2 * fresh
        pivots, totals = np.zeros((2, len(sums) + 1, *sums.shape[1:]))
        pivots[:-1], pivots[-1], totals[:-1] = variance * counts[..., None] + 1 + phi**2, 1, sums
        pivots[0] -= phi**2
        for place in range(1, len(pivots)):
            ratio = phi / pivots[place - 1]
            pivots[place] -= phi * ratio
            totals[place] += ratio * totals[place - 1]
        gain = 0.5 * ((variance * totals**2 / pivots - np.log(pivots)).sum(0) + np.log(fresh))
        return Posterior(phi / pivots, variance * totals / pivots, variance / pivots, gain)

    def gain_of_each(self, counts: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """What each part of a participant's trials adds to `log_gain`. The parts are an axis after participants."""
        all_counts, all_sums = counts.sum(2), sums.sum(2)
        whole = self.given(all_counts, all_sums).log_gain
        parts = range(counts.shape[2])
        without = [self.given(all_counts - counts[:, :, part], all_sums - sums[:, :, part]).log_gain for part in parts]
        return (whole[:, None] - np.stack(without, 1)).reshape(-1, len(self.size))


class Posterior(NamedTuple):
    """Each stretch's value is normal about `centre` plus `ratio` times the next one's, with this `variance`."""

    ratio: np.ndarray
    centre: np.ndarray
    variance: np.ndarray
    log_gain: np.ndarray
    """[participant, draw]: the errors' log density, less what it would be with no fluctuation."""

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Each stretch's own mean and variance."""
        return _swept(self.centre, self.ratio), _swept(self.variance, self.ratio**2)

    def draw(self, rng: Generator) -> np.ndarray:
        return _swept(self.centre + np.sqrt(self.variance) * rng.normal(size=self.centre.shape), self.ratio)


def _swept(own: np.ndarray, ratio: np.ndarray) -> np.ndarray:
    values = own.copy()
    for place in reversed(range(len(values) - 1)):
        values[place] += ratio[place] * values[place + 1]
    return values[:-1]
