"""model.stan is a program of the model that was fitted."""

import json
import subprocess
import tarfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from plain_cases import CASES, spelt_out

from asymreg.config.model import Model as Settings
from asymreg.definitions.curves import COMMON
from asymreg.definitions.families import FAMILIES
from asymreg.folder import Folder
from asymreg.inference import storage
from asymreg.inference.fitting import fit
from asymreg.model.model import build
from asymreg.stancode.plain import Plain, save_programs
from asymreg.studies.agreement.cases import Case
from asymreg.studies.agreement.densities import TOLERANCE, Densities, Tuned
from asymreg.studies.agreement.posteriors import MOST_ERRORS, Posteriors
from asymreg.toolchain.tools import cmdstan_home

STORED = Path(__file__).parents[1] / "stored"
WITH_SHIFTS, DRAWS = "weibull-binomial", 500


@cache
def evaluated(name):
    tuned = Tuned.of(CASES[name].model())
    return tuned, Densities.of(tuned)


@cache
def fitted(name):
    return fit(CASES[name].model(), cores=1)


def assert_is_stan(program):
    command = [cmdstan_home() / "bin/stanc", program, f"--o={program.with_suffix('.hpp')}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_cases_have_every_common_curve_and_family():
    assert {case.curve for case in CASES.values()} > set(COMMON)
    assert {case.family for case in CASES.values()} == FAMILIES.keys()


@pytest.mark.parametrize("name", CASES)
def test_the_log_densities_agree(name):
    assert evaluated(name)[1].gap < TOLERANCE


def test_a_density_that_stan_lacks_is_spelt_out():
    model = spelt_out()
    assert "exp_mod_normal" not in Plain(model).text
    assert Densities.of(Tuned.of(model)).gap < TOLERANCE


@pytest.mark.parametrize("name", CASES)
def test_the_data_enter_the_jacobian_so_that_an_error_in_it_would_show(name):
    """With no information, the effects' coordinates are the plain program's, and their term would be 0."""
    tuned, densities = evaluated(name)
    first = tuned.position["z_population"].shape[1]
    by_effects = densities.derivatives[:, first : first + tuned.position["z_effect"].shape[1]]
    is_z = np.concatenate([[kind] * size for kind, size in plain_coordinates(tuned.model)])
    term = np.linalg.slogdet(by_effects[:, :, np.flatnonzero(is_z)])[1]
    assert replace(densities, tuned=densities.tuned - term).gap > 1000 * TOLERANCE


def plain_coordinates(model):
    """Runs of them, and whether each is of standardised effects."""
    for parameter in model.parameters.values():
        yield False, len(parameter.population.labels)
        for each in parameter.effects:
            yield False, each.size * (each.size + 1) // 2
            yield True, each.size * model.levels(each.grouping)


def test_leaving_out_the_items_jacobian_would_show():
    tuned, densities = evaluated(WITH_SHIFTS)
    sd = np.exp(tuned.position["log_shift_sd"])[:, tuned.data["grouping"] - 1]
    term = -0.5 * np.log1p(tuned.data["shift_information"] * sd**2).sum(1)
    assert replace(densities, tuned=densities.tuned - term).gap > 1000 * TOLERANCE


@pytest.mark.parametrize(
    ("name", "priors"),
    [(WITH_SHIFTS, priors) for priors in ("coefficient_prior", "sd_prior", "slope_prior", "shift_sd_prior")]
    + [("hill-lognormal", "sd_prior")],
)
def test_any_one_prior_that_is_a_tenth_wrong_would_show(name, priors):
    tuned, densities = evaluated(name)
    for row in range(len(tuned.data[priors])):
        wrong = tuned.data[priors].copy()
        wrong[row, 1:5] *= 1.1
        log_density = replace(tuned, data=tuned.data | {priors: wrong}).log_density()
        assert replace(densities, tuned=log_density).gap > 10 * TOLERANCE


def test_a_wrong_prior_on_correlations_would_show():
    tuned, densities = evaluated(WITH_SHIFTS)
    log_density = replace(tuned, data=tuned.data | {"lkj": 1.1 * tuned.data["lkj"]}).log_density()
    assert replace(densities, tuned=log_density).gap > 10 * TOLERANCE


@pytest.mark.parametrize("name", CASES)
def test_the_posteriors_agree(name):
    found = Posteriors.of(fitted(name), Plain(fitted(name).model), DRAWS)
    assert fitted(name).passed
    assert found.agree, found


def test_a_wrong_prior_shows_in_the_posterior():
    right = fitted("power-bernoulli")
    plain = Plain(right.model)
    plain.data["prior_sd_a"] = 1.5 * plain.data["prior_sd_a"]
    found = Posteriors.of(right, plain, DRAWS)
    assert found.errors > MOST_ERRORS and found.worst.startswith("a_")


def test_users_words_never_become_code(tmp_path):
    rows = Case("linear", "normal", ("lab", "room", "length")).model().rows
    odd = ['\n} model { */ "', "é\r#include x"]
    rows = rows.assign(**{name: rows[name].cat.rename_categories(odd) for name in ("condition", "factor:condition")})
    rows = rows.rename(
        columns={"group:lab": "group:for", "group:room": "group:own", "covariate:length": "covariate:\n}"}
    )
    curve = {"mine": "exp(-(target + y + sd + real) * t)"}
    priors = {"target": "normal(1, 0.1)", "sd": "normal(1, 0.1)", "y": "gamma(2, 2)", "real": "half_normal(1)"}
    plain = Plain(build(rows, Settings(curves=["mine"], own_curves=curve, priors=priors, t_s=5)))
    plain.save(tmp_path / "model.stan")
    assert_is_stan(tmp_path / "model.stan")
    assert "y[n] ~ normal(mu, sigma);" in plain.text


@pytest.mark.parametrize("archive", sorted(STORED.glob("options_1/*.tar.xz")), ids=lambda path: path.name)
def test_fits_of_the_first_format_have_programs(archive, tmp_path):
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path, filter="data")
    models = {path.stem: storage.load(path).model for path in sorted(tmp_path.glob("results/fits/*.nc"))}
    lead, *others = models
    save_programs(models, lead, folder := Folder(tmp_path))
    for name, program in {lead: folder.lead_program, **{name: folder.program(name) for name in others}}.items():
        assert_is_stan(program)
        data = program.with_suffix(".json")
        assert folder.could_have_made(data)
        values = json.loads(data.read_text())
        assert values["y"] == models[name].rows["y"].tolist()
        assert all(pd.api.types.is_numeric_dtype(np.array(value)) for value in values.values())
        assert ("prior_only" in values) == models[name].settings.prior_only
