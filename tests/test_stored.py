"""Analyses that each release stored, from simulated data, still open whole. Never rewrite one."""

import html
import json
import shutil
import tarfile
from pathlib import Path

import h5py
import made_up
import numpy as np
import pandas as pd
import pytest
import yaml

import asymreg
from asymreg import provenance
from asymreg.config import files
from asymreg.config.analysis import Analysis
from asymreg.config.plan import Planning
from asymreg.definitions.curves import CURVES
from asymreg.figures import analysis as figures
from asymreg.folder import Folder
from asymreg.inference import format_1, storage
from asymreg.model import likelihood
from asymreg.model import model as model_module
from asymreg.report import analysis as report
from asymreg.report.render import fill
from asymreg.summaries import files as table_files
from asymreg.summaries.estimates import estimates

STORED = Path(__file__).with_name("stored")
FOLDERS = sorted(STORED.glob("format_*"))
ARCHIVES = {path.name.removesuffix(".tar.xz"): path for path in sorted(STORED.glob("options_*/*.tar.xz"))}
"""Analyses with every family, curve and option. make.py, beside them, says how they were made."""
BANDS = ["median", "low_53", "high_53", "low_97", "high_97"]


def holds(now, then):
    return all(holds(now[key], then[key]) for key in then) if isinstance(then, dict) else now == then


def keeps_its_settings(result, folder):
    """Where `errors: auto` once meant independent ones, it is migrated to say so."""
    then, lead = yaml.safe_load((folder / "analysis.yaml").read_text()), result.fits[result.config.lead]
    if then["model"].get("as_published") is False and lead.model.spec.errors == "independent":
        then["model"]["errors"] = "independent"
    assert result.config.models[lead.name].errors == lead.model.spec.errors
    return holds(result.config.model_dump(mode="json"), then)


def test_todays_format_is_among_them():
    assert FOLDERS[-1].name == f"format_{storage.FORMAT}"
    assert yaml.safe_load((FOLDERS[-1] / "analysis.yaml").read_text())["format"] == files.FORMAT


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_analysis_opens_whole(folder):
    result = asymreg.load(folder)
    assert keeps_its_settings(result, folder)
    plan = files.validate(Planning, files.read_yaml(folder / "plan/plan.yaml"))
    assert holds(plan.model_dump(mode="json"), yaml.safe_load((folder / "plan/plan.yaml").read_text()))

    fit, raw = result.fits["asymptotic"], pd.read_csv(STORED / "simulated.csv")
    assert list(fit.model.rows["y"]) == list(raw["rt"][raw["rt"] <= 1100])
    then, now = (table.set_index(["quantity", "condition"]) for table in (result.estimates, estimates(fit)))
    assert np.allclose(now.loc[then.index, ["mean", "sd"]], then[["mean", "sd"]], rtol=1e-4, equal_nan=True)
    far = result.predict([1e9], "easy")["median"].item()
    assert far == pytest.approx(then.loc[("asymptote", "easy"), "median"], rel=1e-3)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    base = tmp_path_factory.mktemp("stored")
    for name, path in ARCHIVES.items():
        with tarfile.open(path) as archive:
            archive.extractall(base / name, filter="data")
    return base


@pytest.fixture(scope="module")
def results(unpacked):
    return {name: asymreg.load(unpacked / name / "results") for name in ARCHIVES}


def test_the_archives_have_every_family_curve_and_option(results):
    models = [fit.model for result in results.values() for fit in result.fits.values()]
    families = {"normal", "lognormal", "bernoulli", "binomial", "student_t", "shifted_lognormal", "ex_gaussian"}
    assert {model.settings.family for model in models} == families
    assert {model.settings.curve for model in models} == {
        "stationary",
        "linear",
        "asymptotic",
        "power",
        "apex",
        "weibull",
        "hill",
    }
    for key in ("sigma_curve", "start", "chance", "reset", "prior_only", "formulas"):
        assert any(getattr(model.settings, key) for model in models), key
    assert any(model.autoregressive for model in models) and not all(model.settings.carry_over for model in models)
    assert results["deadline"].tables["about"][["censored", "items"]].all(axis=None)
    curves = results["curves"].fits["asymptotic"].model
    assert curves.spec.trial_covariates == ("length",) and {"basis 1", "all × age"} <= set(
        curves.parameters["a"].population.labels
    )
    alone = results["one_participant"]
    assert alone.fits["asymptotic"].model.participants == ["01"]
    assert alone.exclusions["reason"].str.contains("Pareto").any()


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_opens_with_its_settings_even_without_its_working_files(name, results, unpacked, tmp_path):
    folder, result = unpacked / name / "results", results[name]
    assert keeps_its_settings(result, folder)
    bare = shutil.copytree(folder, tmp_path / "bare", ignore=shutil.ignore_patterns("work"))
    assert repr(asymreg.load(bare)) == repr(result)


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_predicts_what_it_did(name, results, unpacked):
    result = results[name]
    table = pd.read_csv(unpacked / name / "then/predictions.csv", dtype={"participant": "str"})
    assert set(table["model"]) == result.fits.keys()
    covariates = list(table.columns.intersection(["age", "length"]))
    for _, then in table.groupby(["model", "participant", *covariates], dropna=False):
        asked = then.iloc[0].dropna()
        now = result.predict(
            then["time"].unique(),
            model=asked["model"],
            participant=asked.get("participant"),
            covariates={key: asked[key] for key in covariates if key in asked},
        )
        labels = ["condition", "statistic", "time"]
        assert now[labels].to_numpy().tolist() == then[labels].to_numpy().tolist()
        np.testing.assert_allclose(now[BANDS], then[BANDS], rtol=1e-6)


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archives_draws_give_the_likelihood_that_they_did(name, results, unpacked):
    table = pd.read_csv(unpacked / name / "then/log_likelihood.csv").set_index(["model", "row", "y"])
    for model, fit in results[name].fits.items():
        then, draws = table.loc[model], {key: each[table.columns.astype(int)] for key, each in fit.draws.items()}
        assert list(then.index) == list(fit.model.rows["y"].items())
        np.testing.assert_allclose(np.concatenate(list(likelihood.pointwise(fit.model, draws))), then, rtol=1e-6)


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_gives_a_reports_figures_and_text(name, results, tmp_path):
    result = results[name]
    for figure in figures.FIGURES:
        if figures.make(figure, result.tables, result.config):
            (tmp_path / f"{figure}.png").touch()
    text = html.unescape(fill("analysis", report.gather(result.tables, result.config, tmp_path)))
    assert "figures/curves.png" in text and "simulated" in text and result.config.data.outcome in text


def test_an_archive_renders_a_report(results, tmp_path):
    page = results["one_participant"].report(tmp_path / "report.html").read_text()
    assert "data:image/png" in page and "There is one participant" in page


def test_a_fits_own_specification_gives_its_draws_their_meaning(monkeypatch):
    def density():
        fit = storage.load(STORED / "format_2/fits/asymptotic.nc")
        return likelihood.total(fit.model, fit.draws)

    before = density()
    monkeypatch.setitem(CURVES, "asymptotic", CURVES["power"])
    monkeypatch.setattr(format_1, "specification", None)
    monkeypatch.setattr(model_module, "specify", None)
    assert np.array_equal(density(), before)


def test_an_old_analysis_stays_its_model_and_says_so_when_it_is_run_again(capsys):
    folder = Folder(STORED / "format_1")
    settings = asymreg.load(folder.root).config.models["asymptotic"]
    assert (settings.errors, settings.correlated, settings.as_published) == ("independent", False, True)
    assert not capsys.readouterr().err
    again = files.load(folder.config)
    assert again.models["asymptotic"].correlated
    provenance.mention_new_defaults(again, folder)
    assert "as_published: true" in capsys.readouterr().err


def test_a_newer_fit_is_refused(tmp_path):
    shutil.copytree(FOLDERS[-1], tmp_path, dirs_exist_ok=True)
    with h5py.File(tmp_path / "fits/asymptotic.nc", "r+") as stored:
        stored.attrs["format"] = storage.FORMAT + 1
    with pytest.raises(asymreg.AsymregError, match=r"asymptotic\.nc has format .* upgrade asymreg"):
        asymreg.load(tmp_path)


def test_a_fit_cut_short_is_refused(tmp_path):
    (tmp_path / "fit.nc").write_bytes((FOLDERS[-1] / "fits/asymptotic.nc").read_bytes()[:50_000])
    with pytest.raises(asymreg.AsymregError, match="is damaged"):
        storage.load(tmp_path / "fit.nc")


def test_results_from_when_errors_were_independent_by_default_say_so(tmp_path, capsys):
    study = made_up.study(model={"curves": ["asymptotic"], "errors": "independent"})
    folder = Folder(tmp_path)
    then = study.config.model_dump(mode="json")
    then["model"] = {key: value for key, value in then["model"].items() if key != "course"} | {"errors": "auto"}
    folder.config.write_text(yaml.safe_dump(then))
    record = {provenance.RECORD: json.dumps({"config": then, "fits": {"asymptotic": ""}})}
    table_files.save(study.tables(), folder, record)
    assert provenance.own_settings(folder).models["asymptotic"].errors == "independent"
    provenance.mention_edits(folder)
    assert capsys.readouterr() == ("", "")
    provenance.mention_new_defaults(files.validate(Analysis, then), folder)
    assert "now takes slow fluctuation" in "".join(capsys.readouterr())
