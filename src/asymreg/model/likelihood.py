"""The exact likelihood of each row, in chunks so that rows x draws is never held whole, and simulated outcomes."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from asymreg.definitions.families import LOCATION, STANDARDISED, Point
from asymreg.model import prediction
from asymreg.model.draws import Draws, Values, count, series_values
from asymreg.model.fluctuation import SLOW, Cells, Posterior, Process, stretch_of
from asymreg.model.model import Model

CHUNK = 250_000
"""Values in one chunk. This many stay in the processor's cache."""


def row_points(model: Model, draws: Draws, rows: np.ndarray | None = None, values: Values | None = None) -> Point:
    """The family's parameters as [row, draw]. `values` saves working out those of the series again."""
    rows = np.arange(len(model.rows)) if rows is None else rows
    values = values or _compact_values(model, draws)
    series, columns = model.row_series[rows], model.columns
    spread = {name: value[series] if len(value) > 1 else value for name, value in values.items()}
    at = prediction.point(model, spread, columns["time"][rows, None], model.series["elapsed"].to_numpy()[series, None])
    mu = np.broadcast_to(at[LOCATION], (len(rows), count(draws)))
    if model.spec.trial_covariates:
        mu = mu + columns["covariates"][rows] @ draws["slope"].T
    for name in (name for name in model.spec.trial_groupings if f"{name}_effect" in draws):
        mu = mu + draws[f"{name}_effect"].T[columns[f"{name} codes"][rows]]
    return at | {LOCATION: mu} | ({} if model.family.is_continuous else {"attempts": columns["attempts"][rows, None]})


def _compact_values(model: Model, draws: Draws) -> Values:
    """Only what the curves read, with one row for whatever all series share."""
    values, spec = prediction.prepared(model, series_values(model, draws)), model.spec
    needed = {name for each in spec.trajectories.values() for name in each.linear}
    needed |= {name for bases in spec.hoisted[0].values() for basis in bases for name in basis.names}
    return {
        name: value[:1] if (value[:, :2] == value[0, :2]).all() else value
        for name, value in values.items()
        if name in needed
    }


def pointwise(model: Model, draws: Draws, units: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """The log likelihood as [row, draw], chunk after chunk. Neighbouring rows with one value of `units` are summed.

    With fluctuation integrated out, each row's is given all the others (Bürkner, Gabry and Vehtari, 2021).
    """
    if not model.integrates:
        yield from _independent(model, draws, units)
        return
    values = _compact_values(model, draws)
    for rows, cells, posterior in fluctuations(model, draws):
        mean, variance = posterior.moments()
        for some in _chunks(len(rows), draws):
            at, cell = row_points(model, draws, rows[some], values), (cells.stretch[some], cells.person[some])
            error, left = _errors(model, at, rows[some]), 1 - variance[cell]
            alone = model.family.log_density(model.columns["y"][rows[some], None], at)
            yield alone + 0.5 * (error**2 - (error - mean[cell]) ** 2 / left + np.log(left))


def _independent(model: Model, draws: Draws, units: np.ndarray | None = None) -> Iterator[np.ndarray]:
    total = len(model.rows)
    starts = np.arange(total) if units is None else np.flatnonzero(np.r_[True, units[1:] != units[:-1]])
    values, bounds = _compact_values(model, draws), np.r_[starts, total]
    firsts = np.unique(np.searchsorted(starts, np.arange(0, total, max(CHUNK // count(draws), 1)), "right") - 1)
    for first, last in zip(firsts, [*firsts[1:], len(starts)], strict=True):
        density = _log_density(model, draws, np.arange(bounds[first], bounds[last]), values)
        yield density if units is None else np.add.reduceat(density, starts[first:last] - starts[first])


def total(model: Model, draws: Draws) -> np.ndarray:
    """The log likelihood of all the rows, for each draw."""
    density = sum((chunk.sum(0) for chunk in _independent(model, draws)), np.zeros(count(draws)))
    return density + sum(each.log_gain.sum(0) for *_, each in (fluctuations(model, draws) if model.integrates else ()))


def fluctuations(model: Model, draws: Draws) -> Iterator[tuple[np.ndarray, Cells, Posterior]]:
    """For a few whole participants at a time: their rows, where those lie, and what they say of the fluctuation."""
    values, process = _compact_values(model, draws), Process.of(model, draws)
    for rows in _of_whole_participants(model, draws):
        cells = Cells.of(model, rows)
        place, sums = np.ravel_multi_index(cells[:2], cells.counts.shape), np.zeros((cells.counts.size, count(draws)))
        for some in _chunks(len(rows), draws):
            _add(sums, place[some], _errors(model, row_points(model, draws, rows[some], values), rows[some]))
        yield rows, cells, process.given(cells.counts, sums.reshape(*cells.counts.shape, -1))


def of_periods(model: Model, draws: Draws, periods: np.ndarray) -> Iterator[np.ndarray]:
    """The log likelihood of each participant's periods given their other trials, as [period, draw], in chunks.

    `periods` numbers each row's within its participant. Those with no rows are left out.
    """
    values, most = _compact_values(model, draws), periods.max() + 1
    for rows in _of_whole_participants(model, draws):
        person = model.columns["participant codes"][rows]
        place = (person - person[0]) * most + periods[rows]
        density = np.zeros(((np.ptp(person) + 1) * most, count(draws)))
        if not model.integrates:
            for some in _chunks(len(rows), draws):
                _add(density, place[some], _log_density(model, draws, rows[some], values))
            yield density[np.unique(place)]
            continue
        cells = Cells.of(model, rows)
        shape, cell = (*cells.counts.shape, most), cells.stretch * len(density) + place
        sums = np.zeros((np.prod(shape), count(draws)))
        for some in _chunks(len(rows), draws):
            at = row_points(model, draws, rows[some], values)
            _add(density, place[some], model.family.log_density(model.columns["y"][rows[some], None], at))
            _add(sums, cell[some], _errors(model, at, rows[some]))
        counts = np.bincount(cell, minlength=len(sums)).reshape(shape)
        yield (density + Process.of(model, draws).gain_of_each(counts, sums.reshape(*shape, -1)))[np.unique(place)]


def _of_whole_participants(model: Model, draws: Draws) -> list[np.ndarray]:
    person = model.columns["participant codes"]
    firsts = np.searchsorted(person, person[:: max(CHUNK // count(draws), 1)])
    return np.split(np.arange(len(person)), np.unique(firsts)[1:])


def _add(sums: np.ndarray, places: np.ndarray, values: np.ndarray) -> None:
    """Add each row of `values` to its place in `sums`."""
    used, place = np.unique(places, return_inverse=True)
    sums[used] += csr_array((np.ones(len(place)), (place, np.arange(len(place))))) @ values


def _chunks(rows: int, draws: Draws) -> Iterator[slice]:
    step = max(2 * CHUNK // count(draws), 1)
    return (slice(first, first + step) for first in range(0, rows, step))


def _errors(model: Model, at: Point, rows: np.ndarray) -> np.ndarray:
    return model.family.expression(STANDARDISED, of_y=True)(at | {"y": model.columns["y"][rows, None]})


def _log_density(model: Model, draws: Draws, rows: np.ndarray, values: Values) -> np.ndarray:
    family, columns = model.family, model.columns
    at, y = row_points(model, draws, rows, values), columns["y"][rows, None]
    if model.spec.stretches and SLOW in draws:
        stretch = stretch_of(model, model.rows.iloc[rows]) - model.spec.stretches[0]
        at = family.shifted(at, draws[SLOW][:, columns["participant codes"][rows], stretch].T)
    if model.autoregressive:
        earlier, phi = columns["earlier"][rows], np.tanh(at["phi"])
        before = row_points(model, draws, earlier, values)
        error = family.transformed(columns["y"][earlier, None], before) - before[LOCATION]
        opens = (earlier < 0)[:, None]
        at |= {LOCATION: at[LOCATION] + phi * ~opens * error, "sigma": at["sigma"] - 0.5 * opens * np.log1p(-(phi**2))}
    density = family.log_density(y, at)
    if (censored := columns["censored"][rows]).any():
        late = {name: np.broadcast_to(at[name], density.shape)[censored] for name in family.parameters}
        density[censored] = family.log_survival(y[censored], at | late)
    return density


def simulate(model: Model, draws: Draws, rng: np.random.Generator, slow: np.ndarray | None = None) -> np.ndarray:
    """New outcomes as [row, draw], with no deadline applied. Any fluctuation is `slow`, or else is drawn afresh."""
    at = row_points(model, draws)
    noise = rng.normal(size=at[LOCATION].shape)
    if slow is None and model.fluctuates:
        stretch, person, counts, _ = Cells.of(model)
        slow = Process.of(model, draws).draw(np.arange(len(counts)), counts.shape[1], rng)[stretch, person]
    at = at if slow is None else model.family.shifted(at, slow)
    if model.autoregressive:
        phi, opens = np.tanh(at["phi"][0]), model.columns["earlier"] < 0
        noise[opens] /= np.sqrt(1 - phi**2)
        log_sigma = np.broadcast_to(at["sigma"], noise.shape)
        place = np.arange(len(opens)) - np.flatnonzero(opens)[np.cumsum(opens) - 1]
        order = np.argsort(place, kind="stable")
        for rows in np.split(order, np.cumsum(np.bincount(place))[:-1])[1:]:
            noise[rows] += phi * noise[rows - 1] * np.exp(log_sigma[rows - 1] - log_sigma[rows])
    return model.family.draw(at, noise, rng)
