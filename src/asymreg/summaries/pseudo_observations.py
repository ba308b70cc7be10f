"""What each trial says of a parameter other than the location: its fitted value, plus the score over the information.

On the link scale these scatter about the parameter's true course, as outcomes do about the location's.
"""

from typing import NamedTuple

import numpy as np

from asymreg.definitions.families import LOCATION, Family, Point
from asymreg.inference.fit import Fit
from asymreg.model import likelihood
from asymreg.model.draws import Draws, thinned
from asymreg.summaries.bins import averaging_scale, bin_of, group_means, outcome

STEP, MOST_VALUES, LEAST_DRAWS, MOST_DRAWS, SIMULATED = 1e-4, 1_000_000, 8, 100, 50_000


class PseudoObservations(NamedTuple):
    """One for each row, on the link scale of the lead."""

    values: np.ndarray
    fitted: np.ndarray
    sd: np.ndarray


def pseudo_observations(fit: Fit) -> PseudoObservations:
    """Scores are averaged over draws, since residuals from one fitted curve are too small where data are few.

    The information is averaged over each condition's stretches of time, so no uninformative participant can dominate.
    """
    model = fit.model
    draws = thinned(fit.draws, int(np.clip(MOST_VALUES // len(model.rows), LEAST_DRAWS, MOST_DRAWS)))
    up, down = (
        np.concatenate([chunk.mean(1) for chunk in likelihood.pointwise(model, _raised(fit, draws, step))])
        for step in (STEP, -STEP)
    )
    at = likelihood.row_points(model, draws)
    cells = model.rows.groupby(["condition", bin_of(model.columns["time"])], observed=True).ngroup().to_numpy()
    pooled = group_means(cells, information(model.family, model.lead, at).mean(1))[cells]
    fitted = np.broadcast_to(at[model.lead], at[LOCATION].shape).mean(1)
    return PseudoObservations(fitted + (up - down) / (2 * STEP) / pooled, fitted, pooled**-0.5)


def _raised(fit: Fit, draws: Draws, step: float) -> Draws:
    """The draws with the lead's whole trajectory moved. A later phase moves with the one that it starts from."""
    model = fit.model
    return draws | {
        f"{name}_coefficient": draws[f"{name}_coefficient"] + step * model.parameters[name].population.constant
        for name in model.spec.linear(model.lead)
        if not model.settings.roles[name].is_difference
    }


def information(family: Family, name: str, at: Point) -> np.ndarray:
    """Fisher's, in one trial at each point. Unless the family states it, this is a simulated score's square."""
    shape = np.broadcast_shapes(*map(np.shape, at.values()))
    if name in family.information:
        return np.broadcast_to(family.expression(family.information[name])(at), shape)
    rng = np.random.default_rng(0)
    y = family.draw(at, rng.normal(size=shape), rng)
    with np.errstate(invalid="ignore"):
        up, down = (family.log_density(y, at | {name: at[name] + step}) for step in (STEP, -STEP))
    return np.nan_to_num((up - down) / (2 * STEP)) ** 2


def residual_sd(family: Family, name: str, at: Point) -> np.ndarray:
    """Of single observations of a parameter, on its link scale: for the location by draw, and else at their median."""
    if name == LOCATION:
        return family.sd(at)
    middle = {key: np.full(SIMULATED, np.median(value)) for key, value in at.items()}
    return information(family, name, middle).mean() ** -0.5


def observed(fit: Fit) -> tuple[str, np.ndarray]:
    """A parameter, and each row's reading of it on its averaging scale: the lead, or with no sound fit the location."""
    model = fit.model
    if model.lead == LOCATION or not fit.counts or model.settings.prior_only:
        return LOCATION, averaging_scale(model, outcome(model.rows))
    return model.lead, pseudo_observations(fit).values
