"""Read files, or a frame, into one raw table."""

import difflib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from asymreg.config.data import Data
from asymreg.errors import DataError
from asymreg.reading.formats import open_sheet
from asymreg.reading.names import fold, listed, position
from asymreg.reading.part import Part, no_column, take_part
from asymreg.reading.raw import Raw
from asymreg.reading.sheet import Sheet, cell_text, check_rows, from_columns

FRAME = "data frame"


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
    parts: list[Part] = []
    others: list[tuple[str, list[str]]] = []
    not_trials: Counter[str] = Counter()
    total, legacy = 0, False
    for file, owner, sheet in sheets:
        if sheet is None or position(data.outcome, sheet.header, file) is None:
            others.append((file, sheet.header if sheet else []))
            continue
        parts.append(take_part(file, owner, sheet, data, not_trials))
        legacy |= sheet.legacy
        check_rows(total := total + len(parts[-1].rows), "The files")
    notes = _left_out(others, parts, data)
    if not total:
        raise DataError(f"{parts[0].file} has a header but no rows below it. Check that it is the right file.")
    if hollow := [part.file for part in parts if not len(part.rows)]:
        notes.append(f"These files have no rows below the header: {listed(hollow)}.")
    if legacy:
        notes.append("Text that is not Unicode was read as Windows-1252. If names look wrong, set `encoding`.")
    accuracy = data.accuracy or next((part.accuracy for part in parts if part.accuracy), None)
    lengths = [len(part.rows) for part in parts]
    source = np.repeat(np.arange(len(parts), dtype=np.int32), lengths)
    origin = {
        "file": pd.Categorical([part.file for part in parts]).take(source),
        "row": np.concatenate([part.rows for part in parts]),
        "source": source,
        "owner": pd.Categorical([part.owner for part in parts]).take(source),
        "typed": np.repeat([part.typed for part in parts], lengths),
        "numbered": np.concatenate([part.numbered for part in parts]),
        "repeat": np.concatenate([part.repeat for part in parts]),
    }
    cells = {name: _joined(parts, name) for name in dict.fromkeys([*data.columns, accuracy]) if name is not None}
    return Raw(pd.DataFrame(cells), pd.DataFrame(origin), accuracy, dict(+not_trials), notes)


def _left_out(others: list[tuple[str, list[str]]], parts: list[Part], data: Data) -> list[str]:
    """A file with no outcome is left out, as an abandoned session should be, unless it may just spell it otherwise."""
    if not parts:
        file, header = max(others, key=lambda other: len(other[1]), default=("The list of files", []))
        if not header:
            raise DataError(f"{file} is empty. Check that it is the right file.")
        absent = [name for name in data.columns if position(name, header, file) is None]
        raise DataError("\n".join(no_column(file, name, header) for name in absent))
    known = {fold(name) for part in parts for name in part.header} if others else set()
    outcome = fold(data.outcome)
    for file, header in others:
        new = [name for name in header if name and fold(name) not in known]
        shares = sum(fold(name) in known for name in header) >= len(header) / 2
        if new and (shares or difflib.get_close_matches(outcome, map(fold, new), cutoff=0.8)):
            raise DataError(
                f"{no_column(file, data.outcome, new)} Rename it as in the other files, or leave the file out."
            )
    files = [file for file, _ in others]
    return [f"These files have no column '{data.outcome}' and were left out: {listed(files)}."] if files else []


def _joined(parts: list[Part], name: str) -> pd.Series:
    """Only a guessed accuracy column can be absent from a file, or be spelt otherwise there."""
    chunks = []
    for part in parts:
        if (own := name if name in part.cells else part.accuracy) is not None:
            chunks += part.cells[own].chunks
        else:
            chunks.append(pa.repeat(pa.scalar("", pa.large_string()), len(part.rows)))
    return pd.Series(pa.chunked_array(chunks, pa.large_string()).combine_chunks(), dtype="str")
