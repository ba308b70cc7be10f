"""Are ranks uniform? The test of Säilynoja, Bürkner and Vehtari (2022), with an exact p-value.

At each possible rank, the count of ranks up to it is binomial. The statistic is the least of those counts' tail
probabilities, so the test rejects just when the empirical distribution function (ECDF) leaves a simultaneous band.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import binom, poisson


@dataclass(frozen=True)
class Uniformity:
    """For `studies` ranks, each one of 0, 1, ..., `levels` - 1."""

    studies: int
    levels: int

    @property
    def expected(self) -> np.ndarray:
        return np.arange(1, self.levels + 1) / self.levels

    def counts(self, ranks: np.ndarray) -> np.ndarray:
        """Of the ranks up to each level."""
        return np.bincount(ranks, minlength=self.levels).cumsum()

    def p(self, ranks: np.ndarray) -> float:
        return self._chance_of(self._tails[np.arange(self.levels), self.counts(ranks)].min())

    def band(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        """The least and greatest count at each level, between which the ranks have a p of `level` or more."""
        tails = np.unique(self._tails)
        inside = self._tails >= tails[bisect_left(tails, level, key=self._chance_of)]
        return inside.argmax(1), self.studies - inside[:, ::-1].argmax(1)

    @cached_property
    def _tails(self) -> np.ndarray:
        """[level, count]. Single precision lets mirror images tie."""
        counts, below = np.arange(self.studies + 1), binom(self.studies, self.expected[:, None])
        return np.minimum(below.cdf(counts), below.sf(counts - 1)).astype(np.float32)

    def _chance_of(self, tail: float) -> float:
        """That uniform ranks give a tail this small. Their counts are independent Poissons, given their sum."""
        step = poisson.pmf(np.arange(self.studies + 1), self.studies / self.levels)
        inside, outside = np.eye(1, self.studies + 1)[0], np.zeros(self.studies + 1)
        for leaves in self._tails <= tail:
            inside, outside = (np.convolve(paths, step)[: len(step)] for paths in (inside, outside))
            inside, outside = inside * ~leaves, outside + inside * leaves
        return float(outside[-1] / (inside[-1] + outside[-1]))
