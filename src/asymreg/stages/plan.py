"""A plan's jobs: batches of simulated studies, batches of full refits, and the tables. They run in its folder."""

from pathlib import Path

import pandas as pd

from asymreg.config.plan import Planning
from asymreg.errors import DataError
from asymreg.paths import write_parquet
from asymreg.planning.files import PlanFolder
from asymreg.planning.population import population_of
from asymreg.planning.result import Plan
from asymreg.planning.studies import Simulator
from asymreg.planning.summary import checked_designs


def simulate(settings: Planning, fit: str, numbers: list[int], target: Path) -> None:
    write_parquet(_simulator(settings, fit).grid(numbers), target)


def refit(settings: Planning, fit: str, numbers: list[int], grid: list[Path], target: Path, cores: int) -> None:
    designs = checked_designs(_gather(grid), settings)
    write_parquet(_simulator(settings, fit).refits(numbers, designs, cores), target)


def summarise(settings: Planning, fit: str, grid: list[Path], refitted: list[Path]) -> None:
    simulator = _simulator(settings, fit)
    refits = _gather(refitted) if refitted else simulator.refits([], [])
    Plan(settings, simulator.about(), _gather(grid), refits).write_tables(PlanFolder(Path()))


def _simulator(settings: Planning, fit: str) -> Simulator:
    population = population_of(settings)
    if population.fingerprint != fit:
        raise DataError("The pilot was fitted again while this plan ran. Run the plan again.")
    return Simulator(population, settings)


def _gather(files: list[Path]) -> pd.DataFrame:
    return pd.concat(map(pd.read_parquet, files), ignore_index=True)
