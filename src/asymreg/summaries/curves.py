"""The tables behind the figures of curves over data."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from asymreg.definitions.families import LOCATION
from asymreg.inference.fit import Fit
from asymreg.limits import evenly
from asymreg.model import prediction
from asymreg.model.draws import thinned
from asymreg.model.model import Model
from asymreg.summaries.bins import (
    LEAST_BINS,
    MOST_BINS,
    averaging_scale,
    bin_of,
    group_means,
    lead_to_average,
    outcome,
    outcome_units,
    segments,
)
from asymreg.summaries.predictions import bands, in_sessions, own_times, points, predict
from asymreg.summaries.pseudo_observations import observed
from asymreg.summaries.replicates import Replicates
from asymreg.summaries.schemas import SCHEMAS

MOST_SERIES, SERIES_AT_ONCE, LEAST_DRAWS, MOST_DRAWS, MOST_VALUES = 2000, 50, 100, 500, 1_000_000
MOST_PARTICIPANTS, PARTICIPANT_BINS, PARTICIPANT_TIMES = 48, 6, 20


def curves(fits: dict[str, Fit], lead: Fit) -> pd.DataFrame:
    """Every model's typical participant; and, for the lead, the other choices of `who` and the `sample`.

    All are of one parameter. Only the location means the same in another family.
    """
    name = lead.model.lead
    alike = [fit for fit in fits.values() if name == LOCATION or fit.model.family is lead.model.family]
    tables = [predict(fit, parameter=name) for fit in alike if fit.counts]
    if lead.counts:
        tables += [predict(lead, who=who) for who in ("population", "new")] + _sample_curves(lead)
        tables += _sample_curves(lead, effects=False) if lead.model.resets else []
    return pd.concat(tables, ignore_index=True) if tables else SCHEMAS["curves"].empty()


def other_curves(fit: Fit) -> pd.DataFrame:
    """The typical participant's course in each changing parameter but the first."""
    names = fit.model.settings.changing[1:] if fit.counts and fit.model.curve.changes else []
    tables = [predict(fit, parameter=name).assign(parameter=name) for name in names]
    schema = SCHEMAS["other_curves"]
    return pd.concat(tables, ignore_index=True)[schema.names] if tables else schema.empty()


def average_name(model: Model) -> str:
    return {"positive": "geometric mean", "real": "mean"}.get(model.family.support, "success rate")


def _sample_curves(fit: Fit, effects: bool = True) -> list[pd.DataFrame]:
    """The participants' own curves, averaged just as their trials are. Only this curve should pass through the data.

    Without their effects it is `typical_over_blocks`: the typical participant's, averaged over the same blocks.
    """
    model, tables = fit.model, []
    draws = thinned(fit.draws, int(np.clip(MOST_VALUES // len(model.series), LEAST_DRAWS, MOST_DRAWS)))
    for place, own, opened, times in _pieces(model, _counted_series(model)):
        own = own.sample(MOST_SERIES, random_state=0) if len(own) > MOST_SERIES else own
        total = np.zeros(())
        for first in range(0, len(own), SERIES_AT_ONCE):
            some = own.iloc[first : first + SERIES_AT_ONCE]
            at = points(model, draws, some, times, effects)
            values = lead_to_average(model, at)
            total = total + np.einsum("s,std->td", some["trials"].to_numpy(float), values)
        labels = {"model": fit.name, "condition": model.conditions.index[place]}
        labels |= {"who": "sample" if effects else "typical_over_blocks"}
        labels |= {"statistic": average_name(model) if model.lead == LOCATION else model.lead, "time": opened + times}
        tables.append(pd.DataFrame(labels | bands(outcome_units(model, total / own["trials"].sum(), model.lead))))
    return tables


def _pieces(
    model: Model, series: pd.DataFrame, count: int = 50
) -> Iterator[tuple[int, pd.DataFrame, float, np.ndarray]]:
    """Each condition in each session: its code, its series, when the session opened, and a grid of times since."""
    for place in np.unique(series["condition"]):
        own = series[series["condition"] == place]
        for part, opened, times in in_sessions(model, own_times(model, place, count)):
            if len(chosen := own[own["part"] == part] if model.spec.sessions else own):
                yield place, chosen, opened, times


def _binned_times(model: Model, groups: int, most: int = MOST_BINS) -> tuple[np.ndarray, np.ndarray]:
    """Each row's time as it is drawn, and its bin. No bin spans two phases or sessions."""
    time, parts = model.columns["time"].copy(), list(segments(model))
    if len(parts) == 1:
        return time, bin_of(time, groups, most)
    bins = np.zeros(len(time), int)
    for place, (name, rows, since) in enumerate(parts):
        share = max(round(2 * most * len(rows) / len(time)), min(LEAST_BINS, most // 2))
        bins[rows] = place * 4 * most + bin_of(
            since, groups if model.spec.sessions else max(groups // len(parts), 1), share
        )
        time[rows] = since + model.spec.sessions.get(name, 0.0)
    return time, bins


def _counted_series(model: Model) -> pd.DataFrame:
    return model.series.assign(trials=np.bincount(model.row_series, minlength=len(model.series)))


def binned(model: Model, replicates: Replicates | None, curves: pd.DataFrame) -> pd.DataFrame:
    """The data by condition and stretch of time.

    `observed` is the plain average. `adjusted` is the sample's curve plus the mean residual: the same, if everyone
    gives each bin the same trials, and otherwise free of who happened to fall in it. `low` and `high` are two standard
    errors from it. `residual` and `se` are on the averaging scale. The data are the replicates', if any.
    """
    (time, bins), condition = _binned_times(model, len(model.conditions)), model.rows["condition"].cat.codes.to_numpy()
    keys = pd.DataFrame({"condition": condition, "bin": bins}).groupby(["condition", "bin"])
    cell, table = keys.ngroup().to_numpy(), keys.size().reset_index(name="trials")
    of = replicates.parameter if replicates else LOCATION
    values = replicates.observed if replicates else averaging_scale(model, outcome(model.rows))
    centre = group_means(cell, values)
    table = table.assign(time=group_means(cell, time), observed=outcome_units(model, centre, of), residual=np.nan)
    se = _standard_error(model, cell, replicates.residuals if replicates else values)
    if replicates:
        on_curve = np.empty(len(time))
        for name, own in curves[curves["who"] == "sample"].groupby("condition"):
            rows = condition == model.conditions.index.get_loc(name)
            on_curve[rows] = np.interp(time[rows], own["time"], averaging_scale(model, own["median"].to_numpy(), of))
        table["residual"] = group_means(cell, replicates.residuals)
        table["curve"] = outcome_units(model, group_means(cell, on_curve), of)
        centre = group_means(cell, on_curve + replicates.residuals)
        se = np.fmax(se, group_means(cell, replicates.noise).std(0))
    ends = {
        name: outcome_units(model, centre + step * se, of)
        for name, step in {"adjusted": 0, "low": -2, "high": 2}.items()
    }
    return table.assign(condition=model.conditions.index[table["condition"]], se=se, **ends)


def _standard_error(model: Model, cell: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Of each cell's mean. Samples from one trial count as one."""
    centred = pd.Series(values - group_means(cell, values)[cell])
    if "trial" in model.rows:
        centred = centred.groupby([cell, model.rows["trial"].to_numpy()]).sum()
    owners = centred.index.get_level_values(0) if "trial" in model.rows else cell
    units = np.bincount(owners)
    return np.sqrt(np.bincount(owners, centred**2) * units / np.maximum(units - 1, 1)) / np.bincount(cell)


def shown_participants(model: Model) -> np.ndarray:
    """The codes of everyone or, if they are many, of some evenly spread from the lowest outcome to the highest."""
    ranked = group_means(model.rows["participant"].cat.codes.to_numpy(), outcome(model.rows)).argsort(kind="stable")
    return np.sort(ranked[evenly(len(ranked), MOST_PARTICIPANTS)])


def participant_curves(fit: Fit) -> pd.DataFrame:
    """For those shown, rows of `kind` data, which are averages over stretches of time, and of `kind` curve."""
    model, (of, readings) = fit.model, observed(fit)
    codes = {name: model.rows[name].cat.codes.to_numpy() for name in ("participant", "condition")}
    shown, most = shown_participants(model), PARTICIPANT_BINS * (2 if len(model.conditions) <= 2 else 1)
    time, bins = _binned_times(model, len(model.participants) * len(model.conditions) // 8 + 1, most)
    rows = pd.DataFrame(codes | {"time": time, "value": readings, "bin": bins})
    rows = rows[rows["participant"].isin(shown)]
    data = rows.groupby([*codes, "bin"], as_index=False).mean().drop(columns="bin")
    tables = [data.assign(kind="data", value=outcome_units(model, data["value"].to_numpy(), of))]
    if fit.counts and not model.settings.prior_only:
        series = _counted_series(model)[model.series["participant"].isin(shown)]
        draws = thinned(fit.draws, 200)
        for condition, own, opened, times in _pieces(model, series, PARTICIPANT_TIMES):
            middle = np.median(prediction.in_own_units(model, points(model, draws, own, times)), axis=-1)
            each = averaging_scale(model, middle, of)
            people = own["participant"].unique()
            # With a partial reset each block is a series, and these are averaged as the data are.
            weights = np.equal.outer(people, own["participant"].to_numpy()) * own["trials"].to_numpy()
            values = outcome_units(model, weights @ each / weights.sum(1, keepdims=True), of)
            keys = {"participant": people.repeat(len(times)), "condition": condition}
            tables.append(pd.DataFrame(keys | {"time": np.tile(opened + times, len(people)), "value": values.ravel()}))
    table = pd.concat(tables, ignore_index=True).fillna({"kind": "curve"})
    return table.assign(
        participant=np.array(model.participants)[table["participant"]],
        condition=model.conditions.index[table["condition"]],
    )
