"""The guide: data that shape the sampler's coordinates so that the posterior is close to a standard normal in them.

Any guide gives the same posterior. A good one gives it quickly, and with no divergences.
"""

from typing import Any

import numpy as np

from asymreg.inference.pilot import Pilot
from asymreg.inference.steps import COLUMNS, Step, steps_of
from asymreg.inference.working import Working
from asymreg.model import priors
from asymreg.model.curves import softplus
from asymreg.model.spec import CARRIES_TO, Model

SD_BEND = 1.5
"""SDs are sampled through a softplus, scaled so that it gives this at the pilot's estimate."""


class Guide:
    def __init__(self, working: Working, pilot: Pilot) -> None:
        self.model, self.steps, self.pilot = working.model, steps_of(working.model), pilot
        self.data = self._series_data(working) | self._population_data(working)

    def at_nodes(self, working: Working) -> dict[str, Any]:
        """The part that depends on the pseudo-trials."""
        values = {name: self.pilot.theta[:, [place]] for place, name in enumerate(self.pilot.names)}
        slopes = working.slopes(values)
        return {
            "M": working.rule.t.shape[1],
            "t": working.rule.t,
            "weight": slopes.information,
            "weighted_response": slopes.information * slopes.value + slopes.score,
            "guide_precision": np.exp(-2 * slopes.value[1, :, 0]),
        }

    def _series_data(self, working: Working) -> dict[str, Any]:
        """What each series says about the parameters that are not ends of a curve."""
        model, pilot, names = self.model, self.pilot, self.pilot.names
        covariance = np.zeros((len(model.series), len(names), len(names)))
        for name, sigma in pilot.covariances.items():
            moved = np.isin(names, [name, CARRIES_TO[name]] if model.carries(name) else [name])
            variance = np.vecdot(model.terms[name].Z @ sigma, model.terms[name].Z)
            covariance += variance[:, None, None] * np.outer(moved, moved)
        linearised = [working.linearised(names, theta) for theta, _ in pilot.examples]
        information, score = (np.array(part) for part in zip(*linearised, strict=True))
        theta, population = np.swapaxes(pilot.examples, 0, 1)

        fixed = np.zeros((3, len(model.series), len(self.steps)))
        start_variance = np.zeros(len(self.steps))
        for place, step in enumerate(self.steps):
            name = step.term.name
            if step.coefficients and step.follows_rate and (start := CARRIES_TO.get(name)) in names:
                start_variance[place] = len(model.participants) * priors.rough_normal(model.priors[start])[1] ** 2
            if step.effects and not step.follows_rate:
                own = names.index(name)
                known, slope = _marginal(information, score, covariance, theta - population, own)
                known = np.quantile(known, 0.3, axis=0)  # To centre too much is worse than too little.
                pull = known * self._anchoring(name, known / (1 + known * covariance[:, own, own]))
                effect, level = (theta - population)[..., own].mean(0), population[..., own].mean(0)
                fixed[:, :, place] = known, slope.mean(0) + known * effect + pull * level, pull
        return dict(zip(("fixed_information", "fixed_score", "fixed_pull"), fixed, strict=True)) | {
            "start_variance": start_variance,
            "Z_squared": np.hstack([step.term.Z[:, : step.effects] ** 2 for step in self.steps]),
        }

    def _anchoring(self, name: str, information: np.ndarray) -> np.ndarray:
        """How far the data fix each series' own value, and not just its distance from the population's.

        Where a slow rate trades off against a far asymptote, everyone's r moves together, and this is near 0.
        Sigma trades off against nothing.
        """
        if name == "sigma":
            return np.ones(len(information))
        X = self.model.terms[name].X
        sizes = [len(values) for values in self.pilot.coefficients.values()]
        own = np.repeat(self.pilot.names, sizes) == name
        prior = [priors.rough_normal(prior)[1] ** -2 for prior in self.model.terms[name].coefficient_priors]
        implied = np.linalg.inv(X.T * information @ X + np.diag(prior))
        actual = self.pilot.coefficient_covariance[np.ix_(own, own)]
        return (np.vecdot(X @ implied, X) / np.vecdot(X @ actual, X)).clip(0, 1)

    def _population_data(self, working: Working) -> dict[str, Any]:
        """Coefficients are decorrelated by the pilot's covariance, and SDs and correlations by their information."""
        model, pilot = self.model, self.pilot
        base = np.zeros((len(model.series), len(COLUMNS)))
        base[:, COLUMNS.index("b")] = model.fixed_start
        centres, scales, follows, piloted = [], [], [], []
        for step in (step for step in self.steps if step.coefficients):
            name = step.term.name
            centre, scale = np.array([priors.rough_normal(prior) for prior in step.term.coefficient_priors]).T
            if name == model.extra:
                centre, scale = np.array(working.extra)[:, None]
            elif not step.follows_rate:
                centre, scale = pilot.coefficients[name], np.ones(step.coefficients)
            base[:, step.column] = step.term.X @ centre
            centres.append(centre)
            scales.append(scale)
            follows += [step.column if step.follows_rate else -1] * step.coefficients
            piloted += [name != model.extra] * step.coefficients

        varying = [step for step in self.steps if step.effects]
        count, sds = len(follows), sum(step.effects for step in varying)
        size = count + sum(step.effects * (step.effects + 1) // 2 for step in varying)
        centre, mixing = np.zeros(size), np.eye(size)
        places = np.flatnonzero(piloted)
        mixing[np.ix_(places, places)] = _coefficient_mixing(pilot, np.array(follows)[places])
        first_sd, first_pair = count, count + sds
        for step in varying:
            pairs = step.effects * (step.effects - 1) // 2
            places = np.r_[first_sd : first_sd + step.effects, first_pair : first_pair + pairs]
            centre[places], mixing[np.ix_(places, places)] = _covariance_coordinates(model, pilot, step)
            first_sd, first_pair = first_sd + step.effects, first_pair + pairs
        return {
            "base": base,
            "coefficient_centre": np.concatenate(centres),
            "coefficient_scale": np.concatenate(scales),
            "sd_scale": np.concatenate([[], *(_sds(pilot, step) / SD_BEND for step in varying)]),
            "H": size,
            "population_centre": centre,
            "population_mixing": mixing,
        }


def _marginal(
    information: np.ndarray, score: np.ndarray, covariance: np.ndarray, effects: np.ndarray, own: int
) -> tuple[np.ndarray, np.ndarray]:
    """One parameter's information and score in each series, with the participant's other effects integrated out."""
    others = np.arange(score.shape[-1]) != own
    score = score + np.matvec(information, effects * others)
    cross, prior = information[..., own, others], covariance[:, others][..., others]
    among = information[..., others, :][..., others]
    lost = np.vecmat(cross, prior @ np.linalg.inv(np.eye(others.sum()) + among @ prior))
    known = information[..., own, own] - np.vecdot(lost, cross)
    return known.clip(0), score[..., own] - np.vecdot(lost, score[..., others])


def _coefficient_mixing(pilot: Pilot, follows: np.ndarray) -> np.ndarray:
    """Stan itself centres and scales the ends of a curve, given all that comes before. Their correlations are left."""
    mixing = np.zeros_like(pilot.coefficient_covariance)
    fixed = np.ix_(follows < 0, follows < 0)
    mixing[fixed] = np.linalg.cholesky(pilot.coefficient_covariance[fixed])
    root = np.linalg.cholesky(pilot.coefficient_covariance)
    for column in np.unique(follows[follows >= 0]):
        block = np.ix_(follows == column, follows == column)
        mixing[block] = root[block] / np.linalg.norm(root[block], axis=1, keepdims=True)
    return mixing


def _sds(pilot: Pilot, step: Step) -> np.ndarray:
    return np.sqrt(np.diag(pilot.covariances[step.term.name]))


def _covariance_coordinates(model: Model, pilot: Pilot, step: Step) -> tuple[np.ndarray, np.ndarray]:
    """The pilot's unconstrained SDs and correlations, and the Cholesky factor of their rough covariance."""
    order, estimate = step.effects, pilot.covariances[step.term.name]
    sd = _sds(pilot, step)
    centre = np.r_[
        np.full(order, np.log(np.expm1(SD_BEND))), np.arctanh(priors.partial_correlations(estimate / np.outer(sd, sd)))
    ]
    nudged = centre + 1e-6 * np.eye(len(centre) + 1, len(centre))
    root = (sd / SD_BEND * softplus(nudged[:, :order]))[..., None] * priors.correlation_root(
        np.tanh(nudged[:, order:]), order
    )
    covariances = root @ root.swapaxes(1, 2)
    turned = pilot.evidence[step.term.name].mean(0) @ (covariances[:-1] - covariances[-1]) / 1e-6
    information = (
        0.5
        * len(model.participants)
        * turned.reshape(len(centre), -1)
        @ turned.swapaxes(1, 2).reshape(len(centre), -1).T
    )
    prior = np.r_[np.full(order, 0.5), np.full(len(centre) - order, order + 2.0)]
    return centre, np.linalg.cholesky(np.linalg.inv((information + information.T) / 2 + np.diag(prior)))
