"""The cells that an analysis uses, as text, with where each row came from."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import pandas as pd

from asymreg.paths import replacing

CELL = "cell:"


@dataclass(frozen=True)
class Raw:
    """Two tables with one index.

    `cells` has a text column for each column that the config uses, under the config's spelling. An empty cell is "".

    `origin` has `file`, the file's name with no folder; `row`, as an editor shows it; `source`, the file's place in
    the list; `owner`, the participant if no column names one; `typed`, whether the format stores numbers as numbers;
    `numbered`, whether the row has a trial number; and `repeat`, whether it has
    the trial number and the cells of the row above.
    """

    cells: pd.DataFrame
    origin: pd.DataFrame
    accuracy: str | None = None
    """The column that marks correct trials, named or found."""
    not_trials: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def save(self, path: Path) -> None:
        table = pd.concat([self.origin, self.cells.add_prefix(CELL)], axis=1)
        about = {"accuracy": self.accuracy, "not_trials": self.not_trials, "notes": self.notes}
        table.attrs = {"about": json.dumps(about)}
        with replacing(path) as scratch:
            table.to_parquet(scratch, index=False)

    @classmethod
    def load(cls, path: Path) -> Self:
        table = pd.read_parquet(path)
        about = json.loads(table.attrs.pop("about"))
        names = {name: name.removeprefix(CELL) for name in table if name.startswith(CELL)}
        return cls(table[list(names)].rename(columns=names), table.drop(columns=list(names)), **about)


def place(origin: pd.DataFrame, index: int) -> str:
    """The file and row of one entry, for a message."""
    return f"{origin.at[index, 'file']}, row {origin.at[index, 'row']}"
