"""Which rows share their parameters."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from asymreg.trials import COVARIATE

_UNUSED = ["excluded", "file", "row", "correct"]


def as_modelled(rows: pd.DataFrame) -> pd.DataFrame:
    """Kept trials with no column or category that a model has no use for, each participant's in order."""
    rows = rows.drop(columns=_UNUSED, errors="ignore")
    rows = rows.assign(
        **{str(name): rows[name].cat.remove_unused_categories() for name in rows.select_dtypes("category")}
    )
    keys = [rows["time"], rows["trial"]] if "trial" in rows else [clock(rows)]
    return rows.iloc[np.lexsort([*keys, rows["participant"].cat.codes])]


def clock(rows: pd.DataFrame) -> pd.Series:
    """Time as it runs on through the blocks."""
    return rows["time"] + rows["elapsed"] if "elapsed" in rows else rows["time"]


def stretch_at(rows: pd.DataFrame, length: float) -> np.ndarray:
    """Each row's stretch. They are numbered from the time origin, so any rows can be set beside a model's own."""
    return np.ceil(clock(rows).to_numpy(float) / length - 1e-9).astype(np.int64)


def series_of(
    rows: pd.DataFrame,
    groupings: Mapping[str, str],
    covariates: Mapping[str, tuple[float, float]],
    course: str = "unbroken",
) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's series, and the series. `groupings` gives columns by name, and `covariates` means and SDs.

    `course` is unbroken, blocks, phases or sessions.
    """
    elapsed = {"blocks": "elapsed", "phases": "elapsed", "sessions": "opened"}.get(course)
    keys = pd.DataFrame(
        {
            "condition": rows["condition"].cat.codes.astype(int),
            **{name: rows[column].cat.codes.astype(int) for name, column in groupings.items()},
            "elapsed": rows[elapsed] if elapsed else 0.0,
            **({"part": rows["session"].cat.codes.astype(int)} if course == "sessions" else {}),
            **{COVARIATE + name: (rows[COVARIATE + name] - mean) / sd for name, (mean, sd) in covariates.items()},
        }
    )
    grouped = keys.groupby(list(keys))
    return grouped.ngroup().to_numpy(), grouped.size().index.to_frame(index=False)


def is_steady(rows: pd.DataFrame, column: str, throughout: bool = False) -> bool:
    """Whether a column is constant within each participant and condition, or even `throughout` the participant."""
    keys = ["participant"] if throughout else ["participant", "condition"]
    return bool(rows.groupby(keys, observed=True)[column].nunique().max() == 1)
