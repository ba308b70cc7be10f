"""Predictive checks: do studies simulated from the fit look like the real one?"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from asymreg.definitions.families import LOCATION
from asymreg.summaries.bins import group_means, outcome_units, study_time
from asymreg.summaries.predictions import bands
from asymreg.summaries.replicates import Replicates
from asymreg.summaries.schemas import SCHEMAS

HISTOGRAM_BINS, SHARE_AT_EACH_END, FAR, STEP = 40, 0.2, 3, 8
MATTERS = {"spread": 0.15, "skew": 0.5, "outliers": 0.015, "autocorrelation": 0.15, "level": 0.15}
"""With many trials every model is detectably wrong. A check fails only if it also misses by this much."""
LEVEL, LEAST_GAP = 0.01, 0.05
"""A curve misfits if its residuals are this improbable, and beyond chance stray this many residual SDs from zero."""


def checks(replicates: Replicates) -> pd.DataFrame:
    """Statistics of the residuals, beside their range in the simulated studies."""
    model, time = replicates.model, study_time(replicates.model)
    low, high = np.quantile(time, [SHARE_AT_EACH_END, 1 - SHARE_AT_EACH_END])
    early, late = time <= low, time >= high
    owner = model.rows["trial"] if "trial" in model.rows else model.rows["participant"].cat.codes
    follows = np.flatnonzero(owner.diff().eq(0))
    series = model.rows.groupby(["participant", "condition"], observed=True).ngroup().to_numpy()
    # Where sigma varies, so would the residuals' size: put them all on one footing.
    scale = np.sqrt(group_means(series, (replicates.noise[:40] ** 2).mean(0)))[series] + 1e-30

    statistics: dict[str, Callable[[np.ndarray], float]] = {}
    if model.family.is_continuous:
        statistics["spread"] = lambda z: z[early].std() / z[late].std()
        statistics["skew"] = lambda z: np.mean(z * z * z) / np.mean(z * z) ** 1.5
        statistics["outliers"] = lambda z: np.mean(np.abs(z) > FAR)
    if LOCATION not in model.spec.changing:
        statistics["level"] = lambda z: z[early].mean() - z[late].mean()
    if len(follows):
        statistics["autocorrelation"] = lambda z: np.mean(z[follows] * z[follows - 1]) / np.mean(z * z)

    def measure(values: np.ndarray) -> list[float]:
        z = values / scale
        return [statistic(z) for statistic in statistics.values()]

    if not statistics:
        return SCHEMAS["checks"].empty()
    simulated = np.array([measure(noise) for noise in replicates.noise]).T
    # Residuals from the fitted curve are too small where data are few. Those from each draw's own curve are not.
    observed = np.median([measure(replicates.residuals - drift) for drift in replicates.drift[::STEP]], axis=0)
    table = pd.DataFrame({"name": list(statistics), "observed": observed} | bands(simulated))
    outside = (table["observed"] < table["low_97"]) | (table["observed"] > table["high_97"])
    matters = (table["observed"] - table["median"]).abs() > table["name"].map(MATTERS)
    return table.assign(misfit=outside & matters)[SCHEMAS["checks"].names]


def distribution(replicates: Replicates) -> pd.DataFrame:
    """The share of trials in each stretch of the outcome, observed and simulated."""
    model = replicates.model
    low, high = np.quantile(replicates.observed, [0.002, 0.998])
    bins = int(np.clip(np.sqrt(len(model.rows)), 5, HISTOGRAM_BINS))
    edges = np.linspace(low - 0.1 * (high - low), high + 0.1 * (high - low), bins + 1)

    def shares(values: np.ndarray) -> np.ndarray:
        return np.histogram(values, bins, (edges[0], edges[-1]))[0] / len(values)

    studies = zip(replicates.noise, replicates.drift, strict=True)
    simulated = np.array([shares(replicates.fitted + noise + drift) for noise, drift in studies]).T
    middles = outcome_units(model, (edges[1:] + edges[:-1]) / 2)
    return pd.DataFrame({"value": middles, "observed": shares(replicates.observed)} | bands(simulated))


def spread(replicates: Replicates) -> pd.DataFrame:
    """The residuals' SD in each stretch of time, observed and simulated."""
    bins = np.unique(replicates.bins, return_inverse=True)[1]
    simulated = np.sqrt([group_means(bins, noise**2) for noise in replicates.noise]).T
    observed = np.sqrt(group_means(bins, replicates.residuals**2 + (replicates.drift[::STEP] ** 2).mean(0)))
    time = group_means(bins, study_time(replicates.model))
    return pd.DataFrame({"time": time, "observed": observed} | bands(simulated))


def curve_misfit(binned: pd.DataFrame, replicates: Replicates) -> pd.DataFrame:
    """For each condition, whether the mean residuals stray from zero, and when and how far they stray most surely.

    `gap`, their size beyond chance, and `worst_gap` are in residual SDs. `worst_miss` is in the lead's own units.
    """
    rows, sd = [], replicates.residuals.std()
    for condition, own in binned[binned["se"] > 0].groupby("condition", sort=False):
        z = own["residual"] / own["se"]
        excess = np.average(own["residual"] ** 2 - own["se"] ** 2, weights=own["trials"])
        worst = own.loc[z.abs().idxmax()]
        place = (worst["time"], abs(worst["residual"]) / sd, worst["adjusted"] - worst["curve"])
        rows.append((condition, chdtrc(len(z), (z**2).sum()), np.sqrt(max(excess, 0)) / sd, *place))
    table = pd.DataFrame(rows, columns=["condition", "p", "gap", "worst_time", "worst_gap", "worst_miss"])
    return table.assign(misfit=(table["p"] < LEVEL / max(len(table), 1)) & (table["gap"] > LEAST_GAP))
