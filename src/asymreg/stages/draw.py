"""From the tables to the figures."""

from pathlib import Path

from asymreg.config.analysis import Analysis
from asymreg.figures import analysis
from asymreg.folder import Folder
from asymreg.summaries.files import load
from asymreg.workflow.ownership import listed


def draw(config: Analysis, root: Path, listing: Path) -> None:
    with listed(listing) as scratch:
        analysis.draw(load(Folder(root)), config, scratch.figures)
