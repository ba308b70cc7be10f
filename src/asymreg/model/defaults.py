"""What settings leave open: formulas, and t_s and priors, which scale with the data so that units do not matter."""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from asymreg.config.model import Model as Settings
from asymreg.config.roles import Role
from asymreg.definitions import names
from asymreg.definitions.curves import RATE
from asymreg.definitions.families import FAMILIES, LOCATION
from asymreg.definitions.priors import Prior
from asymreg.model import formula
from asymreg.model.formula import Formula
from asymreg.model.series import clock, is_steady
from asymreg.trials import COVARIATE, FACTOR, GROUP, named

BREVITY = 16
"""The rate of the prior on a fluctuation's time constant, times the span of time."""
TRIALS_IN_A_STRETCH, FEWEST_STRETCHES, MOST_STRETCHES = 8, 12, 64
WHEN_SAMPLED = 32, 4, 12
"""Those three, for a fluctuation that cannot be integrated out. Each stretch then costs a parameter for each person."""
WARM_UPS_IN_A_SESSION = 25
"""A session's length, in the time constants of a warm-up that the prior expects."""
RATE_IN_SESSIONS = Prior("normal", (0.5, 1.0))
"""A much slower curve could not be told from the steps between sessions, and would make a second mode."""
LONGEST = 3
"""Stretches are lengthened if anyone goes on for over this many times as long as the median participant."""


def rough_outcome(rows: pd.DataFrame, settings: Settings) -> np.ndarray:
    """The outcome on about the scale of mu; for successes, their share."""
    family, y = FAMILIES[settings.family], rows["y"].to_numpy(float)
    attempts = rows["out_of"].to_numpy() if "out_of" in rows else 1.0
    return family.transformed(y, dict.fromkeys(family.parameters, 0.0) | {"least": y.min(), "attempts": attempts})


def scaled(rows: pd.DataFrame, settings: Settings) -> tuple[Settings, dict[str, Prior]]:
    """The settings with t_s, and every prior: the user's, or else those that suit these rows."""
    settings = settings.model_copy(update={"t_s": settings.t_s or _half_life(rows, settings)})
    given = {key: Prior.parse(key, text) for key, text in settings.priors.items()}
    priors = _priors(rows, settings)
    for group in names.grouping_names(named(rows, GROUP), settings.roles).values():
        priors |= {f"sd_{name}_{group}": priors[f"sd_{name}"] for name in settings.roles}
        priors[f"sd_{group}"] = priors["sd_item"]
    shared = {f"sd_{name}_{names.SHARED}": (priors | given)[f"sd_{name}"] for name in settings.roles}
    return settings, priors | shared | given


def samples_fluctuation(rows: pd.DataFrame, settings: Settings) -> bool:
    """Whether there is one that cannot be integrated out."""
    is_normal = FAMILIES[settings.family].has_normal_errors and not np.any(rows.get("censored", False))
    return settings.errors == "fluctuating" and not is_normal


def stretch(rows: pd.DataFrame, settings: Settings) -> float:
    """The time for which a participant's fluctuation is taken to stay the same: a whole number of steps of time."""
    time = clock(rows)
    trials = time.groupby(rows["participant"], observed=True).size().median()
    usual = TRIALS_IN_A_STRETCH, FEWEST_STRETCHES, MOST_STRETCHES
    length, fewest, most = WHEN_SAMPLED if samples_fluctuation(rows, settings) else usual
    count = np.clip(trials / length, fewest, most)
    gaps = np.diff(np.unique(time))
    step = float(np.median(gaps)) if len(gaps) else 1.0
    return step * max(math.ceil(_span(rows) / count / step), 1)


def _span(rows: pd.DataFrame) -> float:
    """The time that the median participant's trials cover."""
    time = clock(rows)
    each = time.groupby(rows["participant"], observed=True)
    return float(max((each.max() - each.min()).median(), np.ptp(time) / LONGEST))


def _half_life(rows: pd.DataFrame, settings: Settings) -> float:
    """A rough half-life: the posterior mean log of one shared by all, with a wide prior at an eighth of the span."""
    y, t = rough_outcome(rows, settings), rows["time"].to_numpy(float)
    keys = ["participant", "condition", *["session"] * (settings.course == "sessions")]
    series = rows.groupby(keys, observed=True).ngroup().to_numpy()
    condition, counts = rows["condition"].cat.codes.to_numpy(), np.bincount(series)

    def centred(values: np.ndarray) -> np.ndarray:
        return values - (np.bincount(series, values) / counts)[series]

    y = centred(y if settings.changing[0] == LOCATION else np.abs(centred(y)))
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
    """A prior for every key that the model could use. `settings` has t_s."""
    spread, level = 1.0, Prior("normal", (0.0, 2.0))
    if FAMILIES[settings.family].is_continuous:
        y = rough_outcome(rows, settings)
        spread = _rounded(float(y.std()) or abs(float(y.mean())) or 1.0, 2)
        location = round(float(y.mean()), 2 - math.floor(math.log10(spread)))
        level = Prior("normal", (location, _rounded(3 * spread, 2)))
    priors = {
        "slope": Prior("normal", (0.0, spread)),
        "other_slope": Prior("normal", (0.0, 0.5)),
        "sd_item": Prior("half_normal", (spread,)),
        "correlation": Prior("lkj", (2.0,)),
    }
    for name, role in settings.roles.items():
        priors[name], sd = role.prior or Prior("lognormal", (round(math.log(spread), 2), 1.0)), role.unit
        if role.is_difference:
            sd = spread if role.of == LOCATION else 0.5
            priors[name] = Prior("normal", (0.0, 2 * sd))
        elif settings.course == "sessions" and role.prior == RATE.prior and name == names.prefix(role.of) + "r":
            priors[name] = RATE_IN_SESSIONS
        elif role.part == "warm_up_time":
            length = (rows["time"] - rows["opened"]).quantile(0.99) or 1.0
            priors[name] = Prior("lognormal", (round(math.log(length / WARM_UPS_IN_A_SESSION), 2), 0.5))
        elif role.of == LOCATION and role.part != "basis":
            priors[name], sd = level, _rounded(spread * (_departure(rows, settings) if role.part == "start" else 1), 2)
        priors[f"sd_{name}"] = Prior("half_normal", (sd,))
    if settings.errors == "fluctuating":
        priors["fluctuation_time"] = _fluctuation_time(rows, settings)
    return priors


def _fluctuation_time(rows: pd.DataFrame, settings: Settings) -> Prior:
    """A fluctuation that outlasts the series passes for a participant's own level, so the upper tail is steep."""
    length = stretch(rows, settings)
    span = max(_span(rows), length)
    return Prior("gamma", (_rounded(BREVITY * min(4 * length / span, 1 / 8), 2), _rounded(BREVITY / span, 2)))


def _departure(rows: pd.DataFrame, settings: Settings) -> float:
    """How far a participant's start may depart from their level, as a share of the outcome's SD.

    The two can be told apart only so far as the curve has run its course. With a wide prior, a slow curve has a second
    mode, in which everyone has one far asymptote and all their differences are departures from it.
    """
    if not (settings.carry_over and settings.settles and settings.t_s) or settings.course == "phases":
        return 1.0
    return max((1 - 0.5 ** (float(rows["time"].max()) / settings.t_s)) ** 3, 0.05)


def formulas(rows: pd.DataFrame, settings: Settings, groups: Mapping[str, str]) -> dict[str, Formula]:
    """A formula for each parameter that the model has. `groups` gives the further groupings' names by their columns.

    Covariates that are constant in a series enter the location's curve. Such groupings vary as participants do.
    """
    factors, covariates = named(rows, FACTOR), named(rows, COVARIATE)
    cells, whole = (frozenset(factors),), (frozenset[str](),)
    holds = partial(is_steady, rows, throughout=settings.course == "phases")
    steady = tuple(frozenset([name]) for name in covariates if holds(COVARIATE + name))
    groupings = [*(name for column, name in groups.items() if holds(GROUP + column)), names.PARTICIPANT]

    def default(role: Role) -> Formula:
        if role.part in ("session_shift", "warm_up"):
            return Formula(cells, {names.PARTICIPANT: whole} if role.of == LOCATION else {})
        if role.by_condition:
            return Formula(cells)
        if role.of == LOCATION and role.varies:
            return Formula(cells + steady, dict.fromkeys(groupings, cells))
        if role.of in settings.followed and role.varies:
            return Formula(cells, {} if role.part in ("basis", "jump") else dict.fromkeys(groupings, whole))
        if role.of == "sigma" and role.part == "level" and settings.errors == "ar1":
            return Formula(cells, dict.fromkeys(groupings, cells))
        if role.of == "sigma" and role.part == "level" and not settings.as_published:
            return Formula(cells, dict.fromkeys(groupings, whole))
        return Formula(whole)

    written = {name: formula.parse(text, factors, covariates, groups) for name, text in settings.formulas.items()}
    return {name: written.get(name) or default(role) for name, role in settings.roles.items()}


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
