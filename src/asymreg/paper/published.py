"""config/published.yaml: what Clarke and Hunt report."""

from pathlib import Path
from typing import Self

from asymreg.config.files import read_yaml, validate
from asymreg.config.section import Section


class Published(Section):
    format: int = 1
    table_1: dict[str, dict[str, float]]
    table_2: dict[str, dict[str, str]]
    table_3: dict[float, dict[str, tuple[float, float]]]
    """By the SD of the prior on r."""
    figure_2_crossing: int
    """About the trial from which the asymptote is more certain than the mean."""
    examples: dict[str, dict[str, str]]

    @classmethod
    def load(cls, path: Path) -> Self:
        return validate(cls, read_yaml(path), path.name)
