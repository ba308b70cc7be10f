"""The tables of an analysis as files. Reading them needs none of the code that fits models."""

from pathlib import Path

import pandas as pd

from asymreg.errors import DataError
from asymreg.folder import MAIN_TABLES, Folder
from asymreg.tables import read_csv, write_csv

Tables = dict[str, pd.DataFrame]
NAMES = (
    *MAIN_TABLES,
    *("about", "notes", "versions", "diagnostics", "conditions", "over_time", "early_and_late"),
    *("curves", "smooth", "binned", "participant_curves", "plain_means", "settling"),
    *("misfit", "checks", "distribution", "spread", "priors", "densities", "sensitivity"),
)
"""Every analysis has them all, so that none can linger from an earlier one."""


def save(tables: Tables, folder: Path | Folder) -> None:
    for name in NAMES:
        write_csv(tables[name], _layout(folder).table(name))


def load(folder: Path | Folder) -> Tables:
    paths = {name: _layout(folder).table(name) for name in NAMES}
    if missing := [path for path in paths.values() if not path.is_file()]:
        raise DataError(f"{missing[0]} does not exist. Run the analysis to its end, and try again.")
    return {name: read_csv(path, text=("version", "varying")) for name, path in paths.items()}


def _layout(folder: Path | Folder) -> Folder:
    return folder if isinstance(folder, Folder) else Folder(Path(folder))
