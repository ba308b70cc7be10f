"""Take the columns that an analysis uses from one file."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asymreg.config.data import Data
from asymreg.errors import DataError, suggest
from asymreg.reading.names import ACCURACY, COUNTER, PARTICIPANT, fold, position
from asymreg.reading.sheet import Sheet

FOOT = 6
_EVERY_SCREEN = re.compile(r"trial_index|.*\.this.*", re.IGNORECASE)
_TOTAL = re.compile("((grand )?totals?|sum|mean|average|median|sd):?", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    """What one file gave."""

    file: str
    owner: str
    header: list[str]
    typed: bool
    rows: np.ndarray
    repeat: np.ndarray
    numbered: np.ndarray
    cells: dict[str, pa.ChunkedArray]
    accuracy: str | None


def take_part(file: str, owner: str, sheet: Sheet, data: Data, not_trials: Counter[str]) -> Part:
    header = sheet.header
    found = {name: position(name, header, file) for name in data.columns}
    if absent := [name for name, i in found.items() if i is None]:
        raise DataError("\n".join(no_column(file, name, header) for name in absent))
    used = {name: i for name, i in found.items() if i is not None}
    accuracy = None
    if data.accuracy is None and (marked := accuracy_column(header, data.outcome)):
        accuracy = next((name for name, i in used.items() if header[i] == marked), marked)
        used.setdefault(accuracy, header.index(marked))
    people = _named(header, PARTICIPANT) if data.participant is None else []
    counters = _named(header, COUNTER) if data.time is None else []
    positions = list(dict.fromkeys([*used.values(), 0, *people, *counters]))
    taken = sheet.take(positions, None)
    columns = {i: pc.utf8_trim_whitespace(column) for i, column in zip(positions, taken.columns, strict=True)}
    outcome = used[data.outcome]
    headers = pc.equal(columns[outcome], header[outcome]).to_numpy() & (not header[outcome][:1].isdigit())
    totals = _totals(columns.values(), len(headers)) & ~headers
    rows = taken.rows
    if not (body := ~headers & ~totals).all():
        rows, columns = rows[body], {i: column.filter(body) for i, column in columns.items()}
    not_trials.update({"above the header": sheet.above, "empty row": taken.empty})
    not_trials.update({"repeated header": int(headers.sum()), "total or mean": int(totals.sum())})
    for i in people:
        _refuse_several(file, header[i], columns[i].filter(pc.not_equal(columns[outcome], "")))
    repeat, numbered = np.zeros((2, len(rows)), dtype=bool)
    if counters and len(rows) > 1:
        repeat[1:] = np.any([pc.not_equal(columns[i][1:], "").to_numpy() for i in counters], axis=0)
        for i in [*used.values(), *counters]:
            repeat[1:] &= pc.equal(columns[i][1:], columns[i][:-1]).to_numpy()
    for i in counters:
        if not _EVERY_SCREEN.fullmatch(header[i]):
            numbered |= pc.match_substring_regex(columns[i], "^[0-9]").to_numpy()
    cells = {name: columns[i] for name, i in used.items()}
    return Part(file, owner, header, sheet.typed, rows, repeat, numbered, cells, accuracy)


def _totals(columns: Iterable[pa.ChunkedArray], length: int) -> np.ndarray:
    """Rows at the foot with a word such as Total, which is not a level: its column has it only once."""
    found = np.zeros(length, dtype=bool)
    for column in columns:
        for back, cell in enumerate(reversed(column[-FOOT:].to_pylist()), 1):
            if _TOTAL.fullmatch(cell) and pc.sum(pc.equal(column, cell)).as_py() == 1:
                found[-back] = True
    return found


def accuracy_column(header: Sequence[str], outcome: str) -> str | None:
    """The accuracy of the outcome's own component (`Stim.ACC` for `Stim.RT`), or the only column named like one."""
    component = fold(outcome).rpartition(".")[0]
    names = [name for name in header if ACCURACY.fullmatch(name) and fold(name) != fold(outcome)]
    names = [name for name in names if fold(name).rpartition(".")[0] == component]
    return names[0] if len(names) == 1 else None


def _named(header: Sequence[str], pattern: re.Pattern[str]) -> list[int]:
    return [i for i, name in enumerate(header) if pattern.fullmatch(name)]


def _refuse_several(file: str, name: str, column: pa.ChunkedArray) -> None:
    """A column that differs on every row, as an `id` may, does not name participants."""
    values = {fold(value) for value in pc.unique(column).to_pylist()} - {"", "na"}
    if 1 < len(values) <= len(column) / 2:
        raise DataError(
            f"{file} seems to hold several participants: its column '{name}' has {len(values):,} values. "
            f"Give `--participant {name}` (`participant` in a config), or rename the column if it means something else."
        )


def no_column(file: str, name: str, header: Sequence[str]) -> str:
    names = [cell[:60] for cell in header if cell]
    return f"{file} has no column '{name}'. {suggest(name, names) if names else 'It is empty.'}"
