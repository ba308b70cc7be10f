"""A model as data for the programs in stan/. The names are those of their data blocks."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from asymreg.definitions.priors import Prior
from asymreg.inference.nodes import PseudoTrials
from asymreg.inference.quadratic import Quadratic
from asymreg.inference.steps import Step, steps_of, theta_of
from asymreg.model.defaults import rough_outcome
from asymreg.model.model import Model
from asymreg.model.phases import depth_of
from asymreg.stancode.tuned import Structure, anonymous


def shared_by_all(model: Model, structure: Structure) -> dict[str, Any]:
    """stan/model/data.stan, and the transpose of its sparse design."""
    spec, steps, theta = model.spec, steps_of(model.spec), theta_of(model.spec)
    sparse = [_effects_design(model, step) for step in steps]
    levels = [model.levels(step.effects.grouping) if step.effects else 0 for step in steps]
    varying = [step.effects for step in steps if step.effects]
    return spec.constants | _bases(model, structure) | _phases(model) | {
        "S": len(model.series),
        "P": len(theta),
        "elapsed": model.series["elapsed"].to_numpy(),
        "link_moves": int(structure.link_moves),
        "steps": len(steps),
        "curve": [spec.curved.index(step.curve) + 1 if step.curve else 0 for step in steps],
        "moves": [_direction(model, step, structure.components) for step in steps],
        "slot": [0 if step.curve else theta.index(step.parameter.name) + 1 for step in steps],
        "B": [step.coefficients for step in steps],
        "K": [step.size for step in steps],
        "J": levels,
        "effect_count": sum(step.size * count for step, count in zip(steps, levels, strict=True)),
        "X": np.hstack([model.population_designs[step.parameter.name] for step in steps if step.coefficients]),
        "people": len(model.participants),
        "linked": len(spec.linked),
        "link": [spec.correlated.index(step.effects.name) + 1 if step.effects and step.effects.name in spec.correlated
                 else 0 for step in steps],
        "overall": np.concatenate([[], *(each.overall for each in varying)]),
        "entries": [len(part["Z_value"]) for part in sparse],
        **{key: np.concatenate([part[key] for part in sparse]) for key in sparse[0]},
        "Z_start": np.stack([part["Z_start"] for part in sparse]),
        "coefficient_prior": _rows(
            prior for step in steps if step.coefficients for prior in step.parameter.coefficient_priors
        ),
        "sd_prior": _rows(model.priors[f"sd_{each.name}"] for each in varying for _ in range(each.size)),
        "lkj": model.priors["correlation"].arguments[0] if "correlation" in model.priors else 1.0,
    }  # fmt: skip


def _bases(model: Model, structure: Structure) -> dict[str, Any]:
    spec, theta = model.spec, theta_of(model.spec)
    bases = {
        (j, c): anonymous(basis)
        for j, name in enumerate(spec.curved)
        for c, basis in enumerate(spec.trajectories[name].bases, 1)
    }
    shape = len(spec.curved), structure.components, max([1, *(len(own) for _, own in bases.values())])
    codes, places = np.ones(shape[:2], int), np.ones(shape, int)
    for (j, c), (basis, own) in bases.items():
        codes[j, c], places[j, c, : len(own)] = (
            structure.bases.index(basis) + 1,
            [theta.index(name) + 1 for name in own],
        )
    return dict(zip("TCU", shape, strict=True)) | {"basis_code": codes, "basis_parameter": places}


def _phases(model: Model) -> dict[str, Any]:
    spec, count = model.spec, len(model.series)
    previous, duration = (model.previous, model.duration) if spec.chained else (np.full(count, -1), np.zeros(count))
    return {
        "phases": depth_of(model.series),
        "is_chained": [int(name in spec.chained) for name in spec.curved],
        "previous": previous.clip(0) + 1,
        "follows": 1.0 * (previous >= 0),
        "duration": duration[:, None],
    }


def _direction(model: Model, step: Step, width: int) -> list[int]:
    """How each component's size changes when the step adds 1."""
    components = model.spec.trajectories[step.curve].components if step.curve else ()
    sizes = [round(sum(each.coefficient.get(name, 0) for name in step.moves)) for each in components]
    return sizes + [0] * (width - len(sizes))


def _rows(chosen: Iterable[Prior]) -> np.ndarray:
    return np.reshape([prior.form for prior in chosen], (-1, 6))


def _effects_design(model: Model, step: Step) -> dict[str, np.ndarray]:
    count, levels = len(model.series), model.levels(step.effects.grouping) if step.effects else 0
    design = model.effect_designs[step.effects.name] if step.effects else np.empty((count, 0))
    rows, effects = np.nonzero(design)
    codes = model.series[step.effects.grouping].to_numpy()[rows] if step.effects else rows
    columns, values = effects * levels + codes, design[rows, effects]
    if levels * step.size == count == len(rows) and (columns == np.arange(count)).all() and (values == 1).all():
        rows, columns, values = rows[:0], columns[:0], values[:0]  # Each series has its own effect.
    return sparse_rows("Z", rows, columns, values, count) | sparse_rows("Zt", columns, rows, values, levels * step.size)


def sparse_rows(
    name: str, rows: np.ndarray, columns: np.ndarray, values: np.ndarray, height: int
) -> dict[str, np.ndarray]:
    """Compressed sparse rows, counted from 1."""
    order = np.lexsort((columns, rows))
    starts = 1 + np.searchsorted(rows[order], np.arange(height + 1))
    return {f"{name}_value": values[order], f"{name}_column": columns[order] + 1, f"{name}_start": starts}


def pseudo_trials(rule: PseudoTrials, weight: np.ndarray) -> dict[str, Any]:
    """The likelihood of pseudo_trials.stan. `weight` is the information on the location at its nodes."""
    moments = np.array([rule.u**2, rule.u * rule.v, rule.v**2 + rule.spread])
    return {"moment": moments, "moment_per_weight": moments[0].sum(1) / weight.sum(1).clip(1e-300)}


def trial_by_trial(quadratic: Quadratic) -> dict[str, Any]:
    """The rest of what trials.stan or autoregressive.stan needs."""
    model, columns = quadratic.model, quadratic.model.columns
    y = rough_outcome(model.rows, model.settings) if model.family.has_fixed_transform else columns["y"]
    if model.autoregressive:
        codes = [columns[f"{name} codes"] for name in model.spec.trial_groupings]
        keys = np.column_stack([model.row_series, columns["time"], *codes, columns["covariates"]])
        point = pd.DataFrame(keys).groupby(list(range(keys.shape[1]))).ngroup().to_numpy()
        rows = np.unique(point, return_index=True)[1]
        data = _pools(y, point, columns["earlier"]) | {"phi_slot": theta_of(model.spec).index("phi") + 1}
    else:
        rows, late = np.argsort(columns["censored"], kind="stable"), columns["censored"]
        counts = [
            np.bincount(model.row_series[each], columns["attempts"][each], len(model.series)) for each in (~late, late)
        ]
        data = {"N": int(np.sum(~late)), "outcome": y[~late], "attempts": columns["attempts"][~late]}
        data |= {"deadline": y[late], "counts": np.array(counts)}
    points = {"points": len(rows), "series": model.row_series[rows] + 1, "time": columns["curve time"][rows]}
    return data | points | _covariates(quadratic, rows) | _shifts(quadratic, rows)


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


def _row_slopes(quadratic: Quadratic) -> tuple[float, np.ndarray]:
    """Roughly, a row's information on mu, and each row's score, about its series' mean."""
    model = quadratic.model
    unit = quadratic.spread**-2 if model.family.is_continuous else model.columns["attempts"].mean()
    return unit if model.family.is_continuous else (quadratic.spread * unit) ** 2, unit * quadratic.residuals


def _covariates(quadratic: Quadratic, rows: np.ndarray) -> dict[str, Any]:
    model, values = quadratic.model, quadratic.model.columns["covariates"]
    sums = np.zeros((len(model.series), values.shape[1]))
    np.add.at(sums, model.row_series, values)
    means = sums / np.bincount(model.row_series, minlength=len(sums)).clip(1)[:, None]
    prior, within = _rows(model.priors["slope"] for _ in model.spec.trial_covariates), values - means[model.row_series]
    precision, scores = _row_slopes(quadratic)
    information = (within**2).sum(0) * precision + prior[:, 1]
    return {
        "V": values.shape[1],
        "covariates": values[rows] if values.size else [],
        "series_covariates": means,
        "slope_prior": prior,
        "slope_centre": scores @ within / information,
        "slope_scale": information**-0.5,
    }


def _shifts(quadratic: Quadratic, rows: np.ndarray) -> dict[str, Any]:
    """The levels of all the trial-level groupings are numbered in one run."""
    model, names = quadratic.model, quadratic.model.spec.trial_groupings
    sizes = np.array([model.levels(name) for name in names], int)
    codes = np.reshape([model.columns[f"{name} codes"] for name in names], (-1, len(model.rows))).astype(int)
    codes += (np.cumsum(sizes) - sizes)[:, None]
    pairs, trials = np.unique(np.c_[np.tile(model.row_series, len(names)), codes.ravel()], axis=0, return_counts=True)
    shares = trials / np.bincount(model.row_series)[pairs[:, 0]]
    precision, scores = _row_slopes(quadratic)
    return sparse_rows("share", pairs[:, 0], pairs[:, 1], shares, len(model.series)) | {
        "G": len(names),
        "I": int(sizes.sum()),
        "grouping": np.repeat(np.arange(len(names)), sizes) + 1,
        "level_of": codes[:, rows] + 1,
        "shift_sd_prior": _rows(model.priors[f"sd_{name}"] for name in names),
        "shift_information": np.bincount(codes.ravel(), minlength=sizes.sum()) * precision * quadratic.serial.worth,
        "shift_score": np.bincount(codes.ravel(), np.tile(scores, len(names)), sizes.sum()) * quadratic.serial.worth,
        "shares": len(shares),
    }
