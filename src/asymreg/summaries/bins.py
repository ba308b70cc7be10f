"""Stretches of time, and the scale on which trials are averaged within them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from asymreg.definitions.expressions import parse
from asymreg.definitions.families import LOCATION, Point
from asymreg.model import prediction
from asymreg.model.model import Model
from asymreg.model.series import clock

MOST_BINS, LEAST_BINS, TRIALS_IN_A_BIN = 20, 5, 40
_LINK_FUNCTIONS = {"identity": "x", "log": "log(x)", "logit": "log(x / (1 - x))"}


def bin_of(times: np.ndarray, groups: int = 1, most: int = MOST_BINS) -> np.ndarray:
    """Each time's bin, from 0. Early bins are narrower, and there are fewer if `groups` must share the trials."""
    count = int(np.clip(len(times) / groups / TRIALS_IN_A_BIN, min(LEAST_BINS, most), most))
    distinct = np.unique(times)
    if len(distinct) <= count:
        return np.searchsorted(distinct, times)
    edges = np.unique(np.quantile(times, np.linspace(0, 1, count + 1)[1:-1] ** 1.5, method="lower"))
    return np.searchsorted(edges, times)


def segments(model: Model) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each phase or session, or else the whole study: its name, its rows, and their times since it opened."""
    rows = model.rows
    if not (model.spec.histories or model.spec.sessions):
        yield "", np.arange(len(rows)), clock(rows).to_numpy(float)
        return
    time = (rows["time"] - rows["opened"] if model.spec.sessions else rows["time"]).to_numpy(float)
    labels = rows["session"] if model.spec.sessions else rows[model.conditions.columns[0]]
    for code, name in enumerate(labels.cat.categories):
        (own,) = np.nonzero(labels.cat.codes == code)
        yield str(name), own, time[own]


def study_time(model: Model) -> np.ndarray:
    """Each row's time, running on through any phases."""
    return clock(model.rows).to_numpy(float) if model.spec.histories else model.columns["time"]


def outcome(rows: pd.DataFrame) -> np.ndarray:
    """The outcome in the units of the curve: for counts, the share of attempts that succeeded."""
    return (rows["y"] / rows["out_of"] if "out_of" in rows else rows["y"]).to_numpy(float)


def averaging_scale(model: Model, values: np.ndarray, of: str = LOCATION) -> np.ndarray:
    """Logs for a lognormal, whose curve is a median and so matches a geometric mean. Any other takes its link."""
    if of != LOCATION:
        parameter = model.family.parameters[of]
        return parse(_LINK_FUNCTIONS[parameter.link])({"x": values / parse(parameter.bound)(model.spec.constants)})
    return np.log(values) if model.family.support == "positive" else values


def outcome_units(model: Model, values: np.ndarray, of: str = LOCATION) -> np.ndarray:
    """Undo `averaging_scale`."""
    if of != LOCATION:
        return model.family.natural(of, model.spec.constants | {of: values})
    if not model.family.is_continuous:
        return values.clip(0, 1)
    return np.exp(values) if model.family.support == "positive" else values


def lead_to_average(model: Model, at: Point) -> np.ndarray:
    """The lead's values, on its averaging scale."""
    if model.lead != LOCATION or model.family.is_normal:
        return at[model.lead]
    return averaging_scale(model, prediction.in_own_units(model, at))


def group_means(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The means of values as [..., row], in groups that are numbered from 0 with no gaps."""
    sizes = np.bincount(groups)
    sums = [np.bincount(groups, row) for row in values.reshape(-1, len(groups))]
    return (np.array(sums) / sizes).reshape(*values.shape[:-1], -1)
