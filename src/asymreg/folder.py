"""Where everything lies in an analysis folder."""

from dataclasses import dataclass
from pathlib import Path

MAIN_TABLES = ("estimates", "comparison", "verdicts", "contrasts", "participants", "exclusions", "trials_needed")
"""These lie at the top. The tables behind figures lie in tables/."""


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def config(self) -> Path:
        return self.root / "analysis.yaml"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def trials(self) -> Path:
        return self.root / "work" / "trials.parquet"

    @property
    def comparison(self) -> Path:
        """The comparison of the models, from which comparison.csv is written."""
        return self.root / "work" / "comparison.parquet"

    @property
    def figures(self) -> Path:
        return self.root / "figures"

    @property
    def tables(self) -> Path:
        return self.root / "tables"

    def table(self, name: str) -> Path:
        return (self.root if name in MAIN_TABLES else self.tables) / f"{name}.csv"

    def fit(self, model: str) -> Path:
        return self.root / "fits" / f"{model}.nc"

    def score(self, model: str) -> Path:
        return self.root / "work" / "scores" / f"{model}.parquet"

    def truncated(self, place: int | str) -> Path:
        """The estimates from one truncated refit."""
        return self.root / "work" / "truncated" / f"{place}.parquet"
