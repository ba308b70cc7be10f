"""The mean and covariance of participants' curves that the multilevel model implies, and its priors."""

import itertools
import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss, hermevander

from asymreg.definitions.families import LOCATION
from asymreg.definitions.priors import Prior
from asymreg.model import prediction, priors
from asymreg.model.model import Model
from asymreg.planning.question import nonlinear
from asymreg.planning.reduction import Sample


class People(NamedTuple):
    """A Gauss rule for the mean over independent standard normal effects."""

    effects: np.ndarray
    """[effect, person]"""
    hermite: np.ndarray
    """[person, term]: from a function's values to its coefficients on orthonormal polynomials, its mean first."""
    orders: np.ndarray
    """[term, effect]"""


@cache
def people(effects: int) -> People:
    points, highest = {0: (1, 0), 1: (7, 4), 2: (5, 3)}.get(effects, (3, 2))
    x, weights = hermegauss(points)
    norms = np.sqrt([2 * np.pi * math.factorial(order) for order in range(highest + 1)])
    single = hermevander(x, highest) * weights[:, None] / norms
    places = np.array([*itertools.product(range(points), repeat=effects)], int)
    orders = np.array([each for each in np.ndindex((highest + 1,) * effects) if sum(each) <= highest], int)
    return People(x[places.T], single[places[:, None], orders].prod(2), orders)


class Moments:
    """A point holds the curve's linear parameters (its `ends`), those of its bases, log SDs and atanh correlations.

    Arrays are [point, part].
    """

    def __init__(self, model: Model, codes: list[int], sample: Sample) -> None:
        self.model, self.t, self.condition = model, sample.t, sample.condition
        self.same = np.equal.outer(sample.condition, sample.condition)
        self.across = sample.paired & ~self.same
        self.places: dict[str, np.ndarray] = {}
        """For each parameter and SD, the part that it is in each condition."""
        self.priors: dict[str, Prior] = {}
        self.correlations: dict[str, tuple[int, float]] = {}
        """The part that is a parameter's correlation, and the power of 1 - rho^2 in its marginal LKJ prior."""
        self.moves: dict[str, tuple[str, ...]] = {}
        """For each parameter in which participants differ, what their effects move."""
        start: list[float] = []

        def add(name: str, rows: np.ndarray) -> None:
            own = np.arange(len(codes)) * (not np.array_equal(rows[0], rows[-1]))
            self.places[name], self.priors[name] = len(start) + own, model.priors[name]
            start.extend([model.priors[name].rough[0]] * (own[-1] + 1))

        self.linear, self.nonlinear = model.spec.linear(LOCATION), nonlinear(model)
        for name in self.linear + self.nonlinear:
            add(name, model.parameters[name].population.by_condition[codes])
        self.ends = int(self.places[self.nonlinear[0]][0])
        for name in self.linear + self.nonlinear:
            if (effects := model.parameters[name].by_participant) and (~effects.design.is_slope).any():
                self.moves[name] = effects.moves
                add(f"sd_{name}", effects.design.by_condition[codes][:, ~effects.design.is_slope])
                if sample.paired and np.ptp(self.places[f"sd_{name}"]):
                    power = model.priors["correlation"].arguments[0] + effects.size / 2 - 1
                    self.correlations[name] = len(start), 1.0 if model.parameters[name].shared else power
                    start.append(0.0)
        self.varying = [name for name in self.nonlinear if name in self.moves]
        self.people = people(len(self.varying))
        self.start = np.array(start)
        """The priors' centre."""

    def at_nodes(self, name: str, points: np.ndarray) -> np.ndarray:
        if name not in self.places:
            return np.full((len(points), len(self.t)), self.model.spec.constants[name])
        return points[:, self.places[name][self.condition]]

    @np.errstate(all="ignore")
    def shares(self, points: np.ndarray) -> np.ndarray:
        """[point, node, term]: the share of the change still to come, as a series in a participant's effects.

        Term 0 is its mean over participants.
        """
        values = {name: points[:, self.places[name], None] for name in self.nonlinear}
        for name, effects in zip(self.varying, self.people.effects, strict=True):
            values[name] = values[name] + np.exp(points[:, self.places[f"sd_{name}"], None]) * effects
        values = {name: value[:, self.condition] for name, value in prediction.prepared(self.model, values).items()}
        return prediction.remaining(self.model, values, self.t[:, None]) @ self.people.hermite

    def loading(self, names: tuple[str, ...], share: np.ndarray) -> np.ndarray:
        """How the curve moves with these linear parameters, where this share of its change is still to come."""
        level, change = self._weights(names)
        return level + change * share

    def _weights(self, names: tuple[str, ...]) -> list[float]:
        components = self.model.spec.trajectories[LOCATION].components
        return [sum(each.coefficient.get(name, 0.0) for name in names) for each in components]

    def _sizes(self, points: np.ndarray) -> list[np.ndarray]:
        """Of the level and of the change."""
        return [
            np.sum([weight * self.at_nodes(name, points) for name, weight in each.coefficient.items()], axis=0)
            for each in self.model.spec.trajectories[LOCATION].components
        ]

    def mean(self, points: np.ndarray, shares: np.ndarray) -> np.ndarray:
        level, change = self._sizes(points)
        return level + change * shares[..., 0]

    def covariance(self, points: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """[point, node, node], among participants' true curves. Across conditions it rests on Mehler's formula."""
        mean, rest = shares[..., 0], shares[..., 1:]
        turned = np.ascontiguousarray(rest.swapaxes(1, 2))
        spread = rest @ turned
        if self.correlations.keys() & set(self.varying):
            powers = zip(self.varying, self.people.orders[1:].T, strict=True)
            kept = math.prod(self._correlation(name, points) ** order for name, order in powers)
            spread = np.where(self.same, spread, (rest * kept) @ turned)
        total = spread * _square(self._sizes(points)[1])
        for name in (name for name in self.linear if name in self.moves):
            part = _square(np.exp(self.at_nodes(f"sd_{name}", points)))
            if name in self.correlations:
                part *= self.same + self.across * self._correlation(name, points)
            level, change = self._weights(self.moves[name])
            total += part * (change**2 * spread + _square(level + change * mean) if change else level**2)
        return total * (self.same | self.across)

    def _correlation(self, name: str, points: np.ndarray) -> np.ndarray:
        return np.tanh(points[:, self.correlations[name][0], None, None]) if name in self.correlations else np.ones(())

    def log_prior(self, points: np.ndarray, ends: bool = True) -> np.ndarray:
        total = np.zeros(len(points))
        for name, places in self.places.items():
            if ends or places[0] >= self.ends:
                total += priors.log_density(self.priors[name], points[:, places[0] : places[-1] + 1]).sum(1)
        return total - sum(2 * power * np.log(np.cosh(points[:, place])) for place, power in self.correlations.values())


def _square(rows: np.ndarray) -> np.ndarray:
    return rows[:, :, None] * rows[:, None]
