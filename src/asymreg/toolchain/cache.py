"""The user's cache: where it is, how processes take turns in it, and how damage is noticed."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from asymreg.errors import ToolError


def cache_home() -> Path:
    if chosen := os.environ.get("ASYMREG_CACHE"):
        return Path(chosen).expanduser().resolve()
    from platformdirs import user_cache_path

    return user_cache_path("asymreg").resolve()


def digest(*parts: object) -> str:
    """A short folder name that changes when any part does."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the sole right to write `folder`. The system frees the lock when its holder dies."""
    from filelock import FileLock, Timeout

    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.with_name(f"{folder.name}.lock"))
        try:
            lock.acquire(timeout=1)
        except Timeout:
            say(f"Waiting for another run to finish {folder.name} ...")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
    except OSError as error:
        raise ToolError(
            f"Cannot build {folder}: {error}. Free some space, or set ASYMREG_CACHE to a folder that you can write."
        ) from error
