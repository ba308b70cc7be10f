"""The tables of one fit: estimates, contrasts between conditions, participants, and diagnostics."""

from collections.abc import Collection
from dataclasses import asdict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from asymreg.definitions.names import SHARED
from asymreg.definitions.own_curves import reported_as
from asymreg.inference.fit import Fit
from asymreg.inference.mixing import ess_and_r_hat
from asymreg.model.draws import count, series_values, thinned, typical_values
from asymreg.model.model import Model
from asymreg.model.specification import Effects
from asymreg.summaries.ends import last_time, run_on
from asymreg.summaries.intervals import describe
from asymreg.summaries.quantities import (
    are_two_rates,
    at_the_start,
    on_log_scale,
    quantities,
    reported,
    start_is_extrapolated,
)

NUMBERS = ["mean", "median", "sd", "hdi_low", "hdi_high", "p_smaller"]
OF_TWO_RATES = ("half_life_fast", "half_life_slow", "fast_share")
BY_CONDITION = (
    "a",
    "b",
    "r",
    "asymptote",
    "end",
    "last",
    "start",
    "change",
    "observed_change",
    "half_life",
    "slope",
    "jump",
    *OF_TWO_RATES,
    "best",
    "best_time",
)
"""These have a row for each condition even if a formula makes them equal."""
OF_A_CURVE = ("r", "half_life", "change", "observed_change", "slope", "best", "best_time", *OF_TWO_RATES)
OF_EACH_LEVEL = ("asymptote", "end", "start", "half_life")
_OF_SESSIONS = ("within_session", "between_sessions")
PARTICIPANT_DRAWS = 1000
UNEQUAL = 1.5
"""Half-lives are not compared if one condition is followed for over this many times as long as the other."""


def estimates(fit: Fit) -> pd.DataFrame:
    """The typical participant's quantities by condition; then SDs within each grouping, and slopes per unit."""
    model = fit.model
    always = [*BY_CONDITION, *(f"{name}_observed_change" for name in model.settings.changing)]
    blocks = [
        (name, ["all"], values[:1])
        if name not in always and not name.startswith(_OF_SESSIONS) and (values == values[0]).all()
        else (name, list(model.conditions.index), values)
        for name, values in reported(fit).items()
    ]
    for name, term in model.parameters.items():
        for each in term.effects:
            own = list(each.design.labels), fit.draws[f"{each.name}_sd"].T
            blocks.append((f"sd_{each.name}", *(_whole_sds(fit, each) if term.shared and each.name == name else own)))
        for covariates in dict.fromkeys(filter(None, term.population.covariates)):
            its = [names == covariates for names in term.population.covariates]
            slopes = term.population.by_condition[:, its] @ fit.draws[f"{name}_coefficient"][:, its].T
            slopes /= np.prod([model.spec.scaling[covariate][1] for covariate in covariates])
            labels = ["all"] if sum(its) == 1 else list(model.conditions.index)
            blocks.append((f"{name} per {' × '.join(covariates)}", labels, slopes[: len(labels)]))
    for place, name in enumerate(model.spec.trial_covariates):
        blocks.append((f"mu per {name}", ["all"], fit.draws["slope"].T[[place]] / model.spec.scaling[name][1]))
    blocks += [(f"sd_{name}", ["all"], fit.draws[f"{name}_sd"][None]) for name in model.spec.trial_groupings]

    tables, roles = [], model.settings.roles.items()
    in_logs = [reported_as(name) for name, role in roles if (role.part, role.link) == ("basis", "log")]
    for name, labels, values in blocks:
        with np.errstate(invalid="ignore"):  # A flat phase's change is 0 in every draw.
            ess, r_hat = ess_and_r_hat(values, fit.sampling.chains)
        columns = describe(values, on_log_scale(name) or name in in_logs) | {"ess_bulk": ess, "r_hat": r_hat}
        tables.append(pd.DataFrame({"model": fit.name, "quantity": name, "condition": labels} | columns))
    return withheld(fit, pd.concat(tables, ignore_index=True), ["condition"])


def _whole_sds(fit: Fit, effects: Effects) -> tuple[list[str], np.ndarray]:
    """The SD among participants in each of their conditions, with the effect that those share; then of any slopes."""
    model, design, sd = fit.model, effects.design, fit.draws[f"{effects.name}_sd"]
    levels = model.conditions.iloc[model.series["condition"]].groupby(model.series["participant"].to_numpy()).nunique()
    cells = model.conditions.loc[:, levels.max() > 1].agg(":".join, axis=1)
    (chosen,) = np.nonzero(design.by_condition.any(1) & ~cells.duplicated().to_numpy())
    loadings = (design.by_condition * ~design.is_slope)[chosen] * sd[:, None]
    variance = np.vecdot(loadings @ fit.draws[f"{effects.name}_correlation"], loadings)
    whole = np.sqrt(variance + fit.draws[f"{effects.name}_{SHARED}_sd"] ** 2)
    return [*cells.iloc[chosen], *np.array(design.labels)[design.is_slope]], np.c_[whole, sd[:, design.is_slope]].T


def contrasts(fit: Fit) -> pd.DataFrame:
    """`first` less `second`, for each pair of conditions, and the probability that `first` is the smaller.

    Half-lives are compared by their ratio, under the quantity `half_life_ratio`.
    """
    names, (first, second) = fit.model.conditions.index, np.triu_indices(len(fit.model.conditions), 1)
    tables = []
    for name, values in reported(fit).items():
        if name in BY_CONDITION or not (values == values[0]).all():
            is_ratio = on_log_scale(name)
            one, other = values[first], values[second]
            labels = {
                "model": fit.name,
                "quantity": f"{name}_ratio" if is_ratio else name,
                "first": names[first],
                "second": names[second],
            }
            summary = describe(one / other if is_ratio else one - other, is_ratio) if len(first) else {}
            table = pd.DataFrame(labels | summary | {"p_smaller": (one < other).mean(1)}, columns=[*labels, *NUMBERS])
            tables.append(table[~(one == other).all(1)])
    table = withheld(fit, pd.concat(tables, ignore_index=True), ["first", "second"])
    windows = _windows(fit.model)
    ratio = table["first"].map(windows).to_numpy(float) / table["second"].map(windows).to_numpy(float)
    unequal = table["quantity"].str.contains("half_life.*_ratio$") & (np.fmax(ratio, 1 / ratio) > UNEQUAL)
    table.loc[unequal & (table["note"] == ""), "note"] = "withheld: the conditions span unequal windows of time"
    table.loc[unequal, NUMBERS] = np.nan
    return table


def _windows(model: Model) -> dict[str, float]:
    """How far each condition's curve is followed. A half-life grows with that unless the curve's form is exact."""
    groups = model.rows.groupby("condition", observed=True)
    return {str(name): max(last_time(run_on(model, rows)), 1e-300) for name, rows in groups}


def participants(fit: Fit) -> pd.DataFrame:
    """Each participant's asymptote, start and half-life in each condition that they took part in."""
    model = fit.model
    series = model.own_series
    labels = {
        "participant": np.array(model.participants)[series["participant"]],
        "condition": model.conditions.index[series["condition"]],
    }
    trials = model.rows.groupby(["participant", "condition"], observed=True).size().to_numpy()
    tables = [
        pd.DataFrame(
            {"model": fit.name, **labels, "trials": trials, "quantity": name} | describe(values, on_log_scale(name))
        )
        for name, values in quantities(
            model, series_values(model, thinned(fit.draws, PARTICIPANT_DRAWS), series)
        ).items()
        if name in OF_EACH_LEVEL
    ]
    return withheld(fit, pd.concat(tables, ignore_index=True), ["condition"])


def diagnostics(fit: Fit) -> pd.DataFrame:
    """One row: the gate's measures, and the effort that it took."""
    size = {"rows": len(fit.model.rows), "draws": count(fit.draws), "t_s": fit.model.t_s}
    return pd.DataFrame(
        [
            {"model": fit.name, "passed_gate": fit.passed}
            | size
            | asdict(fit.convergence)
            | asdict(fit.effort)
            | {"note": fit.advice}
        ]
    )


def withheld(fit: Fit, table: pd.DataFrame, condition_columns: list[str]) -> pd.DataFrame:
    """Blank the numbers that should not be read, and say why in `note`."""
    model, quantity = fit.model, table["quantity"].str.removesuffix("_ratio")

    def concerns(quantities: Collection[str], conditions: ArrayLike) -> pd.Series:
        chosen = list(model.conditions.index[np.asarray(conditions, bool)])
        return quantity.isin(quantities) & table[condition_columns].isin(chosen).any(axis=1)

    codes = np.arange(len(model.conditions))
    causes = {
        "time 0 is far before the data": concerns([*at_the_start(model), "jump"], start_is_extrapolated(fit)),
        "the data have one block": (quantity == "reset") & (not model.series["elapsed"].any()),
        "the phase is flat": concerns([*OF_A_CURVE, *model.curve.parameters], np.isin(codes, model.spec.flat)),
    }
    if model.spec.histories:
        causes["no phase comes before"] = concerns(["jump"], [not history for history in model.spec.histories])
    if "fast_share" in model.curve.derived:
        are_two = are_two_rates(model, typical_values(model, fit.draws))
        causes["two rates cannot be told apart"] = concerns(OF_TWO_RATES, ~are_two)
    notes = np.select(list(causes.values()), [f"withheld: {cause}" for cause in causes], "")
    table = table.assign(note=notes if fit.counts else "withheld: failed the gate")
    table.loc[table["note"] != "", table.columns.intersection(NUMBERS)] = np.nan
    return table
