"""The table that reading makes and every analysis starts from."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import pandas as pd

from asymreg.paths import write_parquet

FACTOR = "factor:"
COVARIATE = "covariate:"
GROUP = "group:"


def named(rows: pd.DataFrame, kind: str) -> list[str]:
    """The user's names for the columns of one of these kinds."""
    return [str(column).removeprefix(kind) for column in rows if str(column).startswith(kind)]


def is_nested(rows: pd.DataFrame, column: str) -> bool:
    """Whether each participant lies within one level of this column."""
    return bool(rows.groupby("participant", observed=True)[column].nunique().max() == 1)


@dataclass(frozen=True)
class Trials:
    """One row for each trial, excluded or not, sorted by participant, block, trial and time.

    Columns that are always present:

    - `participant`, `condition`: categoricals, whose categories are those with a kept trial, in display order.
      An excluded trial may have neither.
    - `time`: float, counted from the curve's origin and never negative in a kept trial.
    - `y`: float, the outcome in the user's units; 0 or 1 for a binary one.
    - `excluded`: text; empty for a kept trial, and otherwise the first reason that applies.
    - `file`, `row`: the file's name, with no folder, and the row's number in it as an editor shows it.

    Columns that are present when the config asks for them:

    - `factor:NAME`, a categorical for each `by` column, and `covariate:NAME`, a float for each covariate.
    - `group:NAME`, a categorical for each further grouping.
    - `block`: int, 1 for a participant's first run of a block value; `elapsed`: float, the time in earlier blocks.
    - With phases, those two as well, and the phase is the first factor.
    - `session`: categorical; `opened`: float, the time of its first trial. Time runs on through the sessions.
    - `trial`: int, one number for each participant's trial in each block and condition, unique in the table.
    - `item`: categorical. `out_of`: float. `censored`: bool, and `y` is then the deadline.
    - `correct`: float, 1, 0 or missing.
    """

    table: pd.DataFrame
    not_trials: dict[str, int] = field(default_factory=dict)
    """How many rows of the files were not trials, by reason."""
    notes: list[str] = field(default_factory=list)
    """What reading decided on the user's behalf, in sentences for the report."""

    @property
    def kept(self) -> pd.DataFrame:
        return self.table[self.table["excluded"] == ""].reset_index(drop=True)

    def save(self, path: Path) -> None:
        write_parquet(self.table, path, about=json.dumps({"not_trials": self.not_trials, "notes": self.notes}))

    @classmethod
    def load(cls, path: Path) -> Self:
        table = pd.read_parquet(path)
        return cls(table, **json.loads(table.attrs.pop("about")))
