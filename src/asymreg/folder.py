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
    def form_report(self) -> Path:
        """The report on curve form, where `report` is of the multilevel fit."""
        return self.root / "form_report.html"

    @property
    def marker(self) -> Path:
        """Its presence says that the folder is asymreg's to write in."""
        return self.root / ".asymreg"

    @property
    def requested(self) -> Path:
        """The config that the command line last handed to the workflow."""
        return self.root / ".requested.yaml"

    @property
    def checked(self) -> Path:
        return self.root / "work" / "checked"

    @property
    def validated(self) -> Path:
        return self.root / "work" / "validated"

    def listing(self, stage: str) -> Path:
        """The names of the files that a stage made, where they are not known beforehand."""
        return self.root / "work" / f"{stage}.files"

    def log(self, job: str) -> Path:
        return self.root / "logs" / f"{job}.log"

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
