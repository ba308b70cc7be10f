"""Time and blocks. Tables here have integer codes for `participant`, `condition`, `trial` and `run`, in file order."""

import numpy as np
import pandas as pd

from asymreg.config.data import Data


def count_time(table: pd.DataFrame, data: Data, notes: list[str]) -> pd.DataFrame:
    """`time` from the curve's origin, `block` and `elapsed`. `run` holds the block column's values."""
    origin = data.time_origin or 0.0
    continues = False
    if data.run is None:
        block = pd.Series(1, index=table.index)
    elif data.time is None:
        block = _runs(table)
    else:
        block, continues = _blocks_by_time(table, data, notes)
    keys = [table["participant"], block]
    time = (table["time"] if data.time else table.groupby(keys).cumcount() + 1.0) - origin
    ends = time.groupby(keys).max().fillna(0).clip(lower=0)
    through = ends.groupby(level=0).cummax() if continues else ends.groupby(level=0).cumsum()
    before = through.groupby(level=0).shift(fill_value=0.0)
    elapsed = before.to_numpy()[time.groupby(keys).ngroup().to_numpy()]
    return pd.DataFrame({"time": time - elapsed if continues else time, "block": block, "elapsed": elapsed})


def _runs(table: pd.DataFrame) -> pd.Series:
    starts = table["run"] != table.groupby("participant")["run"].shift()
    return starts.groupby(table["participant"]).cumsum().sort_index()


def _blocks_by_time(table: pd.DataFrame, data: Data, notes: list[str]) -> tuple[pd.Series, bool]:
    """Blocks where time is a column, so the rows may be in any order, and whether that time runs on through them."""
    person = table["participant"]
    in_file = _runs(table)
    in_time = _runs(table.sort_values(["time", "run"]))
    values = table.groupby("participant")["run"].nunique().sum()
    file_runs, time_runs = in_file.groupby(person).max().sum(), in_time.groupby(person).max().sum()
    if person.nunique() < time_runs <= min(file_runs, max(values, len(table) / 4)):
        notes.append(f"'{data.time}' runs on through the blocks, so it was restarted in each.")
        return in_time, True
    if file_runs == values:
        return in_file, False
    falls = (table.groupby([person, in_file])["time"].diff().dropna() < 0).mean()
    shuffled = file_runs > len(table) / 4 and not falls < 0.1
    if shuffled or not table.duplicated(["participant", "run", "condition", "trial", "time"]).any():
        notes.append(f"The rows are not in block order, so blocks follow the sorted values of '{data.run}'.")
        return table.groupby("participant")["run"].rank(method="dense").astype(np.int64), False
    return in_file, False
