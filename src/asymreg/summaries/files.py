"""The tables of an analysis as files. Reading them needs none of the code that fits models."""

from asymreg.errors import DataError
from asymreg.folder import MAIN_TABLES, Folder
from asymreg.tables import Tables, read_csv, write_csv

NAMES = (
    *MAIN_TABLES,
    *("about", "notes", "versions", "diagnostics", "conditions", "over_time", "early_and_late"),
    *("curves", "smooth", "binned", "participant_curves", "plain_means", "settling"),
    *("misfit", "checks", "distribution", "spread", "priors", "densities", "sensitivity"),
)
"""Every analysis has them all, so that none can linger from an earlier one."""


def save(tables: Tables, folder: Folder) -> None:
    for name in NAMES:
        write_csv(tables[name], folder.table(name))


def load(folder: Folder) -> Tables:
    paths = {name: folder.table(name) for name in NAMES}
    if missing := [path for path in paths.values() if not path.is_file()]:
        raise DataError(f"{missing[0]} does not exist. Run the analysis to its end, and try again.")
    return {name: read_csv(path, text=("version", "varying")) for name, path in paths.items()}
