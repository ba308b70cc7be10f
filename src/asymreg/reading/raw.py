"""The cells that an analysis uses, as text, with where each row came from."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class Raw:
    """Two tables with one index.

    `cells` has a text column for each column that the config uses, under the config's spelling. An empty cell is "".

    `origin` has `file`, the file's name with no folder; `row`, as an editor shows it; `source`, the file's place in
    the list; `owner`, the participant if no column names one; `typed`, whether the format stores numbers as numbers;
    `numbered`, whether the row has a trial number; and `repeat`, whether it has the trial number and the cells of the
    row above.
    """

    cells: pd.DataFrame
    origin: pd.DataFrame
    accuracy: str | None = None
    """The column that marks correct trials, named or found."""
    not_trials: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def place(origin: pd.DataFrame, index: int) -> str:
    """The file and row of one entry, for a message."""
    return f"{origin.at[index, 'file']}, row {origin.at[index, 'row']}"
