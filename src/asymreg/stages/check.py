"""Everything that can be known to be wrong before any sampling."""

from collections.abc import Sequence
from pathlib import Path

from asymreg.config.analysis import Analysis
from asymreg.model.spec import build
from asymreg.reading.prepare import read_trials


def check(config: Analysis, files: Sequence[Path]) -> None:
    """Raise an error unless the data can be read and every model can be built on them."""
    rows = read_trials(files, config).kept
    if config.task == "fit":
        for settings in config.models.values():
            build(rows, settings)
