"""A model as data for the programs in stan/. The names are those of their data blocks."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from asymreg.config.priors import Prior
from asymreg.inference.steps import Step, other_end, steps_of
from asymreg.inference.working import Working
from asymreg.model import priors
from asymreg.model.defaults import rough_outcome
from asymreg.model.spec import Model


def structure(model: Model) -> dict[str, Any]:
    """What both programs need, but for the guide."""
    steps, people = steps_of(model), len(model.participants)
    most = max(step.effects for step in steps)
    sparse = [_effects_design(model, step, most) for step in steps]
    return {
        "S": len(model.series),
        "J": people,
        "family": model.family.code,
        "curve": model.curve.code,
        "sigma_curve": int(model.settings.sigma_curve),
        "resets": int("reset" in model.terms),
        "t_s": model.t_s,
        "t_end": model.t_end,
        "chance": model.settings.chance,
        "elapsed": model.series["elapsed"].to_numpy(),
        "steps": len(steps),
        "parameter": [step.column + 1 for step in steps],
        "B": [step.coefficients for step in steps],
        "K": [step.effects for step in steps],
        "carries": [int(_carries(model, step)) for step in steps],
        "follows_rate": [int(step.follows_rate) for step in steps],
        "X": np.hstack([step.term.X for step in steps if step.coefficients]),
        "entries": [len(part["Z_value"]) for part in sparse],
        **{key: np.concatenate([part[key] for part in sparse]) for key in sparse[0]},
        **{key: np.stack([part[key] for part in sparse]) for key in ("Z_start", "Zt_start")},
        "coefficient_prior": _rows(
            prior for step in steps if step.coefficients for prior in step.term.coefficient_priors
        ),
        "sd_prior": _rows(model.priors[f"sd_{step.term.name}"] for step in steps for _ in range(step.effects)),
        "lkj": model.priors["correlation"].arguments[0] if most > 1 else 1.0,
    }


def _rows(chosen: Iterable[Prior]) -> np.ndarray:
    return np.reshape([priors.stan_row(prior) for prior in chosen], (-1, 6))


def _carries(model: Model, step: Step) -> bool:
    name = step.term.name
    return model.carries(name) if step.effects else step.follows_rate and model.carries(other_end(name))


def _effects_design(model: Model, step: Step, most: int) -> dict[str, np.ndarray]:
    people, count = len(model.participants), len(model.series)
    design = step.term.Z[:, : step.effects]
    rows, effects = np.nonzero(design)
    columns, values = effects * people + model.series["participant"].to_numpy()[rows], design[rows, effects]
    if people * step.effects == count == len(rows) and (columns == np.arange(count)).all() and (values == 1).all():
        rows, columns, values = rows[:0], columns[:0], values[:0]  # Each series has its own effect.
    return _sparse("Z", rows, columns, values, count) | _sparse("Zt", columns, rows, values, people * most)


def _sparse(name: str, rows: np.ndarray, columns: np.ndarray, values: np.ndarray, height: int) -> dict[str, np.ndarray]:
    """Compressed sparse rows, counted from 1."""
    order = np.lexsort((columns, rows))
    starts = 1 + np.searchsorted(rows[order], np.arange(height + 1))
    return {f"{name}_value": values[order], f"{name}_column": columns[order] + 1, f"{name}_start": starts}


def trial_by_trial(working: Working) -> dict[str, Any]:
    """The rest of what trials.stan needs."""
    model, columns = working.model, working.model.columns
    y = rough_outcome(model.rows, model.settings) if model.family.is_normal else columns["y"]
    rows = np.argsort(columns["censored"], kind="stable")
    data = _pools(y[:0], rows[:0], rows[:0]) | {"y": y[rows], "limit": columns["limit"][rows]}
    counts = ~columns["censored"][rows] * 1
    if model.autoregressive:
        keys = np.c_[model.row_series, columns["time"], columns["item"], columns["covariates"]]
        point = pd.DataFrame(keys).groupby(list(range(keys.shape[1]))).ngroup().to_numpy()
        _, rows, counts = np.unique(point, return_index=True, return_counts=True)
        data = _pools(y, point, columns["earlier"]) | {"y": [], "limit": []}
    return data | _covariates(working, rows) | _items(working, rows) | _shift(model) | {
        "points": len(rows),
        "censored": int(columns["censored"].sum()),
        "series": model.row_series[rows] + 1,
        "time": columns["time"][rows, None],
        "point_rows": counts,
        "series_rows": np.bincount(model.row_series[rows], counts, len(model.series)),
    }  # fmt: skip


def _pools(y: np.ndarray, point: np.ndarray, earlier: np.ndarray) -> dict[str, Any]:
    """For AR(1) errors, pool the samples that share a point, as do those before them."""
    opens = earlier < 0
    earlier = np.where(opens, np.arange(len(y)), earlier)
    _, rows, pool, n = np.unique(2 * (point * len(y) + point[earlier]) + opens, True, True, True)
    means = [np.bincount(pool, values) / n for values in (y, y[earlier])]
    now, before = y - means[0][pool], y[earlier] - means[1][pool]
    return {
        "pools": len(n),
        "pool_point": 1 + point[np.stack([rows, earlier[rows]])],
        "pool_mean": np.stack(means, axis=1),
        "pool_squares": np.stack([np.bincount(pool, product) for product in (now**2, before**2, now * before)], axis=1),
        "pool_size": n,
        "opens": opens[rows] * 1.0,
    }


def _shift(model: Model) -> dict[str, Any]:
    """The guide takes the shift to be half the least outcome. A change from that moves every series' mu."""
    if model.extra != "shift":
        return {"shift_place": 0, "shift_reach": np.zeros(len(model.series))}
    before = takewhile(lambda step: step.term.name != "shift", steps_of(model))
    logs = pd.Series(rough_outcome(model.rows, model.settings)).groupby(model.row_series).mean()
    reach = model.least * np.exp(-logs.reindex(range(len(model.series)), fill_value=logs.mean()).to_numpy())
    return {"shift_place": 1 + sum(step.coefficients for step in before), "shift_reach": reach}


def _row_precision(working: Working) -> float:
    return (
        working.spread**-2
        if working.model.family.has_sigma
        else working.spread**2 * working.model.columns["limit"].mean() ** 2
    )


def _covariates(working: Working, rows: np.ndarray) -> dict[str, Any]:
    model, values = working.model, working.model.columns["covariates"]
    sums = np.zeros((len(model.series), values.shape[1]))
    np.add.at(sums, model.row_series, values)
    means = sums / np.bincount(model.row_series, minlength=len(sums)).clip(1)[:, None]
    prior = _rows(model.priors["slope"] for _ in model.trial_covariates)
    within = values - means[model.row_series]
    information = (within**2).sum(0) * _row_precision(working) + prior[:, 1]
    score = (
        working.residuals @ within * (working.spread**-2 if model.family.has_sigma else model.columns["limit"].mean())
    )
    return {
        "C": values.shape[1],
        "covariates": values[rows] if values.size else [],
        "series_covariates": means,
        "slope_prior": prior,
        "slope_centre": score / information,
        "slope_scale": information**-0.5,
    }


def _items(working: Working, rows: np.ndarray) -> dict[str, Any]:
    model, count = working.model, len(working.model.items)
    kept = slice(None if count else 0)
    item, series = model.columns["item"][kept], model.row_series[kept]
    pairs, trials = np.unique(np.c_[series, item], axis=0, return_counts=True)
    shares = trials / np.bincount(model.row_series)[pairs[:, 0]]
    unit = working.spread**-2 if model.family.has_sigma else model.columns["limit"].mean()
    return _sparse("share", pairs[:, 0], pairs[:, 1], shares, len(model.series)) | {
        "I": count,
        "item": model.columns["item"][rows][kept] + 1,
        "item_sd_prior": _rows([model.priors["sd_item"]] if count else []),
        "item_information": np.bincount(item, minlength=count) * _row_precision(working) * working.worth,
        "item_score": np.bincount(item, working.residuals[kept], count) * unit * working.worth,
        "shares": len(shares),
    }
