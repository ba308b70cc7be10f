"""A quick posterior for the typical participant's curve in one or two conditions.

The mean of participants' curves is taken to be normal. Given the rates it is linear in a and b, which are integrated
out exactly. Rates are integrated by adaptive importance sampling, so one that is poorly known widens the asymptote's
interval as it does in a full fit.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.random import Generator

from asymreg.config.priors import Prior
from asymreg.model import prediction
from asymreg.model.draws import Values
from asymreg.model.families import Point
from asymreg.model.spec import Model
from asymreg.planning.reduction import Moments
from asymreg.planning.variances import Loadings, Variances, resample

PARTICLES, FINAL_PARTICLES, COVARIANCES, DRAWS = 128, 640, 16, 4000
LEAST_ROUNDS, MOST_ROUNDS, TAILS = 3, 10, 5
PEOPLE, PEOPLE_WEIGHTS = hermegauss(5)[0], hermegauss(5)[1] / np.sqrt(2 * np.pi)
"""A Gauss rule for the mean over a standard normal effect."""


class Particles(NamedTuple):
    bends: np.ndarray
    """[particle, coefficient] for r and any shape."""
    log_weight: np.ndarray
    ends: np.ndarray
    """[particle, coefficient]: the posterior mean for a and b, given the bends."""
    precision: np.ndarray
    share: np.ndarray
    """[particle, node]: the share of the change still to come, averaged over participants."""
    slope: np.ndarray
    """[particle, node]: that share's regression on participants' r."""


class Approximation:
    def __init__(self, model: Model, codes: list[int], data: Moments, priors: dict[str, Prior], rng: Generator) -> None:
        self.model, self.data, self.rng = model, data, rng
        self.variances = Variances(model, codes, data, priors)
        self.bend_places, (self.bend_location, self.bend_scale) = _coefficients(model, codes, ("r", "shape"), priors)
        self.end_places, (self.end_location, self.end_scale) = _coefficients(model, codes, ("a", "b"), priors)
        self.centre, self.root = self.bend_location, np.diag(self.bend_scale)
        share = prediction.remaining(model, {"a": data.t, "r": 0 * data.t}, data.t)
        self.loadings = self._loadings(share, 0 * share)
        self.working, self.gain = data.mean, np.ones_like(share)
        """The mean curve on the link scale, and how far the outcome moves with it."""
        if not model.family.has_sigma:
            margin, chance = 0.03 * (1 - model.settings.chance), model.settings.chance
            inside = data.mean.clip(chance + margin, 1 - margin)
            self._linearise(model.family.link(inside, Point(share, share, share, chance=chance)))

    def posterior(self) -> Values:
        """Draws as [condition, draw]."""
        for round_ in range(1, MOST_ROUNDS + 1):
            self.variances.climb(self._scaled_loadings(), 4)
            if self._adapt(self._particles(self.variances.mode[None], PARTICLES)) and round_ >= LEAST_ROUNDS:
                break
        self.variances.climb(self._scaled_loadings(), 4)
        found = self._particles(self.variances.draw(self._scaled_loadings(), COVARIANCES, self.rng), FINAL_PARTICLES)
        chosen = resample(np.exp(found.log_weight), DRAWS, self.rng)
        root = np.linalg.cholesky(np.linalg.inv(found.precision))[chosen]
        ends = found.ends[chosen] + np.matvec(root, self.rng.normal(size=root.shape[:2]))
        values = {name: ends.T[places] for name, places in self.end_places.items()}
        return values | {name: found.bends[chosen].T[places] for name, places in self.bend_places.items()}

    def _loadings(self, share: np.ndarray, by_rate: np.ndarray) -> Loadings:
        by_a = np.ones_like(share) if self.model.carries("a") else 1 - share
        return {"a": by_a, "b": share, "r": by_rate, "shape": 0 * share}

    def _scaled_loadings(self) -> Loadings:
        return {name: self.gain * loading for name, loading in self.loadings.items()}

    def _linearise(self, mu: np.ndarray) -> None:
        """For successes: the mean probability over participants, as a line through its value at this curve."""
        sd = np.sqrt(self.variances.among(self.variances.mode[None], self.loadings)[0].diagonal())
        spread = mu.clip(-7, 7) + PEOPLE[:, None] * sd + np.array([0, 1e-5])[:, None, None]
        here, nudged = PEOPLE_WEIGHTS @ self.model.family.inverse(
            Point(spread, sd, sd, 1.0, self.model.settings.chance)
        )
        self.gain = (nudged - here) / 1e-5
        self.working = mu.clip(-7, 7) + (self.data.mean - here) / self.gain

    def _particles(self, points: np.ndarray, count: int) -> Particles:
        """Draw bends from a Student-t proposal and weigh them. Each point of the variances serves an equal share."""
        data, size, each = self.data, len(self.centre), count // len(points)
        unit = self.rng.normal(size=(count, size)) / np.sqrt(self.rng.chisquare(TAILS, (count, 1)) / TAILS)
        bends = self.centre + unit @ self.root.T
        log_weight = 0.5 * (TAILS + size) * np.log1p((unit**2).sum(1) / TAILS)
        log_weight -= 0.5 * (((bends - self.bend_location) / self.bend_scale) ** 2).sum(1)

        values = {name: bends[:, places[data.condition]] for name, places in self.bend_places.items()}
        sd = self.variances.sd("r", points).repeat(each, axis=0)
        shares = prediction.remaining(
            self.model, values | {"a": sd, "r": values["r"] + PEOPLE[:, None, None] * sd}, data.t
        )
        share, slope = np.tensordot([PEOPLE_WEIGHTS, PEOPLE_WEIGHTS * PEOPLE], shares, 1)

        # The columns are the ends' coefficients, in units of their priors, and then the departure from the priors' curve.
        columns = np.zeros((*share.shape, len(self.end_scale) + 1))
        for name, places in self.end_places.items():
            columns[:, np.arange(len(data.t)), places[data.condition]] = share if name == "b" else 1 - share
        fixed = 0 if "b" in self.end_places else self.model.fixed_start * share
        columns[..., -1] = self.working - fixed - columns[..., :-1] @ self.end_location
        columns[..., :-1] *= self.end_scale
        root = np.linalg.cholesky(self.variances.covariance(points, self._scaled_loadings()))
        whiten = np.linalg.inv(root) * (self.gain * np.sqrt(data.participants))
        white = (whiten[:, None] @ columns.reshape(len(points), each, *columns.shape[1:])).reshape(columns.shape)
        products = white.swapaxes(1, 2) @ white
        precision, pull = products[:, :-1, :-1] + np.eye(len(self.end_scale)), products[:, :-1, -1]
        ends = np.linalg.solve(precision, pull[..., None])[..., 0]
        log_weight -= 0.5 * (products[:, -1, -1] - np.vecdot(ends, pull) + np.linalg.slogdet(precision)[1])
        log_weight -= np.log(root.diagonal(axis1=1, axis2=2)).sum(1).repeat(each)
        return Particles(
            bends,
            log_weight - log_weight.max(),
            self.end_location + self.end_scale * ends,
            precision / np.outer(self.end_scale, self.end_scale),
            share,
            slope / sd.clip(1e-9),
        )

    def _adapt(self, found: Particles) -> bool:
        """Move the proposal and the loadings to the particles. Returns whether they were already good."""
        tempered = np.exp(0.6 ** np.arange(40)[:, None] * found.log_weight)
        tempered /= tempered.sum(1, keepdims=True)
        worth = 1 / (tempered**2).sum(1)
        weight = tempered[np.argmax(worth >= PARTICLES / 8)]
        self.centre = weight @ found.bends
        spread = found.bends - self.centre
        self.root = np.linalg.cholesky(1.1 * (spread.T * weight) @ spread + 0.03 * self.root @ self.root.T)

        ends = {name: found.ends[:, places[self.data.condition]] for name, places in self.end_places.items()}
        change = ends.get("b", self.model.fixed_start) - ends["a"]
        self.loadings = self._loadings(weight @ found.share, weight @ (change * found.slope))
        if not self.model.family.has_sigma:
            self._linearise(weight @ (ends["a"] + change * found.share))
        return bool(worth[0] >= PARTICLES / 3)


def _coefficients(
    model: Model, codes: list[int], names: tuple[str, ...], priors: dict[str, Prior]
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """For each of these terms, each condition's coefficient; and the locations and scales of their priors."""
    places: dict[str, np.ndarray] = {}
    arguments: list[tuple[float, ...]] = []
    for name in (name for name in names if name in model.terms):
        rows = model.terms[name].population.by_condition[codes]
        own = np.arange(len(codes)) * (not np.allclose(rows[0], rows[-1]))
        places[name] = len(arguments) + own
        arguments += [priors[name].arguments] * (own[-1] + 1)
    return places, np.array(arguments).T
