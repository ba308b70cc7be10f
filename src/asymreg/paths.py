"""Where the bundled workflow files are, and how a result reaches the disk whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def bundled(*parts: str) -> Path:
    """A top-level project file (Snakefile, stan/, reports/, ...), in a wheel or in a checkout."""
    package = Path(__file__).resolve().parent
    root = package / "bundled"
    return (root if root.is_dir() else package.parents[1]).joinpath(*parts)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_parquet(frame: "pd.DataFrame", path: Path, **about: object) -> None:
    """Leave out the index. `pd.read_parquet` gives `about` back as the frame's `attrs`."""
    frame = frame.copy(deep=False)
    frame.attrs = {**about}
    with replacing(path) as scratch:
        frame.to_parquet(scratch, index=False)
