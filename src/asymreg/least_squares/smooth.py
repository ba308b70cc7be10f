"""The two smoothers: a narrow one for the test of form, and a broad one to show slow drift."""

import math
from functools import lru_cache

import numpy as np
from scipy import sparse


@lru_cache(maxsize=32)
def _weights(count: int, half_width: float) -> sparse.csr_array:
    reach = math.ceil(half_width) - 1
    offsets = np.arange(-reach, reach + 1)
    rows = np.repeat(np.arange(count)[:, None], len(offsets), axis=1)
    inside = (rows + offsets >= 0) & (rows + offsets < count)
    kernel = inside * (1 - (offsets / half_width) ** 2)
    weights = kernel * ((kernel @ offsets**2)[:, None] - (kernel @ offsets)[:, None] * offsets)
    weights /= weights.sum(axis=1, keepdims=True)
    return sparse.csr_array((weights[inside], (rows[inside], (rows + offsets)[inside])), shape=(count, count))


def local_linear(y: np.ndarray, half_width: float) -> np.ndarray:
    """Smooth a series, or each row, with an Epanechnikov kernel.

    Distance is counted in points, so that no window is emptied by excluded trials or those of other conditions.
    """
    return (_weights(y.shape[-1], half_width) @ y.T).T


def lowess(time: np.ndarray, y: np.ndarray, span: int) -> np.ndarray:
    """LOWESS over `span` points. It has no robustness passes, so that it follows the mean, as the curves do."""
    from statsmodels.nonparametric.smoothers_lowess import lowess as smooth

    clock = (time - time[0]) / (time[-1] - time[0])
    with np.errstate(invalid="ignore", divide="ignore"):  # A window of tied times has no width.
        return smooth(y, clock, frac=min(span / len(y), 1), it=0, is_sorted=True, return_sorted=False)
