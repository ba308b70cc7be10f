"""A normal approximation to the posterior, by Fisher scoring with EM for the covariances of the effects."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from asymreg.definitions import names as naming
from asymreg.definitions.families import LOCATION
from asymreg.inference.layout import Layout
from asymreg.inference.quadratic import Quadratic, values_of
from asymreg.inference.steps import steps_of
from asymreg.model import priors
from asymreg.model.draws import LINKS, Draws, Values, overall_effects, series_values, thinned
from asymreg.model.model import Model

ITERATIONS, EXAMPLES, MOST_HALVINGS = 30, 20, 5
CLEARLY = 3
"""The log mass by which a second mode must beat the first."""


@dataclass(frozen=True)
class Laplace:
    names: list[str]
    """The parameters in the order of their steps, but for those of the errors. P is their number."""
    theta: np.ndarray
    """[series, P]"""
    coefficients: dict[str, np.ndarray]
    coefficient_covariance: np.ndarray
    """Of all the coefficients, in the order of `names`."""
    covariances: dict[str, np.ndarray]
    """Of each set of effects."""
    evidence: dict[str, np.ndarray]
    """[level, effect, effect]: the precision of each level's estimates about the population's."""
    examples: tuple[tuple[np.ndarray, np.ndarray], ...]
    """Likely values of theta, each with the part of it that is the population's."""
    log_mass: float
    """Of the posterior about this mode, up to a constant."""
    links: np.ndarray
    """The correlations of participants' overall effects. The mode is found without them."""
    values: Values
    """Of each series, as [series, 1]."""
    overall: np.ndarray
    """[participant, linked set]: estimates of those overall effects, in SDs."""


class _Step(NamedTuple):
    """Newton's, with the covariances that come of the same algebra."""

    shared: np.ndarray
    own: np.ndarray
    shared_covariance: np.ndarray
    own_covariance: np.ndarray
    """Of each participant's effects, given `shared`."""
    response: np.ndarray
    """How they fall as that rises."""


def approximate(quadratic: Quadratic) -> Laplace:
    """The better of two, where participants' levels may be their asymptotes or their departures from one asymptote.

    If the curve is far from settled, each is a mode, and chains seldom cross from one to the other.
    """
    model = quadratic.model
    names = [step.parameter.name for step in steps_of(model.spec) if step.coefficients]
    names = [name for name in names if name not in quadratic.serial.estimates]
    layout = Layout.of(model, names)
    level, start = naming.asymptote(LOCATION), naming.start(LOCATION)
    rivals = {level, start} <= layout.effects.keys() and model.spec.carries(level)
    usual = _climb(quadratic, names, layout, _both(start, 0.1) if rivals else {})
    if rivals and model.curve.settles:
        other = _climb(quadratic, names, layout, _both(level, 0.01))
        return other if other.log_mass > usual.log_mass + CLEARLY else usual
    return usual


def _both(name: str, factor: float) -> dict[str, float]:
    return dict.fromkeys((name, f"{name}_{naming.SHARED}"), factor)


def _climb(quadratic: Quadratic, names: list[str], layout: Layout, shrunk: dict[str, float]) -> Laplace:
    """`shrunk` has factors for the first guesses at some effects' variances."""
    model = quadratic.model
    location, scale = np.array([prior.rough for name in names for prior in model.parameters[name].coefficient_priors]).T
    count, rest = len(location), np.zeros(layout.size - len(location))
    centre, own = np.r_[location, rest], np.zeros((len(layout.slots), layout.own_size))
    shared, reach, own_reach = _start(quadratic, layout, centre)
    guess = {
        each.name: np.exp(2 * model.priors[f"sd_{each.name}"].rough[0]) * shrunk.get(each.name, 1)
        for each in model.spec.effects
    }
    covariances = {each.name: guess[each.name] * np.eye(each.size) for each in model.spec.effects}

    def log_posterior(shared: np.ndarray, own: np.ndarray) -> float:
        """Given the covariances, up to a constant."""
        penalty = (shared - centre) @ precision @ (shared - centre) + np.sum(own @ own_precision * own)
        with np.errstate(all="ignore"):
            return quadratic.log_likelihood(values_of(model, names, layout.theta(shared, own))) - 0.5 * penalty

    for iteration in range(ITERATIONS):
        precision, own_precision = np.diag(np.r_[scale**-2, rest + 1]), np.zeros((layout.own_size,) * 2)
        for name, place in layout.effects.items():
            own_precision[place, place] = np.linalg.inv(covariances[name])
        for name, places in layout.groups.items():
            precision[places[:, :, None], places[:, None, :]] = np.linalg.inv(covariances[name])
        slopes = quadratic.linearised(names, layout.theta(shared, own))
        step = _newton(layout, *slopes, precision, own_precision, shared - centre, own)
        damping, here = 0.8 if iteration < ITERATIONS // 2 else 0.4, log_posterior(shared, own)
        moves = step.shared.clip(-reach, reach), step.own.clip(-own_reach, own_reach)
        for _ in range(MOST_HALVINGS):  # Far from the mode, a step can overshoot.
            if log_posterior(shared + damping * moves[0], own + damping * moves[1]) > here - 0.1 * len(model.rows):
                shared, own = shared + damping * moves[0], own + damping * moves[1]
                break
            damping /= 2

        met = step.shared_covariance[layout.met[:, :, None], layout.met[:, None, :]]
        spread = step.own_covariance + step.response @ met @ step.response.swapaxes(1, 2)
        found = {name: (own[:, place], spread[:, place, place]) for name, place in layout.effects.items()}
        for name, places in layout.groups.items():
            found[name] = shared[places], step.shared_covariance[places[:, :, None], places[:, None, :]]
        covariances = {name: _covariance(*found[name], guess[name]) for name in covariances}

    evidence = own_precision - own_precision @ step.own_covariance @ own_precision
    evidences = {name: evidence[:, place, place] for name, place in layout.effects.items()}
    for name, places in layout.groups.items():
        prior = precision[np.ix_(places[0], places[0])]
        evidences[name] = prior - prior @ found[name][1] @ prior
    mass = log_posterior(shared, own) + 0.5 * np.linalg.slogdet(precision @ step.shared_covariance)[1]
    mass += 0.5 * np.linalg.slogdet(own_precision @ step.own_covariance)[1].sum()
    for name, each in covariances.items():  # The density of an SD, and not of its log, which has no peak at zero.
        log_sd = 0.5 * np.log(np.diag(each))
        mass += np.sum(priors.log_density(model.priors[f"sd_{name}"], log_sd) - log_sd)
    theta, covariance = layout.theta(shared, own), step.shared_covariance[:count, :count]
    return Laplace(
        names,
        theta,
        {name: shared[place] for name, place in layout.coefficients.items()},
        (covariance + covariance.T) / 2,
        covariances,
        evidences,
        ((theta, layout.theta(np.r_[shared[:count], rest], 0 * own)),),
        float(mass),
        np.eye(len(model.spec.linked)),
        values_of(model, names, theta),
        np.zeros((len(model.participants), len(model.spec.linked))),
    )


def _start(quadratic: Quadratic, layout: Layout, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The priors' centre, but with any scale of the noise at the data's; and the longest steps that are safe."""
    model, shared = quadratic.model, centre.copy()
    free = model.spec.linear(LOCATION) if model.family.is_continuous else []
    longest = {name: np.inf if name in free else quadratic.units[name] for name in model.parameters}
    reach, own_reach = np.ones(layout.size), np.ones(layout.own_size)
    scales = model.family.scales
    for name, place in layout.coefficients.items():
        reach[place] = longest[name]
        if model.settings.roles[name].of in scales and model.settings.roles[name].part in ("level", "start"):
            shared[place] = np.log(quadratic.spread / len(scales) ** 0.5) * model.parameters[name].population.constant
    for each in model.spec.effects:
        if each.name in layout.effects:
            own_reach[layout.effects[each.name]] = longest[each.moves[0]]
        else:
            reach[layout.groups[each.name]] = longest[each.moves[0]]
    return shared, reach, own_reach


def _newton(
    layout: Layout,
    information: np.ndarray,
    score: np.ndarray,
    precision: np.ndarray,
    own_precision: np.ndarray,
    offset: np.ndarray,
    own: np.ndarray,
) -> _Step:
    """Each participant's effects are eliminated in turn. `offset` is `shared` less its priors' centre."""
    slots, count = layout.slots, layout.met.shape[1]
    grouped = layout.design[slots] * (slots >= 0)[..., None, None]
    flat = grouped.reshape(len(grouped), -1, grouped.shape[-1])
    hessian = flat.swapaxes(1, 2) @ (information[slots] @ grouped).reshape(flat.shape)
    gradient = np.vecmat(score[slots].reshape(len(flat), -1), flat)

    own_covariance = np.linalg.inv(hessian[:, count:, count:] + own_precision)
    alone, cross = np.matvec(own_covariance, gradient[:, count:] - own @ own_precision), hessian[:, :count, count:]
    response = own_covariance @ cross.swapaxes(1, 2)
    covariance = np.linalg.inv(layout.gathered(hessian[:, :count, :count] - cross @ response) + precision)
    step = covariance @ (layout.gathered(gradient[:, :count] - np.matvec(cross, alone)) - precision @ offset)
    return _Step(step, alone - np.matvec(response, step[layout.met]), covariance, own_covariance, response)


def _covariance(effects: np.ndarray, uncertainty: np.ndarray, guess: float) -> np.ndarray:
    """EM's update, drawn a little towards independence and towards the first guess."""
    squares, levels = effects.T @ effects + uncertainty.sum(0), len(effects)
    return (squares + 2 * np.diag(np.diag(squares)) / levels + 0.1 * guess * np.eye(len(squares))) / (levels + 2)


def refined(laplace: Laplace, model: Model, draws: Draws) -> Laplace:
    """Put the results of a short run of the sampler in place of the first estimates."""
    whole, population = (series_values(model, thinned(draws, 100), effects=effects) for effects in (True, False))
    theta, shared = (np.stack([values[name].T for name in laplace.names], axis=2) for values in (whole, population))
    coefficients = {name: draws[f"{name}_coefficient"] for name in laplace.names}
    stretch = np.concatenate([values.std(0) + 1e-300 for values in coefficients.values()])
    stretch = (stretch / np.sqrt(np.diag(laplace.coefficient_covariance))).clip(0.1, 10)
    sds = {name: draws[f"{name}_sd"].mean(0) for name in laplace.covariances}
    middle = np.median(theta, axis=0)
    return replace(
        laplace,
        theta=middle,
        values=values_of(model, laplace.names, middle),
        overall=overall_effects(model, draws).mean(0) if model.spec.linked else laplace.overall,
        coefficients={name: values.mean(0) for name, values in coefficients.items()},
        coefficient_covariance=laplace.coefficient_covariance * np.outer(stretch, stretch),
        covariances={name: draws[f"{name}_correlation"].mean(0) * np.outer(sd, sd) for name, sd in sds.items()},
        links=draws[LINKS].mean(0) if model.spec.linked else laplace.links,
        examples=tuple(zip(theta, shared, strict=True))[:: max(len(theta) // EXAMPLES, 1)],
    )
