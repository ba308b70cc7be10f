"""Text files: separated values, jsPsych's JSON and E-Prime's logs."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from charset_normalizer import from_bytes

from asymreg import limits
from asymreg.config.data import Data
from asymreg.errors import DataError
from asymreg.reading.sheet import HEAD, Row, Sheet, cell_text, check_rows, find_header, from_rows

ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
SEPARATORS = "\t,;|"
LONGEST_CELL = 50_000_000

type Record = tuple[int, dict[str, Any]]


def read_text(content: bytes, file: str, data: Data | None) -> Sheet | None:
    """The table in a text file, or None if the file is blank."""
    # Tables are not prose: judged by a longer sample, valid UTF-8 is at times taken for another encoding.
    allowed = [data.encoding] if data and data.encoding else ENCODINGS
    match = from_bytes(content, steps=1, chunk_size=1, cp_isolation=allowed, preemptive_behaviour=False).best()
    if match is None or content[:400].decode(match.encoding, "ignore").rstrip("\0").count("\0") > 4:
        raise DataError(f"{file} is not text in a known encoding. Save it as CSV in UTF-8, or set `encoding`.")
    encoding = match.encoding

    def lines() -> Iterator[str]:
        with io.TextIOWrapper(io.BytesIO(content), encoding) as stream:
            yield stream.readline().lstrip("\ufeff")
            yield from stream

    first = next((line.strip() for line in lines() if line.strip()), None)
    if first is None:
        return None
    if first.startswith("*** Header Start ***"):
        return _from_records(_eprime_log(lines()), file)
    if re.match(r"\[\s*($|[\[{\]])|\{\s*($|\")", first):
        limits.within(len(content), limits.MOST_UNPACKED_BYTES, "bytes of JSON", "Save it as CSV.", file)
        return _from_records(_json("".join(lines()), file), file)
    if (count := content.count(b"\n") - 1) > limits.MOST_ROWS + HEAD and b'"' not in content:
        check_rows(count, file)  # With no quoted cells, each line is a row, and need not be parsed to be counted.
    sheet = _separated(lines, file, data.columns if data else [])
    return replace(sheet, legacy=encoding == "cp1252" and allowed is ENCODINGS)


def _separated(lines: Callable[[], Iterator[str]], file: str, wanted: Sequence[str]) -> Sheet:
    """The separator is the one that gives the best header; spaces count only where nothing else gives one."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    heads = {}
    for separator in [*SEPARATORS, " "]:
        head: list[Row] = []
        with suppress(DataError):
            head.extend(islice(_rows(islice(lines(), 20 * HEAD), separator, file), HEAD))
        heads[separator] = (*find_header(head, wanted), head)
        found, words = heads[separator][0]
        if words > 1 and wanted and found == len(wanted):
            break
    separator = max(
        heads, key=lambda mark: (heads[mark][0][0], mark != " " and heads[mark][0][1] > 1, heads[mark][0][1])
    )
    (_, words), index, head = heads[separator]
    if not words:
        raise DataError(f"{file} has no header. Add a first row that names the columns.")
    return from_rows(head, index, lambda: _rows(lines(), separator, file), file, typed=False)


def _rows(lines: Iterator[str], separator: str, file: str) -> Iterator[Row]:
    """Each row with the line on which it starts."""
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"{file}, row {number}: a quotation mark is not closed where its cell ends ({error}). Close or remove it."
        ) from error


def _json(text: str, file: str) -> list[Record]:
    """A list of trials, or several lists or trials one after another, as JATOS and Pavlovia keep them."""
    decoder, blank = json.JSONDecoder(), re.compile(r"\s*")
    trials: list[Any] = []
    end = 0
    try:
        while (start := blank.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, end = decoder.raw_decode(text, start)
            if isinstance(value, dict):
                value = next((value[key] for key in ("trials", "data") if isinstance(value.get(key), list)), value)
            for entry in value if isinstance(value, list) else [value]:
                trials.extend(entry if isinstance(entry, list) else [entry])
    except (ValueError, RecursionError) as error:
        raise DataError(f"{file} is not complete JSON: {error}. Save it again.") from error
    if not all(isinstance(trial, dict) for trial in trials):
        raise DataError(f"{file} is JSON, but not a list of trials. Save one object for each trial.")
    return list(enumerate(trials, 1))


def _eprime_log(lines: Iterator[str]) -> list[Record]:
    """One record for each innermost frame. E-Prime writes a frame after those inside it, which inherit its values."""
    session: dict[str, Any] = {}
    frame = session
    records: list[Record] = []
    levels: list[int] = []
    level, start = 0, 0
    for number, line in enumerate(map(str.strip, lines), 1):
        key, colon, value = line.partition(":")
        if line == "*** Header Start ***":
            frame = session = {}
        elif line == "*** LogFrame Start ***":
            frame, start = {}, number
        elif line == "*** LogFrame End ***":
            first = len(records)
            while first and levels[first - 1] > level:
                first -= 1
                records[first] = records[first][0], frame | records[first][1]
                levels[first] = level
            if first == len(records):
                records.append((start, session | frame))
                levels.append(level)
            frame = {}
        elif key == "Level" and re.fullmatch("[0-9]{1,2}", value.strip()):
            level = int(value)
        elif colon:
            frame[key] = value.strip()
    return records


def _from_records(records: list[Record], file: str) -> Sheet | None:
    names = list(dict.fromkeys(key for _, record in records for key in record))

    def rows() -> Iterator[Row]:
        return ((number, [cell_text(record.get(name)) for name in names]) for number, record in records)

    return from_rows([(0, [cell_text(name) for name in names])], 0, rows, file, typed=True) if names else None
