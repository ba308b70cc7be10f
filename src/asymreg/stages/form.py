"""From the trials to the tables of curve form."""

from pathlib import Path

from asymreg.config.form import Form
from asymreg.least_squares.analysis import analyse
from asymreg.trials import Trials
from asymreg.workflow.ownership import listed


def examine(trials: Path, form: Form, start: float | None, seed: int, listing: Path, cores: int) -> None:
    result = analyse(Trials.load(trials), form, start, seed, cores)
    with listed(listing) as scratch:
        result.save(scratch.root)
