"""Whether the kept trials can answer the question."""

import math

import pandas as pd

from asymreg.config.data import Data
from asymreg.errors import DataError
from asymreg.reading.names import CLOCK, listed, natural
from asymreg.reading.typed import MEASUREMENT, limit_conditions
from asymreg.trials import COVARIATE, FACTOR


def check_design(table: pd.DataFrame, wanted: pd.Series, data: Data, notes: list[str]) -> None:
    """`wanted` marks the trials that the user did not set aside by their labels."""
    kept = table[table["excluded"] == ""]
    if kept.empty:
        raise DataError(f"Every trial is excluded ({_reasons(table)}). Check `keep`, and the units of `range`.")
    conditions = kept["condition"].unique()
    limit_conditions(len(conditions), data.factors)
    lost = table[wanted & table["condition"].notna() & ~table["condition"].isin(conditions)]
    if not lost.empty:
        raise DataError(
            f"Empty condition: every trial of {listed(sorted(lost['condition'].unique(), key=natural))} is excluded "
            f"({_reasons(lost)}). Loosen the exclusions, or use `keep` to name the levels that you want."
        )
    if kept["y"].nunique() == 1:
        raise DataError(
            f"The outcome '{data.outcome}' never varies: it is {kept['y'].iloc[0]:g} in every kept trial. "
            "Check the column, `keep` and `range`."
        )
    if kept["time"].nunique() == 1:
        cause = f"'{data.time}' has one value" if data.time else "each participant or block has one trial"
        raise DataError(f"Time never varies: {cause}. Check `time`, `participant` and `block`.")
    if kept.groupby("participant", observed=True)["time"].nunique().max() == 1:
        raise DataError("Time never varies within a participant. Check `time` and `participant`.")
    times = kept.groupby("condition", observed=True)["time"].nunique()
    if (times == 1).any():
        raise DataError(
            f"Time never varies in the condition {listed(times.index[times == 1])}, so it has no curve. "
            f"Check `by`, or leave the condition out with `keep`. {MEASUREMENT}"
        )
    for name in data.covariates:
        if kept[COVARIATE + name].nunique() == 1:
            raise DataError(f"The covariate '{name}' never varies in the kept trials. Remove it.")
    for column in ("participant", "condition"):
        if gone := table[column].cat.categories.difference(kept[column].unique(), sort=False).tolist():
            notes.append(f"No trial was kept for {column}{'s' * (len(gone) > 1)} {listed(gone)}.")
    if (cells := math.prod(kept[FACTOR + name].nunique() for name in data.factors)) > len(conditions):
        notes.append(f"Only {len(conditions)} of the {cells} combinations of {listed(data.factors)} have trials.")


def _reasons(table: pd.DataFrame) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in table["excluded"].value_counts().head(5).items())


def refuse_clock(kept: pd.DataFrame, data: Data) -> None:
    """The curve starts at time 0, so a time that starts long before the trials makes its start meaningless."""
    if data.time is None:
        return
    times = kept.groupby("participant", observed=True)["time"].agg(["min", "max"])
    first, span = times["min"].median(), (times["max"] - times["min"]).median()
    unset = data.time_origin is None
    if (span > 0 and first > span * (3 if unset else 100)) or (unset and CLOCK.fullmatch(data.time)):
        raise DataError(
            f"'{data.time}' looks like a clock, not time in the task: a typical participant's trials run from "
            f"{first:.10g} to {first + span:.10g}, and the curve starts at 0. Leave out `time` to count trials, "
            "subtract each participant's start, or set `time_origin` to the value at which the task starts."
        )
