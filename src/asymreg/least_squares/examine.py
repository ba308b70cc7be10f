"""Everything that follows the fits of one series: its smooths, its tests and its verdict."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from asymreg.config.form import Form
from asymreg.least_squares import learning_rate
from asymreg.least_squares.curves import RIVALS
from asymreg.least_squares.fits import Fitted, fit_all
from asymreg.least_squares.series import Series
from asymreg.least_squares.significance import LEVEL, Null, Outcome, change_p
from asymreg.least_squares.smooth import local_linear, lowess

FEWEST_TO_TEST = 10
VERDICTS = {
    "asymptotic": "exponential",
    "power": "power",
    "apex": "needs both (APEX)",
    "unclear": "changes, form unclear",
    "no_change_found": "no change found",
    "not_tested": "not tested",
    "not_fitted": "not fitted",
}
"""Each verdict, and how reports and figures word it."""


@dataclass
class Examination:
    series: Series
    fitted: Fitted
    form: Form

    def __post_init__(self) -> None:
        self.points = {"time": self.series.time, "y": self.series.y}
        self.tests: dict[tuple[str, str], Outcome] = {}
        self.lines: dict[str, dict[str, float]] = {}

    def describe(self) -> None:
        """Add the fitted values, the smooths and the learning rate lines."""
        time, fitted = self.series.time, self.fitted
        if not fitted.curves:
            return
        self.points["lowess"] = fitted.restore(
            lowess(time, fitted.y, max(self.form.lowess_span // self.form.average, 5))
        )
        self.points["smooth"] = fitted.restore(local_linear(fitted.y, self.form.half_width))
        for name, residuals in fitted.residuals.items():
            self.points[name] = fitted.restore(fitted.y - residuals)
            if name in RIVALS and np.count_nonzero(np.diff(time)) >= learning_rate.FEWEST_PAIRS:
                level, fall = learning_rate.pairs(name, time, fitted.y)
                line, rest = learning_rate.regress(level, fall), learning_rate.regress(level[1:], fall[1:])
                self.lines[name] = {
                    "slope": float(line.slope),
                    "asymptote": float(fitted.restore(line.asymptote)),
                    "slope_without_first": float(rest.slope),
                }

    def test(self, rng: np.random.Generator) -> None:
        fitted = self.fitted
        for name, curve in fitted.curves.items():
            fitted.rows[name]["p"] = change_p(curve, fitted.y, self.form.calibration_samples, rng)
            if name in RIVALS and len(fitted.y) >= FEWEST_TO_TEST:
                self.test_form(name, rng)

    def test_form(self, name: str, rng: np.random.Generator) -> None:
        fitted = self.fitted
        null = Null(fitted.curves[name], fitted.y, fitted.residuals[name], self.form, rng)
        if "apex" in fitted.curves:
            self.tests[name, "nested"] = null.nested(fitted.rows["apex"]["r_squared"])
        if name in self.lines:
            self.tests[name, "learning_rate"] = null.bend()
        self.tests[name, "bootstrap"], paper = null.bootstrap()
        for suffix, band in {"": null.band(), "_paper": paper}.items():
            self.points[f"{name}_low{suffix}"], self.points[f"{name}_high{suffix}"] = fitted.restore(band)

    def conclusion(self) -> dict[str, Any]:
        """The better of exponential and power, and what the calibrated tests make of it."""
        rows, curves = self.fitted.rows, self.fitted.curves
        best, lead = "", np.nan
        if "power" in curves:
            lead = rows["asymptotic"]["r_squared"] - rows["power"]["r_squared"]
            best = "asymptotic" if lead > 1e-9 else "power" if lead < -1e-9 else ""
        misfit = self.tests.get((best or "asymptotic", "bootstrap"))
        verdict, reason = self._verdict()
        return {
            **{"trials": self.series.trials, "left_over": self.series.left_over, "n": len(self.series.y)},
            **{"best": best, "r_squared_lead": lead, "verdict": verdict, "reason": reason},
            "misfit_p": misfit.p if misfit else np.nan,
        }

    def _verdict(self) -> tuple[str, str]:
        rows, curves = self.fitted.rows, self.fitted.curves
        if not curves:
            return "not_fitted", rows["asymptotic"]["note"]
        widest = rows[list(curves)[-1]]
        if "p" not in widest:
            return "not_tested", ""
        if widest["p"] > LEVEL:
            return "no_change_found", ""
        if "apex" not in curves:
            return "unclear", rows["apex"]["note"] if "apex" in rows else "a fixed start leaves only the exponential"
        if not self.tests:
            return "unclear", f"too few points: tests of form need {FEWEST_TO_TEST}"
        standing = [name for name in RIVALS if self.tests[name, "nested"].p > LEVEL]
        return ("apex", *standing[:1], "unclear")[len(standing)], ""


def examine_alike(alike: list[Series], form: Form, start: float | None, seed: int | None) -> list[Examination]:
    """Fit and test series that have the same times. With no seed, nothing is resampled."""
    fits = fit_all(alike[0].time, np.stack([series.y for series in alike]), start)
    found = [Examination(series, fitted, form) for series, fitted in zip(alike, fits, strict=True)]
    for one in found:
        one.describe()
        if seed is not None:  # Seeded by name, so that a series' result does not depend on who else is there.
            one.test(np.random.default_rng([seed, zlib.crc32(ascii(one.series.key).encode())]))
    for curve in {curve for fitted in fits for curve in fitted.curves.values()}:
        curve.release()
    return found
