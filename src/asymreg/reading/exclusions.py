"""Which rows are trials, and why a trial is excluded."""

import numpy as np
import pandas as pd

from asymreg.config.data import Data
from asymreg.errors import DataError
from asymreg.reading.levels import NO_LEVEL, is_among, label, to_truth
from asymreg.reading.numbers import is_missing
from asymreg.reading.raw import Raw

MISSED = "no response"
MOST_REASONS = 100
"""With more distinct reasons than this, `excluded_by` counts as one."""


def find_trials(raw: Raw, data: Data, notes: list[str]) -> tuple[pd.Series, dict[str, int]]:
    """Whether each row is a trial, and how many are not, by reason."""
    cells, counts = raw.cells, dict(raw.not_trials)
    tests = {_not(name, values): is_among(cells[name], values) for name, values in data.trials.items()}
    if not tests:
        answered = ~is_missing(cells[data.outcome])
        if data.by:
            tests[f"no {data.outcome} and no condition"] = answered | _filled(cells, data.by, data)
        elif data.time and data.deadline is not None:
            tests[f"no {data.outcome} and no {data.time}"] = answered | ~is_missing(cells[data.time])
        else:
            tests[f"no {data.outcome}"] = answered
            _mind_missed(int((~answered).sum()), data, notes)
    is_trial = pd.Series(True, index=cells.index)
    for reason, passes in tests.items():
        if count := int((is_trial & ~passes).sum()):
            counts[reason] = count
        is_trial &= passes
    if not is_trial.any():
        cause = "has all the values in `trials`" if data.trials else f"has a value for '{data.outcome}'"
        raise DataError(f"There are no trials: no row {cause}. Check the columns that you named.")
    return is_trial, counts


def _filled(cells: pd.DataFrame, names: list[str], data: Data) -> pd.Series:
    blanks = {name: list({"", *NO_LEVEL} - {*data.levels.get(name, {}), *data.keep.get(name, [])}) for name in names}
    return ~cells[names].isin(blanks).any(axis=1)


def _mind_missed(count: int, data: Data, notes: list[str]) -> None:
    """With no conditions, nothing tells a missed trial from an instruction screen."""
    doubt = f"Rows with no '{data.outcome}' ({count:,})"
    if count and data.deadline is not None:
        raise DataError(f"{doubt} may be missed trials, which `deadline` keeps. Say which are trials with `trials`.")
    if count and data.time is None:
        notes.append(f"{doubt} did not count as trials or advance time. If some were missed trials, set `trials`.")


def _not(name: str, values: list[str]) -> str:
    return f"{name} is not {' or '.join(values)}"


def by_label(raw: Raw, cells: pd.DataFrame, data: Data) -> tuple[dict[str, pd.Series], dict[str, pd.Series]]:
    """The trials that `excluded_by` and `keep` exclude, by reason: those set aside, and errors."""
    aside: dict[str, pd.Series] = {}
    errors: dict[str, pd.Series] = {}
    if data.excluded_by:
        text = cells[data.excluded_by]
        truth = to_truth(text)
        flags = (truth.notna() | is_missing(text)).all()
        reasons = text.mask(is_missing(text) | (flags & (truth == 0)), "")
        if len(given := sorted(set(reasons.unique()) - {""})) > MOST_REASONS or flags:
            aside[data.excluded_by] = reasons != ""
        else:
            for reason in given:
                aside[label(reason) or data.excluded_by] = aside.get(label(reason), False) | (reasons == reason)
    for name, values in data.keep.items():
        group = errors if name == raw.accuracy else aside
        group[_not(name, values)] = ~is_among(cells[name], values, raw.cells[name])
    return aside, errors


def out_of_range(y: pd.Series, data: Data) -> dict[str, pd.Series]:
    low, high = data.range or (None, None)
    below = {} if low is None else {f"{data.outcome} below {low:g}": y < low}
    return below | ({} if high is None else {f"{data.outcome} above {high:g}": y > high})


def first_reason(reasons: dict[str, pd.Series], index: pd.Index) -> pd.Series:
    codes = np.zeros(len(index), dtype=np.int32)
    for code, applies in reversed(list(enumerate(reasons.values(), 1))):
        codes[applies.to_numpy()] = code
    return pd.Series(pd.array(["", *reasons], dtype="str").take(codes), index=index)


def any_of(reasons: dict[str, pd.Series], index: pd.Index) -> pd.Series:
    return first_reason(reasons, index) != ""
