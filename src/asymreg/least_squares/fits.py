"""Fit every curve to series in the user's units, or name the reason why one cannot be fitted."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from asymreg.least_squares.apex import Apex
from asymreg.least_squares.curves import CURVES, Curve
from asymreg.least_squares.significance import f_test

MOST_POINTS = 20_000
STRAIGHT = "does not level off: the best curve has no asymptote"
STEP = "the change is over by the second time: its rate is too fast to estimate"
DISTANT = "the scale is too large to write: set a time origin nearer to the first trial"


@dataclass
class Fitted:
    """One series' fits. `y` and `residuals` are standardised: the user's outcome is `centre + unit * y`."""

    y: np.ndarray
    centre: float
    unit: float
    rows: dict[str, dict[str, Any]] = field(default_factory=dict)
    curves: dict[str, Curve] = field(default_factory=dict)
    residuals: dict[str, np.ndarray] = field(default_factory=dict)

    def restore(self, values: np.ndarray) -> np.ndarray:
        return self.centre + self.unit * values


def fit_all(
    time: np.ndarray, outcomes: np.ndarray, start: float | None, names: tuple[str, ...] = CURVES
) -> list[Fitted]:
    """Fit each row of `outcomes`. A fixed `start` leaves only the exponential, as the others are infinite at 0."""
    y, centre, unit, varies = _standardise(outcomes, start)
    results = [Fitted(*parts) for parts in zip(y, centre, unit, strict=True)]
    rows, y = np.flatnonzero(varies), y[varies]
    for name in names if start is None else ("asymptotic",):
        terms = (4 if name == "apex" else 3) - (start is not None)
        reason = _obstacle(name, time, terms)
        for result in results:
            result.rows[name] = {"note": reason or "the outcome never changes"}
        if reason or not len(rows):
            continue
        curve = Apex(time) if name == "apex" else Curve(name, time, anchored=start is not None)
        fit = curve.fit(y)
        found = curve.parameters(fit)
        found["r_squared"] = 1 - fit.rss / (len(time) * y.var(axis=1))
        found["f"], found["p_paper"] = f_test(found["r_squared"], np.zeros(len(rows)), len(time), terms, terms)
        with np.errstate(over="ignore"):
            found["asymptote"] = centre[rows] + unit[rows] * found["asymptote"]
            found["scale"] = unit[rows] * found["scale"]
            found["rss"] = np.square(unit[rows] * np.sqrt(fit.rss))
        found["scale"][np.isinf(found["scale"])] = np.nan
        causes = [found.pop("straight"), found.pop("step"), np.isnan(found["scale"])]
        found["note"] = np.select(causes, [STRAIGHT, STEP, DISTANT], "")
        values = zip(*(column.tolist() for column in found.values()), strict=True)
        for row, residuals, cells in zip(rows.tolist(), fit.residuals, values, strict=True):
            results[row].rows[name] = dict(zip(found, cells, strict=True))
            results[row].curves[name], results[row].residuals[name] = curve, residuals
    return results


def _standardise(outcomes: np.ndarray, start: float | None) -> tuple[np.ndarray, ...]:
    """Bring each row within -1 and 1 without squaring or summing it, which could overflow."""
    values = outcomes if outcomes.size else np.zeros((len(outcomes), 1))
    low, high = values.min(axis=1) / 2, values.max(axis=1) / 2
    centre = low + high if start is None else np.full(len(values), float(start))
    varies = high - low > 4 * np.spacing(np.maximum(np.maximum(high, -low), np.abs(centre) / 2))
    unit = np.where(varies, np.maximum(high - centre / 2, centre / 2 - low), 1.0) * 2
    return (outcomes - centre[:, None]) / unit[:, None], centre, unit, varies


def _obstacle(name: str, time: np.ndarray, terms: int) -> str:
    if len(time) <= terms:
        return f"too few points: the curve needs {terms + 1}"
    if len(time) > MOST_POINTS:
        return f"over {MOST_POINTS:,} points: average consecutive trials"
    if np.count_nonzero(np.diff(time)) + 1 < terms:
        return f"too few different times: the curve needs {terms}"
    if name != "asymptotic" and time[0] <= 0:
        return "power and APEX need every time above 0: set an earlier time origin"
    return ""
