"""Where a plan's files lie, and its pilot's. The workflow reads this before any job, so it imports little."""

from dataclasses import dataclass
from pathlib import Path

from asymreg.config.analysis import Analysis
from asymreg.config.files import load
from asymreg.errors import DataError
from asymreg.folder import Folder


def lead_of(pilot: Path) -> tuple[Analysis, Path]:
    """An analysis folder's config, and the file of its lead fit."""
    folder = Folder(pilot)
    if not folder.config.is_file():
        raise DataError(f"{pilot} is not an analysis folder: it has no analysis.yaml. `asymreg fit` makes one.")
    config = load(folder.config)
    if not (path := folder.fit(config.lead)).is_file():
        raise DataError(f"{pilot} has no fit of the {config.lead} model. Finish the pilot's analysis first.")
    return config, path
