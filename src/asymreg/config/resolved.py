"""The config that is kept with an analysis's results, and can be run again from there."""

import os
from pathlib import Path

from asymreg.config.analysis import Analysis
from asymreg.folder import Folder
from asymreg.reading.locate import find_files


def resolve(config: Analysis, base: Path, folder: Folder) -> tuple[Analysis, list[Path]]:
    """The config as it would be written in its own folder, with each file named, and those files."""
    root, named = folder.root.resolve(), {(base / name).resolve() for name in config.data.files}
    found = find_files(config.data.files, base)
    # A pattern such as **/*.csv would find the last run's results.
    files = [file for file in found if file.resolve() in named or root not in file.resolve().parents] or found
    names = [os.path.relpath(file.parent.resolve() / file.name, root) for file in files]
    return config.model_copy(update={"out": ".", "data": config.data.model_copy(update={"files": names})}), files
