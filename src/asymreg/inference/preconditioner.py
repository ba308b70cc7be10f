"""Data that shape the sampler's coordinates, so that the posterior is close to a standard normal in them.

Any such data give the same posterior. Good ones give it quickly, and with no divergences. The names are those of
stan/coordinates/data.stan.
"""

import math
from typing import Any

import numpy as np

from asymreg.definitions.expressions import softplus
from asymreg.definitions.names import PARTICIPANT
from asymreg.inference.laplace import Laplace
from asymreg.inference.mimicry import mimicry
from asymreg.inference.quadratic import CurveNodes, Quadratic
from asymreg.inference.steps import Step, steps_of, theta_of
from asymreg.model import prediction, priors
from asymreg.model.model import Model
from asymreg.model.specification import Effects

SD_BEND = 1.5
"""SDs are sampled through a softplus, scaled so that it gives this at their estimates."""


def precondition(quadratic: Quadratic, laplace: Laplace, components: int) -> dict[str, Any]:
    """All but the part that depends on the pseudo-trials."""
    model, steps = quadratic.model, steps_of(quadratic.model.spec)
    return (
        _variances(model, steps)
        | _fixed(quadratic, laplace, steps)
        | _centres(quadratic, laplace, steps, components)
        | _population(model, laplace, steps)
        | _own_mixing(model, steps)
        | _link(quadratic, laplace)
        | _link_guess(laplace)
        | mimicry(quadratic, laplace, steps)
    )


def at_nodes(quadratic: Quadratic, laplace: Laplace) -> dict[str, Any]:
    (t, weight, response), *others = quadratic.curve_nodes(laplace.values)
    curves = [CurveNodes(t, weight / quadratic.apart, response / quadratic.apart), *others]
    return {"M": curves[0].t.shape[1]} | {
        key: np.array([each._asdict()[key] for each in curves]) for key in curves[0]._fields
    }


def _variances(model: Model, steps: list[Step]) -> dict[str, Any]:
    """What later steps add to a series. A change that n participants share moves their mean as n changes of n times its
    variance would."""
    series = model.series
    by_step, by_effect = np.ones(len(steps)), [np.empty((len(series), 0))]
    for place, step in enumerate(steps):
        if step.effects:
            members = series.groupby(step.effects.grouping)[PARTICIPANT]
            sharing = members.transform("size" if step.effects.is_shared else "nunique").to_numpy()
            by_effect.append(model.effect_designs[step.effects.name] ** 2 * sharing[:, None])
        else:
            by_step[place] = model.priors[step.parameter.name].rough[1] ** -2 / len(model.participants)
    return {"step_precision": by_step, "effect_variance": np.hstack(by_effect)}


def _fixed(quadratic: Quadratic, laplace: Laplace, steps: list[Step]) -> dict[str, Any]:
    """What each series says about the effects on theta."""
    model, names = quadratic.model, laplace.names
    fixed = np.zeros((3, len(steps), len(model.series)))
    varying = [(place, step, step.effects) for place, step in enumerate(steps) if step.effects and not step.curve]
    variances = {
        name: np.vecdot(model.effect_designs[name] @ covariance, model.effect_designs[name])
        for name, covariance in laplace.covariances.items()
    }
    covariance = np.zeros((len(model.series), len(names), len(names)))
    for each in model.spec.effects:
        covariance += variances[each.name][:, None, None] * np.outer(*[np.isin(names, each.moves)] * 2)
    if varying:
        linearised = [quadratic.linearised(names, theta) for theta, _ in laplace.examples]
        information, score = (np.array(part) for part in zip(*linearised, strict=True))
        theta, population = np.swapaxes(laplace.examples, 0, 1)
    for place, step, effects in varying:
        own = names.index(step.parameter.name)
        known, slope = _marginal(information, score, covariance, theta - population, own)
        known = np.quantile(known, 0.3, axis=0)  # To centre too much is worse than too little.
        pull = known * _anchoring(model, laplace, step.parameter.name, known / (1 + known * covariance[:, own, own]))
        effect, level = (theta - population)[..., own].mean(0), population[..., own].mean(0)
        later = step.parameter.effects[[each.name for each in step.parameter.effects].index(effects.name) + 1 :]
        dilution = 1 + known * sum(variances[each.name] for each in later)
        fixed[:, place] = np.array([known, slope.mean(0) + known * effect + pull * level, pull]) / dilution
    return dict(zip(("fixed_information", "fixed_score", "fixed_pull"), fixed, strict=True))


def _marginal(
    information: np.ndarray, score: np.ndarray, covariance: np.ndarray, effects: np.ndarray, own: int
) -> tuple[np.ndarray, np.ndarray]:
    """One parameter's information and score in each series, with the effects on the others integrated out."""
    others = np.arange(score.shape[-1]) != own
    score = score + np.matvec(information, effects * others)
    cross, prior = information[..., own, others], covariance[:, others][..., others]
    among = information[..., others, :][..., others]
    lost = np.vecmat(cross, prior @ np.linalg.inv(np.eye(others.sum()) + among @ prior))
    known = information[..., own, own] - np.vecdot(lost, cross)
    return known.clip(0), score[..., own] - np.vecdot(lost, score[..., others])


def _anchoring(model: Model, laplace: Laplace, name: str, information: np.ndarray) -> np.ndarray:
    """How far the data fix each series' own value, and not just its distance from the population's.

    Where a slow rate trades off against a far asymptote, everyone's r moves together, and this is near 0. The family's
    own parameters trade off against no curve.
    """
    if name in model.family.parameters:
        return np.ones(len(information))
    X = model.population_designs[name]
    own = np.repeat(laplace.names, [len(values) for values in laplace.coefficients.values()]) == name
    prior = [prior.rough[1] ** -2 for prior in model.parameters[name].coefficient_priors]
    implied = np.linalg.inv(X.T * information @ X + np.diag(prior))
    actual = laplace.coefficient_covariance[np.ix_(own, own)]
    return (np.vecdot(X @ implied, X) / np.vecdot(X @ actual, X).clip(1e-300)).clip(0, 1)


def _centres(quadratic: Quadratic, laplace: Laplace, steps: list[Step], components: int) -> dict[str, Any]:
    """Coefficients of theta are centred on their estimates. For a curve's, the centre and scale are the prior's."""
    model, spec = quadratic.model, quadratic.model.spec
    centres, scales = {}, []
    for step in (step for step in steps if step.coefficients):
        name = step.parameter.name
        centre, scale = np.array([prior.rough for prior in step.parameter.coefficient_priors]).T
        if name not in laplace.names:
            centre, scale = np.array(quadratic.serial.estimates[name])[:, None]
        elif not step.curve:
            centre, scale = laplace.coefficients[name], np.ones(step.coefficients)
        centres[name] = centre
        scales.append(scale)
    values = spec.constants | {name: model.population_designs[name] @ centre for name, centre in centres.items()}
    sizes = np.zeros((len(model.series), len(spec.curved), components))
    for curve, name in enumerate(spec.curved):
        for place, component in enumerate(spec.trajectories[name].components):
            sizes[:, curve, place] = sum(weight * values.get(each, 0) for each, weight in component.coefficient.items())
    return {
        "theta_centre": np.reshape([values[name] for name in theta_of(spec)], (-1, len(sizes))).T,
        "size_centre": sizes.reshape(len(sizes), -1),
        "coefficient_centre": np.concatenate(list(centres.values())),
        "coefficient_scale": np.concatenate(scales),
    }


def _population(model: Model, laplace: Laplace, steps: list[Step]) -> dict[str, Any]:
    """Coefficients are decorrelated by their covariance, and SDs and correlations by their information."""
    owners = np.array([step.parameter.name for step in steps for _ in range(step.coefficients)])
    varying = [step.effects for step in steps if step.effects]
    count, sds = len(owners), sum(each.size for each in varying)
    size, links = (
        count + sum(each.size * (each.size + 1) // 2 for each in varying),
        math.comb(len(model.spec.linked), 2),
    )
    centre = np.zeros(size + links)
    mixing = np.diag(np.r_[np.ones(size), np.full(links, (5 + len(model.participants) / 4) ** -0.5)])
    centre[size:] = np.arctanh(priors.partial_correlations(laplace.links)) if links else ()
    places = np.flatnonzero(np.isin(owners, laplace.names))
    mixing[np.ix_(places, places)] = _coefficient_mixing(laplace, owners[places], theta_of(model.spec))
    first_sd, first_pair = count, count + sds
    for each in varying:
        pairs = each.size * (each.size - 1) // 2
        places = np.r_[first_sd : first_sd + each.size, first_pair : first_pair + pairs]
        centre[places], mixing[np.ix_(places, places)] = _covariance_coordinates(laplace, each)
        first_sd, first_pair = first_sd + each.size, first_pair + pairs
    return {
        "sd_scale": np.concatenate(
            [[], *(np.sqrt(np.diag(laplace.covariances[each.name])) / SD_BEND for each in varying)]
        ),
        "H": len(centre),
        "population_centre": centre,
        "population_mixing": mixing,
    }


def _coefficient_mixing(laplace: Laplace, owners: np.ndarray, theta: list[str]) -> np.ndarray:
    """Stan centres and scales a curve's coefficients, given all that comes before. Their correlations are left."""
    mixing, root = np.zeros_like(laplace.coefficient_covariance), np.linalg.cholesky(laplace.coefficient_covariance)
    fixed = np.ix_(*[np.isin(owners, theta)] * 2)
    mixing[fixed] = root[fixed]
    for name in set(owners) - set(theta):
        block = np.ix_(owners == name, owners == name)
        mixing[block] = root[block] / np.linalg.norm(root[block], axis=1, keepdims=True)
    return mixing


def _covariance_coordinates(laplace: Laplace, effects: Effects) -> tuple[np.ndarray, np.ndarray]:
    """The estimates of the unconstrained SDs and correlations, and the Cholesky factor of their rough covariance."""
    order, estimate, evidence = effects.size, laplace.covariances[effects.name], laplace.evidence[effects.name]
    sd = np.sqrt(np.diag(estimate))
    partial = priors.partial_correlations(estimate / np.outer(sd, sd))
    centre = np.r_[np.full(order, np.log(np.expm1(SD_BEND))), np.arctanh(partial)]
    nudged = centre + 1e-6 * np.eye(len(centre) + 1, len(centre))
    correlations = priors.correlation_root(np.tanh(nudged[:, order:]), order)
    root = (sd / SD_BEND * softplus(nudged[:, :order]))[..., None] * correlations
    covariances = root @ root.swapaxes(1, 2)
    turned = evidence.mean(0) @ (covariances[:-1] - covariances[-1]) / 1e-6
    information = (
        0.5 * len(evidence) * turned.reshape(len(centre), -1) @ turned.swapaxes(1, 2).reshape(len(centre), -1).T
    )
    prior = np.r_[np.full(order, 0.5), np.full(len(centre) - order, order + 2.0)]
    return centre, np.linalg.cholesky(np.linalg.inv((information + information.T) / 2 + np.diag(prior)))


def _own_mixing(model: Model, steps: list[Step]) -> dict[str, Any]:
    """Fluctuation and correlations tie a participant's effects together in ways that the steps do not know of."""
    groupings = [step.effects.grouping for step in steps if step.effects for _ in range(step.size)]
    sizes = np.array([*map(model.levels, groupings)], int)
    is_mixed = [name == PARTICIPANT and bool(model.fluctuates or model.spec.linked) for name in groupings]
    first = (1 + np.cumsum(sizes) - sizes)[np.flatnonzero(is_mixed)]
    return {"mixed": len(first), "own_mixing": np.eye(len(first)), "own_first": first}


def _link_guess(laplace: Laplace) -> dict[str, Any]:
    guess = np.zeros_like(laplace.overall)
    guess[:, 1:] = laplace.overall[:, 1:] @ np.linalg.inv(laplace.links[1:, 1:])
    return {"link_guess": guess}


def _link(quadratic: Quadratic, laplace: Laplace) -> dict[str, Any]:
    """Each series' curve at its mean time, in the outcome's units and on the link scale, if parameters enter that."""
    model, series, count = quadratic.model, quadratic.model.row_series, len(laplace.theta)
    if model.family.has_fixed_transform:
        return {"typical_outcome": np.zeros(count), "typical_link": np.zeros(count)}
    times = np.bincount(series, model.columns["curve time"], count) / np.bincount(series, minlength=count).clip(1)
    values, elapsed = laplace.values | quadratic.serial.stand_ins, model.series[["elapsed"]].to_numpy()
    at = prediction.point(model, values, times[:, None], elapsed)
    outcomes = np.maximum(model.family.inverse(at), 1.05 * at["least"])
    return {"typical_outcome": outcomes[:, 0], "typical_link": model.family.link(outcomes, at)[:, 0]}
