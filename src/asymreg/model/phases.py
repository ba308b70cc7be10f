"""Phases: which one each series follows, and which are flat. The phase is the first factor of a condition.

A table of series gives the earlier phases as `before:1`, `before:2` and so on (a condition's code, or -1), and how long
they ran as `lasted:1` and so on. Its `part` is 1 if there are any.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from asymreg.errors import ConfigError, suggest
from asymreg.model.specification import History
from asymreg.trials import FACTOR, named

BEFORE, LASTED = "before:", "lasted:"
HISTORY = f"^(part$|{BEFORE}|{LASTED})"
FLAT, SURE, END = 0.5, 2, 0.2
"""A phase is flat if its first and last fifth differ by under so many SDs of a trial, by so many standard errors."""
FOLLOWING = 1 / 3
"""A phase is described as following another if it does so for this share of its participants."""


def previous_of(series: pd.DataFrame, conditions: Mapping[str, Mapping[str, str]]) -> np.ndarray:
    """The place of each series' previous one, or -1. That is the participant's last with the same other factors."""
    others = pd.factorize(pd.Series([tuple(levels.values())[1:] for levels in conditions.values()]))[0]
    table = series.reset_index(drop=True).sort_values("elapsed", kind="stable")
    tracks = table.index.to_series().groupby([table["participant"], others[table["condition"]]])
    return tracks.shift(fill_value=-1).sort_index().to_numpy()


def with_history(series: pd.DataFrame, conditions: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    if series.duplicated(["participant", "condition"]).any():
        raise ConfigError(
            "With phases, a formula can name only covariates and groupings that are constant in a person."
        )
    previous, elapsed = previous_of(series, conditions), series["elapsed"].to_numpy()
    columns, later, earlier = {"part": (previous >= 0) * 1}, np.arange(len(series)), previous
    while (exists := earlier >= 0).any():
        depth = len(columns) // 2 + 1
        columns[f"{BEFORE}{depth}"] = np.where(exists, series["condition"].to_numpy()[earlier], -1)
        columns[f"{LASTED}{depth}"] = exists * (elapsed[later] - elapsed[earlier])
        later, earlier = earlier, np.where(exists, previous[earlier], -1)
    return series.assign(**columns)


def depth_of(series: pd.DataFrame) -> int:
    return len(named(series, BEFORE))


def typical_histories(series: pd.DataFrame) -> tuple[History, ...]:
    """For each condition, the commonest order of earlier phases, and their median lengths."""
    histories, depths = [], range(1, depth_of(series) + 1)
    for _, own in series.groupby("condition"):
        own = own[own["part"] == (own["part"].mean() >= FOLLOWING)]
        if not own["part"].any():
            histories.append(History())
            continue
        usual = max((rows for _, rows in own.groupby([f"{BEFORE}{depth}" for depth in depths])), key=len)
        pairs = ((int(usual[f"{BEFORE}{d}"].iloc[0]), float(usual[f"{LASTED}{d}"].median())) for d in depths)
        histories.append(tuple(pair for pair in pairs if pair[0] >= 0))
    return tuple(histories)


def as_columns(histories: Sequence[History]) -> dict[str, np.ndarray]:
    columns = {"part": np.array([bool(history) for history in histories], int)}
    for depth in range(max(map(len, histories))):
        before, lasted = zip(*(each[depth] if depth < len(each) else (-1, 0.0) for each in histories), strict=True)
        columns |= {f"{BEFORE}{depth + 1}": np.array(before), f"{LASTED}{depth + 1}": np.array(lasted)}
    return columns


def flat_phases(rows: pd.DataFrame, y: np.ndarray, given: Sequence[str] | None) -> list[str]:
    """Those given, or else the first few, for as long as they are surely flat in every condition.

    `y` is the outcome on about the link scale.
    """
    column = FACTOR + named(rows, FACTOR)[0]
    phases = list(rows[column].cat.categories)
    if given is not None:
        known = {phase.casefold(): phase for phase in phases}
        for name in (name for name in given if name.casefold() not in known):
            raise ConfigError(f"flat names '{name}', which is not a phase. {suggest(name, phases)}")
        if len(chosen := [phase for phase in phases if phase.casefold() in map(str.casefold, given)]) == len(phases):
            raise ConfigError("flat names every phase. Choose the stationary curve instead.")
        return chosen
    flat: list[str] = []
    for phase in phases[:-1]:
        own = rows.assign(y=y)[rows[column] == phase]
        is_early = own["elapsed"].groupby(own["participant"], observed=True).first()
        later = rows[~rows[column].isin([*flat, phase])].groupby("participant", observed=True)["elapsed"].min()
        if (is_early > later.reindex(is_early.index)).any():
            break
        if not all(_is_flat(part) for _, part in own.groupby("condition", observed=True)):
            break
        flat.append(phase)
    return flat


def _is_flat(rows: pd.DataFrame) -> bool:
    """A few wild trials must not hide a change, nor fake one, so outcomes are clipped."""
    y = rows["y"].clip(*rows["y"].quantile([0.01, 0.99]))
    y = y - y.groupby(rows["participant"], observed=True).transform("mean")
    low, high = rows["time"].quantile([END, 1 - END])
    early, late = y[rows["time"] <= low], y[rows["time"] >= high]
    return bool(abs(early.mean() - late.mean()) + SURE * np.hypot(early.sem(), late.sem()) < FLAT * y.std())
