"""Many small bounded minimisations at once."""

from collections.abc import Callable

import numpy as np

Loss = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]
"""The value, gradient and Hessian of each numbered problem at its own position."""

MOST_STEPS = 200
LONGEST_MOVE = 0.4
"""A longer one can leap over a minimum."""


def minimise(loss: Loss, start: np.ndarray, upper: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """Descend from each row of `start`, within 0 and `upper`, to a position and a loss that is never higher.

    A problem stops when its next step promises less than `tolerance` times its loss.
    """
    position, live = start.copy(), np.arange(len(start))
    value, slope, hessian = loss(live, position)
    step = _step(position, slope, hessian, upper)
    for _ in range(MOST_STEPS):
        live = live[-np.vecdot(step[live], slope[live]) > tolerance * value[live] + 1e-24]
        if not len(live):
            break
        tried = np.clip(position[live] + step[live], 0, upper)
        found = loss(live, tried)
        better = found[0] < value[live]
        step[live[~better]] /= 4
        moved = live[better]
        position[moved] = tried[better]
        value[moved], slope[moved], hessian = (part[better] for part in found)
        step[moved] = _step(position[moved], slope[moved], hessian, upper)
    return position, value


def _step(position: np.ndarray, slope: np.ndarray, hessian: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Newton's step in two dimensions, leaving alone a coordinate that is pressed against its bound."""
    free = ~((position <= 0) & (slope > 0) | (position >= upper) & (slope < 0))
    hessian = hessian * free[:, :, None] * free[:, None, :]
    angle = np.arctan2(2 * hessian[:, 0, 1], hessian[:, 0, 0] - hessian[:, 1, 1]) / 2
    step = np.zeros_like(position)
    for axis in (np.column_stack([np.cos(angle), np.sin(angle)]), np.column_stack([-np.sin(angle), np.cos(angle)])):
        along, curvature = np.vecdot(axis, slope * free), np.einsum("mi,mij,mj->m", axis, hessian, axis)
        # A negative curvature still sends it downhill.
        step -= axis * (along / np.maximum(np.abs(curvature), np.abs(along) / LONGEST_MOVE + 1e-300))[:, None]
    return step * free
