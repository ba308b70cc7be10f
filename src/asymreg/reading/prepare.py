"""From the raw table to trials: choose the rows, read their values, count time, exclude, and check."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from asymreg.config.analysis import Analysis
from asymreg.config.data import Data
from asymreg.definitions.families import Support
from asymreg.errors import DataError
from asymreg.reading import exclusions
from asymreg.reading.breaks import with_breaks
from asymreg.reading.checks.cells import Rule, validate
from asymreg.reading.checks.design import check_design, refuse_clock
from asymreg.reading.checks.identity import check_identity
from asymreg.reading.checks.order import check_order
from asymreg.reading.checks.outcome import check_outcome, note_impossible_times
from asymreg.reading.checks.repeats import refuse_repeats
from asymreg.reading.checks.values import value_rules
from asymreg.reading.files import from_frame, read_table
from asymreg.reading.raw import Raw
from asymreg.reading.rows.order import in_order
from asymreg.reading.rows.people import with_owners
from asymreg.reading.rows.summaries import without_summaries
from asymreg.reading.rows.trials import only_trials
from asymreg.reading.timing import count_time
from asymreg.reading.typed import Typed, read_types
from asymreg.trials import COVARIATE, FACTOR, GROUP, Trials

BINARY = "The outcome is always 0 or 1, for which there is the bernoulli family."


def read_trials(paths: Sequence[Path], config: Analysis) -> Trials:
    return prepare(read_table(paths, config.data), config.data, config.support)


def frame_trials(frame: Any, config: Analysis) -> Trials:
    return prepare(from_frame(frame, config.data), config.data, config.support)


def refuse_default_family(trials: Trials, config: Analysis) -> None:
    """A normal curve through zeros and ones must be asked for."""
    if BINARY in trials.notes and "family" not in config.model.model_fields_set:
        raise DataError(
            f"'{config.data.outcome}' is always 0 or 1, and the default family is normal. Give `--family bernoulli`, "
            "or `--family normal` if that is what you mean."
        )


def trial_rows(raw: Raw, data: Data) -> Raw:
    """The rows that are trials, with their participants, in order."""
    return in_order(only_trials(with_owners(without_summaries(raw, data), data), data), data)


def prepare(whole: Raw, data: Data, support: Support) -> Trials:
    """The trials in a raw table. `support` says which outcomes the family allows."""
    trials = with_every_level(whole, data, support)
    table, kept = trials.table, trials.table["excluded"] == ""
    for name in table.select_dtypes("category"):
        used = table.loc[kept, name].cat.remove_unused_categories().cat.categories
        table[name] = table[name].cat.set_categories(used)
    return trials


def with_every_level(whole: Raw, data: Data, support: Support) -> Trials:
    """The same, before participants and levels with no kept trial lose their names."""
    raw = trial_rows(whole, data)
    typed = read_types(raw, data, support)
    notes = [*raw.notes, *typed.notes]
    coded = typed.codes.assign(time=typed.numbers[data.time]) if data.time else typed.codes
    timed = count_time(coded, data, notes)
    table = with_breaks(_table(typed, timed, data), data, notes)

    aside, errors = exclusions.by_label(raw, whole.cells, data)
    unanswered = [("no response", typed.missed)]
    if data.deadline is not None:
        # A missed trial is usually marked as an error too, and censoring exists to keep it.
        unanswered, errors = [], [(reason, applies & ~typed.missed) for reason, applies in errors]
    reasons = aside + unanswered + exclusions.out_of_range(table["y"], data) + errors + _incomplete(table, coded, data)
    table["excluded"] = exclusions.first_reason(reasons, table.index)
    kept, wanted = table["excluded"] == "", exclusions.none_of(aside, table.index)

    rules = value_rules(raw.cells, typed, exclusions.none_of(aside + errors, table.index), kept, data, support)
    nameless = wanted & table["participant"].isna() & (kept | ~typed.missed)
    remedy = "Fill it in on every trial, or delete the row if it is a total or a note."
    for name in filter(None, [data.participant, data.numbered_within]):
        rules.append(
            Rule(name, nameless & (raw.cells[name] == "" if data.numbered_within else True), "is empty", remedy)
        )
    validate(raw.cells, raw.origin, rules)
    check_outcome(table, wanted & table["y"].notna(), raw.origin, data, support)
    coded = coded.assign(time=timed["time"], block=timed["block"], y=table["y"], kept=kept)

    if data.deadline is not None:
        table["censored"] = typed.missed | (table["y"] >= data.deadline)
        table["y"] = table["y"].mask(table["censored"], data.deadline)
    check_design(table, wanted, data, notes)
    refuse_repeats(coded, raw, data)
    check_identity(coded, raw, data, notes)
    check_order(coded, raw, data, notes)
    refuse_clock(table[kept], data)
    note_impossible_times(table["y"][kept], data, notes)
    if support == "real" and table["y"][kept].isin([0, 1]).all():
        notes.append(BINARY)

    if typed.correct is not None:
        table["correct"] = typed.correct
    if data.trial:
        table["trial"] = coded.groupby(["participant", "block", "trial", "condition"]).ngroup() + 1
    table["file"], table["row"] = raw.origin["file"].astype("str"), raw.origin["row"]
    return Trials(_ordered(table), raw.not_trials, notes)


def _table(typed: Typed, timed: pd.DataFrame, data: Data) -> pd.DataFrame:
    numbers = {"y": typed.numbers[data.outcome]}
    numbers |= {name: timed[name] for name in (["time", "block", "elapsed"] if data.run else ["time"])}
    numbers |= {COVARIATE + name: typed.numbers[name] for name in data.covariates}
    return typed.labels.assign(**numbers | ({"out_of": typed.numbers[data.out_of]} if data.out_of else {}))


def _incomplete(table: pd.DataFrame, coded: pd.DataFrame, data: Data) -> exclusions.Reasons:
    needed: list[tuple[str | None, str]] = [(name, FACTOR + name) for name in data.factors]
    needed += [(data.session, "session")]
    needed += [(data.time, "time"), (data.item, "item"), (data.out_of, "out_of")]
    needed += [(name, COVARIATE + name) for name in data.covariates]
    needed += [(name, GROUP + name) for name in data.group]
    reasons = [(f"no {name}", table[column].isna()) for name, column in needed if name]
    reasons += [(f"no {data.trial}", coded["trial"] < 0), ("before the time origin", table["time"] < 0)]
    return (
        reasons
        if data.participant or data.numbered_within
        else [*reasons, ("no participant", coded["participant"] < 0)]
    )


def _ordered(table: pd.DataFrame) -> pd.DataFrame:
    """Ties are broken by the other columns, so the order of the files' rows leaves no trace."""
    leading = [name for name in ("participant", "block", "trial", "time", "condition", "y") if name in table]
    rest = [name for name in table if name not in leading]
    tied = table.duplicated(leading[:-2]).any()
    keys = leading + [name for name in rest if name not in ("file", "row")] if tied else leading[:-2]
    return table.sort_values(keys, kind="stable", ignore_index=True)[leading + rest]
