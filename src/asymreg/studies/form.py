"""Simulations of what the tests of curve form can and cannot do. Every setting here is ours, not the paper's."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import erf

from asymreg.config.form import Form
from asymreg.least_squares.curves import RIVALS, Curve
from asymreg.least_squares.examine import Examination
from asymreg.least_squares.fits import fit_all
from asymreg.least_squares.series import Series
from asymreg.least_squares.significance import LEVEL, change_p
from asymreg.tables import write_csv

TABLES = ("settings", "discrimination", "averaging", "mean_curve", "absolute_error", "error_curves", "false_alarms")
TIME = np.arange(1.0, 201)
ASYMPTOTE, DROP, RATE, EXPONENT, SD = 125.0, 150.0, 0.35, 0.8, 10.0
CURVES = {
    "asymptotic": ASYMPTOTE + DROP * np.exp(-RATE * (TIME - 1)),
    "power": ASYMPTOTE + DROP * TIME**-EXPONENT,
}
PARTICIPANTS, MIDDLE_RATE, DRIFT = 20, 0.05, 0.2
NOISES = ("normal", "skewed", "correlated")
SAMPLES = 79
"""With this many samples, 5% and 2.5% are whole ranks, so a Monte Carlo test loses power but keeps its level."""


def run(folder: Path, seed: int, size: float = 1.0) -> None:
    """Write `TABLES` to `folder`. `size` scales the number of simulated series."""
    rngs = np.random.default_rng(seed).spawn(4)
    many, few = max(round(10_000 * size), 20), max(round(1000 * size), 4)
    settings = {
        **{"trials": len(TIME), "asymptote": ASYMPTOTE, "drop": DROP, "rate": RATE, "exponent": EXPONENT, "sd": SD},
        **{"participants": PARTICIPANTS, "middle_rate": MIDDLE_RATE, "drift": DRIFT, "samples": SAMPLES},
        **{"nominal": LEVEL, "seed": seed},
    }
    tables = (
        pd.DataFrame([settings]),
        discrimination(many, rngs[0]),
        *averaging(few, rngs[1]),
        *absolute_error(few, rngs[2]),
        false_alarms(few, rngs[3]),
    )
    for name, table in zip(TABLES, tables, strict=True):
        write_csv(table, folder / f"{name}.csv")


def _power_wins(y: np.ndarray) -> np.ndarray:
    return Curve("power", TIME).fit(y).rss < Curve("asymptotic", TIME).fit(y).rss


def _share(events: np.ndarray) -> dict[str, float]:
    return {"share": events.mean(), "se": events.std() / np.sqrt(len(events)), "series": len(events)}


def discrimination(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """How often the better R² picks the true form."""
    rows = []
    for sd in (SD, 2.5 * SD, 5 * SD, 10 * SD):
        for name, curve in CURVES.items():
            correct = _power_wins(rng.normal(curve, sd, (count, len(TIME)))) == (name == "power")
            rows.append({"curve": name, "sd": sd, **_share(correct)})
    return pd.DataFrame(rows)


def averaging(count: int, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """How often power wins when everyone is exponential, with rates spread log-uniformly over some ratio."""
    rows = []
    for ratio in (1, 3, 10, 30, 100):
        means, singles = np.empty((2, count, len(TIME)))
        for group in range(count):
            rates = MIDDLE_RATE * ratio ** rng.uniform(-0.5, 0.5, (PARTICIPANTS, 1))
            y = rng.normal(ASYMPTOTE + DROP * np.exp(-rates * (TIME - 1)), SD)
            means[group], singles[group] = y.mean(axis=0), y[0]
        for level, series in {"one participant": singles, "group mean": means}.items():
            rows.append({"ratio": ratio, "level": level, **_share(_power_wins(series))})
    example = {"time": TIME, "mean": means[0]}
    example |= {name: means[0] - Curve(name, TIME).fit(means[:1]).residuals[0] for name in RIVALS}
    return pd.DataFrame(rows), pd.DataFrame(example)


def absolute_error(count: int, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Fit the error from a target that the true curve approaches, with its sign and without."""
    truth, rows, curves = CURVES["asymptotic"] - ASYMPTOTE, [], []
    for sd in (SD, 2.5 * SD):
        errors = rng.normal(truth, sd, (count, len(TIME)))
        for level, y in {"signed": errors, "absolute": np.abs(errors)}.items():
            curve = Curve("asymptotic", TIME)
            found = curve.parameters(curve.fit(y))
            medians = {name: np.nanmedian(found[name]) for name in ("asymptote", "rate")}
            rows.append({"sd": sd, "level": level, **medians, "series": count})
        folded = sd * np.sqrt(2 / np.pi) * np.exp(-0.5 * (truth / sd) ** 2) + truth * erf(truth / (sd * np.sqrt(2)))
        curves.append(pd.DataFrame({"sd": sd, "time": TIME, "signed": truth, "absolute": folded}))
    return pd.DataFrame(rows), pd.concat(curves)


def simulate(mean: np.ndarray, noise: str, count: int, rng: np.random.Generator) -> np.ndarray:
    """Skewed noise is lognormal, with an SD in proportion to the mean, like RTs. Correlated noise is AR(1)."""
    z = rng.standard_normal((count, len(mean)))
    if noise == "skewed":
        lognormal = np.expm1(0.5 * z - 0.125) / np.sqrt(np.expm1(0.25))
        return mean + SD * mean / ASYMPTOTE * lognormal
    return mean + SD * (lfilter([np.sqrt(1 - DRIFT**2)], [1, -DRIFT], z) if noise == "correlated" else z)


def false_alarms(count: int, rng: np.random.Generator, noises: tuple[str, ...] = NOISES) -> pd.DataFrame:
    """How often each test rejects a true hypothesis, and the share of a smooth that leaves the true curve's band."""
    form = Form(samples=SAMPLES, calibration_samples=SAMPLES)
    rows: list[tuple] = []
    for noise in noises:
        for flat in fit_all(TIME, simulate(np.full(len(TIME), ASYMPTOTE), noise, count, rng), None, ("apex",)):
            p = change_p(flat.curves["apex"], flat.y, SAMPLES, rng)
            rows.append((noise, "change", "flat", flat.rows["apex"]["p_paper"] <= LEVEL, p <= LEVEL))
        for name, mean in CURVES.items():
            outcomes = simulate(mean, noise, count, rng)
            for y, fitted in zip(outcomes, fit_all(TIME, outcomes, None, (name, "apex")), strict=True):
                one = Examination(Series({}, TIME, y, len(y), 0), fitted, form)
                one.describe()
                one.test_form(name, rng)
                rows += [(noise, test, name, o.p_paper <= LEVEL, o.p <= LEVEL) for (_, test), o in one.tests.items()]
                rows.append((noise, "band", name, *(_outside(one.points, name, kind) for kind in ("_paper", ""))))
    alarms = pd.DataFrame(rows, columns=["noise", "test", "curve", "paper", "calibrated"])
    groups = alarms.astype({"paper": float, "calibrated": float}).groupby(["noise", "test", "curve"], sort=False)
    return groups.mean().join(groups.sem().add_suffix("_se")).assign(series=count).reset_index()


def _outside(points: dict[str, np.ndarray], name: str, kind: str) -> float:
    smooth = points["smooth"]
    return float(np.mean((smooth < points[f"{name}_low{kind}"]) | (smooth > points[f"{name}_high{kind}"])))
