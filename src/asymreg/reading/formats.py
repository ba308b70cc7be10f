"""Open a file of any format as a sheet. A format is known by its first bytes, whatever the file is called."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from asymreg import limits
from asymreg.config.data import Data
from asymreg.errors import AsymregError, DataError, suggest
from asymreg.reading.names import fold, listed
from asymreg.reading.sheet import HEAD, Row, Sheet, cell_text, find_header, from_columns, from_rows
from asymreg.reading.text import read_text

_TWO_WAYS = re.compile(r"\s*-?[1-9][0-9]{0,2}\.[0-9]{3}\s*")
"""Typed as text in a workbook, such a number is as ambiguous as in a text file."""

EXPORTS = {
    **dict.fromkeys([".edat", ".edat2", ".edat3", ".emrg", ".emrg2", ".emrg3"], "Export it from E-DataAid as text."),
    ".psydat": "Use the .csv file that PsychoPy saved beside it.",
    **dict.fromkeys([".mat", ".rds", ".rdata", ".rda", ".pkl", ".dta", ".pdf", ".docx"], "Save the trials as CSV."),
    **dict.fromkeys([".zip", ".gz", ".7z"], "Unpack it first."),
}


def open_sheet(path: Path, data: Data | None = None) -> Sheet | None:
    """The table in a file, or None if it is blank. `data` helps to find the header and the sheet."""
    file = cell_text(path.name)
    if remedy := EXPORTS.get(path.suffix.lower()):
        raise DataError(f"{file} is in a format that asymreg does not read. {remedy}")
    try:
        limits.within(path.stat().st_size, limits.MOST_FILE_BYTES, "bytes", "Split it or drop unused columns.", file)
        with path.open("rb") as stream:
            magic = stream.read(4)
        if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            return _workbook(path, file, data)
        if magic in (b"$FL2", b"$FL3"):
            return _spss(path, file, data)
        if magic == b"PAR1":
            return _parquet(path, file)
        return read_text(path.read_bytes(), file, data)
    except OSError as error:
        raise DataError(f"Cannot read {file}: {error.strerror}.") from error


@contextmanager
def _damage(file: str, kind: str) -> Iterator[None]:
    """The libraries for binary formats raise errors of many classes for one cause."""
    try:
        yield
    except (AsymregError, MemoryError):
        raise
    except Exception as error:
        raise DataError(
            f"{file} cannot be read as {kind}: it is damaged, cut short or locked. Save it again."
        ) from error


def _workbook(path: Path, file: str, data: Data | None) -> Sheet | None:
    from python_calamine import CalamineWorkbook

    with _damage(file, "a workbook"), path.open("rb") as stream:
        merges = True
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(part.file_size for part in archive.infolist())
                merges = "content.xml" not in archive.namelist()  # calamine gives none for OpenDocument
            limits.within(size, limits.MOST_UNPACKED_BYTES, "unpacked bytes", "Save it as CSV.", file)
        book = CalamineWorkbook.from_filelike(stream)
        names = book.sheet_names
        if data and data.sheet is not None:
            names = [name for name in names if fold(name) == fold(data.sheet)]
            if not names:
                raise DataError(f"{file} has no sheet '{data.sheet}'. {suggest(data.sheet, book.sheet_names)}")
        grids = {name: _grid(book.get_sheet_by_name(name, load_merged_cells=merges)) for name in names}
    sheets = {}
    for name, grid in grids.items():
        head = list(islice(_grid_rows(grid), HEAD))
        score, index = find_header(head, data.columns if data else [])
        if score[1]:
            as_text = any(isinstance(cell, str) and _TWO_WAYS.fullmatch(cell) for cells in grid for cell in cells)
            sheets[name] = score, from_rows(head, index, partial(_grid_rows, grid), file, typed=not as_text)
    if not sheets:
        return None
    best = max(sheets, key=lambda name: (sheets[name][0][0], len(grids[name])))
    rivals = [name for name, (score, _) in sheets.items() if score[0] == sheets[best][0][0] > 0]
    if len(rivals) > 1:
        raise DataError(
            f"{file}: the sheets {listed(rivals)} all have these columns. "
            "Choose one with `sheet` in the config, or put all the trials on one sheet."
        )
    return sheets[best][1]


def _grid(sheet: Any) -> list[list[Any]]:
    """A sheet's cells. One that is merged down several rows stands for each of them."""
    grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for cells in grid[top + 1 : bottom + 1]:
            cells[left : left + 1] = grid[top][left : left + 1]
    return grid


def _grid_rows(grid: list[list[Any]]) -> Iterator[Row]:
    return ((number, [cell_text(cell) for cell in cells]) for number, cells in enumerate(grid, 1))


def _parquet(path: Path, file: str) -> Sheet:
    import pyarrow.parquet as pq

    with _damage(file, "Parquet"), pq.ParquetFile(path) as stored:
        names, length = stored.schema_arrow.names, stored.metadata.num_rows

    def column(i: int) -> pd.Series:
        with _damage(file, "Parquet"), pq.ParquetFile(path) as stored:
            return stored.read([names[i]]).column(0).to_pandas(integer_object_nulls=True)

    return from_columns(names, length, column, file)


def _spss(path: Path, file: str, data: Data | None) -> Sheet:
    """Value labels replace codes in the columns of conditions, and wherever the config uses a label."""
    import pyreadstat

    with _damage(file, "SPSS data"):
        _, about = pyreadstat.read_sav(str(path), metadataonly=True)
    names = about.column_names
    factors = {fold(name) for name in data.by} if data else set()
    chosen = [*data.trials.items(), *data.keep.items(), *data.levels.items()] if data else []
    if data and data.success is not None:
        chosen.append((data.outcome, [data.success]))

    def column(i: int) -> pd.Series:
        with _damage(file, "SPSS data"):
            values = pyreadstat.read_sav(str(path), usecols=[names[i]])[0][names[i]]
        labels = about.variable_value_labels.get(names[i], {})
        used = {fold(value) for name, given in chosen if fold(name) == fold(names[i]) for value in given}
        wanted = used & {fold(label) for label in labels.values()} if used else fold(names[i]) in factors
        return values.map(lambda code: labels.get(code, code)) if wanted else values

    length = max(about.number_rows or 0, 0) or len(column(0))
    return from_columns(names, length, column, file)
