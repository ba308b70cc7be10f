"""Guess a config's options from the first few files, and try them on all."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from asymreg.config.analysis import Analysis
from asymreg.config.data import Data
from asymreg.config.files import validate
from asymreg.errors import AsymregError, DataError
from asymreg.reading.drafting.clues import guess_options, guess_participant
from asymreg.reading.drafting.outcomes import guess_outcomes, guess_wide
from asymreg.reading.files import assemble, sheets_in
from asymreg.reading.names import listed
from asymreg.reading.part import MOST_CONTEXT, Source
from asymreg.reading.prepare import read_trials, trial_rows
from asymreg.reading.programs import recognise, respelt
from asymreg.reading.sheets.sheet import Sheet

SAMPLE_FILES, SAMPLE_ROWS = 10, 50_000
_LAYOUT = ("sheet", "encoding", "columns")


@dataclass(frozen=True)
class Guess:
    options: dict[str, Any]
    """For the `data` section."""
    family: str
    rivals: dict[str, list[str]]
    """Other columns that an option might name."""
    verdict: str
    """What the options keep of the files, or why they do not run."""
    notes: list[str]


def guess(paths: Sequence[Path], given: dict[str, Any], family: str | None = None) -> Guess:
    """What the user has `given` stands, and informs the rest."""
    layout = validate(
        Data, {"outcome": given.get("outcome", "")} | {key: given[key] for key in _LAYOUT if key in given}
    )
    sheets = [(path, sheet) for path, sheet in islice(sheets_in(paths, layout), SAMPLE_FILES) if sheet]
    most = SAMPLE_ROWS // max(len(sheets), 1)
    options, outcomes = _outcome(sheets, given, most, paths)
    data = validate(Data, options)
    raw = assemble(sheets, data, most)
    if not (data.participant or raw.participant or raw.program.name) and (person := guess_participant(raw, data)):
        options["participant"] = person
        raw = assemble(sheets, data := validate(Data, options), most)
    with suppress(DataError):
        raw = trial_rows(raw, data)
    options |= {"participant": raw.participant} if raw.participant and raw.program.logs_participant else {}
    more, likely, factors = guess_options(raw, data)
    if given.keys() & {"time", "row_order"}:
        more = {key: value for key, value in more.items() if key not in ("time", "trial")}
    more = {
        key: [name for name in value if name not in (data.phase, data.session)] if key == "by" else value
        for key, value in more.items()
    }
    family, tried = family or likely, []
    for each in _alternatives(more | options | given, given, [] if raw.program.name else raw.counters(data)):
        tried.append((each, *_trial_run(paths, each, family)))
        if tried[-1][1] or "two people" in tried[-1][2]:
            break
    chosen, _, verdict, notes = tried[-1] if tried[-1][1] else tried[0]
    unused = [name for name in [*more.get("by", []), *factors] if name not in chosen.get("by", [])]
    return Guess(chosen, family, {"outcome": outcomes, "by": unused}, verdict, notes)


def _outcome(
    sheets: list[tuple[PurePath, Sheet]], given: dict[str, Any], most: int, paths: Sequence[Path]
) -> tuple[dict[str, Any], list[str]]:
    """The given options with an outcome, and the other columns that might be it."""
    sheets = [(path, replace(sheet, header=respelt(sheet.header, path.name))) for path, sheet in sheets]
    sources = [Source(path, sheet, recognise(sheet.header, path.name)) for path, sheet in sheets]
    sources = [source for source in sources if not source.program.is_aside(source.file)] or sources
    cells, origin = _sample(sources, most, paths)
    if "outcome" in given:
        return dict(given), []
    if wide := {} if sources[0].program.name else guess_wide(sources[0].sheet, cells, origin, given.get("wide")):
        return wide | given, []
    first, *others = guess_outcomes(cells, origin, sources[0].program)
    return {"outcome": first} | given, others


def _sample(sources: list[Source], most: int, paths: Sequence[Path]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every uniquely named column of the first rows, and where each row is from."""
    tables, origins = [], []
    for place, source in enumerate(sources):
        header, sheet = pd.Index(source.sheet.header), source.sheet
        positions = np.flatnonzero(~header.duplicated(keep=False) & (header != ""))[:MOST_CONTEXT].tolist()
        taken = sheet.take(positions, most)
        if positions and len(taken.rows):
            columns = zip(header[positions], taken.columns, strict=True)
            tables.append(pd.DataFrame({name: pd.Series(cells, dtype="str").str.strip() for name, cells in columns}))
            origins.append(
                pd.DataFrame({"file": source.file, "row": taken.rows, "source": place, "typed": sheet.typed})
            )
    if not tables:
        raise DataError(f"There are no rows to read in {listed(path.name for path in paths)}. Check the files.")
    return pd.concat(tables, ignore_index=True).fillna(""), pd.concat(origins, ignore_index=True)


def _alternatives(options: dict[str, Any], given: dict[str, Any], counters: list[str]) -> Iterator[dict[str, Any]]:
    """The first guess; with no phases or sessions; with a counter as time, for unsorted rows; with no conditions."""
    yield options
    if guessed := options.keys() & {"phase", "session"} - given.keys():
        yield (options := {key: value for key, value in options.items() if key not in guessed})
    if not options.keys() & {"time", "row_order"}:
        yield from (options | {"time": name} for name in counters[:2])
    if "by" in options.keys() - given.keys():
        yield {key: value for key, value in options.items() if key != "by"}


def _trial_run(paths: Sequence[Path], options: dict[str, Any], family: str) -> tuple[bool, str, list[str]]:
    config = validate(Analysis, {"data": options, "model": {"family": family}})
    try:
        trials = read_trials(paths, config)
    except AsymregError as error:
        return False, f"They do not run yet: {str(error).splitlines()[0]}", []
    kept = trials.kept
    counts = f"participants: {kept['participant'].nunique():,}; conditions: {kept['condition'].nunique():,}"
    return True, f"As written, they keep {len(kept):,} of {len(trials.table):,} trials ({counts}).", trials.notes
