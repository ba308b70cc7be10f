"""Pseudo-trials: a few weighted points that stand for a whole series.

A normal or binomial trial's log density is f0(t) + y f1(t) + y^2 f2(t), with each f smooth in log time. A block
Gauss rule gives times t and values u, v such that, for any smooth f, the sums of f, y f and y^2 f over the series are
close to those of u^2 f, u v f and v^2 f over its pseudo-trials. All its weights are squares, so it has no false peaks.
"""

from typing import NamedTuple, Self

import numpy as np

from asymreg.definitions.families import ERRORS, LOCATION, Point
from asymreg.model import likelihood, prediction
from asymreg.model.defaults import rough_outcome
from asymreg.model.draws import Draws, Values, series_values
from asymreg.model.fluctuation import SLOW, Cells, Process
from asymreg.model.model import Model

SIZES = (4, 6, 8, 10, 12, 14, 16, 20, 24, 28, 32, 40, 48)
TOLERANCE = 0.01
"""The largest SD, over the posterior, of the difference between the fast and the exact log likelihood."""
BATCH = 1_000_000


class PseudoTrials(NamedTuple):
    """Each is [series, node]; u is 0 for padding."""

    t: np.ndarray
    u: np.ndarray
    v: np.ndarray
    spread: np.ndarray
    """The sum of squares about v / u."""
    by_stretch: np.ndarray | None = None
    """With fluctuation, [2, series, node, stretch]: weights on f at the nodes that sum f, and y f, in each stretch."""
    stretches: int = 1
    """If the fluctuation is sampled, the nodes are in this many runs: one for each stretch."""

    @property
    def size(self) -> int:
        return self.t.shape[1] // self.stretches


def rough_size(model: Model) -> int:
    """Enough nodes for a first look at the posterior. A curve that can step between two needs more."""
    if not _bends(model):
        return 4
    doublings = np.log2(max(model.spec.constants["t_end"] / model.t_s, 4))
    return min(2 * round(2 + doublings), 24) * (2 if model.curve.abrupt else 1)


def _bends(model: Model) -> bool:
    return bool(model.spec.sessions) or any(
        model.settings.definition(name).settles for name in model.settings.followed.values()
    )


class Quadrature:
    """Makes pseudo-trials of any size for weighted outcomes. A smaller rule is a corner of a larger one's matrix."""

    @classmethod
    def of(cls, model: Model, weights: np.ndarray | float = 1.0) -> Self:
        """Of the model's own trials. With weights, the rules do not stand for its likelihood."""
        series, t, y = model.row_series, model.columns["curve time"], rough_outcome(model.rows, model.settings)
        if model.family.is_continuous:
            stretch = Cells.of(model).stretch if model.integrates else None
            return cls(model, series, t, y, np.broadcast_to(weights, len(t)), stretch)
        # Successes and failures get rules of their own, which keeps both positive.
        weight = np.r_[y, 1 - y] * np.tile(model.columns["attempts"], 2)
        runs = model.spec.stretches[1] if model.spec.stretches else 1
        series = series * runs + Cells.of(model).stretch if model.spec.stretches else series
        parts = np.tile(series, 2), np.tile(t, 2), np.repeat([1.0, 0.0], len(t)), weight
        series, t, y, weight = (part[weight > 0] for part in parts)
        return cls(model, series, t, y, weight, runs=runs)

    def __init__(
        self,
        model: Model,
        series: np.ndarray,
        t: np.ndarray,
        y: np.ndarray,
        weight: np.ndarray,
        stretch: np.ndarray | None = None,
        runs: int = 1,
    ) -> None:
        """With `runs`, each of the model's series is that many here, one after another."""
        self.model, self._runs, self._total = model, runs, len(model.series) * runs
        self._origin = model.series[["elapsed"]].to_numpy() * bool(model.spec.sessions)
        t = (t - self._origin[series // runs, 0]) * (model.spec.most_components > 1)
        order = np.lexsort((t, series))
        self._series, self._t, self._y, self._weight = series[order], t[order], y[order], weight[order]
        self._stretch = None if stretch is None else stretch[order]
        self._block = 1 if stretch is not None and "sigma" not in model.spec.curved else 2
        """A constant sigma lets y be left out of the rule, which halves the nodes that sums over stretches need."""
        self._opens = np.r_[True, (np.diff(self._series) != 0) | (np.diff(self._t) != 0)]
        self.distinct_times = int(np.bincount(self._series[self._opens]).max())
        self._offset = _offset(model)
        self._projection = np.zeros((self._total, 2, 0))

    def rough(self) -> PseudoTrials:
        return self.of_size(rough_size(self.model) if self._runs == 1 else SIZES[1])

    def of_size(self, size: int) -> PseudoTrials:
        """With no more distinct times than nodes, each time's mean and sum of squares serve, and are exact."""
        return self.exact() if size >= self.distinct_times else self._by_series(self._gauss(size))

    def exact(self) -> PseudoTrials:
        return self._by_series(self._at_each_time())

    def _by_series(self, rule: PseudoTrials) -> PseudoTrials:
        t, u, v, spread = (part.reshape(len(self._origin), -1) for part in rule[:4])
        return PseudoTrials(t + self._origin, u, v, spread, rule.by_stretch, self._runs)

    def _gauss(self, size: int) -> PseudoTrials:
        if size > self._projection.shape[2]:
            self._project(max(size, 20))
        x, axes = np.linalg.eigh(self._projection[:, 2 : size + 2, :size])
        u, v = (self._projection[:, :2, :size] @ axes).transpose(1, 0, 2)
        t = np.exp(x + self._centre[:, None]) - self._offset
        rule = PseudoTrials(t.clip(0, self._t.max()), u, v, np.zeros_like(u))
        if self._stretch is None:
            return rule
        by_stretch = np.array([u, v])[..., None] * (axes.swapaxes(1, 2) @ self._basis_sums[:, :size])
        if self._block == 1:  # What multiplies y and its square is then the same at every node.
            rule.spread[:, 0] = np.bincount(self._series, self._y**2, len(u)) - np.vecdot(v, v)
            by_stretch[1] = self._in_stretches(self._y, 0, size)
        return rule._replace(by_stretch=by_stretch)

    def _at_each_time(self) -> PseudoTrials:
        group, series = np.cumsum(self._opens) - 1, self._series[self._opens]
        count = np.bincount(group, self._weight)
        mean = np.bincount(group, self._weight * self._y) / count
        spread = np.bincount(group, self._weight * (self._y - mean[group]) ** 2)
        rule = np.zeros((4, self._total, self.distinct_times))
        place = np.arange(len(series)) - np.searchsorted(series, series)
        rule[:, series, place] = self._t[self._opens], np.sqrt(count), np.sqrt(count) * mean, spread
        t, u, v, spread = rule
        if self._stretch is None:
            return PseudoTrials(t, u, v, spread)
        sums = [self._in_stretches(values, place[group], t.shape[1]) for values in (self._weight, self._y)]
        return PseudoTrials(t, u, v, spread, np.array(sums))

    def _in_stretches(self, values: np.ndarray, node: np.ndarray | int, nodes: int) -> np.ndarray:
        """The rows' sums, as [series, node, stretch]."""
        assert self._stretch is not None
        sums = np.zeros((len(self.model.series), nodes, self._stretch.max() + 1))
        np.add.at(sums, (self._series, node, self._stretch), values)
        return sums

    def _project(self, size: int) -> None:
        """Series of like length go through together, padded with rows of no weight."""
        total = self._total
        lengths = np.bincount(self._series, minlength=total)
        starts, x = np.cumsum(lengths) - lengths, np.log(self._t + self._offset)
        self._centre = np.bincount(self._series, x, total) / lengths.clip(1)
        self._projection = np.zeros((total, size + 2, size))
        self._basis_sums = np.zeros((total, size, 0 if self._stretch is None else self._stretch.max() + 1))
        waiting = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
        while len(waiting):
            longest = int(lengths[waiting[0]])
            batch, waiting = np.split(waiting, [max(BATCH // (size * longest), 1)])
            rows = starts[batch, None] + np.minimum(np.arange(longest), lengths[batch, None] - 1)
            root = np.sqrt(self._weight[rows]) * (np.arange(longest) < lengths[batch, None])
            self._projection[batch], basis = _block_lanczos(
                x[rows] - self._centre[batch, None], root, root * self._y[rows], size, self._block
            )
            if self._stretch is not None:
                np.add.at(self._basis_sums.swapaxes(1, 2), (batch[:, None], self._stretch[rows]), basis.swapaxes(1, 2))


def _offset(model: Model) -> float:
    """Curves are treated as smooth in log(t + offset)."""
    if not _bends(model):
        return 100 * model.spec.constants["t_end"]
    warm_ups = [np.exp(prior.rough[0]) for key, prior in model.priors.items() if key.endswith("warm_up_time")]
    return min([model.t_s * (0.02 if model.curve.steep else 0.25), *warm_ups])


def _block_lanczos(x: np.ndarray, ones: np.ndarray, y: np.ndarray, size: int, block: int) -> tuple[np.ndarray, ...]:
    """Orthonormalise 1, y, x, x y, x^2, ..., or with a `block` of 1, the powers of x alone.

    Gives the coordinates in that basis of 1, of y and of x times the basis; and the basis.
    """
    basis = np.zeros((len(x), size, x.shape[1]))
    for place in range(size):
        column = (ones, y)[place] if place < block else x * basis[:, place - block]
        before = np.linalg.norm(column, axis=1, keepdims=True)
        for _ in range(2):
            column = column - (np.matvec(basis[:, :place], column)[:, None] @ basis[:, :place])[:, 0]
        after = np.linalg.norm(column, axis=1, keepdims=True)
        np.divide(column, after, out=basis[:, place], where=after > 1e-10 * before)
    return np.concatenate([ones[:, None], y[:, None], x[:, None] * basis], axis=1) @ basis.swapaxes(1, 2), basis


def log_density(model: Model, rule: PseudoTrials, at: Point) -> np.ndarray:
    """Of each pseudo-trial, up to a constant: the family's own, as a polynomial in the outcome."""
    u, v, spread = rule[1:4]
    moments = u * u, u * v, v * v + spread
    return np.asarray(sum(moment * power(at) for moment, power in zip(moments, model.family.powers, strict=False)))


def log_likelihood(model: Model, rule: PseudoTrials, values: Values, slow: np.ndarray | None = None) -> np.ndarray:
    """For each draw of the series' values, and of any fluctuation that is sampled, up to a constant."""
    elapsed, values = model.series[["elapsed"]].to_numpy(), prediction.prepared(model, values)
    density, scaled = np.zeros(()), []
    for place, parts in enumerate(np.transpose(rule[:4], (2, 0, 1))[..., None]):
        at = prediction.point(model, values, (node := PseudoTrials(*parts)).t, elapsed)
        if slow is not None:
            at = model.family.shifted(at, slow[:, model.series["participant"], place // rule.size].T)
        density = density + log_density(model, node, at).sum(0)
        scaled += [np.exp(-at["sigma"]) * [-at[LOCATION], np.ones_like(at[LOCATION])]] if model.integrates else []
    if rule.by_stretch is None:
        return density
    counts = Cells.of(model).counts
    sums = np.zeros((*counts.shape, len(density)))
    by_series = (rule.by_stretch.swapaxes(2, 3) @ np.transpose(scaled, (1, 2, 0, 3))).sum(0)
    np.add.at(sums.swapaxes(0, 1), model.series["participant"].to_numpy(), by_series)
    draws = {f"{name}_coefficient": values[name].T for name in ERRORS["fluctuating"]}
    return density + Process.of(model, draws).given(counts, sums).log_gain.sum(0)


def smallest_rule(
    quadrature: Quadrature, draws: Draws, tolerance: float, least: int = 0
) -> tuple[PseudoTrials, float] | None:
    """The rule of fewest nodes whose error over these draws has an SD under `tolerance`, and that SD."""
    exact, values = likelihood.total(quadrature.model, draws), series_values(quadrature.model, draws)
    for size in (size for size in SIZES if size >= min(least, SIZES[-1])):
        rule = quadrature.of_size(size)
        if (
            error := float(np.std(log_likelihood(quadrature.model, rule, values, draws.get(SLOW)) - exact))
        ) < tolerance:
            return rule, error
    return None
