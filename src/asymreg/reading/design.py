"""Participants, conditions and items, and whether the kept trials can answer the question."""

import math

import numpy as np
import pandas as pd

from asymreg import limits
from asymreg.config.data import Data
from asymreg.errors import DataError
from asymreg.reading.levels import NO_LEVEL, label, refuse_padded_twins, to_labels
from asymreg.reading.names import listed, natural
from asymreg.trials import COVARIATE, FACTOR

_MEASUREMENT = "A numeric column given to `by` is the usual cause: make it a covariate, or bin it."


def read_labels(cells: pd.DataFrame, origin: pd.DataFrame, data: Data, notes: list[str]) -> pd.DataFrame:
    """Categoricals for `participant`, `condition`, each factor and `item`."""
    table = pd.DataFrame(index=cells.index)
    if data.participant is None:
        owners = origin["owner"].cat.remove_unused_categories()
        table["participant"] = owners.cat.reorder_categories(sorted(owners.cat.categories, key=natural))
    else:
        text = cells[data.participant]
        remedy = "Check that `participant` names the right column."
        limits.within(text.nunique(), limits.MOST_PARTICIPANTS, "participants", remedy, f"Column '{text.name}'")
        table["participant"] = to_labels(text, notes, real=["NA"])
        refuse_padded_twins(table["participant"], data.participant)
    for name in data.by:
        _refuse_hopeless(cells[name].nunique(), [name])
        named = {label(value) for value in [*data.trials.get(name, []), *data.keep.get(name, [])]}
        table[FACTOR + name] = to_labels(cells[name], notes, data.levels.get(name), named)
        if blanks := sorted(NO_LEVEL.intersection(cells[name][table[FACTOR + name].isna()].unique())):
            notes.append(f"In '{name}', {listed(blanks)} counted as empty. Name it in `levels` if it is a level.")
    table["condition"] = _conditions(table[[FACTOR + name for name in data.by]])
    if data.item:
        remedy = "Check that `item` names the stimulus, not the trial."
        limits.within(cells[data.item].nunique(), limits.MOST_ITEMS, "items", remedy, f"Column '{data.item}'")
        table["item"] = to_labels(cells[data.item], notes, real=NO_LEVEL - {"NA", "NULL"})
    return table


def _limit_conditions(count: int, by: list[str]) -> None:
    limits.within(count, limits.MOST_CONDITIONS, "conditions", _MEASUREMENT, f"`by` {listed(by)}")


def _refuse_hopeless(count: int, by: list[str]) -> None:
    """The limit applies after exclusions, but a count far past it need not wait for them."""
    if count > 50 * limits.MOST_CONDITIONS:
        _limit_conditions(count, by)


def _conditions(factors: pd.DataFrame) -> pd.Categorical:
    if factors.columns.empty:
        return pd.Categorical.from_codes(np.zeros(len(factors), dtype=np.int8), ["all"])
    codes = factors.groupby(list(factors), observed=True).ngroup().fillna(-1).astype(np.int64)
    first = codes[codes >= 0].drop_duplicates().sort_values().index
    _refuse_hopeless(len(first), [name.removeprefix(FACTOR) for name in factors])
    names = pd.Index([":".join(levels) for levels in factors.loc[first].itertuples(index=False)], dtype="str")
    if names.has_duplicates:
        raise DataError(f"Two conditions would be called '{names[names.duplicated()][0]}'. Rename them in `levels`.")
    return pd.Categorical.from_codes(codes, names)


def check_design(table: pd.DataFrame, wanted: pd.Series, data: Data, notes: list[str]) -> None:
    """`wanted` marks the trials that the user did not set aside by their labels."""
    kept = table[table["excluded"] == ""]
    if kept.empty:
        raise DataError(f"Every trial is excluded ({_reasons(table)}). Check `keep`, and the units of `range`.")
    conditions = kept["condition"].unique()
    _limit_conditions(len(conditions), data.by)
    lost = table[wanted & table["condition"].notna() & ~table["condition"].isin(conditions)]
    if not lost.empty:
        raise DataError(
            f"Empty condition: every trial of {listed(sorted(lost['condition'].unique(), key=natural))} is excluded "
            f"({_reasons(lost)}). Loosen the exclusions, or use `keep` to name the levels that you want."
        )
    if kept["y"].nunique() == 1:
        raise DataError(
            f"The outcome '{data.outcome}' never varies: it is {kept['y'].iloc[0]:g} in every kept trial. "
            "Check the column, `keep` and `range`."
        )
    if kept["time"].nunique() == 1:
        cause = f"'{data.time}' has one value" if data.time else "each participant or block has one trial"
        raise DataError(f"Time never varies: {cause}. Check `time`, `participant` and `block`.")
    if kept.groupby("participant", observed=True)["time"].nunique().max() == 1:
        raise DataError("Time never varies within a participant. Check `time` and `participant`.")
    times = kept.groupby("condition", observed=True)["time"].nunique()
    if (times == 1).any():
        raise DataError(
            f"Time never varies in the condition {listed(times.index[times == 1])}, so it has no curve. "
            f"Check `by`, or leave the condition out with `keep`. {_MEASUREMENT}"
        )
    for name in data.covariates:
        if kept[COVARIATE + name].nunique() == 1:
            raise DataError(f"The covariate '{name}' never varies in the kept trials. Remove it.")
    for column in ("participant", "condition"):
        if gone := table[column].cat.categories.difference(kept[column].unique(), sort=False).tolist():
            notes.append(f"No trial was kept for {column}{'s' * (len(gone) > 1)} {listed(gone)}.")
    if (cells := math.prod(kept[FACTOR + name].nunique() for name in data.by)) > len(conditions):
        notes.append(f"Only {len(conditions)} of the {cells} combinations of {listed(data.by)} have trials.")


def _reasons(table: pd.DataFrame) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in table["excluded"].value_counts().head(5).items())
