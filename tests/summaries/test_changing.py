"""Own curves, changing parameters and further groupings, against the truth of simulated studies with made-up draws."""

import html
import re
from dataclasses import replace

import made_up
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from simulated import with_outcomes

import asymreg
from asymreg.cli.summary import closing
from asymreg.config import files as configs
from asymreg.definitions.families import FAMILIES
from asymreg.errors import DataError
from asymreg.figures import analysis as figures
from asymreg.folder import Folder
from asymreg.inference import storage
from asymreg.least_squares.series import describe
from asymreg.model.simulation import r_for
from asymreg.report import analysis as report
from asymreg.report.render import fill
from asymreg.result import Result
from asymreg.stages.check import check_models
from asymreg.summaries import files, smooth
from asymreg.summaries.checks import checks
from asymreg.summaries.estimates import estimates
from asymreg.summaries.pseudo_observations import pseudo_observations, residual_sd
from asymreg.summaries.replicates import Replicates
from asymreg.summaries.verdicts import verdicts

ONE = {"curves": ["asymptotic"]}
HILL = "1 / (1 + (t / middle)^steepness)"
PRIORS = {"middle": "lognormal(3, 1)", "steepness": "lognormal(0, 0.4)"}
NARROWING = {"a": 6, "sigma": np.log([0.2, 0.3]), "sigma_b": np.log(0.6), "sigma_r": r_for(8, made_up.T_S)}


def result_of(study):
    return Result(study.config, study.fits, study.tables())


def written(result, folder):
    text = fill("analysis", report.gather(result.tables, result.config, folder))
    text = re.sub(r"\s+", " ", html.unescape(text))
    assert not re.search(r"\b(nan|inf|None)\b|\w [.,;]( |$)|&#", text)
    return text


def medians(table, quantity):
    return table.loc[table["quantity"] == quantity, "median"].to_numpy()


def test_an_own_curve_leads_and_is_reported_on_its_own_scale(tmp_path):
    study = made_up.study(model={"own_curves": {"hill": HILL}, "priors": PRIORS, "formulas": {"steepness": "1"}})
    result = result_of(study)
    own = result.estimates.query("model == 'hill'")
    assert result.config.lead == "hill" == result.comparison["model"][0]
    for quantity, truth in {"middle": 12, "half_life": 12, "steepness": 2}.items():
        assert medians(own, quantity) == approx([truth] * (1 if quantity == "steepness" else 2), rel=0.01)
    assert result.predict([12, 36], "x")["median"].to_numpy() == approx([1.5, 1.1], abs=0.01)
    assert medians(result.trials_needed.assign(quantity=""), "") == approx(36, rel=0.02)
    assert set(result.verdicts["verdict"]) == {"reached"}
    assert "half_life" in set(result.tables["sensitivity"]["quantity"])
    assert f"f(t) = {HILL}" in written(result, tmp_path)
    assert HILL not in fill("analysis", report.gather(result.tables, result.config, tmp_path))


@pytest.mark.parametrize("name", ["half_life", "last", "r", "tau", "Rate"])
def test_an_own_parameter_never_passes_for_a_quantity(name):
    model = {"curves": "own", "own_curves": {"own": f"exp(-t / {name})"}, "priors": {name: "lognormal(3, 1)"}}
    table = estimates(made_up.study(made_up.design(3, 20), model=model, truth={name: np.log(10)}).lead)
    assert not table.duplicated(["quantity", "condition"]).any()
    assert medians(table, "half_life") == approx(10 * np.log(2), rel=0.01)
    shown = f"{name} (parameter)" if name in ("half_life", "last") else name
    assert medians(table, shown) == approx([10, 10], rel=0.01)


def test_a_lines_slope_is_per_unit_of_time(tmp_path):
    result = result_of(made_up.study(made_up.design(3, 50), model={"curves": "linear"}))
    assert medians(result.estimates, "slope") == approx([-1 / 50] * 2, rel=0.01)
    assert "**y fell in both conditions.** For each trial the line moves by −0.020" in written(result, tmp_path)


def test_everything_is_about_the_first_changing_parameter(tmp_path):
    model = {"family": "lognormal", "changing": "sigma"}
    result = result_of(made_up.study(made_up.design(12, 160), model=model, truth=NARROWING))
    own, tables = result.estimates.query("model == 'asymptotic'"), result.tables
    assert medians(own, "asymptote") == approx([0.2, 0.3], rel=0.01)
    assert medians(own, "half_life") == approx(8, rel=0.02)
    assert result.predict([8], "x")["median"].item() == approx(np.sqrt(0.2 * 0.6), rel=0.01)
    assert result.predict([8], "x", parameter="mu")["median"].item() == approx(np.exp(6), rel=0.01)
    assert result.contrast({"x": -1, "y": 1})["median"] == approx(0.1, abs=0.003)
    assert list(result.verdicts["verdict"]) == ["reached"] * 2
    assert result.verdicts["residual_sd"].to_numpy() == approx(0.5**0.5)
    columns = {"curves": "median", "binned": "adjusted", "smooth": "median", "participant_curves": "value"}
    for name, column in (columns | {"plain_means": "comparable_mean", "participants": "median"}).items():
        values = tables[name].query("quantity != 'half_life'") if name == "participants" else tables[name]
        assert values[column].quantile([0.05, 0.95]).between(0.12, 0.8).all(), name
    assert not tables["misfit"]["misfit"].any() and not tables["checks"]["misfit"].any()
    text = written(result, tmp_path)
    assert "In both conditions, the spread of log y (sigma) changed and then settled." in text
    assert "The spread of log y (sigma) is higher in y than in x" in text
    assert not re.search("median y|geometric mean of|practice (trials )?would have been enough", text)
    assert figures.make("curves", tables, result.config).get_supylabel() == "sigma of log y"
    files.save(tables, Folder(tmp_path))
    assert closing(Folder(tmp_path)).startswith("Did the spread of log y (sigma) settle?")


def test_the_smooth_rival_sees_a_spread_that_widens_again():
    model = ONE | {"changing": ["sigma", "mu"]}
    truth = NARROWING | {"sigma": np.log(0.2), "b": 6}
    study = made_up.study(made_up.design(12, 200), {"by": []}, model, truth)
    fit, columns = study.lead, study.lead.model.columns
    centre = fit.model.rows.groupby("participant", observed=True)["y"].transform("mean").to_numpy()
    widened = centre + (columns["y"] - centre) * (1 + (columns["time"] / 200) ** 4)
    assert list(verdicts(fit)["verdict"]) == ["reached"]
    assert list(verdicts(replace(fit, model=with_outcomes(fit.model, widened)))["verdict"]) == ["non_monotonic"]


def test_a_mean_that_drifts_while_held_constant_is_caught():
    fit = made_up.study(model=ONE | {"changing": "sigma"}, truth=NARROWING).lead
    drifting = fit.model.columns["y"] - (fit.model.columns["time"] - 30) / 200
    for one, misfit in ((fit, False), (replace(fit, model=with_outcomes(fit.model, drifting)), True)):
        assert checks(Replicates.of(one)).set_index("name")["misfit"]["level"] == misfit


@pytest.mark.parametrize(("family", "name"), [("normal", "sigma"), ("ex_gaussian", "tau"), ("student_t", "sigma")])
def test_pseudo_observations_correct_a_wrong_fit(family, name):
    model = {"curves": "stationary", "family": family, "changing": name}
    fit = made_up.study(made_up.design(4, 2500), {"by": []}, model, {"tau": np.log(0.5)}, draws=100).lead
    key = f"{name}_coefficient"
    values, fitted, sd = pseudo_observations(replace(fit, draws=fit.draws | {key: fit.draws[key] + 0.1}))
    assert np.mean(values - fitted) == approx(-0.1, abs=0.03)
    assert np.std(values - fitted) == approx(sd.mean(), rel=0.2)


def test_simulated_information_matches_students_closed_form():
    at = {"mu": 0.0, "sigma": 0.0, "nu": np.log(5.0)}
    assert residual_sd(FAMILIES["student_t"], "sigma", at) == approx((2 * 5 / (5 + 3)) ** -0.5, rel=0.02)


def test_another_changing_parameter_gets_estimates_contrasts_a_figure_and_a_sentence(tmp_path):
    model = ONE | {"family": "ex_gaussian", "changing": ["mu", "tau"]}
    result = result_of(made_up.study(model=model, truth={"tau": np.log([0.2, 0.3])}))
    assert medians(result.estimates, "tau") == approx([0.2, 0.3], rel=0.01)
    assert medians(result.estimates, "tau_half_life") == approx(made_up.T_S, rel=0.02)
    assert medians(result.contrasts, "tau") == approx([-0.1], abs=0.003)
    assert medians(result.estimates, "asymptote") == approx(1, abs=0.01)
    assert figures.make("changing", result.tables, result.config).axes[0].get_ylabel() == "tau of y"
    text = written(result, tmp_path)
    assert "The tail of y (tau) fell in both conditions." in text and "it is higher in y than in x" in text


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"model": ONE | {"changing": "sigma"}, "failed": ["asymptotic"]}, "There is no answer"),
        ({"model": ONE | {"changing": "sigma", "prior_only": True}}, "from the priors alone"),
        ({"model": {"curves": "linear", "changing": ["sigma", "mu"]}}, "y fell in both conditions"),
        ({"model": {"curves": "stationary", "changing": ["sigma", "mu"]}}, "whether the spread of y (sigma) settled"),
    ],
)
def test_a_changing_spread_is_reported_without_a_verdict(options, phrase, tmp_path):
    assert phrase in written(result_of(made_up.study(made_up.design(3, 30), **options)), tmp_path)


def test_a_familys_parameter_takes_a_formula_and_a_prior():
    model = {"family": "ex_gaussian", "formulas": {"tau": "condition + (1 | participant)"}}
    fit = made_up.study(model=ONE | model | {"priors": {"tau": "gamma(2, 4)"}}, truth={"tau": np.log([0.2, 0.3])}).lead
    assert medians(estimates(fit), "tau") == approx([0.2, 0.3], rel=0.01)
    assert len(medians(estimates(fit), "sd_tau")) == 1 and str(fit.model.priors["tau"]) == "gamma(2, 4)"


def test_groupings_are_tabulated_predicted_and_described(tmp_path):
    study = made_up.study(made_up.design(12), {"group": ["lab", "room"]}, ONE, draws=2000)
    result, draws = result_of(study), study.lead.draws
    assert medians(result.estimates, "sd_a_lab") == approx([0.4] * 2, abs=0.01)
    assert medians(result.estimates, "sd_room") == approx([0.3], abs=0.01)
    labs = 1 + draws["a_lab_effect"].mean(0)
    assert medians(result.groups, "asymptote") == approx(labs.ravel(), abs=0.01)
    assert medians(result.groups, "effect") == approx(draws["room_effect"].mean(0), abs=0.01)
    own = labs[1] + draws["a_shared_effect"].mean(0)[4] + draws["a_effect"].mean(0)[4] * [-0.5, 0.5]
    assert result.predict([1e6], participant=5)["median"].to_numpy() == approx(own, abs=0.01)
    new = result.predict([1e6], "x", who="new").iloc[0]
    assert new["high_97"] - new["low_97"] == approx(2 * stats.norm.ppf(0.985) * np.hypot(0.2, 0.4), rel=0.1)
    text = written(result, tmp_path)
    assert "The 4 levels of lab, in which participants were nested, had their own effects on r, a, b and sigma." in text
    assert "The 5 levels of room had crossed random intercepts." in text
    assert "lab has only 4 levels." in text and "room has only" not in text
    assert "These fits ignore lab and room" in " ".join(describe(study.trials, 1))


@pytest.mark.parametrize(("people", "units"), [(27, 9), (12, 12)])
def test_the_rivals_units_are_labs_if_there_are_enough(people, units):
    fit = made_up.study(made_up.design(people, 20), {"group": ["lab", "room"]}, ONE).lead
    assert {len(set(rival.unit)) for rival in smooth.rivals(fit)} == {units}


@pytest.mark.parametrize(("people", "column", "said"), [(3, "lab", "one level in"), (4, "age", "for each participant")])
def test_a_grouping_that_groups_nothing_is_refused(people, column, said):
    study = made_up.study(made_up.design(people, 20), {"group": column}, ONE)
    with pytest.raises(DataError, match=f"'{column}' has .*{said}"):
        check_models(study.trials, study.config)


def test_all_three_survive_saving_and_a_group_that_was_edited_out_is_noticed(tmp_path):
    model = {"curves": "hill", "own_curves": {"hill": HILL}, "priors": PRIORS, "changing": ["sigma", "mu"]}
    truth = NARROWING | {"sigma_middle": np.log(9), "sigma_steepness": 0}
    result = result_of(made_up.study(made_up.design(6, 20), {"group": "lab"}, model, truth))
    folder = Folder(tmp_path)
    storage.save(result.fits["hill"], folder.fit("hill"))
    files.save(result.tables, folder)
    configs.save(result.config, folder.config)
    again = asymreg.load(tmp_path)
    assert repr(again) == repr(result) and medians(again.estimates, "half_life") == approx(9, rel=0.01)
    pd.testing.assert_frame_equal(again.predict(participant=2), result.predict(participant=2))
    pd.testing.assert_frame_equal(again.groups, result.groups)
    data = result.config.data.model_copy(update={"group": []})
    configs.save(result.config.model_copy(update={"data": data}), folder.config)
    with pytest.raises(DataError, match=r"differ in data\.group"):
        asymreg.load(tmp_path)
