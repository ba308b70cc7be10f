"""A jump that everyone makes at one time, and that the model was not told of."""

import numpy as np
import pandas as pd

from asymreg.summaries.bins import group_means, outcome_units, segments
from asymreg.summaries.replicates import Replicates
from asymreg.summaries.schemas import SCHEMAS

SURE, MATTERS, MOST = 4.5, 0.12, 0.5
"""A step is named if it is so many standard errors and residual SDs. It may be this share of the change, or more."""
FEWEST_TIMES, MOST_TIMES, MARGIN = 24, 1500, 0.08
"""No step is sought within this share of the trials from either end."""
NEAR = 0.12
"""The share of the trials, on each side of a step, whose means bound its size."""
DECAYS = (100, 30, 10, 3)
"""Whatever exponentials of these rates for each span can describe, with a parabola, is no step."""


def steps(replicates: Replicates) -> pd.DataFrame:
    """The surest step in each phase or session, or else in the whole study, where there is one.

    Its standard error comes from the studies simulated from the fit, so slow fluctuation does not pass for a step.
    """
    found = [_surest(replicates, name, rows, time) for name, rows, time in segments(replicates.model)]
    rows = [row for row in found if row]
    return pd.DataFrame(rows, columns=SCHEMAS["steps"].names) if rows else SCHEMAS["steps"].empty()


def _surest(replicates: Replicates, name: str, rows: np.ndarray, time: np.ndarray) -> tuple[object, ...] | None:
    firsts = np.unique(time)
    if len(firsts) < FEWEST_TIMES:
        return None
    firsts = firsts[:: -(-len(firsts) // MOST_TIMES)]
    cell = np.searchsorted(firsts, time, "right") - 1
    counts, x = np.bincount(cell), (firsts - firsts[0]) / np.ptp(firsts)
    root = np.sqrt(counts)[:, None]
    smooth = np.linalg.qr(root * np.c_[np.vander(x, 3), np.exp(-np.outer(x, DECAYS))]).Q
    (places,) = np.nonzero(np.abs((np.cumsum(counts) - counts) / len(time) - 0.5) < 0.5 - MARGIN)
    if not len(places):
        return None
    shapes = root * (np.arange(len(x))[:, None] >= places)
    shapes -= smooth @ (smooth.T @ shapes)
    lengths = np.linalg.norm(shapes, axis=0).clip(1e-9)
    real, simulated = (
        group_means(cell, values[..., rows]) @ (root * shapes / lengths)
        for values in (replicates.residuals, replicates.noise)
    )
    best, sd = np.abs(real).argmax(), replicates.residuals[rows].std()
    size, z = real[best] / lengths[best], real[best] / max(simulated.std(), sd)
    course, share = group_means(cell, replicates.observed[rows]), np.cumsum(counts) / len(time)
    # The smooth curves can bend against a step, and so enlarge it. The plain means on either side cannot.
    place = places[best]
    sides = (
        slice(np.searchsorted(share, share[place - 1] - NEAR), place),
        slice(place, np.searchsorted(share, share[place] + NEAR)),
    )
    plain = np.diff([np.average(course[own], weights=counts[own]) for own in sides])[0]
    size = float(np.median([0, size, plain]))
    if abs(z) < SURE or abs(size) < MATTERS * sd:
        return None
    early, late = (np.average(course[own], weights=counts[own]) for own in (slice(places[0]), slice(places[-1], None)))
    middle = replicates.observed[rows].mean() + np.array([-0.5, 0.5]) * size
    before, after = outcome_units(replicates.model, middle, replicates.parameter)
    is_most = size * (late - early) > 0 and abs(size) >= MOST * abs(late - early)
    return name, float(firsts[place]), float(after - before), float(size / sd), float(z), bool(is_most)
