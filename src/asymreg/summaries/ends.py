"""Where the data begin and end. With a partial reset, a point on the curve has a block as well as a time."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from asymreg.model import prediction
from asymreg.model.draws import Values
from asymreg.model.model import Model


class Moment(NamedTuple):
    time: float
    elapsed: float = 0.0
    """The time in earlier blocks."""


def last_time(rows: pd.DataFrame) -> float:
    """Where these rows end, for all but a few: the median participant's last time, or the 95th percentile if later."""
    times = rows["time"]
    return float(max(times.groupby(rows["participant"], observed=True).max().median(), times.quantile(0.95)))


def of_conditions(model: Model) -> np.ndarray:
    """Each condition's `last_time`."""
    return np.array([last_time(rows) for _, rows in model.rows.groupby("condition", observed=True)])


def elapsed(model: Model, rows: pd.DataFrame) -> np.ndarray:
    """Each row's time in earlier blocks, as far as the curve remembers it."""
    return rows["elapsed"].to_numpy(float) if model.resets else np.zeros(len(rows))


def run_on(model: Model, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, with time running on through the blocks if the curve does."""
    return rows.assign(time=rows["time"] + elapsed(model, rows))


def first(model: Model, rows: pd.DataFrame) -> Moment:
    """That of the first row or, where the start is fixed, time 0."""
    return _at(model, rows, run_on(model, rows)["time"].min()) if model.estimates_start else Moment(0.0)


def last(model: Model, rows: pd.DataFrame) -> Moment:
    """`last_time`, in the last block."""
    return _at(model, rows, last_time(run_on(model, rows)))


def furthest(model: Model, rows: pd.DataFrame, values: Values) -> Moment:
    """Where the curve has come furthest: at the end or, if the last block is short, perhaps at that of a whole one."""
    rivals = last(model, rows), last(model, rows[rows["time"] >= last_time(rows)])
    if not model.resets:
        return rivals[0]
    return min(rivals, key=lambda end: float(np.median(remaining(model, values, end))))


def remaining(model: Model, values: Values, moment: Moment) -> np.ndarray:
    return prediction.remaining(model, values, np.array(moment.time), moment.elapsed)


def _at(model: Model, rows: pd.DataFrame, time: float) -> Moment:
    """A time that runs on, placed in the block of the rows that last came before it."""
    before = elapsed(model, rows)
    times = rows["time"].to_numpy() + before
    own = float(np.quantile(before[times == times[times <= time].max()], 0.5, method="lower"))
    return Moment(float(time) - own, own)
