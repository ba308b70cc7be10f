"""Stan and NumPy give one density."""

import subprocess

import numpy as np
import pytest
from programs import PLAIN, SPECIAL
from scipy import stats
from simulated import Study

from asymreg.config.sampling import Sampling
from asymreg.definitions.curves import COMMON
from asymreg.inference.sampler import Sampler
from asymreg.model import likelihood
from asymreg.model.draws import log_prior
from asymreg.paths import bundled
from asymreg.stancode.tuned import DEFAULTS, Structure
from asymreg.toolchain.tools import cmdstan_home


def wandered(model):
    run = Sampler(model, Sampling(likelihood="exact"), np.random.default_rng(1), cores=1)
    run.chains.digits, run.chains.step_size = 17, 0.02
    run.output = run.chains.tune(6, 0.8, depth=3)
    return run


@pytest.mark.parametrize("name", PLAIN | SPECIAL)
def test_stan_and_numpy_agree(name):
    model = (PLAIN | SPECIAL)[name].model()
    run = wandered(model)
    ours = likelihood.total(model, run.draws())
    assert ours.std() > 0.1
    assert np.ptp(run.output["log_likelihood"].ravel() - ours) < 1e-3
    assert np.ptp(run.output["log_prior"].ravel() - sum(log_prior(model, run.draws()).values())) < 1e-6


def test_a_proposal_that_stan_rejects_leaves_no_trace():
    """Steps this long overflow, and Stan then gives up midway through the program."""
    model = SPECIAL["fluctuating"].model()
    run = wandered(model)
    run.chains.step_size, run.output = 1e4, {}
    run.lengthen(30)
    assert run.output["divergent__"].all()
    for name in ("log_likelihood", "lp__"):
        assert np.ptp(run.output[name], axis=1).max() == 0


def test_autoregressive_errors_are_a_multivariate_normal():
    model = Study("stationary", participants=1, trials=20, extras=("ar1",)).model()
    draws = {"a_coefficient": [[0.1]], "sigma_coefficient": [[np.log(0.2)]], "phi_coefficient": [[np.arctanh(0.7)]]}
    lags = np.abs(np.subtract.outer(np.arange(20), np.arange(20)))
    theirs = stats.multivariate_normal(np.full(20, 0.1), 0.2**2 / (1 - 0.7**2) * 0.7**lags).logpdf(model.rows["y"])
    assert likelihood.total(model, {name: np.array(value) for name, value in draws.items()}) == pytest.approx(theirs)


@pytest.mark.parametrize("name", ["asymptotic-normal", "linear-bernoulli", "sigma curve", "own curve", "changing tail"])
def test_a_program_keeps_its_fast_memory_layout(name, tmp_path):
    files = Structure.of((PLAIN | SPECIAL)[name].model()).files
    for file, text in files.items():
        (tmp_path / file).write_text(text)
    command = [cmdstan_home() / "bin/stanc", "--O1", "--debug-mem-patterns", f"--include-paths=.,{bundled('stan')}"]
    said = subprocess.run([*command, next(iter(files))], cwd=tmp_path, capture_output=True, text=True).stdout
    assert "sizes: SoA" in said
    assert "AoS" not in said


def test_the_default_models_share_the_programs_that_set_up_compiles():
    studies = [Study(curve, family) for curve in COMMON for family in ("normal", "lognormal", "bernoulli", "binomial")]
    studies += [SPECIAL[name] for name in ("fixed start", "apart", "labs", "lone", "chance")]
    studies.append(Study(settings={"formulas": {"sigma": "condition + (1 | participant)", "r": "1"}}))
    texts = {tuple(Structure.of(study.model()).files.values()) for study in studies}
    assert texts == {tuple(structure.files.values()) for structure in DEFAULTS}


def test_the_ex_gaussian_holds_far_into_its_left_tail():
    """There erfc underflows, and the normal CDF's asymptotic series takes over."""
    priors = {"sigma": "lognormal(-3, 0.01)", "tau": "lognormal(-1, 0.01)", "a": "normal(0, 0.01)"}
    model = Study("stationary", "ex_gaussian", participants=1, trials=12, settings={"priors": priors}).model()
    run = Sampler(model, Sampling(), np.random.default_rng(1), cores=1)
    y = np.r_[-4, -1.5, model.columns["y"][2:]]
    run.chains.data, run.chains.digits, run.chains.step_size = {**run.chains.data, "outcome": y}, 17, 1e-4
    run.output = run.chains.tune(4, 0.8, depth=2)
    draws = run.draws()
    sigma, tau = (np.exp(draws[f"{name}_coefficient"]) for name in ("sigma", "tau"))
    mu = draws["a_coefficient"][:, model.rows["condition"].cat.codes]
    assert ((y - mu + tau) / sigma).min(1).max() < -40
    theirs = stats.exponnorm(tau / sigma, mu - tau, sigma).logpdf(y).sum(1)
    assert theirs.std() > 0.1
    assert np.ptp(run.output["log_likelihood"].ravel() - theirs) < 1e-3
