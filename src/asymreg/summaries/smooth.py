"""The smooth rival: each condition's population curve as a spline, which assumes no form and so can turn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from asymreg.definitions.expressions import inverse_logit
from asymreg.definitions.families import LOCATION, Family, Point
from asymreg.inference.fit import Fit
from asymreg.model import likelihood, prediction
from asymreg.summaries import spline
from asymreg.summaries.ends import last_time
from asymreg.summaries.intervals import WIDE
from asymreg.summaries.pseudo_observations import pseudo_observations
from asymreg.trials import GROUP, is_nested, named

POINTS = 101
FEWEST_UNITS = 8
"""The spread among fewer participants is too uncertain to show even a plain turn."""
LEAST_SHARE = 0.005
"""A smoothed probability is kept this far from 0 and 1, so that its log odds are finite."""


@dataclass(frozen=True)
class Rival:
    """One condition's rows, on the link scale or, for successes, as shares."""

    family: Family
    at: Point
    """What the family needs to give the outcome's units."""
    time: np.ndarray
    y: np.ndarray
    """Outcomes less what items, trial-level covariates and sessions add, or another parameter's pseudo-observations."""
    fitted: np.ndarray
    """The model's curve for each row's own participant."""
    group: np.ndarray
    unit: np.ndarray
    last: float
    """The time of the last trial. The few rows that lie beyond it are counted at it."""

    @property
    def varies(self) -> bool:
        return bool(self.last > self.time.min())

    def spline(self, residuals: bool = False) -> spline.Spline:
        return spline.fit(self.time, self.y - residuals * self.fitted, self.group, self.unit)

    def latent(self, values: np.ndarray) -> np.ndarray:
        """Values of the spline on the scale where changes are measured: log odds, for successes."""
        return values if self.family.is_continuous else logit(np.clip(values, LEAST_SHARE, 1 - LEAST_SHARE))


def rivals(fit: Fit) -> Iterator[Rival]:
    """One for each condition, in order."""
    model, family, columns = fit.model, fit.model.family, fit.model.columns
    centre = {name: values.mean(0, keepdims=True) for name, values in fit.draws.items()}
    shifts = ["slope", *(f"{name}_effect" for name in model.spec.trial_groupings)]
    shifts += [f"{name}_{part}" for name in ("session_shift", "warm_up") for part in ("coefficient", "effect")]
    bare = {name: values * (name not in shifts) for name, values in centre.items()}
    whole, own = likelihood.row_points(model, centre), likelihood.row_points(model, bare)
    if model.lead != LOCATION:
        y, fitted, _ = np.array(pseudo_observations(fit))[..., None]
    elif family.is_continuous:
        fitted, y = own[LOCATION], family.link(columns["y"][:, None], whole) - (whole[LOCATION] - own[LOCATION])
    else:
        fitted = family.inverse(own)
        y = (columns["y"] / columns["attempts"])[:, None] - (family.inverse(whole) - fitted)
    at = {name: np.mean(value) for name, value in own.items()}
    rows = model.rows.reset_index(drop=True)
    levels = [name for name in ("participant", "block", "session") if name in rows]
    groups = rows.groupby(levels, observed=True).ngroup().to_numpy()
    for _, part in rows.groupby("condition", observed=True):
        time, last, place = part["time"].to_numpy(float), last_time(part), part.index.to_numpy()
        yield Rival(family, at, time.clip(max=last), y[place, 0], fitted[place, 0], groups[place], _units(part), last)


def _units(rows: pd.DataFrame) -> np.ndarray:
    """What counts as independent: labs or the like, participants, or whole trials. Failing all, rows are one series.

    A grouping must hold its participants whole, and the coarsest with enough levels is taken.
    """
    nests = [GROUP + name for name in named(rows, GROUP) if is_nested(rows, GROUP + name)]
    for name in (*sorted(nests, key=lambda name: rows[name].nunique()), "participant", "trial"):
        if name in rows and rows[name].nunique() >= FEWEST_UNITS:
            return pd.factorize(rows[name])[0]
    return np.zeros(len(rows), int)


def smooth_curves(fit: Fit) -> pd.DataFrame:
    """The participants' average curve in its own units, with a pointwise 97% interval.

    The average is taken on the link scale (a geometric mean, for a lognormal), or for successes as a share. A
    condition whose time never varies has no rows.
    """
    tables = [pd.DataFrame({"condition": pd.Series(dtype=str), "time": [], "median": [], "low": [], "high": []})]
    for name, rival in zip(fit.model.conditions.index, rivals(fit), strict=True):
        if not rival.varies:
            continue
        time = rival.time.min() + np.ptp(rival.time) * np.linspace(0, 1, POINTS) ** 1.5
        value, half = rival.spline().band(time, WIDE)
        sides = np.array([[0], [-1], [1]])
        if rival.family.is_continuous:
            with np.errstate(over="ignore"):
                median, low, high = prediction.in_own_units(
                    fit.model, rival.at | {fit.model.lead: value + sides * half}
                )
        else:
            odds = rival.latent(value)
            median, low, high = inverse_logit(odds + sides * half / (inverse_logit(odds) * inverse_logit(-odds)))
        tables.append(pd.DataFrame({"condition": name, "time": time, "median": median, "low": low, "high": high}))
    return pd.concat(tables, ignore_index=True)
