"""A quick estimate of every parameter, by Fisher scoring on the pseudo-trials with EM for the covariances."""

from dataclasses import dataclass, replace

import numpy as np

from asymreg.inference.working import Working
from asymreg.model import priors
from asymreg.model.draws import Draws, series_values, thinned
from asymreg.model.spec import CARRIES_TO, Model

ITERATIONS, EXAMPLES = 30, 20
CLEARLY = 3
"""The log mass by which a second mode must beat the first."""


@dataclass(frozen=True)
class Pilot:
    names: list[str]
    """The terms, but for the error distribution's third parameter. P is their number."""
    theta: np.ndarray
    """[series, P]"""
    coefficients: dict[str, np.ndarray]
    coefficient_covariance: np.ndarray
    """Of all the coefficients, in the order of `names`."""
    covariances: dict[str, np.ndarray]
    """Of the participants' effects on each term that has them."""
    evidence: dict[str, np.ndarray]
    """[participant, effect, effect]: the precision of each participant's estimates about the population's."""
    examples: tuple[tuple[np.ndarray, np.ndarray], ...]
    """Likely values of theta, each with the part of it that is the population's."""


def estimate(working: Working, names: list[str]) -> Pilot:
    """The better of two, where participants' levels may be their asymptotes or their departures from one asymptote.

    If the curve is far from settled, each is a mode, and chains seldom cross from one to the other.
    """
    model = working.model
    rivals = model.carries("a") and all(model.terms[name].Z.shape[1] for name in "ab")
    usual, mass = _climb(working, names, "b" if rivals else "")
    if rivals and model.curve.settles:
        other, other_mass = _climb(working, names, "a")
        return other if other_mass > mass + CLEARLY else usual
    return usual


def _climb(working: Working, names: list[str], small: str) -> tuple[Pilot, float]:
    """From a start at which the effects on `small` hardly vary. Gives Laplace's approximation to the log mass too."""
    model = working.model
    design, coefficient_places, effect_places = _stacked_design(model, names)
    people, slots = _slots(model)
    grouped = design[slots] * (slots >= 0)[..., None, None]
    flat = grouped.reshape(len(grouped), -1, design.shape[2])
    rough = [priors.rough_normal(prior) for name in names for prior in model.terms[name].coefficient_priors]
    (location, scale), count = np.array(rough).T, len(rough)

    beta, effects = location.copy(), np.zeros((len(slots), design.shape[2] - count))
    reach = np.ones(design.shape[2])
    for name, place in coefficient_places.items():
        if name in ("sigma", "sigma_b"):
            level = np.full(len(people), np.log(working.spread))
            beta[place] = np.linalg.lstsq(model.terms[name].X, level)[0]
        if name in ("a", "b") and model.family.has_sigma:
            reach[place] = reach[count:][effect_places.get(name, slice(0))] = np.inf
    guess = {name: np.exp(2 * priors.rough_normal(model.priors[f"sd_{name}"])[0]) for name in effect_places}
    if small:
        guess[small] /= {"a": 100, "b": 10}[small]
    covariances = {name: guess[name] * np.eye(model.terms[name].Z.shape[1]) for name in effect_places}

    for iteration in range(ITERATIONS):
        theta = design[..., :count] @ beta + np.matvec(design[..., count:], effects[people])
        information, score = working.linearised(names, theta)
        hessian = flat.swapaxes(1, 2) @ (information[slots] @ grouped).reshape(flat.shape)
        gradient = np.vecmat(score[slots].reshape(len(flat), -1), flat)
        precision = np.zeros((effects.shape[1],) * 2)
        for name, place in effect_places.items():
            precision[place, place] = np.linalg.inv(covariances[name])

        # Newton's step, with each participant's effects eliminated in turn.
        uncertainty = np.linalg.inv(hessian[:, count:, count:] + precision)
        own_step = np.matvec(uncertainty, gradient[:, count:] - effects @ precision)
        cross = hessian[:, :count, count:]
        response = uncertainty @ cross.swapaxes(1, 2)
        covariance = np.linalg.inv((hessian[:, :count, :count] - cross @ response).sum(0) + np.diag(scale**-2))
        step = covariance @ ((gradient[:, :count] - np.matvec(cross, own_step)).sum(0) - (beta - location) / scale**2)
        damping = 0.8 if iteration < ITERATIONS // 2 else 0.4
        beta += damping * step.clip(-reach[:count], reach[:count])
        effects += damping * (own_step - response @ step).clip(-reach[count:], reach[count:])

        squares = effects.T @ effects + (uncertainty + response @ covariance @ response.swapaxes(1, 2)).sum(0)
        for name, place in effect_places.items():
            own = squares[place, place]
            covariances[name] = (
                own + 2 * np.diag(np.diag(own)) / len(slots) + 0.1 * guess[name] * np.eye(len(own))
            ) / (len(slots) + 2)

    evidence = precision - precision @ uncertainty @ precision
    mass = working.log_likelihood({name: theta[:, [place]] for place, name in enumerate(names)})
    mass -= 0.5 * (np.sum(((beta - location) / scale) ** 2) + np.sum(effects @ precision * effects))
    mass += 0.5 * (np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(precision @ uncertainty)[1].sum())
    for name, own in covariances.items():  # The density of an SD, and not of its log, which has no peak at zero.
        log_sd = 0.5 * np.log(np.diag(own))
        mass += np.sum(priors.log_density(model.priors[f"sd_{name}"], log_sd) - log_sd)
    found = Pilot(
        names,
        theta,
        {name: beta[place] for name, place in coefficient_places.items()},
        (covariance + covariance.T) / 2,
        covariances,
        {name: evidence[:, place, place] for name, place in effect_places.items()},
        ((theta, design[..., :count] @ beta),),
    )
    return found, float(mass)


def refined(pilot: Pilot, model: Model, draws: Draws) -> Pilot:
    """Put the results of a short run of the sampler in place of the first estimates."""
    whole, population = (series_values(model, thinned(draws, 100), effects=effects) for effects in (True, False))
    theta, shared = (np.stack([values[name].T for name in pilot.names], axis=2) for values in (whole, population))
    coefficients = {name: draws[f"{name}_coefficient"] for name in pilot.names}
    stretch = np.concatenate([values.std(0) + 1e-300 for values in coefficients.values()])
    stretch = (stretch / np.sqrt(np.diag(pilot.coefficient_covariance))).clip(0.1, 10)
    sds = {name: draws[f"{name}_sd"].mean(0) for name in pilot.covariances}
    return replace(
        pilot,
        theta=np.median(theta, axis=0),
        coefficients={name: values.mean(0) for name, values in coefficients.items()},
        coefficient_covariance=pilot.coefficient_covariance * np.outer(stretch, stretch),
        covariances={name: draws[f"{name}_correlation"].mean(0) * np.outer(sd, sd) for name, sd in sds.items()},
        examples=tuple(zip(theta, shared, strict=True))[:: max(len(theta) // EXAMPLES, 1)],
    )


def _stacked_design(model: Model, names: list[str]) -> tuple[np.ndarray, dict[str, slice], dict[str, slice]]:
    """[series, P, coefficients + one participant's effects], and where each term's coefficients and effects lie."""
    terms = [model.terms[name] for name in names]
    coefficients = np.cumsum([0, *(term.X.shape[1] for term in terms)])
    effects = np.cumsum([0, *(term.Z.shape[1] for term in terms)])
    design = np.zeros((len(model.series), len(names), coefficients[-1] + effects[-1]))
    coefficient_places, effect_places = {}, {}
    for place, term in enumerate(terms):
        coefficient_places[term.name] = slice(*coefficients[place : place + 2])
        design[:, place, coefficient_places[term.name]] = term.X
        if term.Z.shape[1]:
            effect_places[term.name] = slice(*effects[place : place + 2])
            for moved in [term.name, CARRIES_TO[term.name]] if model.carries(term.name) else [term.name]:
                design[:, names.index(moved), coefficients[-1] :][:, effect_places[term.name]] = term.Z
    return design, coefficient_places, effect_places


def _slots(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Each series' participant, and each participant's series, padded with -1."""
    people = model.series["participant"].to_numpy()
    place = model.series.groupby("participant").cumcount().to_numpy()
    slots = np.full((people.max() + 1, place.max() + 1), -1)
    slots[people, place] = np.arange(len(people))
    return people, slots
