"""The report's words, on simulated studies with made-up draws."""

import html
import re
from dataclasses import replace
from html.parser import HTMLParser

import made_up
import numpy as np
import pytest
from simulated import with_outcomes

from asymreg.figures import analysis as figures
from asymreg.folder import Folder
from asymreg.model.simulation import r_for
from asymreg.report import analysis as report
from asymreg.report.render import fill
from asymreg.result import Result
from asymreg.summaries import files, forecast

ONE = {"curves": ["asymptotic"]}
SIMPLE = {"formulas": dict.fromkeys("abr", "task + (1 | participant)")}
KINDS = {
    "lognormal": ({"model": ONE | {"family": "lognormal"}}, "typical participant's median y"),
    "bernoulli": ({"model": ONE | {"family": "bernoulli", "chance": 0.25}}, "guessing rate of 0.25"),
    "binomial": ({"model": ONE | {"family": "binomial"}, "data": {"out_of": "tries"}}, "y / tries"),
    "student_t": ({"model": {"family": "student_t", "curves": ["power"]}}, "Student t"),
    "shifted": ({"model": {"family": "shifted_lognormal", "curves": ["apex"]}}, "from the apex model"),
    "censored": ({"model": ONE | {"family": "ex_gaussian"}, "data": {"deadline": 2}}, "censored at 2"),
    "weibull": ({"model": {"curves": ["weibull"], "start": 2}}, "The start is fixed at 2"),
    "stationary": ({"model": {"curves": ["stationary"]}}, "| First less second | Level | P |"),
    "linear": ({"model": {"curves": ["linear"]}}, "No curve that levels off was fitted"),
    "sigma": ({"model": {"curves": ["linear"], "sigma_curve": True}}, "log sigma followed"),
    "ar1": ({"model": ONE, "data": {"time": "sample", "trial": "epoch", "by": []}}, "AR(1) errors"),
    "fluctuating": ({"model": ONE | {"errors": "fluctuating"}}, "wanders slowly about their curve"),
    "periods": ({"model": {"curves": ["stationary", "asymptotic"]}}, "predicts left-out periods clearly better"),
    "reset": ({"model": ONE | {"reset": True}, "data": {"block": "half"}}, "in the first block"),
    "adjusted": ({"model": ONE, "data": {"covariates": ["age", "load"], "item": "word"}}, "mean of age and load"),
    "lone": ({"frame": made_up.design(1, 200), "model": ONE, "data": {"by": []}}, "There is one participant"),
    "many": ({"frame": made_up.design(2, 180, range(9)), "model": ONE | SIMPLE}, "the 28 surest of 36 pairs"),
    "prior": ({"model": ONE | {"prior_only": True}}, "from the priors alone"),
    "demonstration": ({"model": ONE | {"demonstration": True}, "failed": ["asymptotic"]}, "not reliable"),
}
DRAWN = ("bernoulli", "linear", "lone", "prior")
"""Laying out figures is slow, so only the kinds whose figures differ most have them."""


def written(study, folder, drawn=False):
    """The report's text. The tables go by way of their files."""
    files.save(study.tables(), Folder(folder))
    tables = files.load(Folder(folder))
    for name in figures.FIGURES if drawn else ():
        if figures.make(name, tables, study.config):
            (folder / f"{name}.png").touch()
    return re.sub(r"\s+", " ", html.unescape(fill("analysis", report.gather(tables, study.config, folder))))


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_is_reported(kind, tmp_path):
    options, phrase = KINDS[kind]
    text = written(made_up.study(**options), tmp_path, kind in DRAWN)
    assert phrase in text
    assert not re.search(r"\b(nan|inf|None)\b|\w [.,;]( |$)", text)
    assert "fits badly" not in text


@pytest.mark.parametrize(("errors", "advised"), [("independent", True), ("auto", False)])
def test_forecasts_that_miss_point_to_fluctuation_if_it_was_left_out(errors, advised, tmp_path):
    study = made_up.study(made_up.design(20, 80), model=ONE | {"errors": errors})
    early = replace(study.lead, model=study.lead.model.only(study.lead.model.columns["time"] <= 40))
    rows = study.trials.kept
    missed = forecast.forecasts(early, rows.assign(y=rows["y"] + (rows["time"] > 40)), study.config, 40)
    tables = study.tables() | {"forecasts": missed, "forecast": forecast.scores(missed, in_logs=False)}
    text = html.unescape(fill("analysis", report.gather(tables, study.config, tmp_path)))
    assert "forecasts miss too often" in text and ("model.errors to fluctuating" in text) == advised


def test_the_answer_gives_the_truth_in_words(tmp_path):
    study = made_up.study(made_up.design(levels=list("xyz")), model=ONE, truth={"a": [1, 0.5, 1]})
    answer = written(study, tmp_path).partition("::: answer")[2].partition(":::")[0]
    assert "In all 3 conditions, y changed and then settled." in answer
    assert "y is lower than each of the other 2, which do not clearly differ" in answer
    assert f"About {round(made_up.HALF_LIFE * np.log2(10))} practice trials" in answer


def test_unfinished_curves_are_compared_where_the_data_end(tmp_path):
    """The asymptotes differ by 1, but the curves only by 1 - 2^(-60/120) at the last trial."""
    study = made_up.study(model=ONE, truth={"a": [-2, -1], "r": r_for(120, made_up.T_S)})
    answer = written(study, tmp_path).partition("::: answer")[2].partition(":::")[0]
    assert "In both conditions, y fell, and was still changing" in answer
    assert float(re.search(r"higher in y than in x by ([\d.]+)", answer)[1]) == pytest.approx(1 - 2**-0.5, abs=0.01)
    assert "practice" not in answer


@pytest.mark.parametrize("as_published", [False, True])
def test_an_asymptote_that_the_data_cannot_support_stays_in_the_files_alone(as_published, tmp_path):
    study = made_up.study(model=ONE | {"as_published": as_published}, truth={"a": -1234, "r": r_for(120, made_up.T_S)})
    text, rows = written(study, tmp_path), study.tables()["estimates"].query("quantity in ('asymptote', 'half_life')")
    assert "| End of the data |" in text
    assert bool(re.search("1,23[34]", text)) == ("| Half-life |" in text) == as_published
    assert rows["median"].notna().all() and (rows["note"] == "").all() == as_published


def test_half_lives_are_not_compared_across_unequal_windows(tmp_path):
    frame = made_up.design(trials=100)
    study = made_up.study(frame[(frame["task"] == "x") | (frame["trial"] <= 40)].reset_index(drop=True), model=ONE)
    (ratio,) = study.tables()["contrasts"].query("quantity == 'half_life_ratio'").to_dict("records")
    assert np.isnan(ratio["median"]) and "unequal windows" in ratio["note"]
    assert "Half-lives are not compared" in written(study, tmp_path)


def test_people_whose_data_are_wild_or_nearly_all_excluded_are_named(tmp_path):
    frame = made_up.design()
    frame["fine"] = (frame["who"] != 4) | (frame["trial"] <= 5)
    study = made_up.study(frame, {"keep": {"fine": True}}, ONE)
    assert "far from everyone" not in (text := written(study, tmp_path))
    assert "Nearly all trials are excluded for 4." in text
    model = study.lead.model
    rows = model.rows.assign(y=model.rows["y"] + 9 * (model.rows["participant"] == "7"))
    study.fits = {"asymptotic": replace(study.lead, model=replace(model, rows=rows))}
    assert "The data of 7 are far from everyone" in written(study, tmp_path)


def test_a_flat_curve_has_no_half_life(tmp_path):
    text = written(made_up.study(model=ONE, truth={"a": [2, 1]}), tmp_path)
    assert "In the x condition, the average y stayed about the same" in text
    assert re.search(r"\| x \| no change \|[^|]+\|[^|]+\|[^|]+\| – \|", text)
    halves = files.load(Folder(tmp_path))["estimates"].query("quantity == 'half_life'")
    assert (halves["note"] != "").tolist() == [True, False]


def test_an_average_that_a_few_people_carry_is_named(tmp_path):
    study = made_up.study(model=ONE)
    assert "unlike the average" not in written(study, tmp_path)
    study.lead.draws["a_shared_effect"][:, :2] += 2
    study.lead.draws["a_effect"][:, :2] -= 4
    assert "unlike the average in the x condition" in written(study, tmp_path)


def test_a_fit_that_failed_the_gate_gives_no_number(tmp_path):
    study = made_up.study(failed=["asymptotic"])
    text = written(study, tmp_path, drawn=True)
    assert "There is no answer" in text
    assert "7 divergent transitions" in text
    assert "What to change" in text
    assert not re.search(r"\d \[", text)
    tables = files.load(Folder(tmp_path))
    for name in ("estimates", "contrasts", "participants", "settling", "trials_needed"):
        rows = tables[name].query("model == 'asymptotic'") if "model" in tables[name] else tables[name]
        assert rows["hdi_low"].isna().all()
    assert "asymptotic" not in set(tables["curves"]["model"])


def test_a_wrong_curve_and_a_wrong_family_are_named(tmp_path):
    study = made_up.study(model=ONE)
    model = study.lead.model
    wave = 0.25 * np.sin(model.columns["time"] / 4) * (model.rows["condition"] == "x")
    skew = np.random.default_rng(0).exponential(0.5, len(wave)) - 0.5
    bent = replace(study.lead, model=with_outcomes(model, model.columns["y"] + 2 * wave + skew))
    text = written(replace(study, fits={"asymptotic": bent}), tmp_path)
    assert re.search("fits badly in the x condition|In the x condition, y both rose and fell", text)
    assert "The normal family has the wrong skew" in text


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data.replace("\u2060", "")


def test_users_text_stays_text_and_nothing_else_leaks(tmp_path):
    levels = ["=1+1 <marquee>*a*|", "$x^$ {{< env HOME >}} 猫"]
    outcome, factor = "<blink>rt</blink> $\\bad$", "](http://127.0.0.1/) `k`"
    frame = made_up.design(3, 60, levels).rename(columns={"y": outcome, "task": factor}).assign(surname="Private")
    frame["who"] = frame["who"].map({1: "<u>1", 2: "$\\frac$", 3: "@me"})
    study = made_up.study(frame, {"outcome": outcome, "by": factor}, ONE, title='" {{< meta title >}} <s>')
    result = Result(study.config, study.fits, study.tables())
    source = result.report(tmp_path / "report.html").read_text()
    for page in (Page(source), Page(result._repr_html_())):
        assert all(word in page.text for word in (*levels, outcome))
        assert not page.tags & {"marquee", "blink", "u", "s", "math"}
        assert all(link.startswith(("data:", "#")) for link in page.links)
    assert factor in Page(source).text
    assert re.search(r'class="methods">(.*?)</div>', source, re.DOTALL)[1].count("<p>") == 1
    prose = re.sub(r'"data:[^"]*"', "", source)
    assert not any(word in prose for word in ("surname", "Private", "tries", str(tmp_path), "asymreg-report-"))
    files.save(result.tables, Folder(tmp_path))
    assert not any(re.search(r'(^|,)"?[=@]', path.read_text("utf-8-sig"), re.M) for path in tmp_path.rglob("*.csv"))
    assert set(files.load(Folder(tmp_path))["verdicts"]["condition"]) == set(levels)
