"""The log likelihood as a quadratic about any point: Fisher's information and the score. No result depends on it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from asymreg.definitions.families import LOCATION, Point
from asymreg.definitions.names import carried
from asymreg.inference import nodes
from asymreg.inference.autocorrelation import autocorrelation
from asymreg.inference.nodes import PseudoTrials, Quadrature
from asymreg.model import prediction
from asymreg.model.defaults import rough_outcome
from asymreg.model.draws import Values, endings
from asymreg.model.model import Model
from asymreg.model.phases import depth_of

NUDGE = 1e-4
SIMULATED = 60
"""The trials to simulate for each series, where a family does not state its information."""


class Slopes(NamedTuple):
    """Of the family's parameters, at each point."""

    value: np.ndarray
    """[parameter, group, point]"""
    information: np.ndarray
    """[group, point, parameter, parameter], or 1 for the point."""
    score: np.ndarray


class CurveNodes(NamedTuple):
    """What the data say about one curve, as [series, node]."""

    t: np.ndarray
    weight: np.ndarray
    weighted_response: np.ndarray


def values_of(model: Model, names: list[str], theta: np.ndarray) -> Values:
    """From [series, parameter]. What a phase carries from the last is then held fixed, as if it were data."""
    values = {name: theta[:, [place]] for place, name in enumerate(names)}
    values |= {carried(name): np.zeros((len(theta), 1)) for name in model.spec.chained}
    for _ in range(depth_of(model.series) * bool(model.spec.chained)):
        ended = endings(model, values, model.duration[:, None])
        values |= {name: (model.previous >= 0)[:, None] * end[model.previous] for name, end in ended.items()}
    return values


class Quadratic(ABC):
    """Its points lie in groups, each within one series. Values are [series, 1]. Trial-level shifts are left out."""

    t: np.ndarray
    """[group, point]"""
    owners: np.ndarray | slice
    """Each group's series."""

    def __init__(self, model: Model) -> None:
        self.model, self.names = model, list(model.family.parameters)
        y, series = rough_outcome(model.rows, model.settings), model.row_series
        self.residuals = y - (np.bincount(series, y) / np.bincount(series).clip(1))[series]
        self.spread = float(self.residuals.std()) or 1.0
        self.serial = autocorrelation(model, self.residuals)
        outcome = self.spread if model.family.is_continuous else 1.0
        self.units = dict.fromkeys(self.names, 1.0) | {name: role.unit for name, role in model.settings.roles.items()}
        self.units |= dict.fromkeys([LOCATION, *model.spec.linear(LOCATION)], outcome)
        """The size of a large change in each parameter, and in each of the family's."""

    def point(self, values: Values) -> Point:
        """With correlated errors, the points stand for the whole noise, and sigma for the new noise alone."""
        own = {name: value[self.owners] for name, value in prediction.prepared(self.model, values).items()}
        elapsed = self.model.series["elapsed"].to_numpy()[self.owners, None]
        at = prediction.point(self.model, own | self.serial.stand_ins, self.t, elapsed)
        return (
            at | {"sigma": at["sigma"] - math.log(self.serial.new_share)}
            if self.serial.estimates and "sigma" in at
            else at
        )

    @abstractmethod
    def log_density(self, at: Point) -> np.ndarray:
        """At each point, up to a constant."""

    @abstractmethod
    def information(self, at: Point) -> np.ndarray: ...

    @abstractmethod
    def curve_nodes(self, values: Values) -> list[CurveNodes]:
        """For each trajectory that is worked out time by time."""

    def log_likelihood(self, values: Values) -> float:
        return self.serial.worth * float(self.log_density(self.point(values)).sum())

    def _scores(self, density: Callable[[Point], np.ndarray], at: Point) -> np.ndarray:
        steps = {name: NUDGE * self.units[name] for name in self.names}
        return np.array(
            [
                (density(at | {name: at[name] + step}) - density(at | {name: at[name] - step})) / (2 * step)
                for name, step in steps.items()
            ]
        )

    def _stacked(self, at: Point) -> np.ndarray:
        return np.array([np.broadcast_to(at[name], self.t.shape) for name in self.names])

    def slopes(self, values: Values) -> Slopes:
        at, worth = self.point(values), np.where(np.array(self.names) == LOCATION, self.serial.worth, 1)
        information, score = self.information(at), self._scores(self.log_density, at)
        return Slopes(self._stacked(at), information * np.sqrt(np.outer(worth, worth)), score * worth[:, None, None])

    @property
    def apart(self) -> float:
        """What a fluctuation makes of the information on the location. Stan allows for that itself."""
        normal = self.serial.new_share**2 if "sigma" in self.names else 1.0
        return self.serial.worth * normal if self.model.fluctuates else 1.0

    def linearised(self, names: list[str], theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each series' information [series, P, P] and score [series, P] for these parameters, at theta [series, P]."""
        values = values_of(self.model, names, theta)
        slopes, changes = self.slopes(values), []
        for name in names:
            step = 0.1 * NUDGE * self.units[name]
            changes.append((self._stacked(self.point(values | {name: values[name] + step})) - slopes.value) / step)
        gradient = np.transpose(changes, (2, 3, 1, 0))
        flat = gradient.reshape(len(gradient), -1, len(names))
        information = flat.swapaxes(1, 2) @ (slopes.information @ gradient).reshape(flat.shape)
        score = np.vecmat(slopes.score.transpose(1, 2, 0).reshape(len(flat), -1), flat)
        return self._by_series(information), self._by_series(score)

    def _by_series(self, values: np.ndarray) -> np.ndarray:
        if isinstance(self.owners, slice):
            return values
        columns = values.reshape(len(values), -1).T
        sums = [np.bincount(self.owners, column, len(self.model.series)) for column in columns]
        return np.transpose(sums).reshape(-1, *values.shape[1:])


class OnPseudoTrials(Quadratic):
    """For a family that compresses. Censored trials count as if they were seen at the deadline."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.quadrature = Quadrature.of(model, self.serial.weights)
        self.rule, self.owners = self.quadrature.rough(), slice(None)
        self.t = self.rule.t

    def on(self, rule: PseudoTrials) -> Self:
        """The same, on other pseudo-trials."""
        other = copy(self)
        other.rule, other.t = rule, rule.t
        return other

    def log_density(self, at: Point) -> np.ndarray:
        return nodes.log_density(self.model, self.rule, at)

    def information(self, at: Point) -> np.ndarray:
        family, information = self.model.family, np.zeros((*self.t.shape, len(self.names), len(self.names)))
        for place, name in enumerate(self.names):
            information[..., place, place] = self.rule.u**2 * family.expression(family.information[name])(at)
        return information

    def curve_nodes(self, values: Values) -> list[CurveNodes]:
        slopes, found = self.slopes(values), []
        for name in self.model.spec.curved:
            place = self.names.index(name)
            weight = slopes.information[..., place, place]
            value = prediction.trajectory(self.model, name, values, self.t, self.model.series[["elapsed"]].to_numpy())
            found.append(CurveNodes(self.t, weight, weight * value + slopes.score[place]))
        return found


class OnTrials(Quadratic):
    """For any other family. Its information is the spread of simulated scores, averaged over each series."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.t, self.owners = model.columns["curve time"][:, None], model.row_series

    def log_density(self, at: Point) -> np.ndarray:
        family, y, censored = self.model.family, self.model.columns["y"][:, None], self.model.columns["censored"]
        density = family.log_density(y, at)
        return np.where(censored[:, None], family.log_survival(y, at), density) if censored.any() else density

    def information(self, at: Point) -> np.ndarray:
        family, rng, trials = self.model.family, np.random.default_rng(0), np.bincount(self.model.row_series)
        shape = len(self.t), min(math.ceil(SIMULATED * np.count_nonzero(trials) / len(self.t)), 20)
        y = family.draw(at, rng.normal(size=shape), rng)
        scores = np.nan_to_num(self._scores(lambda point: family.log_density(y, point), at)).transpose(1, 0, 2)
        sums = self._by_series(scores @ scores.swapaxes(1, 2) / shape[1])
        return (sums[self.owners] / trials[self.owners, None, None])[:, None]

    def curve_nodes(self, values: Values) -> list[CurveNodes]:
        slopes, found = self.slopes(values), []
        for place in map(self.names.index, self.model.spec.curved):
            weight = slopes.information[:, 0, place, place] + 1e-300
            response = slopes.value[place, :, 0] + slopes.score[place, :, 0] / weight
            quadrature = Quadrature(self.model, self.model.row_series, self.t[:, 0], response, weight)
            t, u, v, *_ = quadrature.of_size(nodes.rough_size(self.model))
            found.append(CurveNodes(t, u * u, u * v))
        return found


def quadratic_of(model: Model) -> Quadratic:
    return OnPseudoTrials(model) if model.family.compresses else OnTrials(model)
