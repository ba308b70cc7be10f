"""Each model finds a simulated truth, and the reference model finds brms's posterior."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from cases import SELF_REFERENCE, SELF_REFERENCE_COLUMNS, from_file, reference
from plain_cases import FLUCTUATING
from simulated import FLUCTUATION, ITEM_SD, LAB_SD, MEMORY, PHI, RESET, SD_B, SD_R, SIGMA, SLOPE, T_S, Study

from asymreg.config.sampling import Sampling
from asymreg.inference import laplace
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
    "long_tailed": (Study("long_tailed", participants=12, trials=200), CURVE | {"shape": np.log(2), "half_life": T_S}),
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
    "fluctuation": (
        Study(participants=20, trials=300, extras=("fluctuation",), settings=FLUCTUATING | {"as_published": False}),
        CURVE | {"sigma": SIGMA, "fluctuation": FLUCTUATION, "fluctuation_time": MEMORY},
    ),
    "fluctuation with heavy tails": (
        Study(family="student_t", participants=12, trials=200, extras=("fluctuation",), settings=FLUCTUATING),
        CURVE | {"sigma": SIGMA, "fluctuation": FLUCTUATION},
    ),
    "reset": (Study(extras=("blocks",), settings={"reset": True}), CURVE | {"reset": RESET}),
    "between": (Study(participants=12, extras=("between", "age")), CURVE | {"a per age": SLOPE}),
    "items": (Study(extras=("items", "length")), {"r": 0, "sd_item": ITEM_SD, "mu per length": SLOPE}),
    "individual differences": (Study(participants=40, trials=100), CURVE | {"sd_r": SD_R, "sd_b": SD_B}),
    "labs": (Study(participants=30, trials=30, extras=("labs",)), CURVE | {"sd_a_lab": LAB_SD}),
    "own curve": (Study("hill"), ENDS | {"middle": T_S, "steepness": 2, "half_life": T_S}),
    "changing tail": (
        Study(family="ex_gaussian", participants=8, trials=150, settings={"changing": ["mu", "tau"]}),
        CURVE | {"tau": 2 * SIGMA, "tau_b": 6 * SIGMA},
    ),
}


@pytest.mark.parametrize("name", STUDIES)
def test_simulated_truth_is_recovered(name):
    study, truth = STUDIES[name]
    fitted = fit(replace(study, extras=(*study.extras, "varied")).model(), cores=2)
    assert fitted.passed, fitted.advice
    table = estimates(fitted).set_index("quantity")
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


def test_a_power_curve_of_real_data_is_fitted_in_its_main_mode(shared, monkeypatch):
    """There participants share one asymptote, whose log is 5.3 to 5.6. Chains that start in the minor mode stay."""
    model = from_file(shared / "data", SELF_REFERENCE, SELF_REFERENCE_COLUMNS, family="lognormal", curves=["power"])
    fitted = fit(model)
    assert fitted.passed
    assert np.median(fitted.draws["a_coefficient"], axis=0).min() > 5.1
    assert fitted.draws["b_sd"].mean() > 3 * fitted.draws["a_sd"].mean()

    monkeypatch.setattr(laplace, "CLEARLY", np.inf)
    unguarded = fit(model, Sampling(draws=200, retries=0))
    assert np.median(unguarded.draws["a_coefficient"], axis=0).max() < 5.1
