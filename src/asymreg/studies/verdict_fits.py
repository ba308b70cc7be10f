"""The slow step of the verdict study, kept apart so that a change to the verdicts needs no sampling."""

from pathlib import Path

from asymreg.config.model import Model as Settings
from asymreg.inference import fitting, storage
from asymreg.model.spec import build
from asymreg.studies.batches import Replicate
from asymreg.studies.verdict_cases import simulate


def stored(folder: Path, replicate: Replicate) -> Path:
    return folder / f"{replicate.kind}_{replicate.number}.nc"


def run(replicates: list[Replicate], seed: int, fits_folder: Path, cores: int = 1) -> None:
    """Fit the asymptotic model, with every default, to each simulated study."""
    for replicate in replicates:
        case, rows = simulate(replicate, seed)
        model = build(rows, Settings(family=case.family, curves=["asymptotic"], errors="independent"))
        storage.save(fitting.fit(model, seed=seed + replicate.number, cores=cores), stored(fits_folder, replicate))
