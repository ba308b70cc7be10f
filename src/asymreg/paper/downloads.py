"""Fetch the public data, and cut Nilsonne and colleagues' EMG recordings into the example's raw table."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from asymreg.paper.sources import Emg
from asymreg.paths import write_parquet
from asymreg.toolchain.download import fetch

HERTZ = 100
MUSCLES = {"ZM": 3, "CS": 4}
MARKERS = {"angry": 5, "happy": 6, "neutral": 7}
"""Columns, from 0. A stimulus starts where its marker falls."""


def download(url: str, checksums: dict[str, str], folder: Path) -> None:
    """`folder` is laid out like a mirror."""
    for file, checksum in checksums.items():
        fetch(f"{url}/{Path(file).name}", checksum, file, folder / file)


def write_epochs(paths: list[Path], source: Emg, target: Path) -> None:
    write_parquet(epochs(paths, source), target)


def epochs(paths: Sequence[Path], source: Emg) -> pd.DataFrame:
    """A row for each sample of a baseline or an epoch, timed at its middle. Names start with the participant."""
    steps = np.arange(-round(source.baseline * HERTZ), round(source.epoch * HERTZ))
    tables = []
    for path in paths:
        recording = pd.read_csv(path, sep="\t", header=None, usecols=[*MUSCLES.values(), *MARKERS.values()])
        onsets = [(at, face) for face, column in MARKERS.items() for at in np.flatnonzero(recording[column].diff() < 0)]
        for trial, (onset, face) in enumerate(sorted(onsets), 1):
            labels = {"participant": path.name.partition("_")[0], "drug": "placebo", "trial": trial, "emotion": face}
            for muscle, column in MUSCLES.items():
                samples = {"time": (steps + 0.5) / HERTZ, "emg": recording[column].to_numpy()[onset + steps]}
                tables.append(pd.DataFrame(labels | {"muscle": muscle} | samples))
    return pd.concat(tables, ignore_index=True)
