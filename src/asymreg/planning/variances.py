"""The approximate posterior of participants' SDs and correlations, from the covariance of their curves."""

import numpy as np
from numpy.random import Generator

from asymreg.config.priors import Prior
from asymreg.model import priors
from asymreg.model.spec import Model
from asymreg.planning.reduction import Moments

NOISE = Prior("lognormal", (0.0, 0.15))
"""For a factor on the SD due to trials, which the first stage gives roughly."""
CANDIDATES = 96
Loadings = dict[str, np.ndarray]
"""For each term, how far each node moves with it."""


class Variances:
    """A point holds log SDs, atanh correlations, and the log factor on the noise. Arrays of them are [point, part]."""

    def __init__(self, model: Model, codes: list[int], data: Moments, chosen: dict[str, Prior]) -> None:
        self.data, self.freedom = data, data.participants.mean() - 1
        self.sds: dict[str, np.ndarray] = {}
        """For each term that varies, the part that is its SD in each condition."""
        self.correlations: dict[str, tuple[int, float]] = {}
        """The part that is a term's correlation, and the power of 1 - rho^2 in its marginal LKJ prior."""
        self.priors = [NOISE]
        for name, term in model.terms.items():
            if name in model.curve.parameters and term.Z.shape[1]:
                rows = term.participant.by_condition[codes][:, ~term.participant.is_slope]
                own = np.arange(len(codes)) * (not np.allclose(rows[0], rows[-1]))
                self.sds[name] = len(self.priors) + own
                self.priors += [chosen[f"sd_{name}"]] * (own[-1] + 1)
        size = len(self.priors)
        for name, places in self.sds.items():
            if places[0] != places[-1] and data.paired.all():
                power = chosen["correlation"].arguments[0] + (model.terms[name].Z.shape[1] - 2) / 2
                self.correlations[name], size = (size, power), size + 1
        self.mode = np.zeros(size)
        self.mode[: len(self.priors)] = [priors.rough_normal(prior)[0] for prior in self.priors]
        self.information = np.eye(size)

    def sd(self, name: str, points: np.ndarray) -> np.ndarray:
        """[point, node]"""
        if name not in self.sds:
            return np.zeros((len(points), len(self.data.t)))
        return np.exp(points[:, self.sds[name][self.data.condition]])

    def among(self, points: np.ndarray, loadings: Loadings) -> np.ndarray:
        """[point, node, node]: the covariance of participants' true curves."""
        same = np.equal.outer(self.data.condition, self.data.condition)
        total = np.zeros((len(points), *same.shape))
        for name in self.sds:
            moved = self.sd(name, points) * loadings[name]
            part = moved[:, :, None] * moved[:, None]
            if name in self.correlations:
                part *= np.where(same, 1, np.tanh(points[:, self.correlations[name][0], None, None]))
            total += part
        return total * self.data.paired

    def covariance(self, points: np.ndarray, loadings: Loadings) -> np.ndarray:
        return self.among(points, loadings) + np.exp(2 * points[:, :1, None]) * np.diag(self.data.noise)

    def log_prior(self, points: np.ndarray) -> np.ndarray:
        total = np.sum([priors.log_density(prior, points[:, place]) for place, prior in enumerate(self.priors)], axis=0)
        return total - sum(2 * power * np.log(np.cosh(points[:, place])) for place, power in self.correlations.values())

    def climb(self, loadings: Loadings, steps: int) -> None:
        """Fisher scoring on the Wishart likelihood, for at most so many steps."""
        size, nudge = len(self.mode), 1e-4
        around = nudge * np.r_[np.eye(size), np.zeros((1, size)), -np.eye(size)]
        for _ in range(steps):
            covariances = self.covariance(self.mode + around[: size + 1], loadings)
            precision = np.linalg.inv(covariances[-1])
            turned = precision @ (covariances[:-1] - covariances[-1]) / nudge
            flat, excess = turned.reshape(size, -1), precision @ self.data.covariance - np.eye(len(precision))
            above, (here,), below = np.split(self.log_prior(self.mode + around), [size, size + 1])
            curvature = ((2 * here - above - below) / nudge**2).clip(0.7)
            self.information = 0.5 * self.freedom * flat @ turned.swapaxes(1, 2).reshape(size, -1).T + np.diag(
                curvature
            )
            score = 0.5 * self.freedom * flat @ excess.T.ravel() + (above - below) / (2 * nudge)
            step = np.linalg.solve(self.information, score)
            self.mode = self.mode + 0.8 * step.clip(-0.8, 0.8)
            if step @ score < 0.05:
                break

    def draw(self, loadings: Loadings, count: int, rng: Generator) -> np.ndarray:
        """Points from the Laplace approximation, resampled by their true density, whose skew that would miss."""
        normal = rng.normal(size=(CANDIDATES // 2, len(self.mode)))
        normal = np.r_[normal, -normal]
        points = self.mode + normal @ np.linalg.inv(np.linalg.cholesky(self.information))
        covariances = self.covariance(points, loadings)
        misfit = np.linalg.slogdet(covariances)[1] + (np.linalg.inv(covariances) * self.data.covariance).sum((1, 2))
        log_weight = self.log_prior(points) - 0.5 * self.freedom * misfit + 0.5 * (normal**2).sum(1)
        weight = np.exp(log_weight - log_weight.max())
        return points[resample(np.minimum(weight, np.sort(weight)[-CANDIDATES // 12]), count, rng)]


def resample(weight: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """Places, each chosen as nearly as can be in proportion to its weight."""
    edges = np.cumsum(weight)
    return np.searchsorted(edges, (np.arange(count) + rng.random()) / count * edges[-1])
