"""Small simulated studies with correlated effects, in which the two programs are compared."""

import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from asymreg.config.model import Model as Settings
from asymreg.definitions.curves import CURVES
from asymreg.definitions.families import FAMILIES
from asymreg.model import draws, likelihood
from asymreg.model.model import Model, build
from asymreg.model.simulation import design
from asymreg.trials import COVARIATE, FACTOR, GROUP

TRIALS, BLOCK, T_S, CORRELATION = 24, 6, 5.0, 0.6
OWN_CURVES = {"hill": "1 / (1 + (t / middle)^steepness)"}
PRIORS = {
    **{"a": "normal(0.5, 0.4)", "b": "normal(1.5, 0.5)", "r": "normal(0.2, 0.45)", "shape": "normal(0.1, 0.3)"},
    **{"sigma": "lognormal(-0.9, 0.25)", "sigma_b": "gamma(16, 30)", "sigma_r": "normal(0.3, 0.35)"},
    **{"tau": "gamma(12, 30)", "tau_b": "lognormal(-0.5, 0.2)", "nu": "exponential(0.1)", "shift": "normal(0, 0.7)"},
    **{"phi": "normal(0.4, 0.2)", "reset": "normal(-0.2, 0.8)", "slope": "normal(0.05, 0.15)"},
    **{"other_slope": "normal(-0.05, 0.1)", "correlation": "lkj(1.5)"},
    **{"fluctuation": "gamma(9, 12)", "fluctuation_time": "lognormal(1.7, 0.45)"},
    **{"sd_a": "half_normal(0.25)", "sd_b": "exponential(6)", "sd_r": "gamma(3, 10)", "sd_middle": "gamma(2, 10)"},
    **{"sd_steepness": "half_normal(0.12)", "sd_item": "gamma(4, 16)", "sd_room": "lognormal(-1.7, 0.4)"},
    **{"sd_a_lab": "half_normal(0.18)", "sd_b_lab": "gamma(2, 14)", "sd_middle_lab": "exponential(9)"},
    **{"sd_steepness_lab": "half_normal(0.08)", "sd_sigma": "half_normal(0.14)", "sd_sigma_b": "gamma(2, 18)"},
    **{"sd_tau": "half_normal(0.16)", "sd_tau_b": "exponential(8)"},
    **{"jump": "normal(0.1, 0.33)", "session_shift": "normal(-0.1, 0.28)", "warm_up": "normal(0.3, 0.22)"},
    **{"sd_jump": "half_normal(0.11)", "sd_session_shift": "gamma(2, 16)", "sd_warm_up": "exponential(11)"},
    **{"warm_up_time": "lognormal(0.6, 0.27)", "rate_gap": "normal(1.8, 0.42)", "fast_odds": "normal(0.15, 0.5)"},
    **{"log_decline": "normal(-1.1, 0.32)", "sd_log_decline": "half_normal(0.21)", "log_delay": "normal(0.9, 0.55)"},
}
"""Of every kind, and no two alike, so that a mix-up shows. They are narrow enough for the plain program to mix."""
OWN_PRIORS = {"middle": "lognormal(1.6, 0.3)", "steepness": "gamma(20, 12)"}


@dataclass(frozen=True)
class Case:
    curve: str
    family: str
    columns: tuple[str, ...] = ()
    """Any of samples, blocks, phases, sessions, factors, lab, room, item, age, length and deadline."""
    settings: dict[str, Any] = field(default_factory=dict)
    participants: int = 6

    @property
    def name(self) -> str:
        return f"{self.curve}-{self.family}"

    def model(self, seed: int = 1) -> Model:
        """The truth is drawn from the priors, but for its correlations."""
        rng = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
        chosen = {"curves": [self.curve], "family": self.family, "t_s": T_S, "priors": PRIORS}
        chosen |= {"as_published": True, "carry_over": True}
        if self.curve in OWN_CURVES:
            chosen |= {"own_curves": OWN_CURVES, "priors": PRIORS | OWN_PRIORS}
        settings = Settings.model_validate(chosen | self.settings)
        blank = build(self._rows(rng), settings)
        truth = draws.from_prior(blank, 1, rng)
        for each in blank.spec.effects:
            truth[f"{each.name}_correlation"] = (CORRELATION + (1 - CORRELATION) * np.eye(each.size))[None]
        y = likelihood.simulate(blank, draws.with_new_effects(blank, truth, None, rng), rng)[:, 0]
        deadline = np.quantile(y, 0.85)
        late = {"y": np.minimum(y, deadline), "censored": y >= deadline} if "deadline" in self.columns else {}
        return build(blank.rows.assign(**{"y": y} | late), settings)

    def _rows(self, rng: Generator) -> pd.DataFrame:
        """Time starts at 0, where powers and their gradients need care."""
        rows = design(self.participants, TRIALS, 4 if "factors" in self.columns else 2, rng)
        person, place = rows["participant"].cat.codes.to_numpy(), rows["time"].to_numpy(int) - 1
        condition, within = rows["condition"].cat.codes.to_numpy(), 1.0 * (place % BLOCK)
        alternating = _levels("c", 1 + place // BLOCK % 2)
        optional = {
            "samples": {"trial": np.arange(len(rows)) // BLOCK, "time": 3 * within}
            | dict.fromkeys(("condition", f"{FACTOR}condition"), alternating),
            "blocks": {"time": within, "elapsed": place - within},
            "phases": {"time": within, "elapsed": place - within}
            | dict.fromkeys(("condition", f"{FACTOR}condition"), _levels("c", (place // BLOCK + person % 2) % 4)),
            "sessions": {"session": _levels("s", place // 8), "opened": place // 8 * 8.0},
            "factors": {f"{FACTOR}task": _levels("t", condition // 2), f"{FACTOR}load": _levels("l", condition % 2)},
            "lab": {f"{GROUP}lab": _levels("lab", person // 2)},
            "room": {f"{GROUP}room": _levels("room", rng.integers(3, size=len(rows)))},
            "item": {"item": _levels("item", rng.integers(5, size=len(rows)))},
            "age": {f"{COVARIATE}age": rng.normal(30, 5, self.participants)[person]},
            "length": {f"{COVARIATE}length": rng.normal(5, 2, len(rows))},
            "deadline": {},
        }
        rows = rows.drop(columns=[f"{FACTOR}condition"] * ("factors" in self.columns)).assign(time=1.0 * place)
        for name in self.columns:
            rows = rows.assign(**optional[name])
        return rows.assign(out_of=5.0) if self.family == "binomial" else rows


def _levels(stem: str, codes: np.ndarray) -> pd.Categorical:
    return pd.Categorical([f"{stem}{code}" for code in codes])


CROSS = {case.name: case for case in (Case(curve, family) for curve in (*CURVES, *OWN_CURVES) for family in FAMILIES)}
"""Every curve with every family."""
