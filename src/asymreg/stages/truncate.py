"""Refit the lead model to the first part of the data."""

from pathlib import Path

from asymreg.config.analysis import Analysis
from asymreg.paths import write_parquet
from asymreg.summaries.settling import truncated_estimates
from asymreg.trials import Trials


def truncate(trials: Path, config: Analysis, place: int, estimates: Path, cores: int) -> None:
    write_parquet(truncated_estimates(Trials.load(trials), config, place, cores), estimates)
