"""Content hashes of the code that a stage uses and of users' files, so that a change reruns what it touches."""

import hashlib
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from asymreg import __version__
from asymreg.paths import bundled

PACKAGE = Path(__file__).resolve().parents[1]
# Parsing every module would take a tenth of a run that has nothing to do. These can only find too much.
_IMPORT = re.compile(r"^\s*(?:from|import) (asymreg[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
_BUNDLED = re.compile(r'\bbundled\(\s*"(stan|reports|envs)\b')


def content_hash(files: Iterable[Path], named: bool = False) -> str:
    """A hash of the files' bytes in order, and if `named` of their relative paths. Their dates do not count."""
    whole = hashlib.sha256()
    for path in files:
        whole.update(os.fsencode(os.path.relpath(path)) if named else b"")
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:16]


@cache
def code_hash(module: str) -> str:
    return f"{__version__}-{content_hash(sources(module))}"


def sources(module: str) -> list[Path]:
    """A module's file, those that it imports at any depth, and the bundled folders that any of them reads."""
    if not (first := _file(module)):
        raise ModuleNotFoundError(f"There is no module {module}.")
    files, folders = [first], set[str]()
    for file in files:
        imported, read = _uses(file)
        files += [other for other in imported if other not in files]
        folders |= read
    assets = (path for folder in sorted(folders) for path in sorted(bundled(folder).rglob("[!.]*")))
    return sorted(files) + [path for path in assets if path.is_file()]


@cache
def _uses(file: Path) -> tuple[set[Path], set[str]]:
    text = file.read_text(encoding="utf-8")
    modules = [
        name
        for parent, names in _IMPORT.findall(text)
        for name in (parent, *(f"{parent}.{child}" for child in re.findall(r"\w+", names)))
    ]
    return set(filter(None, map(_file, modules))), set(_BUNDLED.findall(text))


@cache
def _file(module: str) -> Path | None:
    """The top package does not count: it names the whole Python API, of which no stage uses anything."""
    if not (parts := module.split(".")[1:]):
        return None
    place = PACKAGE.joinpath(*parts)
    return next((file for file in (place.with_suffix(".py"), place / "__init__.py") if file.is_file()), None)
