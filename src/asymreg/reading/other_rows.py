"""Rows that are laid out like an analysis's data, but need no outcome. None is dropped."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from asymreg.config.data import Data
from asymreg.errors import DataError, suggest
from asymreg.reading.breaks import with_breaks
from asymreg.reading.files import from_frame
from asymreg.reading.levels import as_known
from asymreg.reading.numbers import to_numbers
from asymreg.reading.timing import count_time
from asymreg.trials import COVARIATE, FACTOR, GROUP

_LAYOUT = (
    *("time", "time_origin", "participant", "numbered_within", "by", "covariates"),
    *("block", "phase", "session", "trial", "item", "group", "out_of", "decimal"),
)


def rows_like(frame: Any, data: Data, known: pd.DataFrame) -> pd.DataFrame:
    """As in `Trials`, with text for labels. `known` are the analysis's own trials, whose spellings are taken."""
    people = known["participant"].cat.categories
    layout = {key: getattr(data, key) for key in _LAYOUT}
    layout["participant"] = data.participant or ("participant" if len(people) > 1 else None)
    if not len(getattr(frame, "columns", ())):
        raise DataError("The rows to simulate must be a pandas or Polars DataFrame, laid out like the data.")
    data, names = Data.model_construct(outcome=str(frame.columns[0]), **layout), data.levels
    raw = from_frame(frame, data)
    cells = raw.cells.set_axis(raw.origin["row"].to_numpy()).reindex(range(1, len(frame) + 1), fill_value="")
    for name in filter(None, [data.participant, data.numbered_within, data.item, data.run, *data.by, *data.group]):
        _refuse(cells[name] == "", f"has no '{name}'", "Fill it in.")

    def labels(name: str, levels: Iterable[str]) -> pd.Series:
        return as_known(cells[name], {level: level for level in levels} | names.get(name, {}))

    def numbers(name: str) -> pd.Series:
        values = to_numbers(raw.cells[name], raw.origin, data.decimal).set_axis(raw.origin["row"].to_numpy())
        values = values.reindex(cells.index)
        _refuse(~values.abs().lt(float("inf")), f"has no number for '{name}'", "Fill it in.")
        return values

    rows = pd.DataFrame({"participant": people[0], "condition": "all"}, cells.index)
    if data.participant and data.numbered_within:
        groups, own = zip(*(name.split(":", 1) for name in people), strict=True)
        rows["participant"] = labels(data.numbered_within, groups) + ":" + labels(data.participant, own)
    elif data.participant:
        rows["participant"] = labels(data.participant, people)
    if data.by:
        first, *others = (labels(name, known[FACTOR + name].cat.categories) for name in data.by)
        rows["condition"] = first.str.cat(others, ":") if others else first
    for key, name in ({"item": data.item} if data.item else {}).items() | {(GROUP + name, name) for name in data.group}:
        rows[key] = labels(name, known[key].cat.categories)
    rows = rows.assign(**{COVARIATE + name: numbers(name) for name in data.covariates})
    rows = rows.assign(out_of=numbers(data.out_of)) if data.out_of else rows

    keys = {name: rows[name] for name in ("participant", "condition")}
    keys |= {key: cells[name] if name else "" for key, name in {"run": data.run, "trial": data.trial}.items()}
    codes = pd.DataFrame(keys).apply(lambda column: pd.factorize(column)[0])
    timed = count_time(codes.assign(time=numbers(data.time)) if data.time else codes, data, [])
    _refuse(timed["time"] < 0, "lies before the curve's origin", "Leave it out.")
    if data.trial:
        rows["trial"] = codes.assign(run=timed["block"]).groupby(list(codes)).ngroup()
    rows = rows.join(timed if data.run else timed["time"])
    if data.phase or data.session:
        own = known[FACTOR + data.phase if data.phase else "session"].cat.categories
        runs = rows.assign(run=labels(str(data.run), own)).drop(columns="condition")
        within, rows = rows["condition"], with_breaks(runs, data, [])
        rows["condition"] = within
        if data.phase:
            phases = rows.pop(FACTOR + data.phase).astype(str)
            rows["condition"] = phases + ":" + within if data.by else phases
    for kind in rows.columns.intersection(["condition", "session"]):
        valid = list(known[kind].cat.categories)
        if (unknown := ~rows[kind].isin(valid)).any():
            name = rows[kind][unknown].iloc[0]
            _refuse(unknown, f"is of the {kind} '{name}', which was not fitted", suggest(name, valid))
    return rows


def _refuse(faulty: pd.Series, fault: str, remedy: str) -> None:
    if faulty.any():
        raise DataError(f"Row {faulty.idxmax()} of the frame {fault}. {remedy}")
