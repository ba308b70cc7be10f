"""Time the least-squares fits against a loop of curve_fit, and the bootstrap test, on simulated series.

Run with `./run python benchmarks/least_squares.py`.
"""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import curve_fit

from asymreg.config.form import Form
from asymreg.least_squares.fits import fit_all
from asymreg.least_squares.significance import Null

SERIES, TIME = 1000, np.arange(1.0, 201)
MODELS: dict[str, tuple[Callable, list[float]]] = {
    "asymptotic": (lambda t, a, b, rate: a + b * np.exp(-rate * t), [0.05]),
    "power": (lambda t, a, b, exponent: a + b * t**-exponent, [0.5]),
    "apex": (lambda t, a, b, rate, exponent: a + b * np.exp(-rate * t) * t**-exponent, [0.02, 0.3]),
}


def timed(work: Callable, *arguments: Any) -> tuple[float, Any]:
    """The least of three runs' seconds, and the result."""
    seconds = []
    for _ in range(3):
        began = time.perf_counter()
        result = work(*arguments)
        seconds.append(time.perf_counter() - began)
    return min(seconds), result


def loop(name: str, outcomes: np.ndarray) -> np.ndarray:
    """curve_fit's RSS by its fastest method, or NaN where it fails or ends at a negative rate."""
    model, rates = MODELS[name]
    rss = np.full(len(outcomes), np.nan)
    with warnings.catch_warnings(action="ignore"):
        for row, y in enumerate(outcomes):
            try:
                found = curve_fit(model, TIME, y, [y[-20:].mean(), y[0] - y[-20:].mean(), *rates])[0]
            except RuntimeError:
                continue
            if min(found[2:]) >= 0:
                rss[row] = np.square(y - model(TIME, *found)).sum()
    return rss


def main() -> None:
    rng = np.random.default_rng(1)
    for name, (model, rates) in MODELS.items():
        drawn = [rate * rng.lognormal(0, 0.5, (SERIES, 1)) for rate in rates]
        y = rng.normal(model(TIME, 500, 300, *drawn), 40)
        ours, fits = timed(fit_all, TIME, y, None, (name,))
        theirs, rss = timed(loop, name, y)
        excess = np.array([fit.rows[name]["rss"] for fit in fits]) / rss - 1
        print(
            f"{name}: {ours:.3f} s against {theirs:.3f} s ({theirs / ours:.1f}x); greatest relative excess of our RSS "
            f"{np.nanmax(excess):.1e} in the {np.isfinite(rss).sum()} series that curve_fit solved"
        )
    (one,) = fit_all(TIME, y[:1], None)
    null = Null(one.curves["asymptotic"], one.y, one.residuals["asymptotic"], Form(), rng)
    print(f"{Form().samples} bootstrap samples of {len(TIME)} trials: {timed(null.bootstrap)[0]:.2f} s")


if __name__ == "__main__":
    main()
