"""Everything that can be known to be wrong before any sampling."""

from collections.abc import Sequence
from pathlib import Path

from asymreg.config.analysis import Analysis
from asymreg.model.spec import build
from asymreg.reading.files import read_table
from asymreg.reading.prepare import prepare


def check(config: Analysis, files: Sequence[Path]) -> None:
    """Raise an error unless the data can be read and every model can be built on them."""
    rows = prepare(read_table(files, config.data), config.data, config.support).kept
    if config.task == "fit":
        for settings in config.models.values():
            build(rows, settings)
