"""From the tables of curve form to their figures and report."""

from pathlib import Path

from asymreg.config.analysis import Analysis
from asymreg.figures.form import draw
from asymreg.folder import Folder
from asymreg.least_squares.result import FormResult
from asymreg.report.form import write
from asymreg.trials import Trials
from asymreg.workflow.ownership import listed


def report(trials: Path, config: Analysis, root: Path, listing: Path, target: Path) -> None:
    result, labels = FormResult.load(root), (config.data.outcome, config.data.time or "Trial", config.simulated)
    with listed(listing) as scratch:
        draw(result, scratch.figures, *labels)
    write(result, Trials.load(trials), Folder(root).figures, target, *labels)
