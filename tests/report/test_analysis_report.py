"""The report's words, on simulated studies with made-up draws."""

import html
import re

import made_up
import pytest

from asymreg.figures import analysis as figures
from asymreg.report import analysis as report
from asymreg.report.render import fill
from asymreg.summaries import files

ONE = {"curves": ["asymptotic"]}
SIMPLE = {"formulas": dict.fromkeys("abr", "task + (1 | participant)")}
KINDS = {
    "lognormal": ({"model": {"family": "lognormal"}}, "typical participant's median y"),
    "bernoulli": ({"model": ONE | {"family": "bernoulli", "chance": 0.25}}, "guessing rate of 0.25"),
    "binomial": ({"model": ONE | {"family": "binomial"}, "data": {"out_of": "tries"}}, "y / tries"),
    "student_t": ({"model": ONE | {"family": "student_t"}}, "likelihood was Student t"),
    "shifted": ({"model": ONE | {"family": "shifted_lognormal"}}, "shifted lognormal"),
    "ex_gaussian": ({"model": ONE | {"family": "ex_gaussian"}, "data": {"deadline": 2}}, "censored at 2"),
    "power": ({"model": {"curves": ["power", "apex", "weibull"]}}, "from the power model"),
    "apex": ({"model": {"curves": ["apex"]}}, "from the apex model"),
    "weibull": ({"model": {"curves": ["weibull"], "start": 2}}, "The start is fixed at 2"),
    "stationary": ({"model": {"curves": ["stationary"]}}, "No curve that levels off was fitted"),
    "linear": ({"model": {"curves": ["stationary", "linear"]}}, "where the data end"),
    "sigma": ({"model": {"curves": ["linear"], "sigma_curve": True}}, "log sigma followed"),
    "ar1": ({"model": ONE, "data": {"time": "sample", "trial": "epoch", "by": []}}, "AR(1) errors"),
    "reset": ({"model": ONE | {"reset": True}, "data": {"block": "half"}}, "restarted by an estimated amount"),
    "adjusted": (
        {"model": ONE, "data": {"covariates": ["age", "load"], "item": "word"}},
        "at the mean of age and load",
    ),
    "lone": ({"frame": made_up.design(1, 200), "data": {"by": []}}, "There is one participant"),
    "many": ({"frame": made_up.design(3, 200, range(35)), "model": ONE | SIMPLE}, "the 28 surest"),
    "prior": ({"model": {"prior_only": True}}, "from the priors alone"),
    "late": ({"frame": made_up.design().eval("trial = trial + 99"), "data": {"time": "trial"}}, "start is withheld"),
    "demonstration": ({"model": ONE | {"demonstration": True}, "failed": ["asymptotic"]}, "not reliable"),
}


def written(study, folder):
    """The report's text. The tables go by way of their files, and the figures are laid out but not painted."""
    files.save(study.tables(), folder)
    tables = files.load(folder)
    for name in figures.FIGURES:
        if figures.make(name, tables, study.config):
            (folder / f"{name}.png").touch()
    return re.sub(r"\s+", " ", html.unescape(fill("analysis", report.gather(tables, study.config, folder))))


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_is_reported(kind, tmp_path):
    options, phrase = KINDS[kind]
    text = written(made_up.study(**options), tmp_path)
    (tmp_path.parent / f"{kind}.md").write_text(text)
    assert phrase in text
    assert not re.search(r"\b(nan|inf|None)\b|\w [.,;]( |$)", text)
    assert "fits badly" not in text
