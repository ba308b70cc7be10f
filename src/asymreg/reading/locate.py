"""Turn the files, folders and patterns that a user names into a list of files."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from asymreg import limits
from asymreg.errors import DataError, suggest
from asymreg.reading.names import natural

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".json", ".jsonl", ".parquet", ".sav", ".zsav", *WORKBOOKS}
"""What is taken from a folder. A file that is named outright may have any suffix."""


def find_files(patterns: Sequence[str], base: Path) -> list[Path]:
    """Absolute paths, once each: patterns in the order given, and each one's files in natural order."""
    if not patterns:
        raise DataError("No data files are named. Give a file, a folder or a pattern such as raw/*.csv.")
    found: dict[Path, Path] = {}
    for pattern in patterns:
        try:
            for path in sorted(_matches(pattern, base), key=lambda path: natural(str(path))):
                found.setdefault(path.resolve(), Path(os.path.normpath(path)) if not path.is_symlink() else path)
        except (OSError, ValueError, RuntimeError) as error:
            raise DataError(f"Cannot look for '{pattern}': {getattr(error, 'strerror', error)}.") from error
    limits.within(len(found), limits.MOST_FILES, "files", "Name fewer, or join them into one table.")
    return [named if named.resolve() == real else real for real, named in found.items()]


def _matches(pattern: str, base: Path) -> list[Path]:
    named = Path(pattern).expanduser() if pattern.startswith("~/") else Path(pattern)
    literal = base.absolute() / named
    if literal.is_file():
        return [literal]
    if literal.is_dir():
        if files := _in_folder(literal):
            return files
        raise DataError(
            f"The folder '{pattern}' holds no data file ({', '.join(sorted(SUFFIXES))}). "
            f"For files in folders below it, give a pattern such as '{named / '**' / '*.csv'}'."
        )
    hits = [base.absolute() / hit for hit in glob.glob(str(named), root_dir=base, recursive=True)]  # noqa: PTH207
    if files := [file for hit in hits for file in (_in_folder(hit) if hit.is_dir() else [hit]) if _ordinary(file)]:
        return files
    beside = sorted(path.name for path in literal.parent.iterdir()) if literal.parent.is_dir() else []
    hint = suggest(literal.name, beside) if beside else "Check the folder's name."
    raise DataError(f"No file matches '{pattern}'. {hint}")


def _in_folder(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and _ordinary(path)]


def _ordinary(path: Path) -> bool:
    """Not a hidden file, nor the lock that Excel keeps beside an open workbook."""
    return path.is_file() and not path.name.startswith((".", "~$"))
