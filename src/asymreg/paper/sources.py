"""config/sources/: where each example's raw data lie, what their columns are called, and how they are cleaned."""

from pathlib import Path
from typing import Literal, Self

from pydantic import PositiveFloat

from asymreg.config.files import read_yaml, validate
from asymreg.config.section import Section, Text, Texts

type Kind = Literal["simulated", "supplied", "public"]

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

    @property
    def describes_files(self) -> bool:
        fields = type(self).model_fields
        return any(getattr(self, key) != fields[key].default for key in LAYOUT if key in fields)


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
    self_reference: Timed
    search: Search
    capture: Timed

    @classmethod
    def load(cls, path: Path) -> Self:
        return validate(cls, read_yaml(path), path.name)

    @property
    def named(self) -> dict[str, Source]:
        return {name: source for name, source in self if isinstance(source, Source)}


class OpenSources(Sources):
    emg_drug: Emg
    """Both drug groups. The recordings of `emg` are of one."""
