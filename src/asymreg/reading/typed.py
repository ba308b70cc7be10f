"""The trials' cells as labels and numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from asymreg import limits
from asymreg.config.data import Data
from asymreg.definitions.families import Support
from asymreg.errors import ConfigError, DataError
from asymreg.reading.codes import find_codes
from asymreg.reading.levels import NO_LEVEL, is_among, label, refuse_padded_twins, to_labels, to_truth
from asymreg.reading.names import listed, natural
from asymreg.reading.numbers import is_missing, to_numbers
from asymreg.reading.raw import Raw
from asymreg.trials import FACTOR, GROUP

MEASUREMENT = "A numeric column given to `by` is the usual cause: make it a covariate, or bin it."


@dataclass(frozen=True)
class Typed:
    """With the index of the raw table."""

    labels: pd.DataFrame
    """Categoricals for `participant`, `condition`, each factor, `item`, and the phase or session as `run`."""
    codes: pd.DataFrame
    """Integers for what time depends on, with -1 for an empty label: `participant`, `condition`, `run` and `trial`."""
    numbers: dict[str, pd.Series]
    """Floats by the config's names, with NaN where a cell is empty, missed or unreadable."""
    missed: pd.Series
    correct: pd.Series | None
    notes: list[str]


def read_types(raw: Raw, data: Data, support: Support) -> Typed:
    notes: list[str] = []
    labels = _labels(raw, data, notes)
    codes = pd.DataFrame({name: labels[name].cat.codes for name in ("participant", "condition")})
    for key, name in {"run": data.run, "trial": data.trial}.items():
        column = to_labels(raw.cells[name], notes) if name else None
        codes[key] = 0 if column is None else column.cat.codes
        if key == "run" and (data.phase or data.session):
            labels["run"] = column
            known = codes[key].where(codes[key] >= 0)  # A trial with no label is excluded, and breaks no run.
            codes[key] = known.groupby(codes["participant"]).ffill().bfill().fillna(0).astype(int)
    numbers = {name: to_numbers(raw.cells[name], raw.origin, data.decimal) for name in (data.time, data.out_of) if name}
    numbers |= {name: _covariate(raw, name, data) for name in data.covariates}
    missed = raw.origin["missed"]
    y = _outcome(raw.cells[data.outcome].mask(missed, ""), raw.origin, data, support, notes)
    if data.deadline is not None and not missed.any() and (found := _missed_codes(y)):
        missed, y = y.isin(found), y.mask(y.isin(found))
        notes.append(f"Trials with the code {listed(f'{code:g}' for code in found)} count as missed, at the deadline.")
    return Typed(labels, codes, numbers | {data.outcome: y}, missed, _correct(raw, data, notes), notes)


def _labels(raw: Raw, data: Data, notes: list[str]) -> pd.DataFrame:
    cells, table = raw.cells, pd.DataFrame({"participant": _participants(raw, data, notes)})
    for name in data.by:
        _refuse_hopeless(cells[name].nunique(), [name])
        named = {label(value) for value in [*data.trials.get(name, []), *data.keep.get(name, [])]}
        table[FACTOR + name] = to_labels(cells[name], notes, data.levels.get(name), named)
        if blanks := sorted(NO_LEVEL.intersection(cells[name][table[FACTOR + name].isna()].unique())):
            notes.append(f"In '{name}', {listed(blanks)} counted as empty. Name it in `levels` if it is a level.")
    table["condition"] = conditions_of(table[[FACTOR + name for name in data.by]])
    if data.item:
        remedy = "Check that `item` names the stimulus, not the trial."
        limits.within(cells[data.item].nunique(), limits.MOST_ITEMS, "items", remedy, f"Column '{data.item}'")
        table["item"] = to_labels(cells[data.item], notes, real=NO_LEVEL - {"NA", "NULL"})
    for name in data.group:
        remedy = "Check that `group` names a grouping, not the trial."
        limits.within(cells[name].nunique(), limits.MOST_ITEMS, "levels", remedy, f"Column '{name}'")
        table[GROUP + name] = to_labels(cells[name], notes)
    return table


def _participants(raw: Raw, data: Data, notes: list[str]) -> pd.Series:
    text = raw.origin["owner"].rename(data.participant or raw.participant)
    if raw.participant:
        remedy = "Check that `participant` names the right column."
        limits.within(text.nunique(), limits.MOST_PARTICIPANTS, "participants", remedy, f"Column '{text.name}'")
        people = to_labels(text, notes, real=["NA"])
        refuse_padded_twins(people, str(text.name))
    else:
        people = text.astype(pd.CategoricalDtype(sorted(text.unique(), key=natural)))
    if data.numbered_within:
        groups = to_labels(raw.cells[data.numbered_within], [])
        return to_labels(groups.astype("str").str.cat(people.astype("str"), ":").fillna(""), notes)
    return people


def limit_conditions(count: int, by: list[str]) -> None:
    limits.within(count, limits.MOST_CONDITIONS, "conditions", MEASUREMENT, f"`by` {listed(by)}")


def _refuse_hopeless(count: int, by: list[str]) -> None:
    """The limit applies after exclusions, but a count far past it need not wait for them."""
    if count > 50 * limits.MOST_CONDITIONS:
        limit_conditions(count, by)


def conditions_of(factors: pd.DataFrame) -> pd.Categorical:
    if factors.columns.empty:
        return pd.Categorical.from_codes(np.zeros(len(factors), dtype=np.int8), ["all"])
    codes = factors.groupby(list(factors), observed=True).ngroup().fillna(-1).astype(np.int64)
    first = codes[codes >= 0].drop_duplicates().sort_values().index
    _refuse_hopeless(len(first), [name.removeprefix(FACTOR) for name in factors])
    names = pd.Index([":".join(levels) for levels in factors.loc[first].itertuples(index=False)], dtype="str")
    if names.has_duplicates:
        raise DataError(f"Two conditions would be called '{names[names.duplicated()][0]}'. Rename them in `levels`.")
    return pd.Categorical.from_codes(codes, names)


def _covariate(raw: Raw, name: str, data: Data) -> pd.Series:
    """True is 1."""
    numbers = to_numbers(raw.cells[name], raw.origin, data.decimal)
    return numbers.fillna(to_truth(raw.cells[name])) if numbers.dropna().isin([0, 1]).all() else numbers


def _outcome(text: pd.Series, origin: pd.DataFrame, data: Data, support: Support, notes: list[str]) -> pd.Series:
    if data.deadline is not None and support in ("binary", "count"):
        raise ConfigError("`deadline` is for a continuous outcome, such as a response time. Remove it.")
    if data.deadline is not None and data.deadline <= 0 and support == "positive":
        raise ConfigError("`deadline` must be above zero for this family.")
    if support != "binary":
        if data.success is not None:
            raise ConfigError("`success` is for a binary outcome. Remove it, or choose the bernoulli family.")
        return to_numbers(text, origin, data.decimal)
    if data.success is None:
        return to_truth(text)
    success = is_among(text, [data.success])
    answered = success | ~is_missing(text)
    if len(failures := sorted({label(cell).casefold() for cell in text[answered & ~success].unique()})) > 1:
        notes.append(f"In '{data.outcome}', {listed(failures)} all counted as failures.")
    return success.astype(float).where(answered)


def _missed_codes(y: pd.Series) -> list[float]:
    """A deadline says that trials were missed. Where none is empty, those with an impossible time are they."""
    codes = [code for code in find_codes(y, any_heap=True) if code < 0]
    return [*codes, 0.0] if (y == 0).sum() > 1 and y[~y.isin(codes)].min() == 0 else codes


def _correct(raw: Raw, data: Data, notes: list[str]) -> pd.Series | None:
    """A column that was only guessed from its name is used if it mostly holds 0 and 1."""
    if raw.accuracy is None:
        return None
    text = raw.cells[raw.accuracy]
    correct = raw.program.is_correct(text)
    other = correct.isna() & ~is_missing(text)
    if data.accuracy is None and (correct.count() <= other.sum() or not (correct == 1).any()):
        return None
    if other.any():
        notes.append(
            f"Accuracy leaves out the trials in which '{text.name}' is {listed(sorted(text[other].unique()))}."
        )
    return correct
