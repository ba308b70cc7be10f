"""What every format is read into: a header, and a way to take some of its columns as text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from asymreg import limits
from asymreg.errors import DataError
from asymreg.reading.names import fold, quoted, tidy

HEAD = 60
"""The header is looked for in this many rows."""

type Row = tuple[int, list[str]]

_NUMBERS = re.compile(r"[-+.,]?[0-9][-+0-9.,;|e\s]*")


@dataclass(frozen=True)
class Cells:
    rows: np.ndarray
    """Each row's number, as an editor shows it."""
    columns: list[pa.ChunkedArray]
    empty: int = 0
    """How many rows had nothing in them."""


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    take: Callable[[Sequence[int], int | None], Cells]
    """The cells at these positions in the header, from all rows or only the first so many."""
    typed: bool = False
    """Whether the format stores numbers as numbers, so that a point in one is a decimal point."""
    above: int = 0
    """How many rows stand above the header."""
    legacy: bool = False
    """Whether the file is not Unicode, so that its encoding was assumed."""


def find_header(head: Sequence[Row], wanted: Iterable[str]) -> tuple[tuple[int, int], int]:
    """The score and the index of the first row with the most wanted names and then the most distinct words."""
    names = {fold(name) for name in wanted}
    best, index = (0, 0), 0
    for i, (_, cells) in enumerate(head):
        words = {cell.strip().casefold() for cell in cells} - {""}
        words = {fold(word) if not word.isascii() else word for word in words if len(word) < 200}
        score = len(names & words), sum(not _NUMBERS.fullmatch(word) for word in words)
        if score > best:
            best, index = score, i
    return best, index


def from_rows(head: Sequence[Row], index: int, rows: Callable[[], Iterator[Row]], file: str, typed: bool) -> Sheet:
    """A sheet whose header is `head[index]`. `rows` starts again from the top each time that it is called."""
    start, names = head[index]
    width = len(names)
    limits.within(width, limits.MOST_COLUMNS, "columns", "Save one row for each trial.", file)

    def take(positions: Sequence[int], most: int | None) -> Cells:
        numbers: list[int] = []
        chunks: list[list[pa.Array]] = [[] for _ in positions]
        empty = 0
        for batch in batched(islice(rows(), most), max(1, 5_000 // width)):
            body = []
            for number, cells in batch:
                if number <= start:
                    continue
                if not (cells and cells[0].strip()) and not "".join(cells).strip():
                    empty += 1
                    continue
                body.append(cells if len(cells) == width else _fitted(cells, width, f"{file}, row {number}"))
                numbers.append(number)
            for chunk, i in zip(chunks, positions, strict=True):
                chunk.append(pa.array([cells[i] for cells in body], pa.large_string()))
            check_rows(len(numbers) + empty, file)
        columns = [pa.chunked_array([pa.concat_arrays(chunk)]) for chunk in chunks]
        return Cells(np.array(numbers, dtype=np.int64), columns, empty)

    return Sheet([tidy(name) for name in names], take, typed, above=index)


def _fitted(cells: list[str], width: int, where: str) -> list[str]:
    if extra := next((cell for cell in cells[width:] if cell.strip()), None):
        raise DataError(
            f"{where}: there are {len(cells)} cells but the header has {width}, so {quoted(extra)} has no column. "
            "Put quotes around cells that hold the separator, or add the missing name to the header."
        )
    return cells + [""] * (width - len(cells))


def check_rows(count: int, where: str) -> None:
    limits.within(count, limits.MOST_ROWS, "rows", "Average samples into bins, or analyse part of the data.", where)


def from_columns(header: Sequence[Any], length: int, column: Callable[[int], pd.Series], file: str) -> Sheet:
    """A sheet from a format that stores columns. Its rows count from 1."""
    limits.within(len(header), limits.MOST_COLUMNS, "columns", "Save one row for each trial.", file)
    check_rows(length, file)

    def take(positions: Sequence[int], most: int | None) -> Cells:
        return Cells(np.arange(1, length + 1)[:most], [_as_text(column(i).iloc[:most]) for i in positions])

    return Sheet([tidy(cell_text(name)) for name in header], take, typed=True)


def _as_text(column: pd.Series) -> pa.ChunkedArray:
    if column.dtype.kind in "iuf" or isinstance(column.dtype, pd.StringDtype):
        dense = column.sparse.to_dense() if isinstance(column.dtype, pd.SparseDtype) else column
        return pa.table({"cells": pa.array(dense, from_pandas=True)})["cells"].cast(pa.large_string()).fill_null("")
    values = column.astype(object).where(column.notna(), None)
    return pa.chunked_array([pa.array(map(cell_text, values), pa.large_string())])


def cell_text(value: Any) -> str:
    """A typed cell as a text file would hold it."""
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value).encode(errors="replace").decode()
