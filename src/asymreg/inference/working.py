"""A normal approximation to the likelihood, for the pilot and the sampler's guide. No result depends on it."""

import math
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from asymreg.inference.nodes import PseudoTrials, Rules, log_likelihood, rough_size
from asymreg.model import prediction
from asymreg.model.defaults import rough_outcome
from asymreg.model.draws import Values
from asymreg.model.spec import Model


class Slopes(NamedTuple):
    """At each pseudo-trial, as [2, series, node]: first for mu, and then for log sigma."""

    value: np.ndarray
    information: np.ndarray
    score: np.ndarray


class Working:
    """Families that are not normal are treated as a normal of the same spread."""

    def __init__(self, model: Model) -> None:
        self.model, count = model, len(model.rows)
        self.residuals = _residuals(model)
        self.spread = float(self.residuals.std()) or 1.0
        self.sigma_share = {"nu": 0.85, "tau": 0.55}.get(model.extra or "", 1.0)
        """sigma, as a share of the residual SD."""
        self.worth = 1.0
        """How much of an independent observation each row is."""
        rough = {"nu": (2.0, 0.3), "tau": (np.log(0.8 * self.spread), 2 / np.sqrt(count)), "shift": (0.0, 0.3)}
        self.extra = rough.get(model.extra or "", (0.0, 1.0))
        """A location and scale for the third parameter."""
        self.rules = Rules(model, self._allow_for_autocorrelation() if model.autoregressive else 1.0)
        self.rule = self.rules.of_size(rough_size(model))

    def at(self, rule: PseudoTrials) -> Self:
        """The same approximation, on other pseudo-trials."""
        other = copy(self)
        other.rule = rule
        return other

    def _allow_for_autocorrelation(self) -> np.ndarray:
        """Gives the rows' weights: a trial's first and last samples say more about its level than those between."""
        phi, follows = _autocorrelation(self.model, self.residuals), self.model.columns["earlier"] >= 0
        length = len(follows) / np.count_nonzero(~follows)
        self.sigma_share = np.sqrt(1 - phi**2)
        self.worth = (length * (1 - phi) + 2 * phi) / (length * (1 + phi))
        self.extra = (np.arctanh(phi), 1 / np.sqrt((1 + follows.sum()) * (1 - phi**2)))
        weights = 1 - phi + phi * ~follows + phi * ~np.roll(follows, -1)
        return weights / weights.mean()

    def curves(self, values: Values) -> np.ndarray:
        """mu and log sigma at the pseudo-trials, from values that are [series, 1]."""
        at = prediction.point(self.model, values, self.rule.t, self.model.series["elapsed"].to_numpy()[:, None])
        return np.array(np.broadcast_arrays(at.mu, at.log_sigma))

    def slopes(self, values: Values) -> Slopes:
        _, u, v, spread = self.rule
        mu, log_sigma = value = self.curves(values)
        if self.model.family.has_sigma:
            precision = np.exp(-2 * log_sigma) * self.sigma_share**2
            information = [u**2 * precision * self.worth, 2 * u**2]
            score = [u * (v - u * mu) * precision * self.worth, ((v - u * mu) ** 2 + spread) * precision - u**2]
        else:
            chance, learnt = self.model.settings.chance, 1 / (1 + np.exp(-mu.clip(-15, 15)))
            p = chance + (1 - chance) * learnt
            information = [u**2 * learnt**2 * (1 - p) / p, 0 * u]
            score = [u * (v - u * p) * learnt / p, 0 * u]
        return Slopes(value, np.array(information), np.array(score))

    def log_likelihood(self, values: Values) -> float:
        """Up to a constant, from values that are [series, 1]."""
        wider = {name: values[name] - np.log(self.sigma_share) for name in ("sigma", "sigma_b") if name in values}
        return self.worth * log_likelihood(self.model, self.rule, values | wider).item()

    def linearised(self, names: list[str], theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each series' information [series, P, P] and score [series, P] for these parameters, at theta [series, P]."""
        values = {name: theta[:, [place]] for place, name in enumerate(names)}
        slopes, changes = self.slopes(values), []
        for name in names:
            step = 1e-5 * (self.spread if name in ("a", "b") else 1)
            changes.append((self.curves(values | {name: values[name] + step}) - slopes.value) / step)
        gradient = np.concatenate(np.stack(changes, axis=-1), axis=1)
        information, score = np.concatenate(slopes.information, axis=1), np.concatenate(slopes.score, axis=1)
        return (gradient * information[..., None]).swapaxes(1, 2) @ gradient, np.vecmat(score, gradient)


def _residuals(model: Model) -> np.ndarray:
    """About each series' mean."""
    y, series = rough_outcome(model.rows, model.settings), model.row_series
    return y - (np.bincount(series, y) / np.bincount(series).clip(1))[series]


def _autocorrelation(model: Model, residuals: np.ndarray) -> float:
    """The best of a grid, where each series has its own level and its own SD."""
    series, earlier = model.row_series, model.columns["earlier"]
    follows, counts = earlier >= 0, np.bincount(series)

    def log_likelihood(phi: float) -> float:
        opening = math.sqrt(1 - phi**2)
        noise = np.where(follows, residuals - phi * residuals[earlier], opening * residuals)
        level = np.where(follows, 1 - phi, opening)
        explained = np.bincount(series, noise * level) ** 2 / np.bincount(series, level**2).clip(1e-300)
        squares = (np.bincount(series, noise**2) - explained).clip(1e-12 * residuals.var() + 1e-300)
        return np.count_nonzero(~follows) * math.log(opening) - 0.5 * counts @ np.log(squares)

    return max((math.tanh(tenths / 10) for tenths in range(-15, 26)), key=log_likelihood)
