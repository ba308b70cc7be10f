"""Formats that store typed columns. Each library is imported only when a file needs it."""

import io
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from asymreg.config.data import Data
from asymreg.errors import DataError
from asymreg.reading.names import fold
from asymreg.reading.sheets.header import column_names
from asymreg.reading.sheets.library import choose, damage, wanted
from asymreg.reading.sheets.sheet import Sheet, from_columns


def read_frame(frame: Any, file: str) -> Sheet:
    """A pandas frame, with any named levels of its index, or a frame that Arrow can take, such as Polars'."""
    if not isinstance(frame, pd.DataFrame):
        if not (hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "columns")):
            raise DataError(f"The data must be a pandas or Polars DataFrame, not {type(frame).__name__}.")
        return _from_arrow(pa.table(frame), file)
    index = [i for i, name in enumerate(frame.index.names) if name is not None and name not in frame.columns]

    def column(i: int) -> pd.Series:
        width = frame.shape[1]
        return frame.iloc[:, i] if i < width else pd.Series(frame.index.get_level_values(index[i - width]))

    return from_columns([*frame.columns, *(frame.index.names[i] for i in index)], len(frame), column, file)


def _from_arrow(table: pa.Table, file: str) -> Sheet:
    return from_columns(table.column_names, len(table), lambda i: _series(table.column(i)), file)


def _series(column: pa.ChunkedArray) -> pd.Series:
    """Polars' categoricals have unsigned codes, which pandas does not take."""
    plain = column.cast(pa.dictionary(pa.int64(), pa.large_string())) if _is_categorical(column.type) else column
    return plain.to_pandas(integer_object_nulls=True)


def _is_categorical(kind: pa.DataType) -> bool:
    return pa.types.is_dictionary(kind) and pa.types.is_unsigned_integer(kind.index_type)


def read_parquet(content: bytes, file: str, data: Data) -> Sheet:
    import pyarrow.parquet as pq

    with damage(file, "Parquet"):
        stored = pq.ParquetFile(pa.BufferReader(content))
        names = stored.schema_arrow.names

    def column(i: int) -> pd.Series:
        with damage(file, "Parquet"):
            return _series(stored.read([names[i]]).column(0))

    return from_columns(names, stored.metadata.num_rows, column, file)


def read_feather(content: bytes, file: str, data: Data) -> Sheet:
    from pyarrow import feather

    with damage(file, "Feather"):
        return _from_arrow(feather.read_table(pa.BufferReader(content)), file)


def read_spss(content: bytes, file: str, data: Data) -> Sheet:
    from pyreadstat import read_sav

    return _labelled(read_sav, "SPSS data", content, file, data)


def read_stata(content: bytes, file: str, data: Data) -> Sheet:
    from pyreadstat import read_dta

    return _labelled(read_dta, "Stata data", content, file, data)


def _labelled(read: Callable[..., Any], kind: str, content: bytes, file: str, data: Data) -> Sheet:
    """Value labels replace codes in the columns of conditions, and wherever the config uses a label."""
    with damage(file, kind):
        _, about = read(io.BytesIO(content), metadataonly=True)
    names, factors = about.column_names, {fold(name) for name in data.factors}
    chosen = [*data.trials.items(), *data.keep.items(), *data.levels.items()]
    if data.success is not None:
        chosen.append((data.outcome, [data.success]))

    def column(i: int) -> pd.Series:
        with damage(file, kind):
            values = read(io.BytesIO(content), usecols=[names[i]])[0][names[i]]
        labels = about.variable_value_labels.get(names[i], {})
        used = {fold(value) for name, given in chosen if fold(name) == fold(names[i]) for value in given}
        by_label = used & {fold(label) for label in labels.values()} if used else fold(names[i]) in factors
        return values.map(lambda code: labels.get(code, code)) if by_label else values

    return from_columns(names, max(about.number_rows or 0, 0) or len(column(0)), column, file)


def read_r(content: bytes, file: str, data: Data) -> Sheet | None:
    """An .rds file of one data frame, or an .RData file of several."""
    import rdata

    usual = rdata.conversion.DEFAULT_CLASS_MAP

    def frame(columns: dict[str, Any], attributes: Any) -> Any:
        """`scale` makes a column a matrix, which pandas does not take."""
        flat = {
            name: list(map(_scalar, np.asarray(own))) for name, own in columns.items() if getattr(own, "ndim", 1) > 1
        }
        return usual["data.frame"](columns | flat, attributes)

    with damage(file, "R data", "If it holds functions or models too, save the data frame alone with saveRDS."):
        parsed = rdata.parser.parse_data(content, extension=".rda" if content.startswith(b"RD") else ".rds")
        saved = rdata.conversion.convert(
            parsed, {**usual, "data.frame": frame}, default_encoding=data.encoding or "utf-8"
        )
    return _among(saved, "data frame", file, data)


def read_matlab(content: bytes, file: str, data: Data) -> Sheet | None:
    """SciPy reads neither version 7.3 nor tables. mat-io does, but cuts short text in UTF-8."""
    from scipy.io.matlab import loadmat, matfile_version

    with damage(file, "MATLAB data"), tempfile.TemporaryDirectory(prefix="asymreg-") as folder:
        (path := Path(folder, "trials.mat")).write_bytes(content)  # mat-io opens files by name alone.
        if matfile_version(path)[0] == 2 or "__function_workspace__" in (saved := loadmat(path)):
            from matio import load_from_mat

            saved = load_from_mat(path)
        return _among(saved, "table, struct of trials or matrix", file, data)


def _among(saved: Any, kinds: str, file: str, data: Data) -> Sheet | None:
    frames = dict(_frames(saved, ""))
    if not frames:
        raise DataError(f"{file} holds no {kinds}. Save the trials as one, or as CSV.")
    tables = {}
    for name in wanted(frames, file, data):
        frame = frames[name]
        if isinstance(frame, pd.DataFrame):
            tables[name] = read_frame(frame, file), len(frame)
        elif len(frames) == 1 or data.sheet or frame.shape[1] == len(data.columns or frame.T):
            sheet = read_frame(pd.DataFrame(frame, columns=column_names(frame.shape[1], file, data)), file)
            tables[name] = replace(sheet, headed=bool(data.columns)), len(frame)
    return choose(tables, file, data)


def _frames(saved: Any, name: str) -> Iterator[tuple[str, pd.DataFrame | np.ndarray]]:
    """Every table among some variables, by its name. Vectors of one length that lie side by side make a table."""
    fields = saved.dtype.names if isinstance(saved, np.ndarray) else None
    if fields and saved.size > 1:
        yield name, pd.DataFrame({field: list(map(_scalar, saved[field].ravel())) for field in fields})
    elif (fields and saved.size) or isinstance(saved, Mapping):
        parts = {field: saved[field].flat[0] for field in fields} if fields else saved
        for key, part in parts.items():
            yield from _frames(part, f"{name}.{key}" if name else str(key))
        vectors = {key: part.ravel() for key, part in parts.items() if _is_vector(part)}
        if vectors:
            lengths = [len(vector) for vector in vectors.values()]
            length = max(lengths, key=lambda each: (lengths.count(each), each))
            columns = {key: list(map(_scalar, vector)) for key, vector in vectors.items() if len(vector) == length}
            yield name or "variables", pd.DataFrame(columns)
    elif isinstance(saved, pd.DataFrame) or (
        isinstance(saved, np.ndarray) and saved.ndim == 2 and min(saved.shape) > 1
    ):
        yield name, saved


def _is_vector(value: Any) -> bool:
    return isinstance(value, np.ndarray) and not value.dtype.names and value.size == max(value.shape, default=0) > 1


def _scalar(value: Any) -> Any:
    """MATLAB wraps each value of a struct or a cell in an array."""
    if isinstance(value, np.ndarray | np.generic):
        return value.item() if value.size == 1 else value.ravel().tolist() or None
    return value
