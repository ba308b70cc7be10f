"""The commented config that `asymreg init` writes."""

import os
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from asymreg.config.analysis import Analysis
from asymreg.config.data import Data
from asymreg.config.model import Model
from asymreg.errors import DataError
from asymreg.reading.clues import Guess, guess_options
from asymreg.reading.formats import open_sheet
from asymreg.reading.locate import find_files
from asymreg.reading.names import listed, tidy
from asymreg.reading.prepare import read_trials
from asymreg.terminal import printable

SAMPLE_FILES, SAMPLE_ROWS, SAMPLE_COLUMNS = 10, 50_000, 300

OPTIONS = {
    "outcome": ("The column to model.", ""),
    "participant": ("The column that names participants. Without it, each file is one participant.", "subject"),
    "by": ("Columns whose levels make the conditions.", "[condition]"),
    "time": ("The column that counts time. Without it, time is the order of each participant's trials.", "trial"),
    "trial": ("The column that names the trial, when time runs within trials, as in EMG.", "trial"),
    "block": ("Restart time in each run of one value of this column.", "block"),
    "trials": ("Which rows are trials. Without it, those with an outcome or a condition.", "{phase: [task]}"),
    "keep": ("Exclude trials without these values. They still advance time.", "{correct: [1]}"),
    "range": ("Exclude outcomes below the first number or above the second; null is no limit.", "[100, 3000]"),
}
"""Each option's comment, and an example to show where there is no guess."""


def draft_config(paths: Sequence[Path], base: Path) -> str:
    """A config for these files, to be saved in the folder `base`. The guesses are tried before they are written."""
    paths = [base.absolute() / path for path in paths]
    guess = guess_options(*_sample(paths))
    runs, verdict = _trial_run(paths, guess)
    if not runs and "by" in guess.options:
        plain = {key: value for key, value in guess.options.items() if key != "by"}
        simpler = replace(guess, options=plain, other_factors=guess.options["by"] + guess.other_factors)
        runs, second = _trial_run(paths, simpler)
        guess, verdict = (simpler, second) if runs else (guess, verdict)
    lines = ["# These are guesses from the columns' names and values. Check each one before you run the analysis."]
    lines += _comment(verdict, "")
    lines += ["format: 1", "out: asymreg-results", "", "data:", "  files:"]
    lines += [f"    - {_flow(name)}" for name in _patterns(paths, base)]
    rivals = {"outcome": guess.other_outcomes, "by": guess.other_factors}
    for key, (about, example) in OPTIONS.items():
        more = f" Other candidates: {listed(rivals[key], 8)}." if rivals.get(key) else ""
        lines += _comment(about + more, "  ")
        lines.append(f"  {key}: {_flow(guess.options[key])}" if key in guess.options else f"  # {key}: {example}")
    lines += ["", "model:", "  # lognormal for response times, bernoulli for 0 or 1, normal for other measurements."]
    return "\n".join([*lines, f"  family: {guess.family}", ""])


def _sample(paths: Sequence[Path]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every uniquely named column of the first few files, and where each row is from."""
    tables, origins = [], []
    for source, path in enumerate(paths[:SAMPLE_FILES]):
        if (sheet := open_sheet(path)) is None:
            continue
        header = pd.Index(sheet.header)
        positions = np.flatnonzero(~header.duplicated(keep=False) & (header != ""))[:SAMPLE_COLUMNS].tolist()
        taken = sheet.take(positions, SAMPLE_ROWS // min(len(paths), SAMPLE_FILES))
        columns = {header[i]: pd.Series(cells, dtype="str") for i, cells in zip(positions, taken.columns, strict=True)}
        tables.append(pd.DataFrame({name: text.str.strip() for name, text in columns.items()}))
        origins.append(pd.DataFrame({"file": path.name, "row": taken.rows, "source": source, "typed": sheet.typed}))
    filled = [i for i, table in enumerate(tables) if not table.empty]
    if not filled:
        raise DataError(f"There are no rows to read in {listed(path.name for path in paths)}. Check the files.")
    cells = pd.concat([tables[i] for i in filled], ignore_index=True).fillna("")
    return cells, pd.concat([origins[i] for i in filled], ignore_index=True)


def _trial_run(paths: Sequence[Path], guess: Guess) -> tuple[bool, str]:
    config = Analysis(data=Data(**guess.options), model=Model(family=guess.family))
    try:
        trials = read_trials(paths, config)
    except DataError as error:
        return False, f"They do not run yet: {str(error).splitlines()[0]}"
    kept = trials.kept
    counts = f"participants: {kept['participant'].nunique():,}; conditions: {kept['condition'].nunique():,}"
    return True, f"As written, they keep {len(kept):,} of {len(trials.table):,} trials ({counts})."


def _patterns(paths: Sequence[Path], base: Path) -> list[str]:
    """The files' names from `base`, or their folder's if they are all of it and the config is not in it."""
    folder = paths[0].parent
    try:
        whole = len(paths) > 1 and folder != base.absolute() and find_files([str(folder)], base) == list(paths)
    except DataError:
        whole = False
    return [
        os.path.relpath(path.parent.resolve() / path.name, base.resolve()) for path in ([folder] if whole else paths)
    ]


def _flow(value: Any) -> str:
    """YAML on one line, with every piece of text in double quotes."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    style = '"' if isinstance(value, str) else None
    return yaml.safe_dump(value, default_style=style, allow_unicode=True, width=sys.maxsize).split("\n")[0]


def _comment(text: str, indent: str) -> list[str]:
    return [f"{indent}# {line}" for line in textwrap.wrap(printable(tidy(text)), 110)]
