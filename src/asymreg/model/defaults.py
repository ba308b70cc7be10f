"""What settings leave open: formulas, and t_s and priors, which scale with the data so that units do not matter."""

import math

import numpy as np
import pandas as pd

from asymreg.config.model import Model as Settings
from asymreg.config.priors import CURVE_PARAMETERS, Prior
from asymreg.model import formula
from asymreg.model.curves import CURVES
from asymreg.model.families import FAMILIES, Point
from asymreg.model.formula import Formula
from asymreg.trials import COVARIATE


def rough_outcome(rows: pd.DataFrame, settings: Settings) -> np.ndarray:
    """The outcome on about the scale of mu; for successes, their share."""
    family, y = FAMILIES[settings.family], rows["y"].to_numpy(float)
    if not family.has_sigma:
        return y / rows["out_of"].to_numpy() if "out_of" in rows else y
    return family.link(y, Point(y, y, np.zeros(()), y.min()))


def scaled(rows: pd.DataFrame, settings: Settings) -> tuple[Settings, dict[str, Prior]]:
    """The settings with t_s, and every prior: the user's, or else those that suit these rows."""
    settings = settings.model_copy(update={"t_s": settings.t_s or _half_life(rows, settings)})
    return settings, _priors(rows, settings) | {key: Prior.parse(key, text) for key, text in settings.priors.items()}


def _half_life(rows: pd.DataFrame, settings: Settings) -> float:
    """A rough half-life: the posterior mean log of one shared by all, with a wide prior at an eighth of the span."""
    y, t = rough_outcome(rows, settings), rows["time"].to_numpy(float)
    series = rows.groupby(["participant", "condition"], observed=True).ngroup().to_numpy()
    condition, counts = rows["condition"].cat.codes.to_numpy(), np.bincount(series)

    def centred(values: np.ndarray) -> np.ndarray:
        return values - (np.bincount(series, values) / counts)[series]

    y = centred(y)
    span = max(float(np.quantile(t, 0.99)), 1e-3 * t.max())
    grid = np.log(span) + np.linspace(math.log(1 / 300), 0, 20)
    evidence = -0.5 * ((grid - math.log(span / 8)) / 1.2) ** 2
    for place, log_half_life in enumerate(grid):
        x = centred(np.exp2(-t / math.exp(log_half_life)))
        explained = np.sum(np.bincount(condition, x * y) ** 2 / (np.bincount(condition, x * x) + 1e-12))
        evidence[place] -= 0.5 * len(y) * math.log(max(1 - explained / (y @ y + 1e-300), 1e-12))
    weights = np.exp(evidence - evidence.max())
    return _rounded(math.exp(weights @ grid / weights.sum()), 2)


def _priors(rows: pd.DataFrame, settings: Settings) -> dict[str, Prior]:
    """A prior for every key that any model could use. `settings` has t_s."""
    location, spread = 0.0, 1.0
    level = Prior("normal", (0.0, 2.0))
    if FAMILIES[settings.family].has_sigma:
        y = rough_outcome(rows, settings)
        spread = _rounded(float(y.std()) or abs(float(y.mean())) or 1.0, 2)
        location = round(float(y.mean()), 2 - math.floor(math.log10(spread)))
        level = Prior("normal", (location, _rounded(3 * spread, 2)))
    noise = Prior("lognormal", (round(math.log(spread), 2), 1.0))
    return {
        **{f"sd_{name}": Prior("half_normal", (spread if name in ("a", "b") else 1.0,)) for name in CURVE_PARAMETERS},
        "sd_b": Prior("half_normal", (_rounded(spread * _departure(rows, settings), 2),)),
        **dict.fromkeys(("a", "b"), level),
        **dict.fromkeys(("r", "sigma_r", "reset", "shift"), Prior("normal", (0.0, 1.5))),
        **dict.fromkeys(("sigma", "sigma_b", "tau"), noise),
        "shape": Prior("normal", (0.0, CURVES[settings.curve].shape_scale)),
        "nu": Prior("gamma", (2.0, 0.1)),
        "phi": Prior("normal", (0.0, 1.0)),
        "slope": Prior("normal", (0.0, spread)),
        "other_slope": Prior("normal", (0.0, 0.5)),
        "sd_item": Prior("half_normal", (spread,)),
        "correlation": Prior("lkj", (2.0,)),
    }


def _departure(rows: pd.DataFrame, settings: Settings) -> float:
    """How far a participant's start may depart from their level, as a share of the outcome's SD.

    The two can be told apart only so far as the curve has run its course. With a wide prior, a slow curve has a second
    mode, in which everyone has one far asymptote and all their differences are departures from it.
    """
    if not (settings.carry_over and settings.settles and settings.t_s):
        return 1.0
    return max((1 - 0.5 ** (float(rows["time"].max()) / settings.t_s)) ** 3, 0.05)


def formulas(rows: pd.DataFrame, settings: Settings, factors: list[str], covariates: list[str]) -> dict[str, Formula]:
    """A formula for each parameter that the model has. Covariates that are constant in a series enter a, b and r."""
    family, curve = FAMILIES[settings.family], CURVES[settings.curve]
    cells, constant = (frozenset(factors),), Formula((frozenset(),))
    levels = rows.groupby(["participant", "condition"], observed=True)
    steady = tuple(frozenset([name]) for name in covariates if levels[COVARIATE + name].nunique().max() == 1)
    varying = Formula(cells, cells)
    found = {name: constant if name == "shape" else Formula(cells + steady, cells) for name in curve.parameters}
    if settings.start is not None:
        found.pop("b", None)
    if settings.reset and settings.curve != "stationary":
        found["reset"] = constant
    if settings.sigma_curve:
        found |= {"sigma_r": Formula(cells)} | dict.fromkeys(("sigma", "sigma_b"), Formula(cells, (frozenset(),)))
    elif family.has_sigma:
        found["sigma"] = varying if settings.errors == "ar1" else constant
    if extra := "phi" if settings.errors == "ar1" else family.extra:
        found[extra] = constant
    written = {name: formula.parse(text, factors, covariates) for name, text in settings.formulas.items()}
    return {name: written.get(name, default) for name, default in found.items()}


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
