"""Share out a study's simulated replicates among jobs. A replicate's numbers do not depend on how that is done."""

import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from asymreg.tables import read_csv


class Replicate(NamedTuple):
    kind: str
    number: int

    def rng(self, seed: int) -> np.random.Generator:
        """A stream of its own, so that a small run is the start of a full one."""
        return np.random.default_rng([seed, zlib.crc32(self.kind.encode()), self.number])


def batches(counts: Mapping[str, int], size: float = 1.0, most: int = 25) -> dict[str, list[Replicate]]:
    """Batches by name, of at most `most` replicates. `size` scales each kind's count. Kinds are dealt evenly."""
    every = [Replicate(kind, n + 1) for kind, count in counts.items() for n in range(max(round(count * size), 1))]
    jobs = -(-len(every) // most)
    return {f"{job + 1:03}": every[job::jobs] for job in range(jobs)}


def gather(files: Iterable[Path]) -> pd.DataFrame:
    """The batches' tables as one, in order of their columns `kind` and `number`."""
    return pd.concat(map(read_csv, files)).sort_values(["kind", "number"], kind="stable", ignore_index=True)


def means(files: Iterable[Path], by: list[str]) -> pd.DataFrame:
    """The number of studies and each column's mean, in each group of the batches' rows."""
    groups = gather(files).drop(columns="number").groupby(by)
    return groups.size().to_frame("studies").join(groups.mean()).reset_index()
