"""Refit the lead model to the first part of the data."""

from pathlib import Path

from asymreg.config.analysis import Analysis
from asymreg.stages import frames
from asymreg.summaries.settling import truncated_estimates
from asymreg.trials import Trials


def truncate(trials: Path, config: Analysis, place: int, estimates: Path, cores: int) -> None:
    frames.save(truncated_estimates(Trials.load(trials), config, place, cores), estimates)
