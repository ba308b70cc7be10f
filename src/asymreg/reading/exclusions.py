"""Which rows are trials, and why a trial is excluded."""

import numpy as np
import pandas as pd

from asymreg.config.data import Data
from asymreg.errors import DataError
from asymreg.reading.levels import NO_LEVEL, is_among, label, to_truth
from asymreg.reading.numbers import is_missing
from asymreg.reading.raw import Raw

type Reasons = list[tuple[str, pd.Series]]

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
        else:
            marked = _marked(raw, answered, data)
            tests[f"no {data.outcome}"] = answered if marked is None else marked
            if marked is None:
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


def _marked(raw: Raw, answered: pd.Series, data: Data) -> pd.Series | None:
    """With no conditions, a missed trial is known by what all answered ones have: an accuracy, a time or a number."""
    signs = [~is_missing(raw.cells[name]) for name in (raw.accuracy, data.time) if name is not None]
    return next((sign for sign in [*signs, raw.origin["numbered"]] if sign[answered].all()), None)


def _mind_missed(count: int, data: Data, notes: list[str]) -> None:
    doubt = f"Rows with no '{data.outcome}' ({count:,})"
    if count and data.deadline is not None:
        raise DataError(f"{doubt} may be missed trials, which `deadline` keeps. Say which are trials with `trials`.")
    if count and data.time is None:
        notes.append(f"{doubt} did not count as trials or advance time. If some were missed trials, set `trials`.")


def _not(name: str, values: list[str]) -> str:
    return f"{name} is not {' or '.join(values)}"


def by_label(raw: Raw, cells: pd.DataFrame, data: Data) -> tuple[Reasons, Reasons]:
    """The trials that `excluded_by` and `keep` exclude: those set aside, and errors."""
    aside: Reasons = []
    errors: Reasons = []
    if data.excluded_by:
        text = cells[data.excluded_by]
        truth, blank = to_truth(text), is_missing(text)
        if (truth.notna() | blank).all():
            aside.append((data.excluded_by, truth == 1))
        elif len(given := sorted(text[~blank].unique())) > MOST_REASONS:
            aside.append((data.excluded_by, ~blank))
        else:
            aside += [(label(reason) or data.excluded_by, text == reason) for reason in given]
    for name, values in data.keep.items():
        group = errors if name == raw.accuracy else aside
        group.append((_not(name, values), ~is_among(cells[name], values, raw.cells[name])))
    return aside, errors


def out_of_range(y: pd.Series, data: Data) -> Reasons:
    low, high = data.range or (None, None)
    below = [] if low is None else [(f"{data.outcome} below {low:g}", y < low)]
    return below if high is None else [*below, (f"{data.outcome} above {high:g}", y > high)]


def first_reason(reasons: Reasons, index: pd.Index) -> pd.Series:
    codes = np.zeros(len(index), dtype=np.int32)
    for code, (_, applies) in reversed(list(enumerate(reasons, 1))):
        codes[applies.to_numpy()] = code
    return pd.Series(pd.array(["", *(reason for reason, _ in reasons)], dtype="str").take(codes), index=index)


def none_of(reasons: Reasons, index: pd.Index) -> pd.Series:
    return first_reason(reasons, index) == ""
