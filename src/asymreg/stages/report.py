"""From the tables and figures to the report."""

from pathlib import Path

from asymreg.config.analysis import Analysis
from asymreg.folder import Folder
from asymreg.report import analysis
from asymreg.summaries.files import load


def report(config: Analysis, root: Path, target: Path) -> None:
    folder = Folder(root)
    analysis.write(load(folder), config, folder.figures, target)
