"""What became of the rows of the files, in all and over time."""

import numpy as np
import pandas as pd

from asymreg.comparison.dropping import REASON
from asymreg.model.model import Model
from asymreg.model.series import clock
from asymreg.summaries.bins import bin_of, segments
from asymreg.summaries.predictions import time_grid
from asymreg.summaries.schemas import SCHEMAS
from asymreg.trials import Trials

MOST_REASONS, SHARE_AT_EACH_END = 4, 0.1
MATTERS = 0.05
"""A change in accuracy or exclusions of this size, and of three standard errors, deserves a warning."""


def reasons(trials: Trials, model: Model) -> pd.Series:
    """Why each trial was excluded, counting those that the comparison dropped; empty for one that was analysed."""
    reason = trials.table["excluded"].copy()
    reason.iloc[np.delete(np.flatnonzero(reason == ""), model.rows.index)] = REASON
    return reason


def exclusions(trials: Trials, reason: pd.Series) -> pd.DataFrame:
    """Every row of the files, once. `share` is of the trials."""
    counts = reason.value_counts()
    rows = [("analysed", "", counts[""]), *(("excluded", why, count) for why, count in counts.drop("").items())]
    rows += [("not a trial", why, count) for why, count in trials.not_trials.items()]
    table = pd.DataFrame(rows, columns=["status", "reason", "rows"])
    return table.assign(share=(table["rows"] / len(reason)).where(table["status"] != "not a trial"))


def conditions(model: Model) -> pd.DataFrame:
    """How much data each condition has, in the order in which conditions are shown."""
    rows = model.rows.groupby("condition", observed=True)
    each = model.rows.groupby(["condition", "participant"], observed=True).size().groupby("condition", observed=True)
    table = pd.DataFrame(
        {
            "participants": each.size(),
            "rows": rows.size(),
            "least_rows": each.min(),
            "median_rows": each.median(),
            "times": rows["time"].nunique(),
            "first_time": rows["time"].min(),
            "last_time": rows["time"].max(),
        }
    )
    table = table.reset_index().astype({"condition": str})
    return table.assign(phase=model.conditions.iloc[:, 0].to_numpy()) if model.spec.histories else table


def breaks(model: Model) -> pd.DataFrame:
    """Where each phase or session lies on the study's own axis. Phases are laid end to end, in their usual order."""
    if not (model.spec.histories or model.spec.sessions):
        return SCHEMAS["breaks"].empty()
    lengths = pd.Series(
        {name: time_grid(model.rows.iloc[rows].assign(time=time))[-1] for name, rows, time in segments(model)}
    )
    opens = pd.Series(model.spec.sessions) if model.spec.sessions else lengths.cumsum() - lengths
    return pd.DataFrame({"opens": opens, "closes": opens + lengths}).rename_axis("name").reset_index()


def over_time(trials: Trials, reason: pd.Series, runs_on: bool = False) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The shares of trials excluded and correct in each stretch of time; and in the first and last tenth."""
    timed = trials.table["time"] >= 0
    time, reason = (clock(trials.table) if runs_on else trials.table["time"])[timed], reason[timed]
    commonest = list(reason[reason != ""].value_counts().index[:MOST_REASONS])
    marks = {("excluded", why): reason == why for why in commonest}
    if len(commonest) > 1:
        marks = {("excluded", ""): reason != ""} | marks
    if "correct" in trials.table:
        marks["accuracy", ""] = trials.table["correct"][timed]
    bins = bin_of(time.to_numpy())
    ends = time <= time.quantile(SHARE_AT_EACH_END), time >= time.quantile(1 - SHARE_AT_EACH_END)
    courses, changes = [], []
    for (kind, why), marked in marks.items():
        marked = marked.astype(float)
        course = pd.DataFrame({"time": time.groupby(bins).mean(), "share": marked.groupby(bins).mean()})
        courses.append(course.assign(kind=kind, reason=why, trials=marked.groupby(bins).count()))
        early, late = (marked[end] for end in ends)
        matters = abs(early.mean() - late.mean()) > max(MATTERS, 3 * np.hypot(early.sem(), late.sem()))
        changes.append((kind, why, early.mean(), late.mean(), matters))
    return (
        pd.concat(courses, ignore_index=True)[SCHEMAS["over_time"].names] if courses else SCHEMAS["over_time"].empty(),
        pd.DataFrame(changes, columns=SCHEMAS["early_and_late"].names),
    )
