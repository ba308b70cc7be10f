"""Bias and coverage, from a table with a row for each interval."""

import math

import numpy as np
import pandas as pd

from asymreg.studies.shares import share

LEAST_COVERAGE = 0.93
"""Intervals are at fault if they cover less often than this, beyond Monte Carlo error."""


def summarise(intervals: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """For each group, one row over `all` the numbers given, and one over those presented as `sound`."""
    rows = [
        dict(zip(by, key, strict=True)) | {"among": among, "possible": len(group)} | _accuracy(group[chosen])
        for key, group in intervals.dropna(subset="truth").groupby(by, sort=False)
        for among, chosen in (("all", group["estimate"].notna()), ("sound", group["sound"]))
    ]
    return pd.DataFrame(rows)


def _accuracy(rows: pd.DataFrame) -> dict[str, float]:
    """Bias is the mean error of the estimate. Half-lives are on the log scale, as their intervals are."""
    studies = rows.groupby(["kind", "number"]).ngroup()
    covered = share(rows["truth"].between(rows["low"], rows["high"]), studies)
    values = rows[["truth", "estimate", "low", "high"]].copy()
    in_logs = rows["quantity"].str.startswith("half_life")
    values[in_logs] = np.log(values[in_logs])
    error, count = values["estimate"] - values["truth"], studies.nunique()
    totals = (error - error.mean()).groupby(studies).sum()
    return covered | {
        "short": covered["high"] < LEAST_COVERAGE,
        "bias": error.mean(),
        "bias_se": math.sqrt(count * totals.var()) / len(rows) if count > 1 else math.nan,
        "rmse": math.sqrt((error**2).mean()),
        "width": (values["high"] - values["low"]).median(),
    }


def false_positives(intervals: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """How often the interval of a contrast that is truly null excludes it, among all the intervals given."""
    nulls = intervals[intervals["is_null"]].dropna(subset="estimate")
    return pd.DataFrame(
        dict(zip(by, key, strict=True)) | share(~group["truth"].between(group["low"], group["high"]))
        for key, group in nulls.groupby(by, sort=False)
    )
