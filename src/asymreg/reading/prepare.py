"""From the raw table to trials: choose the rows, read their values, count time and exclude."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from asymreg.config.analysis import Analysis
from asymreg.config.data import Data, Support
from asymreg.reading import exclusions
from asymreg.reading.design import check_design, read_labels
from asymreg.reading.files import read_table
from asymreg.reading.levels import to_labels, to_truth
from asymreg.reading.names import listed
from asymreg.reading.numbers import is_missing, to_numbers
from asymreg.reading.raw import Raw
from asymreg.reading.repeats import refuse_repeats
from asymreg.reading.schema import Rule, validate
from asymreg.reading.timing import count_time, refuse_clock
from asymreg.reading.values import read_outcome, value_rules
from asymreg.trials import COVARIATE, FACTOR, Trials


def read_trials(paths: Sequence[Path], config: Analysis) -> Trials:
    return prepare(read_table(paths, config.data), config.data, config.support)


def prepare(raw: Raw, data: Data, support: Support) -> Trials:
    """The trials in `raw`. `support` says which outcomes the family allows."""
    notes = list(raw.notes)
    is_trial, not_trials = exclusions.find_trials(raw, data, notes)
    cells, origin = raw.cells[is_trial], raw.origin[is_trial]
    table = read_labels(cells, origin, data, notes)
    others = [name for name in [data.time, data.out_of, *data.covariates] if name is not None]
    numbers = {name: to_numbers(cells[name], origin, data.decimal) for name in others}
    table["y"] = numbers[data.outcome] = read_outcome(cells[data.outcome], origin, data, support, notes)

    coded = _coded(table, cells, data, notes)
    if data.time:
        coded["time"] = numbers[data.time]
    timed = count_time(coded, data, notes)
    coded = coded.assign(time=timed["time"], block=timed["block"], y=table["y"])
    for name in ["time", "block", "elapsed"] if data.block else ["time"]:
        table[name] = timed[name]
    for name in data.covariates:
        table[COVARIATE + name] = numbers[name]
    if data.out_of:
        table["out_of"] = numbers[data.out_of]

    aside, errors = exclusions.by_label(raw, cells, data)
    missed = table["y"].isna() & is_missing(cells[data.outcome])
    unanswered = [("no response", missed)]
    if data.deadline is not None:
        # A missed trial is usually marked as an error too, and censoring exists to keep it.
        unanswered, errors = [], [(reason, applies & ~missed) for reason, applies in errors]
    reasons = aside + unanswered + exclusions.out_of_range(table["y"], data) + errors + _incomplete(table, coded, data)
    table["excluded"] = exclusions.first_reason(reasons, table.index)
    coded["kept"] = kept = table["excluded"] == ""

    rules = value_rules(cells, numbers, exclusions.none_of(aside + errors, table.index), kept, data, support)
    wanted = exclusions.none_of(aside, table.index)
    if data.participant:
        remedy = "Fill it in on every trial, or delete the row if it is a total or a note."
        rules.append(
            Rule(data.participant, wanted & table["participant"].isna() & (kept | ~missed), "is empty", remedy)
        )
    validate(cells, origin, rules)

    if data.deadline is not None:
        table["censored"] = missed | (table["y"] >= data.deadline)
        table["y"] = table["y"].mask(table["censored"], data.deadline)
    if raw.accuracy is not None:
        _add_accuracy(table, cells[raw.accuracy], data, notes)
    check_design(table, wanted, data, notes)
    refuse_repeats(coded, origin, data)
    refuse_clock(table[kept], data)
    _note_joined_files(table, origin, data, notes)
    if data.trial:
        table["trial"] = coded.groupby(["participant", "block", "trial", "condition"]).ngroup() + 1
    table["file"], table["row"] = origin["file"].astype("str"), origin["row"]
    return Trials(_ordered(table), not_trials, notes)


def _coded(table: pd.DataFrame, cells: pd.DataFrame, data: Data, notes: list[str]) -> pd.DataFrame:
    """Integer codes for the labels that time depends on, with -1 for an empty one."""
    coded = pd.DataFrame({name: table[name].cat.codes for name in ("participant", "condition")})
    for key, name in {"run": data.block, "trial": data.trial}.items():
        coded[key] = to_labels(cells[name], notes).cat.codes if name else 0
    return coded


def _incomplete(table: pd.DataFrame, coded: pd.DataFrame, data: Data) -> exclusions.Reasons:
    needed: list[tuple[str | None, str]] = [(name, FACTOR + name) for name in data.by]
    needed += [(data.time, "time"), (data.item, "item"), (data.out_of, "out_of")]
    needed += [(name, COVARIATE + name) for name in data.covariates]
    reasons = [(f"no {name}", table[column].isna()) for name, column in needed if name]
    return [*reasons, (f"no {data.trial}", coded["trial"] < 0), ("before the time origin", table["time"] < 0)]


def _add_accuracy(table: pd.DataFrame, text: pd.Series, data: Data, notes: list[str]) -> None:
    """A column that was only guessed from its name is used if it mostly holds 0 and 1."""
    correct = to_truth(text)
    other = correct.isna() & ~is_missing(text)
    if data.accuracy is None and (correct.count() <= other.sum() or not (correct == 1).any()):
        return
    table["correct"] = correct
    if other.any():
        notes.append(
            f"Accuracy leaves out the trials in which '{text.name}' is {listed(sorted(text[other].unique()))}."
        )


def _note_joined_files(table: pd.DataFrame, origin: pd.DataFrame, data: Data, notes: list[str]) -> None:
    if data.time is None and data.participant:
        files = origin["source"].groupby(table["participant"], observed=True).nunique()
        if (files > 1).any():
            who = listed(files.index[files > 1])
            notes.append(f"Time runs on from one file to the next, in the order of the files, for participants {who}.")


def _ordered(table: pd.DataFrame) -> pd.DataFrame:
    """Ties are broken by the other columns, so the order of the files' rows leaves no trace."""
    leading = [name for name in ("participant", "block", "trial", "time", "condition", "y") if name in table]
    rest = [name for name in table if name not in leading]
    tied = table.duplicated(leading[:-2]).any()
    keys = leading + [name for name in rest if name not in ("file", "row")] if tied else leading[:-2]
    table = table.sort_values(keys, kind="stable", ignore_index=True)[leading + rest]
    kept = table["excluded"] == ""
    for name in table.select_dtypes("category"):
        table[name] = table[name].cat.set_categories(
            table.loc[kept, name].cat.remove_unused_categories().cat.categories
        )
    return table
