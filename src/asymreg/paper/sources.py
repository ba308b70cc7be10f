"""config/sources/: where each example's raw data lie, what their columns are called, and how they are cleaned."""

import os
from pathlib import Path
from typing import Literal, Self

from pydantic import PositiveFloat

from asymreg.config.files import read_yaml, validate
from asymreg.config.section import Section, Text, Texts
from asymreg.errors import ConfigError

MIRROR = "ASYMREG_DATA_MIRROR"
LAYOUT = ("rows", "columns", "levels", "seconds", "onset", "signal", "sheet", "encoding", "decimal")
"""The keys that describe someone's files, and so do not apply to a stand-in."""


class Source(Section):
    files: Texts = []
    """Files, folders or patterns below data/. By default, whatever is in data/supplied/NAME/."""
    url: Text | None = None
    """The address of the folder that serves the files in `checksums`."""
    checksums: dict[Text, Text] = {}
    """Each file to download, as its path in a mirror: its SHA-256."""
    rows: dict[Text, Texts] = {}
    """Which rows to read, as your column: values. The rest are counted."""
    columns: dict[str, Text | None] = {}
    """Our name: your column. `null` says that you lack a column that has a default."""
    levels: dict[str, dict[Text, Text]] = {}
    """Our column: {your level: ours}."""
    seconds: PositiveFloat = 1
    """Your unit of time, in seconds."""
    sheet: Text | None = None
    encoding: Text | None = None
    decimal: Literal[".", ","] | None = None

    def as_ours(self) -> Self:
        """The same cleaning, for a file laid out like our template."""
        return type(self)(**self.model_dump(exclude={*LAYOUT, "files"}))


class Emg(Source):
    signal: Literal["amplitude", "ratio", "percent", "log_ratio"] = "amplitude"
    """Rectified amplitude, with baseline samples; or a ratio to the baseline, in one of three forms."""
    onset: float = 0
    """The value of the time column when the stimulus starts."""
    baseline: PositiveFloat = 0.5
    epoch: PositiveFloat = 5
    bin: PositiveFloat = 0.5
    """Samples are averaged over this many seconds."""
    outlier_sds: PositiveFloat = 2


class Timed(Source):
    fastest: PositiveFloat
    slowest: PositiveFloat
    """In seconds. Trials outside these limits are excluded."""


class Search(Timed):
    least_accuracy: float = 0.75
    """In target-absent trials of long blocks."""
    slowest_median: PositiveFloat = 10
    slowest_present_median: PositiveFloat = 2.5


class Sources(Section):
    format: int = 1
    emg: Emg
    emg_drug: Emg | None = None
    """By default, the drug groups are in the files of `emg`."""
    self_reference: Timed
    search: Search
    capture: Timed

    @classmethod
    def load(cls, path: Path) -> Self:
        return validate(cls, read_yaml(path), path.name)

    @property
    def named(self) -> dict[str, Source]:
        return {name: source for name, source in self if isinstance(source, Source)}


def supplied(name: str, source: Source, data: Path) -> list[str]:
    """The patterns, below `data`, of the files that someone has supplied. With none, the example is simulated."""
    folder = data / "supplied" / name
    if source.files:
        return source.files
    if folder.is_dir() and any(not path.name.startswith(".") for path in folder.iterdir()):
        return [f"supplied/{name}"]
    if source.as_ours().model_dump() != source.model_dump():
        raise ConfigError(
            f"The config describes your {name} files, but {folder} holds none. Put them there, or name them in `files`."
        )
    return []


def in_mirror(source: Source) -> list[Path]:
    """The files of a source that has no address, or none unless the mirror holds them all."""
    mirror = os.environ.get(MIRROR)
    paths = [Path(mirror).expanduser().absolute() / file for file in source.files] if mirror else []
    return paths if all(path.is_file() for path in paths) else []
