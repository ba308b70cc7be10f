"""The commented config that `asymreg init` writes."""

import os
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from asymreg.errors import DataError
from asymreg.reading.drafting.guess import Guess
from asymreg.reading.locate import find_files
from asymreg.reading.names import listed, tidy
from asymreg.terminal import printable

OPTIONS = {
    "outcome": ("The column to model.", ""),
    "participant": (
        "The column that names participants. Without it, they are as the program logs them, or one for each file.",
        "subject",
    ),
    "by": ("Columns whose levels make the conditions.", "[condition]"),
    "time": ("The column that counts time. Without it, time is the order of each participant's trials.", "trial"),
    "trial": ("The column that names the trial, when time runs within trials, as in EMG.", "trial"),
    "block": ("Restart time in each run of one value of this column.", "block"),
    "phase": ("Phases that follow one another, such as baseline, rotation and washout.", "phase"),
    "session": ("Sessions, across which learning runs on.", "session"),
    "trials": ("Which rows are trials. Without it, they are found as the notes above say.", "{phase: [task]}"),
    "keep": ("Exclude trials without these values. They still advance time.", "{correct: [1]}"),
    "missed": ("The outcome's codes for no response.", "[-999]"),
    "range": ("Exclude outcomes below the first number or above the second; null is no limit.", "[100, 3000]"),
}
"""Each option's comment, and an example to show where there is no guess."""


def draft_config(guess: Guess, paths: Sequence[Path], base: Path) -> str:
    """A config for these files, to be saved in the folder `base`."""
    lines = ["# These are guesses from the files. Check each one before you run the analysis."]
    lines += [line for text in (guess.verdict, *guess.notes) for line in _comment(text, "")]
    lines += ["format: 1", "out: asymreg-results", "", "data:", "  files:"]
    lines += [f"    - {_flow(name)}" for name in _patterns([base.absolute() / path for path in paths], base)]
    for key, (about, example) in OPTIONS.items():
        more = f" Other candidates: {listed(guess.rivals[key], 8)}." if guess.rivals.get(key) else ""
        lines += _comment(about + more, "  ")
        lines.append(f"  {key}: {_flow(guess.options[key])}" if key in guess.options else f"  # {key}: {example}")
    lines += [f"  {key}: {_flow(value)}" for key, value in guess.options.items() if key not in OPTIONS]
    lines += ["", "model:", "  # lognormal for response times, bernoulli for 0 or 1, normal for other measurements."]
    return "\n".join([*lines, f"  family: {guess.family}", ""])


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
