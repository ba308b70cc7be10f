"""The guide: data that shape the sampler's coordinates so that the posterior is close to a standard normal in them.

Any guide gives the same posterior. A good one gives it quickly, and with no divergences.
"""

import os
from typing import Any

import numpy as np

from asymreg.inference import pilot as piloting
from asymreg.inference.pilot import Pilot
from asymreg.inference.steps import COLUMNS, Step, other_end, steps_of
from asymreg.inference.working import Working
from asymreg.model import priors
from asymreg.model.spec import CARRIES_TO, Model


class Guide:
    def __init__(self, working: Working) -> None:
        self.model, self.steps = working.model, steps_of(working.model)
        names = [step.term.name for step in self.steps if step.coefficients and step.term.name != self.model.extra]
        self.pilot = piloting.estimate(working, names)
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
        model, pilot, names = self.model, self.pilot, self.pilot.names
        information, score = working.linearised(names, pilot.theta)
        population = np.stack([model.terms[name].X @ pilot.coefficients[name] for name in names], axis=1)
        score = score + np.matvec(information, pilot.theta - population)
        variance = {name: np.zeros(len(score)) for name in (*names, "b")}
        variance |= {
            name: np.vecdot(model.terms[name].Z @ sigma, model.terms[name].Z)
            for name, sigma in pilot.covariances.items()
        }
        covariance = np.zeros_like(information)
        for name in pilot.covariances:
            moved = np.isin(names, [name, CARRIES_TO[name]] if model.carries(name) else [name])
            covariance += variance[name][:, None, None] * np.outer(moved, moved)

        data = {
            key: np.zeros((len(score), len(self.steps)))
            for key in ("fixed_information", "fixed_score", "own_pending", "other_pending")
        }
        for place, step in enumerate(self.steps):
            name = step.term.name
            if step.follows_rate:
                other = other_end(name)
                data["own_pending"][:, place] = variance[name]
                data["other_pending"][:, place] = variance[other]
                if (
                    step.coefficients and name in CARRIES_TO and other in names
                ):  # The start's coefficients are to come too.
                    data["other_pending"][:, place] += (
                        len(model.participants) * priors.rough_normal(model.priors[other])[1] ** 2
                    )
            elif step.effects:
                own = names.index(name)
                alone, pull = _marginal(information, score, covariance, own)
                trust = float(os.environ.get("TRUST", 1)) if name != "sigma" else 1
                data["fixed_information"][:, place] = trust * alone
                data["fixed_score"][:, place] = trust * (pull + alone * population[:, own])
        return data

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
            "H": size,
            "population_centre": centre,
            "population_mixing": mixing,
        }


def _marginal(
    information: np.ndarray, score: np.ndarray, covariance: np.ndarray, own: int
) -> tuple[np.ndarray, np.ndarray]:
    """One parameter's information and score in each series, with the participant's other effects integrated out."""
    others = np.arange(score.shape[1]) != own
    cross, prior = information[:, own, others], covariance[:, others][:, :, others]
    lost = np.vecmat(cross, prior @ np.linalg.inv(np.eye(others.sum()) + information[:, others][:, :, others] @ prior))
    return (information[:, own, own] - np.vecdot(lost, cross)).clip(0), score[:, own] - np.vecdot(
        lost, score[:, others]
    )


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


def _covariance_coordinates(model: Model, pilot: Pilot, step: Step) -> tuple[np.ndarray, np.ndarray]:
    """The pilot's log SDs and unconstrained correlations, and the Cholesky factor of their rough covariance."""
    order, estimate = step.effects, pilot.covariances[step.term.name]
    sd = np.sqrt(np.diag(estimate))
    centre = np.r_[np.log(sd), np.arctanh(priors.partial_correlations(estimate / np.outer(sd, sd)))]
    nudged = centre + 1e-6 * np.eye(len(centre) + 1, len(centre))
    root = np.exp(nudged[:, :order, None]) * priors.correlation_root(np.tanh(nudged[:, order:]), order)
    covariances = root @ root.swapaxes(1, 2)
    turned = pilot.evidence[step.term.name].mean(0) @ (covariances[:-1] - covariances[-1]) / 1e-6
    information = (
        0.5
        * len(model.participants)
        * turned.reshape(len(centre), -1)
        @ turned.swapaxes(1, 2).reshape(len(centre), -1).T
    )
    prior = np.r_[np.full(order, 2.0), np.full(len(centre) - order, order + 2.0)]
    return centre, np.linalg.cholesky(np.linalg.inv((information + information.T) / 2 + np.diag(prior)))
