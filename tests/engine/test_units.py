"""An outcome's offset and scale move the answer by just that much, and cost no time."""

import numpy as np
import pytest
from simulated import Study

from asymreg.config.model import Model as Settings
from asymreg.config.sampling import Sampling
from asymreg.inference.fitting import fit
from asymreg.model.model import build
from asymreg.summaries.estimates import estimates

LEVELS = ("a", "b", "asymptote", "start", "last")
SIZES = (
    "change",
    "observed_change",
    "sigma",
    "sigma_b",
    "tau",
    "sd_a",
    "sd_b",
    "sd_item",
    "mu per length",
    "a per age",
)
SAMPLING = Sampling(draws=500, retries=0)


def fixed_start(offset, unit):
    return {"start": offset + 2 * unit, "sigma_curve": True}


def own_priors(offset, unit):
    """Each is tight enough to move the answer."""
    return {
        "priors": {
            "a": f"normal({offset + 0.4 * unit!r}, {0.03 * unit})",
            "sigma": f"gamma(100, {500 / unit})",
            "tau": f"lognormal({np.log(0.2 * unit)}, 0.05)",
            "sd_a": f"half_normal({0.01 * unit})",
            "sd_b": f"exponential({100 / unit})",
        }
    }


def additive(offset, unit):
    return {"formulas": {"a": "task + half + age", "sigma": "task + half", "r": "1", "b": "1"}}


CASES = {
    "normal": (Study(participants=3), None, 1e12, 100),
    "tiny": (Study("stationary", "student_t", 3, 30, ("length", "items")), None, 1, 1e-9),
    "ar1": (Study(participants=2, extras=("ar1",)), fixed_start, -1e9, 100),
    "own priors": (Study(family="ex_gaussian", participants=2, extras=("deadline",)), own_priors, 1e21, 1e12),
    "additive": (Study(participants=3, extras=("age",)), additive, 1e3, 1e-7),
}


def fitted(study, options, offset, unit):
    rows = study.rows()
    if options is additive:
        rows["factor:half"] = (rows["time"] // 2 % 2).astype(str).astype("category")
        rows["condition"] = (rows["condition"].astype(str) + ":" + rows["factor:half"].astype(str)).astype("category")
        rows = rows.rename(columns={"factor:condition": "factor:task"})
    chosen = study.model().settings.model_dump() | {"priors": {}, "demonstration": True}
    chosen |= options(offset, unit) if options else {}
    return fit(build(rows.assign(y=offset + unit * rows["y"]), Settings(**chosen)), SAMPLING, cores=1)


@pytest.mark.parametrize("name", CASES)
def test_the_answer_follows_the_outcomes_units(name):
    study, options, offset, unit = CASES[name]
    plain, moved = fitted(study, options, 0, 1), fitted(study, options, offset, unit)
    assert moved.statistics["n_steps"].mean() < 2.5 * plain.statistics["n_steps"].mean()
    ours, theirs = (estimates(each).dropna(subset="median") for each in (moved, plain))
    scale = np.where(ours["quantity"].isin(LEVELS + SIZES), unit, 1)
    restored = (ours["median"] - offset * ours["quantity"].isin(LEVELS)) / scale
    assert ((restored - theirs["median"]).abs() / theirs["sd"]).max(skipna=False) < 0.5
    width = "hdi_high - hdi_low"  # An SD would hang on the few draws that have a very slow rate.
    widths = (ours.eval(width) / scale / theirs.eval(width))[ours["quantity"].isin(LEVELS)]
    assert widths.to_numpy() == pytest.approx(1, abs=0.4)
