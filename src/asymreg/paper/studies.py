"""What the workflow runs for the paper and for the open data: where each raw table comes from, and what is fitted."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from asymreg.config.analysis import Analysis
from asymreg.config.files import load
from asymreg.errors import ConfigError, DataError, suggest
from asymreg.paper.sources import Kind, OpenSources, Source, Sources
from asymreg.reading.locate import find_files
from asymreg.toolchain.cache import MIRROR
from asymreg.workflow.analyses import Analyses, Entry
from asymreg.workflow.fingerprint import content_hash

SUPPLIED, DOWNLOADED = Path("data/supplied"), Path("data/downloaded")
EPOCHS = "data/epochs/emg.parquet"


@dataclass(frozen=True)
class Raw:
    kind: Kind
    source: Source
    patterns: list[str]
    made: bool
    """Whether rules make the files. If not, they are tracked by content."""

    @property
    def inputs(self) -> list[str]:
        return self.patterns if self.made else []

    @property
    def fingerprint(self) -> str | None:
        """Files that cannot be found are for the job to report."""
        with suppress(DataError):
            return None if self.made else content_hash(find_files(self.patterns, Path()), named=True)
        return None


@dataclass
class Study:
    raw: dict[str, Raw]
    analyses: dict[str, Entry] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    """The analyses that cannot run, and why."""

    def add(self, known: Analyses, group: str, size: float = 1) -> None:
        for file in sorted(Path("config", group).glob("*.yaml")):
            if file.stem not in self.skipped:
                config = load(file)
                changes = {"simulated": self.raw[table_of(config)].kind == "simulated"} | smaller(config, size)
                self.analyses[file.stem] = known.add(f"{group}/{file.stem}", file, changes)

    @property
    def kinds(self) -> dict[str, Kind]:
        """Where each analysis's data come from."""
        return {name: self.raw[table_of(entry.config)].kind for name, entry in self.analyses.items()}


def table_of(config: Analysis) -> str:
    """The name of the raw table that an analysis rests on."""
    return Path(config.data.files[0]).stem


def paper(known: Analyses, size: float) -> Study:
    """Each example runs on supplied files if there is any sign of them, and otherwise on a stand-in."""
    sources = Sources.load(Path("config/sources/paper.yaml")).named
    for path in _visible(SUPPLIED):
        if path.name not in sources and not any(source.files for source in sources.values()):
            raise ConfigError(f"{path} is not the folder of an example. {suggest(path.name, sources)}")
    study = Study({})
    for name, source in sources.items():
        if source.files or _visible(SUPPLIED / name) or source.describes_files:
            patterns = [str(Path("data", file)) for file in source.files] or [str(SUPPLIED / name)]
            study.raw[name] = Raw("supplied", source, patterns, made=False)
        else:
            study.raw[name] = Raw("simulated", source, [f"data/simulated/{name}.csv"], made=True)
    if sources["emg"].columns.get("drug", "drug") is None:
        study.skipped["emg_drug"] = "the supplied EMG files have no drug group"
    study.add(known, "paper", size)
    return study


def open_data(known: Analyses) -> Study:
    study, mirror = Study({}), os.environ.get(MIRROR)
    for name, source in OpenSources.load(Path("config/sources/open_data.yaml")).named.items():
        mirrored = [Path(mirror or "").expanduser() / file for file in source.files]
        if source.url:
            study.raw[name] = Raw("public", source, [EPOCHS] if name == "emg" else downloads(source), made=True)
        elif mirror and all(map(Path.is_file, mirrored)):
            study.raw[name] = Raw("public", source, list(map(str, mirrored)), made=False)
        else:
            study.skipped[name] = f"{source.files[0]} has no address, and is not in a folder named by {MIRROR}"
    study.add(known, "open_data")
    return study


def series(size: float) -> dict[str, Analysis]:
    """The simulations of one series each."""
    files = sorted(Path("config/paper/series").glob("*.yaml"))
    return {file.stem: load(file, smaller(load(file), size)) for file in files}


def downloads(source: Source) -> list[str]:
    return [str(DOWNLOADED / file) for file in source.checksums]


def smaller(config: Analysis, size: float) -> dict[str, Any]:
    """Below a size of 1, there are fewer truncated refits, and one round of dropping points at most."""
    if size >= 1 or config.truncate == "auto":
        return {}
    fewer = config.truncate[::-1][:: round(1 / size)][::-1]
    return {"truncate": fewer, "comparison": {"refits": min(config.comparison.refits, 1)}}


def _visible(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*"))
