"""Each model finds a simulated truth, and the reference model finds brms's posterior."""

import numpy as np
import pandas as pd
import pytest
from cases import reference
from simulated import ITEM_SD, PHI, RESET, SIGMA, SLOPE, T_S, Study

from asymreg.config.sampling import Sampling
from asymreg.inference.fitting import fit
from asymreg.inference.mixing import ess_and_r_hat
from asymreg.summaries.estimates import estimates

ENDS = {"a": [0, 0.5], "b": 2}
CURVE = ENDS | {"r": 0}
STUDIES = {
    "stationary": (Study("stationary"), {"a": [0, 0.5], "sigma": SIGMA}),
    "linear": (Study("linear"), ENDS),
    "unbalanced": (Study(trials=[150, 90, 60, 20, 3, 1]), CURVE | {"half_life": T_S, "sigma": SIGMA}),
    "lone participant": (Study(participants=1, trials=200), CURVE),
    "fixed start": (Study(settings={"start": 2}), {"a": [0, 0.5], "r": 0}),
    "power": (Study("power", "lognormal", participants=12, trials=600), CURVE | {"half_life": T_S}),
    "apex": (Study("apex"), CURVE | {"shape": 0}),
    "weibull": (Study("weibull"), CURVE | {"shape": np.log(1.5)}),
    "sigma curve": (
        Study(participants=16, settings={"sigma_curve": True}),
        CURVE | {"sigma": SIGMA, "sigma_b": 3 * SIGMA},
    ),
    "chance": (Study(family="bernoulli", participants=40, trials=100, settings={"chance": 0.25}), ENDS),
    "binomial": (Study(family="binomial"), CURVE),
    "student_t": (Study(family="student_t"), CURVE | {"nu": 4}),
    "shifted_lognormal": (Study(family="shifted_lognormal"), CURVE | {"shift": 1}),
    "ex_gaussian": (Study(family="ex_gaussian"), CURVE | {"tau": 2 * SIGMA}),
    "censored": (Study(family="lognormal", extras=("deadline",)), CURVE | {"sigma": SIGMA}),
    "ar1": (Study(trials=160, extras=("ar1",)), CURVE | {"phi": PHI, "sigma": SIGMA}),
    "reset": (Study(extras=("blocks",), settings={"reset": True}), CURVE | {"reset": RESET}),
    "between": (Study(participants=12, extras=("between", "age")), CURVE | {"a per age": SLOPE}),
    "items": (Study(extras=("items", "length")), {"r": 0, "sd_item": ITEM_SD, "mu per length": SLOPE}),
}


@pytest.mark.parametrize("name", STUDIES)
def test_simulated_truth_is_recovered(name):
    study, truth = STUDIES[name]
    study.settings["demonstration"] = True  # Chains this short cannot pass the gate.
    fitted = fit(study.model(), Sampling(draws=150), cores=1)
    table = estimates(fitted).set_index("quantity")
    assert fitted.convergence.r_hat < 1.15
    for quantity, value in truth.items():
        found = table.loc[[quantity]]
        assert (np.abs(found["mean"] - value) < 3.5 * found["sd"]).all(), quantity
        assert (found["sd"] < max(0.6 * np.max(value), 0.05) if np.any(value) else found["sd"] < 1).all(), quantity


def test_the_reference_posterior_is_that_of_brms(shared):
    fitted = fit(reference(shared / "data"))
    assert fitted.passed
    assert fitted.effort.likelihood_error < 0.01
    order = fitted.model.conditions.index.argsort()
    for name, theirs in pd.read_csv(shared / "peers/brms_posterior.csv").groupby("parameter"):
        ours = fitted.draws[f"{name[3:]}_sd" if name.startswith("sd_") else f"{name}_coefficient"].T
        ours = np.exp(ours) if name == "sigma" else ours[order]
        error = np.hypot(theirs["mcse"], ours.std(1) / ess_and_r_hat(ours, 2)[0] ** 0.5)
        assert (np.abs(ours.mean(1) - theirs["mean"]) < 4 * error).all(), name
        assert ours.std(1) == pytest.approx(theirs["sd"].to_numpy(), rel=0.15), name
