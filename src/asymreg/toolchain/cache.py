"""The user's cache: where it is, and how processes take turns in it."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from asymreg.errors import ToolError
from asymreg.terminal import say

MIRROR = "ASYMREG_DATA_MIRROR"
"""The variable that names a folder to use in place of downloads."""


def cache_home() -> Path:
    if chosen := os.environ.get("ASYMREG_CACHE"):
        return Path(chosen).expanduser().resolve()
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return Path(os.environ.get("XDG_CACHE_HOME") or usual, "asymreg").expanduser().resolve()


def digest(*parts: object) -> str:
    """A short folder name that changes when any part does."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@contextmanager
def locked(folder: Path) -> Iterator[int]:
    """Hold the sole right to write `folder`. The system frees it when all who hold the yielded descriptor are dead."""
    if os.name != "posix":
        raise ToolError("asymreg's tools need Linux or macOS. On Windows, run asymreg under WSL.")
    import fcntl

    try:
        folder.mkdir(parents=True, exist_ok=True)
        with folder.with_name(f"{folder.name}.lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                say(f"Waiting for another run to finish {folder} ...")
                fcntl.flock(lock, fcntl.LOCK_EX)
            yield lock.fileno()
    except OSError as error:
        raise ToolError(
            f"Cannot build {folder}: {error}. Free some space, or set ASYMREG_CACHE to a folder that you can write."
        ) from error
