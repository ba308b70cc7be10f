"""Who left before the end. The late part of a curve rests on the others, who may not be like them."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from asymreg import text
from asymreg.inference.fit import Fit
from asymreg.model.model import Model
from asymreg.summaries import ends
from asymreg.summaries.bins import averaging_scale, bin_of, group_means, outcome, outcome_units, study_time
from asymreg.summaries.evidence import BAND
from asymreg.trials import Trials

STAYED = 0.8
"""Someone stayed if they got through this share of the time that their conditions last."""
MANY, FEWEST = 0.1, 2
"""The answer speaks of leavers if they are this share of some condition's participants, and this many."""
LEVEL, BINS = 0.01, 100
LATE_SHARE, RISING, FILLED = 0.125, 0.9, 0.5
"""The limits of `runs_through_the_session`."""


def attrition(trials: Trials, fit: Fit) -> dict[str, object]:
    """Columns of the table `about`, if many left. `attrition` is the finding, in a sentence."""
    model = fit.model
    if not fit.counts or model.settings.prior_only or "trial" in model.rows:
        return {}
    rows = ends.run_on(model, model.rows.assign(time=study_time(model)))
    last = rows.groupby("participant", observed=True)["time"].max()
    present = pd.crosstab(rows["participant"], rows["condition"]).loc[last.index] > 0
    left = last < _needed(rows, present)
    leavers = present[left].sum()
    if not ((leavers >= FEWEST) & (leavers >= MANY * present.sum())).any():
        return {}
    if not runs_through_the_session(rows.assign(row=trials.kept["row"])):
        return {}
    theirs, others, differed = _before_leaving(model, rows, last[left])
    whose = "describes those who stayed" + ", and the others differed before they left" * differed
    stayed = int((~left).sum())
    return {
        "attrition": f"The answer {whose}: {stayed:,} of {text.count(len(last), 'participant')} reach the end.",
        "stayed": stayed,
        "left_at": last[left].median(),
        "leavers_level": theirs,
        "stayers_level": others,
        "leavers_differed": differed,
    }


def _needed(rows: pd.DataFrame, present: pd.DataFrame) -> pd.Series:
    """How far each participant must get. Groups may differ in length, and conditions may come in any order."""
    first = rows["time"].min()
    lengths = pd.Series(
        {name: ends.last_time(rows[rows["participant"].isin(own.index[own])]) for name, own in present.items()}
    )
    return first + STAYED * ((present * lengths).where(present).min(axis=1) - first)


def runs_through_the_session(rows: pd.DataFrame) -> bool:
    """Whether time is a count or a clock. Nobody leaves a measured quantity, such as a latency.

    A count or a clock stops short, where a measure thins out: the last quarter of a participant's range holds a fair
    share of their rows. It also rises with the rows of the file or, if those are shuffled, fills a grid that all share.
    """
    time, person = rows["time"], rows["participant"]
    each = time.groupby(person, observed=True)
    late = time >= 0.25 * each.transform("min") + 0.75 * each.transform("max")
    in_order = rows.sort_values("time", kind="stable")
    steps = in_order.groupby([name for name in ("participant", "condition", "block") if name in rows], observed=True)
    filled = each.nunique() / np.searchsorted(np.unique(time), each.max(), "right")
    is_ordered = (steps["row"].diff().dropna() > 0).mean() >= RISING or filled.median() >= FILLED
    return bool(is_ordered and late.groupby(person, observed=True).mean().median() >= LATE_SHARE)


def _before_leaving(model: Model, rows: pd.DataFrame, left_at: pd.Series) -> tuple[float, float, bool]:
    """Leavers' average outcome in the second half of their stay, the others' at those times, and whether they differ.

    Welch's test over participants compares the two. It uses no fitted curve, which would assume that they are alike.
    """
    y, time = averaging_scale(model, outcome(rows)), rows["time"].to_numpy()
    person = rows["participant"].cat.codes.to_numpy()
    leaves = rows["participant"].isin(left_at.index).to_numpy()
    usual = np.empty(len(rows))
    for own in rows.groupby("condition", observed=True).indices.values():
        others = own[~leaves[own]]
        bins = np.unique(bin_of(time[others], most=BINS), return_inverse=True)[1]
        usual[own] = np.interp(time[own], *group_means(bins, np.array([time[others], y[others]])))

    stops = rows.groupby("participant", observed=True)["time"].transform("max").to_numpy()
    recent = leaves & (time >= (time.min() + stops) / 2)
    weight = recent / np.bincount(person, recent).clip(1)[person]
    grid, place = np.unique(time[recent], return_inverse=True)
    weight[~leaves] = np.interp(time[~leaves], grid, np.bincount(place, weight[recent]), left=0, right=0)
    total, is_leaver = np.bincount(person, weight), np.bincount(person, leaves) > 0
    gaps = np.bincount(person, weight * (y - usual)) / total.clip(1e-300)
    groups = [gaps[(total > 0) & chosen] for chosen in (is_leaver, ~is_leaver)]
    if min(map(len, groups)) < FEWEST:
        return np.nan, np.nan, False
    means = np.array([group.mean() for group in groups])
    theirs, others = outcome_units(model, np.average(usual[recent], weights=weight[recent]) + means)
    matters = abs(means[0] - means[1]) > BAND * (y - usual)[~leaves].std()
    return theirs, others, bool(matters and _welch_p(*groups) < LEVEL)


def _welch_p(one: np.ndarray, other: np.ndarray) -> float:
    """Two-sided. scipy.stats is slow to import, and warns where the values are all alike."""
    sizes = np.array([len(one), len(other)])
    variances = np.array([one.var(ddof=1), other.var(ddof=1)]) / sizes + 1e-300
    freedom = 1 / ((variances / variances.sum()) ** 2 / (sizes - 1)).sum()
    return float(2 * stdtr(freedom, -abs(one.mean() - other.mean()) / np.sqrt(variances.sum())))
