"""Values of a model's parameters, from a posterior, a prior or a simulation's truth.

Draws are a dict of arrays whose first axis is the draw. For each parameter there is `NAME_coefficient`
[draw, coefficient], and for each set of effects `NAME_sd` [draw, effect], `NAME_correlation` [draw, effect, effect] and
`NAME_effect` [draw, level, effect]. Trial-level covariates have `slope` [draw, covariate], per SD of the covariate, and
a trial-level grouping has `NAME_sd` [draw] and `NAME_effect` [draw, level]. Where participants' overall effects are
correlated, there is `participant_correlation` [draw, set of effects, set of effects]. A fluctuation that is sampled is
`slow_effect` [draw, participant, stretch].

Values are a dict of each parameter on its unconstrained scale (log for sigma), as [series or condition, draw].
With phases they include what is `carried` from the last one, and the condition's code, since each has its own length.
With sessions they include the `final_session_shift`.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator

from asymreg.definitions import names
from asymreg.definitions.priors import POSITIVE, Prior
from asymreg.model import phases, prediction, priors
from asymreg.model.model import Model
from asymreg.model.prediction import FINAL, Values
from asymreg.model.specification import Effects
from asymreg.trials import COVARIATE

Draws = dict[str, np.ndarray]
LINKS = "participant_correlation"
CONDITION = "condition code"


def count(draws: Draws) -> int:
    return len(next(iter(draws.values())))


def thinned(draws: Draws, most: int) -> Draws:
    """At most `most` draws, evenly spaced."""
    if count(draws) <= most:
        return draws
    chosen = np.arange(most) * count(draws) // most
    return {name: values[chosen] for name, values in draws.items()}


def series_values(model: Model, draws: Draws, series: pd.DataFrame | None = None, effects: bool = True) -> Values:
    """The parameters of each series: by default the model's own, or else those of a table like `Model.series`.

    A grouping that the table lacks, or whose code is -1, has no effect.
    """
    table = model.series if series is None else series
    values = _own_values(model, draws, table, effects)
    if model.spec.sessions:
        last = _own_values(model, draws, table.assign(part=len(model.spec.sessions) - 1), effects)
        return values | {FINAL + name: last[name] for name in last if name.endswith("session_shift")}
    if not model.spec.chained:
        return values
    values[CONDITION] = table[["condition"]].to_numpy(float)
    carried: Values = dict.fromkeys(map(names.carried, model.spec.chained), np.zeros(()))
    for depth in range(phases.depth_of(table), 0, -1):
        before = table[f"{phases.BEFORE}{depth}"].to_numpy(int)
        earlier = table.assign(condition=before.clip(0), part=table.get(f"{phases.BEFORE}{depth + 1}", -1) >= 0)
        own = _own_values(model, draws, earlier, effects) | carried
        lasted = table[f"{phases.LASTED}{depth}"].to_numpy() * ~np.isin(before, model.spec.flat)
        carried = {name: (before >= 0)[:, None] * end for name, end in endings(model, own, lasted[:, None]).items()}
    values |= {name: np.broadcast_to(each, values["a"].shape) for name, each in carried.items()}
    is_flat = table["condition"].isin(model.spec.flat).to_numpy()[:, None]
    for name, start in endings(model, values, np.zeros(())).items():
        level = names.asymptote(next(each for each in model.spec.chained if names.carried(each) == name))
        values[level] = np.where(is_flat, start, values[level])
    return values


def endings(model: Model, values: Values, t: np.ndarray) -> Values:
    """What each trajectory carries into the next phase, if this one ends at time t."""
    return {names.carried(name): prediction.trajectory(model, name, values, t) for name in model.spec.chained}


def _own_values(model: Model, draws: Draws, table: pd.DataFrame, effects: bool) -> Values:
    values = {
        name: each.population.matrix(table) @ draws[f"{name}_coefficient"].T for name, each in model.parameters.items()
    }
    for each in (each for each in model.spec.effects if effects and each.grouping in table):
        own, codes = draws[f"{each.name}_effect"].transpose(1, 2, 0), table[each.grouping].to_numpy()
        shift = np.zeros_like(values[each.moves[0]])
        for effect, column in enumerate(each.design.matrix(table).T):
            (rows,) = np.nonzero(column * (codes >= 0))
            shift[rows] += column[rows, None] * own[codes[rows], effect]
        for moved in each.moves:
            values[moved] = values[moved] + shift
    return values


def condition_table(model: Model, covariates: dict[str, float] | None = None) -> pd.DataFrame:
    """One series for each condition, in the first block or session, with covariates at these values or their means."""
    given = covariates or {}
    standard = {
        COVARIATE + name: (given.get(name, mean) - mean) / sd for name, (mean, sd) in model.spec.scaling.items()
    }
    parts = phases.as_columns(model.spec.histories) if model.spec.histories else {"part": 0}
    return pd.DataFrame({"condition": np.arange(len(model.conditions)), "elapsed": 0.0, **standard, **parts})


def of_new_people(model: Model, series: pd.DataFrame, codes: np.ndarray | int) -> pd.DataFrame:
    """These series, as those of participants from `with_new_effects`. Each is from a new lab, school and so on too."""
    return series.assign(**{each.grouping: codes for each in model.spec.effects})


def typical_values(model: Model, draws: Draws, covariates: dict[str, float] | None = None) -> Values:
    """The parameters, in each condition, of the typical participant: one whose effects are all zero."""
    return series_values(model, draws, condition_table(model, covariates), effects=False)


def with_new_effects(model: Model, draws: Draws, participants: int | None, rng: Generator) -> Draws:
    """The same population, with new levels of every grouping: as many as the model has, or one for each participant."""
    new, size = dict(draws), count(draws)
    for each in model.spec.effects:
        root = draws[f"{each.name}_sd"][:, :, None] * _root(draws[f"{each.name}_correlation"])
        levels = participants or model.levels(each.grouping)
        new[f"{each.name}_effect"] = rng.normal(size=(size, levels, each.size)) @ root.swapaxes(1, 2)
    for name in model.spec.trial_groupings:
        new[f"{name}_effect"] = draws[f"{name}_sd"][:, None] * rng.normal(size=(size, model.levels(name)))
    return with_overall_mixed(model, new, _root(draws[LINKS])) if model.spec.linked else new


def _root(correlation: np.ndarray) -> np.ndarray:
    variances, axes = np.linalg.eigh(correlation)
    return axes * np.sqrt(variances.clip(0))[:, None, :]


def overall_covariance(effects: Effects, draws: Draws) -> np.ndarray:
    """[draw, effect]: each effect's covariance with the overall one, where that is in SDs."""
    sd = draws[f"{effects.name}_sd"]
    covariance = sd * np.matvec(draws[f"{effects.name}_correlation"], sd * effects.overall)
    return covariance / np.sqrt(covariance @ effects.overall).clip(1e-300)[:, None]


def overall_effects(model: Model, draws: Draws) -> np.ndarray:
    """[draw, participant, linked set], in SDs."""
    linked = [(f"{each.name}_effect", each.overall, overall_covariance(each, draws)) for each in model.spec.linked]
    return np.stack([draws[key] @ mean / (own @ mean).clip(1e-300)[:, None] for key, mean, own in linked], 2)


def with_overall_mixed(model: Model, draws: Draws, mixing: np.ndarray) -> Draws:
    """Multiply each participant's overall effects, in SDs, by a matrix. What they leave unexplained stays as it is."""
    overall, mixed = overall_effects(model, draws), dict(draws)
    moves = overall @ mixing.swapaxes(1, 2) - overall
    for place, each in enumerate(model.spec.linked):
        key = f"{each.name}_effect"
        mixed[key] = draws[key] + moves[..., [place]] * overall_covariance(each, draws)[:, None]
    return mixed


def from_prior(model: Model, size: int, rng: Generator) -> Draws:
    draws = {}
    for name, parameter in model.parameters.items():
        drawn = [priors.draw(prior, size, rng) for prior in parameter.coefficient_priors]
        draws[f"{name}_coefficient"] = np.stack(drawn, 1)
        for each in parameter.effects:
            draws[f"{each.name}_sd"] = np.exp(priors.draw(model.priors[f"sd_{each.name}"], (size, each.size), rng))
            draws[f"{each.name}_correlation"] = (
                priors.draw_correlations(model.priors["correlation"], size, each.size, rng)
                if each.size > 1
                else np.ones((size, 1, 1))
            )
    if model.spec.linked:
        draws[LINKS] = priors.draw_correlations(model.priors["correlation"], size, len(model.spec.linked), rng)
    if model.spec.trial_covariates:
        draws["slope"] = priors.draw(model.priors["slope"], (size, len(model.spec.trial_covariates)), rng)
    for name in model.spec.trial_groupings:
        draws[f"{name}_sd"] = np.exp(priors.draw(model.priors[f"sd_{name}"], size, rng))
    return with_new_effects(model, draws, None, rng)


def log_prior(model: Model, draws: Draws, of_logs: bool = True) -> dict[str, np.ndarray]:
    """The log density under each prior but the correlations', by its key, for each draw and up to a constant.

    A positive quantity's density is that of its log, as in Stan, or else that of the quantity itself.
    """
    densities: dict[str, np.ndarray] = {}
    for key, prior, values, is_log in _under_priors(model, draws):
        density = priors.log_density(prior, values) - values * (is_log and not of_logs)
        densities[key] = densities.get(key, 0) + density.reshape(len(values), -1).sum(1)
    return densities


def log_correlation_prior(model: Model, draws: Draws) -> np.ndarray:
    """The LKJ log density of all the correlation matrices, for each draw and up to a constant."""
    logs = [np.linalg.slogdet(values)[1] for name, values in draws.items() if name.endswith("_correlation")]
    return (model.priors["correlation"].arguments[0] - 1) * np.sum(logs, axis=0)


def _under_priors(model: Model, draws: Draws) -> Iterator[tuple[str, Prior, np.ndarray, bool]]:
    """A key, its prior, values under it, and whether they are the logs of the quantity that the prior is on."""
    for name, each in model.parameters.items():
        columns = zip(each.coefficient_priors, draws[f"{name}_coefficient"].T, each.population.is_slope, strict=True)
        for prior, values, is_slope in columns:
            is_log = prior.name in POSITIVE and each.population.is_by_cell
            yield each.slope_prior if is_slope else name, prior, values, is_log
    for name in [*(each.name for each in model.spec.effects), *model.spec.trial_groupings]:
        yield f"sd_{name}", model.priors[f"sd_{name}"], np.log(draws[f"{name}_sd"]), True
    if model.spec.trial_covariates:
        yield "slope", model.priors["slope"], draws["slope"], False
