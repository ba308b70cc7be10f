"""config/sources/simulated.yaml: the values that generate every simulated data set."""

from pathlib import Path
from typing import Self

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from asymreg.config.files import read_yaml, validate
from asymreg.config.section import Section


class Curve(Section):
    """The typical participant's curve, on the link scale."""

    a: float
    b: float
    half_life: PositiveFloat


class StandIn(Section):
    groups: dict[str, PositiveInt]
    """How many participants each group has."""
    trials: PositiveInt
    conditions: dict[str, Curve]
    sd_a: NonNegativeFloat
    sd_b: NonNegativeFloat
    sd_log_half_life: NonNegativeFloat
    correlation: float = 0.5
    """Between one participant's effects in any two conditions."""
    log_sigma: Curve | None = None
    sd_log_sigma: NonNegativeFloat = 0
    phi: float = 0
    """The correlation of successive errors within a trial."""


class Series(Section):
    """One participant's values at `points` even steps of time: a curve, or else the line start + slope * t."""

    points: PositiveInt
    step: PositiveFloat = 1
    sd: PositiveFloat
    curve: Curve | None = None
    start: float = 0
    slope: float = 0


class Truth(Section):
    format: int = 1
    seed: int
    stand_ins: dict[str, StandIn]
    series: dict[str, Series]

    @classmethod
    def load(cls, path: Path) -> Self:
        return validate(cls, read_yaml(path), path.name)
