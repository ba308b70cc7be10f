"""The population's mean and the priors' influence, against closed forms."""

from dataclasses import replace

import made_up
import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

from asymreg.model import likelihood
from asymreg.result import Result
from asymreg.summaries import priors

ONE, LATE = {"curves": ["asymptotic"]}, [1e4]
A, SIGMA, SD_A = made_up.TRUTH["a"], 0.3, made_up.SDS["a"]
WITHIN_TRIALS = {"time": "sample", "trial": "epoch", "by": []}
QUANTILES = (np.arange(4000)[:, None] + 0.5) / 4000


def population_mean(study):
    return Result(study.config, study.fits, {}).predict(LATE, who="population")["median"].item()


def test_a_lognormal_mean_takes_the_whole_spread_of_autoregressive_errors():
    study = made_up.study(data=WITHIN_TRIALS, model=ONE | {"family": "lognormal"}, truth={"phi": np.arctanh(0.9)})
    assert population_mean(study) == approx(np.exp(A + (SD_A**2 + SIGMA**2 / (1 - 0.9**2)) / 2), rel=0.01)


@pytest.mark.parametrize(("family", "inverse"), [("lognormal", np.exp), ("bernoulli", special.expit)])
def test_the_populations_mean_is_over_items_too(family, inverse):
    study = made_up.study(data={"item": "word", "by": []}, model=ONE | {"family": family})
    study.lead.draws["item_sd"][:] = 0.9
    spread = np.sqrt(SD_A**2 + 0.9**2 + SIGMA**2 * (family == "lognormal"))
    assert population_mean(study) == approx(stats.norm(A, spread).expect(inverse, lb=-20, ub=20), rel=0.01)


def test_simulated_autoregressive_errors_carry_on_the_noise_of_a_changing_sigma():
    truth = {"phi": np.arctanh(0.9), "sigma_b": np.log(3), "sigma_r": 5}
    model = {"curves": ["linear"], "sigma_curve": True}
    fit = made_up.study(made_up.design(1), WITHIN_TRIALS, model, truth, draws=4000).lead
    at = likelihood.row_points(fit.model, fit.draws)
    errors = likelihood.simulate(fit.model, fit.draws, np.random.default_rng(1)) - at["mu"]
    innovations = (errors[1:20] - 0.9 * errors[:19]) / np.exp(at["sigma"][1:20])
    assert innovations.std(1) == approx(1, abs=0.05)


def shift_with(name, values, data, chosen, participants=1):
    """The asymptote's shift, where it moves in step with these values and every other parameter is still."""
    model = {"curves": ["stationary"], "errors": "independent", "priors": {"a": "normal(0, 1e6)"} | chosen}
    fit = made_up.study(made_up.design(participants), {"by": []} | data, model, draws=4000).lead
    draws = {key: each[:1].repeat(4000, 0) for key, each in fit.draws.items()}
    draws[name] = values.reshape(draws[name].shape)
    draws["a_coefficient"] = draws["a_coefficient"] + stats.norm.ppf(QUANTILES)
    return priors.compared(replace(fit, draws=draws))[1].iloc[0]


def reweighted(log_density):
    """The move of that asymptote, for each doubling, when the prior is raised to a power just over 1."""
    z = stats.norm.ppf(QUANTILES)
    return np.average(z, weights=np.exp(1e-4 * log_density)) / z.std() / np.log2(1.0001)


SDS = 0.3 * np.exp(0.5 * stats.norm.ppf(QUANTILES))


@pytest.mark.parametrize(
    ("key", "text", "theirs", "name", "values", "data", "participants"),
    [
        ("sd_a", "half_normal(1)", stats.halfnorm(), "a_sd", SDS, {}, 3),
        ("sigma", "gamma(3, 2)", stats.gamma(3, scale=0.5), "sigma_coefficient", np.log(SDS), {}, 1),
        ("sigma", "lognormal(0, 1)", stats.lognorm(1), "sigma_coefficient", np.log(SDS), {}, 1),
        ("sd_item", "exponential(4)", stats.expon(scale=0.25), "item_sd", SDS, {"item": "word"}, 1),
        ("slope", "normal(0, 0.2)", stats.norm(0, 0.2), "slope", SDS, {"covariates": "load"}, 1),
    ],
)
def test_each_prior_is_scaled_on_its_parameters_own_scale(key, text, theirs, name, values, data, participants):
    found = shift_with(name, values, data, {key: text}, participants)
    assert found["shift"] == approx(reweighted(theirs.logpdf(SDS)), rel=0.01)
    assert found["parameter"] == key


def test_the_prior_on_correlations_is_scaled():
    rho = 0.9 * QUANTILES
    matrices = np.eye(2) + rho[:, :, None] * (1 - np.eye(2))
    found = shift_with("a_correlation", matrices, {"by": "task"}, {"correlation": "lkj(4)"}, 3)
    assert found["shift"] == approx(reweighted(stats.beta(4, 4, -1, 2).logpdf(rho)), rel=0.01)
    assert found["parameter"] == "correlation"
