"""Posterior summaries of many quantities at once. The last axis is always the draw."""

import numpy as np

WIDE, NARROW = 0.97, 0.53


def hdi(values: np.ndarray, mass: float = WIDE, log: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """The highest-density interval's two ends; with `log`, those of the logs, taken back."""
    from arviz_stats.base import array_stats  # It takes a second, and reports need only the constants above.

    ends = array_stats.hdi(np.log(values) if log else values, mass)
    ends = np.exp(ends) if log else ends
    return ends[..., 0], ends[..., 1]


def describe(values: np.ndarray, log: bool = False) -> dict[str, np.ndarray]:
    """Columns for a table, with a row for each of values' rows."""
    low, high = hdi(values, log=log)
    return {
        "mean": values.mean(-1),
        "median": np.median(values, -1),
        "sd": values.std(-1, ddof=1),
        "hdi_low": low,
        "hdi_high": high,
    }
