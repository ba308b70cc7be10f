"""Read files, or a frame, into one raw table."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from asymreg.config.data import Data
from asymreg.errors import DataError, suggest
from asymreg.reading.formats import open_sheet
from asymreg.reading.names import ACCURACY, COUNTER, PARTICIPANT, fold, listed, position
from asymreg.reading.raw import Raw
from asymreg.reading.sheet import Sheet, cell_text, check_rows, from_columns

__all__ = ["Raw", "from_frame", "read_table"]

FRAME = "data frame"


@dataclass(frozen=True)
class _Part:
    """What one file gave."""

    file: str
    owner: str
    header: list[str]
    typed: bool
    rows: np.ndarray
    repeat: np.ndarray
    cells: dict[str, pa.ChunkedArray]
    accuracy: str | None


def read_table(paths: Sequence[Path], data: Data) -> Raw:
    """The columns that `data` uses, from each file in turn."""
    owners = _owners(paths) if data.participant is None else [""] * len(paths)
    sheets = ((cell_text(path.name), owner, open_sheet(path, data)) for path, owner in zip(paths, owners, strict=True))
    return _assemble(sheets, data)


def from_frame(frame: pd.DataFrame, data: Data) -> Raw:
    """The columns that `data` uses, from a frame or its named index. Rows count from 1."""
    if not isinstance(frame, pd.DataFrame):
        raise DataError(f"The data must be a pandas DataFrame, not {type(frame).__name__}.")
    index = [i for i, name in enumerate(frame.index.names) if name is not None and name not in frame.columns]

    def column(i: int) -> pd.Series:
        width = frame.shape[1]
        return frame.iloc[:, i] if i < width else pd.Series(frame.index.get_level_values(index[i - width]))

    header = [*frame.columns, *(frame.index.names[i] for i in index)]
    return _assemble([(FRAME, "1", from_columns(header, len(frame), column, FRAME))], data)


def _owners(paths: Sequence[Path]) -> list[str]:
    """Each file's participant: its name or, if all have one name, the nearest folder that tells them apart."""
    names = [path.stem for path in paths]
    for up in range(min((len(path.parents) for path in paths), default=0)):
        if len(paths) > 1 and len(set(names)) == 1:
            names = [path.parents[up].name for path in paths]
    if twice := [name for name, count in Counter(map(fold, names)).items() if count > 1]:
        raise DataError(
            f"Several files are called {listed(twice)}, so their names cannot stand for participants. "
            "Name the column with `participant`, or give each participant one file with a name of its own."
        )
    return [cell_text(name) for name in names]


def _assemble(sheets: Iterable[tuple[str, str, Sheet | None]], data: Data) -> Raw:
    parts: list[_Part] = []
    others: list[tuple[str, list[str]]] = []
    not_trials: Counter[str] = Counter()
    total = 0
    for file, owner, sheet in sheets:
        if sheet is None or position(data.outcome, sheet.header, file) is None:
            others.append((file, sheet.header if sheet else []))
            continue
        parts.append(_take(file, owner, sheet, data, not_trials))
        check_rows(total := total + len(parts[-1].rows), "The files")
    notes = _left_out(others, parts, data)
    if not total:
        raise DataError(f"{parts[0].file} has a header but no rows below it. Check that it is the right file.")
    if hollow := [part.file for part in parts if not len(part.rows)]:
        notes.append(f"These files have no rows below the header: {listed(hollow)}.")
    accuracy = data.accuracy or next((part.accuracy for part in parts if part.accuracy), None)
    lengths = [len(part.rows) for part in parts]
    source = np.repeat(np.arange(len(parts), dtype=np.int32), lengths)
    origin = {
        "file": pd.Categorical([part.file for part in parts]).take(source),
        "row": np.concatenate([part.rows for part in parts]),
        "source": source,
        "owner": pd.Categorical([part.owner for part in parts]).take(source),
        "typed": np.repeat([part.typed for part in parts], lengths),
        "repeat": np.concatenate([part.repeat for part in parts]),
    }
    cells = {name: _joined(parts, name) for name in dict.fromkeys([*data.columns, accuracy]) if name is not None}
    return Raw(pd.DataFrame(cells), pd.DataFrame(origin), accuracy, dict(+not_trials), notes)


def _take(file: str, owner: str, sheet: Sheet, data: Data, not_trials: Counter[str]) -> _Part:
    header = sheet.header
    found = {name: position(name, header, file) for name in data.columns}
    if absent := [name for name, i in found.items() if i is None]:
        raise DataError("\n".join(_no_column(file, name, header) for name in absent))
    used = {name: i for name, i in found.items() if i is not None}
    accuracy = None
    if data.accuracy is None and (marked := accuracy_column(header, data.outcome)):
        accuracy = next((name for name, i in used.items() if header[i] == marked), marked)
        used.setdefault(accuracy, header.index(marked))
    people = _named(header, PARTICIPANT) if data.participant is None else []
    counters = _named(header, COUNTER) if data.time is None else []
    positions = list(dict.fromkeys([*used.values(), *people, *counters]))
    taken = sheet.take(positions, None)
    columns = {i: pc.utf8_trim_whitespace(column) for i, column in zip(positions, taken.columns, strict=True)}
    outcome = used[data.outcome]
    body = pc.not_equal(columns[outcome], header[outcome]) if not header[outcome][:1].isdigit() else None
    rows = taken.rows
    if body is not None and not pc.all(body, min_count=0).as_py():
        rows, columns = rows[body.to_numpy()], {i: column.filter(body) for i, column in columns.items()}
    not_trials.update(
        {"above the header": sheet.above, "empty row": taken.empty, "repeated header": len(taken.rows) - len(rows)}
    )
    for i in people:
        _refuse_several(file, header[i], columns[i].filter(pc.not_equal(columns[outcome], "")))
    repeat = np.zeros(len(rows), dtype=bool)
    if counters and len(rows) > 1:
        repeat[1:] = np.any([pc.not_equal(columns[i][1:], "").to_numpy() for i in counters], axis=0)
        for column in columns.values():
            repeat[1:] &= pc.equal(column[1:], column[:-1]).to_numpy()
    return _Part(
        file, owner, header, sheet.typed, rows, repeat, {name: columns[i] for name, i in used.items()}, accuracy
    )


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


def _no_column(file: str, name: str, header: Sequence[str]) -> str:
    names = [cell[:60] for cell in header if cell]
    return f"{file} has no column '{name}'. {suggest(name, names) if names else 'It is empty.'}"


def _left_out(others: list[tuple[str, list[str]]], parts: list[_Part], data: Data) -> list[str]:
    """A file with no outcome is left out, as an abandoned session should be, unless it may just spell it otherwise."""
    if not parts:
        file, header = max(others, key=lambda other: len(other[1]), default=("The list of files", []))
        if not header:
            raise DataError(f"{file} is empty. Check that it is the right file.")
        absent = [name for name in data.columns if position(name, header, file) is None]
        raise DataError("\n".join(_no_column(file, name, header) for name in absent))
    known = {fold(name) for part in parts for name in part.header} if others else set()
    outcome = fold(data.outcome)
    for file, header in others:
        new = [name for name in header if name and fold(name) not in known]
        shares = sum(fold(name) in known for name in header) >= len(header) / 2
        if new and (shares or difflib.get_close_matches(outcome, map(fold, new), cutoff=0.8)):
            raise DataError(
                f"{_no_column(file, data.outcome, new)} Rename it as in the other files, or leave the file out."
            )
    files = [file for file, _ in others]
    return [f"These files have no column '{data.outcome}' and were left out: {listed(files)}."] if files else []


def _joined(parts: list[_Part], name: str) -> pd.Series:
    """Only a guessed accuracy column can be absent from a file, or be spelt otherwise there."""
    chunks = []
    for part in parts:
        if (own := name if name in part.cells else part.accuracy) is not None:
            chunks += part.cells[own].chunks
        else:
            chunks.append(pa.repeat(pa.scalar("", pa.large_string()), len(part.rows)))
    return pd.Series(pa.chunked_array(chunks, pa.large_string()).combine_chunks(), dtype="str")
