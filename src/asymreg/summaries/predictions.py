"""Curves in their own units: of the typical participant, the population, and a new or a named participant."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss
from numpy.typing import ArrayLike

from asymreg.definitions.families import LOCATION, Point
from asymreg.definitions.names import PARTICIPANT
from asymreg.errors import ConfigError, suggest
from asymreg.inference.fit import Fit
from asymreg.model import prediction
from asymreg.model.draws import Draws, condition_table, of_new_people, series_values, thinned, with_new_effects
from asymreg.model.model import Model
from asymreg.model.phases import BEFORE, HISTORY
from asymreg.summaries.bins import segments
from asymreg.summaries.ends import last_time
from asymreg.summaries.intervals import NARROW, WIDE

WHO = ("typical", "population", "new")
BANDS = {"median": 0.5} | {
    f"{side}_{100 * mass:.0f}": 0.5 + sign * mass / 2
    for mass in (NARROW, WIDE)
    for side, sign in (("low", -1), ("high", 1))
}
"""Columns and their quantiles. Bands are central, since highest-density ones jump about from one time to the next."""
DRAWS, POPULATION_DRAWS, PAIRS, TIMES_AT_ONCE, ITEM_NODES = 2000, 500, 32, 50, 9


def bands(values: np.ndarray) -> dict[str, np.ndarray]:
    """Columns for a table, from values as [row, draw]."""
    return dict(zip(BANDS, np.quantile(values, list(BANDS.values()), axis=-1), strict=True))


def time_grid(rows: pd.DataFrame, count: int = 50) -> np.ndarray:
    """From the first time to the last, a few stragglers aside, and closer together early on, where curves bend."""
    first, last = rows["time"].min(), max(last_time(rows), rows["time"].quantile(0.99))
    return first + (last - first) * np.linspace(0, 1, count) ** 2


def own_times(model: Model, condition: int, count: int = 50) -> np.ndarray:
    """A grid over the data: those of the condition's own phase, or of each session in turn."""
    rows = model.rows
    if not model.spec.sessions:
        return time_grid(rows[rows["condition"].cat.codes == condition] if model.spec.histories else rows, count)
    opened = list(model.spec.sessions.values())
    grids = [
        first + time_grid(rows.iloc[own].assign(time=time), max(count // 2, 8))
        for first, (_, own, time) in zip(opened, segments(model), strict=True)
    ]
    return np.concatenate([grid[grid < end] for grid, end in zip(grids, [*opened[1:], np.inf], strict=True)])


def in_sessions(model: Model, times: np.ndarray, session: int | None = None) -> Iterator[tuple[int, float, np.ndarray]]:
    """Each run of these times that lies in one typical session: its code, when it opened, and the times since."""
    opened = np.array(list(model.spec.sessions.values()) or [0.0])
    parts = (np.searchsorted(opened, times, "right") - 1).clip(0) if session is None else np.full(len(times), session)
    for run in np.split(np.arange(len(times)), np.flatnonzero(np.diff(parts)) + 1):
        yield parts[run[0]], opened[parts[run[0]]], times[run] - opened[parts[run[0]]]


def since(times: ArrayLike, origin: float) -> np.ndarray:
    """A user's times, counted from the curve's origin."""
    values = pd.to_numeric(np.ravel(times), errors="coerce").astype(float) - origin
    if not (len(values) and np.isfinite(values).all() and (values >= 0).all()):
        raise ConfigError(f"times needs one or more finite numbers, none below the curve's origin at {origin:g}.")
    return values


def points(model: Model, draws: Draws, series: pd.DataFrame, times: np.ndarray, effects: bool = True) -> Point:
    """The family's parameters as [series, time, draw], for a table like `Model.series`.

    With sessions, the times are since each series' own opened.
    """
    values = {name: value[:, None] for name, value in series_values(model, draws, series, effects).items()}
    elapsed = series["elapsed"].to_numpy()[:, None, None]
    time = times[:, None] + (elapsed if model.spec.sessions else 0)
    at = prediction.point(model, values, time, np.minimum(elapsed, time) if model.spec.sessions else elapsed)
    return at | {name: np.broadcast_to(at[name], at[LOCATION].shape) for name in model.family.parameters}


def population(fit: Fit) -> Draws:
    """Draws with 2 x `PAIRS` new participants, whose effects have exactly the population's means and SDs.

    So few can then stand for everyone, and add next to no noise of their own.
    """
    draws = with_new_effects(fit.model, thinned(fit.draws, POPULATION_DRAWS), PAIRS, np.random.default_rng(fit.seed))
    for name in (each.name for each in fit.model.spec.effects):
        effects = draws[f"{name}_effect"]
        effects = effects * draws[f"{name}_sd"][:, None] / np.sqrt((effects**2).mean(1, keepdims=True))
        draws[f"{name}_effect"] = np.concatenate([effects, -effects], axis=1)
    return draws


def members(model: Model, series: pd.DataFrame, condition: int) -> pd.DataFrame:
    """A series in this condition for each participant of `population`."""
    return of_new_people(model, series.iloc[[condition] * 2 * PAIRS], np.arange(2 * PAIRS))


def predict(
    fit: Fit,
    times: np.ndarray | None = None,
    conditions: list[str] | None = None,
    who: str = "typical",
    participant: str | None = None,
    covariates: dict[str, float] | None = None,
    parameter: str | None = None,
    session: str | None = None,
) -> pd.DataFrame:
    """A row for each condition and time, in the first block. `statistic` says what is shown: by default, the lead.

    The population's mean is over items too. The other curves are for the typical item. With a `session`, times
    restart in it.
    """
    model, parameter = fit.model, parameter or fit.model.lead
    check_names("parameter", [parameter], list(model.family.parameters))
    names = list(model.conditions.index)
    conditions = names if conditions is None else conditions
    check_names("condition", conditions, names)
    check_names("choice of who", [who], list(WHO))
    check_names("participant", [] if participant is None else [participant], model.participants)
    check_names("covariate", list(covariates or {}), list(model.spec.scaling))
    check_names("session", [] if session is None else [session], list(model.spec.sessions))
    part = None if session is None else list(model.spec.sessions).index(session)
    before = 0.0 if session is None else model.spec.sessions[session] - model.rows["time"].min()
    if participant is not None and who != "typical":
        raise ConfigError("Give who or participant, not both.")
    who = who if participant is None else "participant"
    series = condition_table(model, covariates)
    if participant is not None:
        code = model.participants.index(participant)
        series = _with_own_phases(model, series, code).assign(**_groupings_of(model, code))
    draws = population(fit) if who == "population" else thinned(fit.draws, DRAWS)
    if who == "new":
        draws, series = (
            with_new_effects(model, draws, 1, np.random.default_rng(fit.seed)),
            of_new_people(model, series, 0),
        )
    statistic = "mean" if who == "population" and model.family.is_continuous else model.family.centre
    statistic = statistic if parameter == LOCATION else parameter
    shift = sum(
        draws["slope"][:, place] * ((covariates or {}).get(name, mean) - mean) / sd
        for place, name in enumerate(model.spec.trial_covariates)
        for mean, sd in [model.spec.scaling[name]]
    )

    def rows(condition: str) -> Iterator[pd.DataFrame]:
        place = names.index(condition)
        table = members(model, series, place) if who == "population" else series.iloc[[place]]
        labels = {"model": fit.name, "condition": condition, "who": who, "statistic": statistic}
        own = own_times(model, place) if times is None else times + before
        runs = [run for run in in_sessions(model, own, None if times is None else part) if part in (None, run[0])]
        for code, opened, some in ((*run[:2], some) for run in runs for some in _batches(run[2])):
            at = points(model, draws, in_session(model, table, code, opened), some, effects=who != "typical")
            at |= {LOCATION: at[LOCATION] + shift}
            is_mean = who == "population" and parameter == LOCATION
            values = _mean_over_items(model, draws, at) if is_mean else prediction.in_own_units(model, at, parameter)
            yield pd.DataFrame(labels | {"time": some + opened - before} | bands(values.mean(0)))

    return pd.concat([table for condition in conditions for table in rows(condition)], ignore_index=True)


def in_session(model: Model, series: pd.DataFrame, part: int, opened: float) -> pd.DataFrame:
    return series.assign(part=part, elapsed=opened) if model.spec.sessions else series


def _batches(times: np.ndarray) -> list[np.ndarray]:
    return np.split(times, range(TIMES_AT_ONCE, len(times), TIMES_AT_ONCE))


def _with_own_phases(model: Model, series: pd.DataFrame, participant: int) -> pd.DataFrame:
    """One series for each condition, with a participant's own order of phases wherever they had that one."""
    if not model.spec.histories:
        return series
    own = model.series[model.series[PARTICIPANT] == participant].set_index("condition").filter(regex=HISTORY)
    filled = {name: -1 if name.startswith(BEFORE) else 0.0 for name in own if name not in series}
    series = series.assign(**filled)
    series.loc[own.index, own.columns] = own
    return series


def _groupings_of(model: Model, participant: int) -> dict[str, np.ndarray]:
    """By condition, a participant's code and that of their lab or the like, or -1 where they have no single one."""
    own = model.own_series[model.own_series[PARTICIPANT] == participant].set_index("condition")
    return {
        name: codes.reindex(
            range(len(model.conditions)), fill_value=codes.iloc[0] if codes.nunique() == 1 else -1
        ).to_numpy()
        for name in model.spec.groupings
        if (codes := own.get(name)) is not None
    }


def _mean_over_items(model: Model, draws: Draws, at: Point) -> np.ndarray:
    """By a Gauss rule over the effects of items and the like, which cancel where mu is in the outcome's units."""
    if not model.spec.trial_groupings or model.family.support == "real":
        return model.family.mean(at)
    nodes, weights = hermegauss(ITEM_NODES)
    sd = np.linalg.norm([draws[f"{name}_sd"] for name in model.spec.trial_groupings], axis=0)
    means = (model.family.mean(at | {LOCATION: at[LOCATION] + node * sd}) for node in nodes)
    return sum(weight * mean for weight, mean in zip(weights, means, strict=True)) / weights.sum()


def check_names(kind: str, given: list[str], valid: list[str]) -> None:
    for name in given:
        if name not in valid:
            hint = suggest(str(name), valid) if valid else "The model has none."
            raise ConfigError(f"There is no {kind} called '{name}'. {hint}")
