"""Any config or formula gives a result or a named error."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from simulated import Study

from asymreg.config import files
from asymreg.config.analysis import Analysis
from asymreg.config.model import Model as Settings
from asymreg.errors import AsymregError, ConfigError
from asymreg.model.model import build

PLAIN = {"data": {"outcome": "rt"}}


def crossed(levels=("x", "y", "z")):
    """Four participants in two groups, who each meet every task."""
    index = pd.MultiIndex.from_product([range(4), ["x", "y", "z"], [1.0, 2, 3]], names=["who", "task", "time"])
    rows = index.to_frame(index=False)
    task, group = pd.Categorical(rows["task"], levels), pd.Categorical(np.where(rows["who"] < 2, "young", "old"))
    names = [f"{one}:{other}" for one in levels for other in group.categories]
    return pd.DataFrame(
        {
            "participant": pd.Categorical(rows["who"].astype(str)),
            "condition": pd.Categorical([f"{one}:{other}" for one, other in zip(task, group, strict=True)], names),
            "factor:task": task,
            "factor:group": group,
            "covariate:age": 20.0 + rows["who"],
            "time": rows["time"],
            "y": np.sin(rows.index),
        }
    )


def term(formula, rows=None):
    settings = Settings(curves=["stationary"], errors="independent", t_s=1, formulas={"a": formula})
    model = build(crossed() if rows is None else rows, settings)
    effects = model.effect_designs.get("a", np.empty((len(model.series), 0)))
    return model.parameters["a"], model.population_designs["a"], effects


@pytest.mark.parametrize(
    ("formula", "coefficients", "effects"),
    [
        ("task * group + (task * group | participant)", 6, 3),
        ("task + group + (1 | participant)", 4, 1),
        ("group + (group | participant)", 2, 1),
        ("condition + age", 7, 0),
        ("task * age + (age | participant)", 6, 1),
        ("1", 1, 0),
    ],
)
def test_a_formula_has_its_degrees_of_freedom(formula, coefficients, effects):
    _, population, by_participant = term(formula)
    assert (population.shape[1], by_participant.shape[1]) == (coefficients, effects)


def test_the_order_of_levels_changes_no_prior():
    def implied(levels):
        rows = crossed(levels)
        found, order = term("task + group", rows)[0], rows["condition"].cat.categories.argsort()
        design, (mean, sd) = found.population.by_condition, np.array([p.arguments for p in found.coefficient_priors]).T
        return np.c_[design @ mean, ((design * sd**2) @ design.T)[:, order]][order]

    assert implied(("x", "y", "z")) == pytest.approx(implied(("z", "x", "y")))


@pytest.mark.parametrize("form", ["open('{}', 'w')", "{{open('{}', 'w')}}", "task + (1 | open('{}', 'w'))"])
def test_a_formula_runs_no_code(form, tmp_path):
    with pytest.raises(ConfigError, match="Cannot use the formula"):
        term(form.format(tmp_path / "made"))
    assert not (tmp_path / "made").exists()


WORDS = ["task", "group", "age", "condition", "participant", "1", "0", "tsak", "`a b`", "log(age)", "'x'", "2"]
FORMULAS = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from("+-*:/|~"), inner),
    max_leaves=6,
)


@given(FORMULAS | FORMULAS.map("task + ({} | participant)".format) | st.text(max_size=12))
def test_any_formula_gives_a_design_or_a_named_error(formula):
    with suppress(ConfigError):
        found, population, by_participant = term(formula)
        assert np.isfinite(np.c_[population, by_participant]).all()
        assert len(found.coefficient_priors) == population.shape[1] > 0


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6) | st.sampled_from(["a", "ar1"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "curves", "x"]), inner),
    max_leaves=4,
)
KEYS = [(None, key) for key in Analysis.model_fields] + [
    (section, key)
    for section, field in Analysis.model_fields.items()
    for key in getattr(field.annotation, "model_fields", ())
]


@given(st.dictionaries(st.sampled_from(KEYS), VALUES, min_size=1, max_size=2))
def test_any_config_is_refused_by_name_or_survives_saving(tmp_path_factory, changes):
    path, values = tmp_path_factory.getbasetemp() / "any.yaml", {"data": {"outcome": "rt"}}
    for (section, key), value in sorted(changes.items(), key=lambda change: change[0][0] is None):
        (values.setdefault(section, {}) if section else values)[key] = value
    path.write_text(yaml.safe_dump(values))
    try:
        config = files.load(path)
    except AsymregError as error:
        assert "any.yaml" in str(error)
    else:
        files.save(config, path)
        assert files.load(path) == config


@given(st.binary(max_size=40) | st.text("ab:-[]{}&*!|>'\"#%\n ", max_size=30).map(str.encode))
def test_any_file_that_is_no_config_is_refused_by_name(tmp_path_factory, content):
    (path := tmp_path_factory.getbasetemp() / "odd.yaml").write_bytes(content)
    with pytest.raises(ConfigError, match=r"odd\.yaml"):
        files.load(path)


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"model": {"famly": "normal"}}, "Did you mean 'family'"),
        ({"model": {"curves": ["asymtotic"]}}, "Did you mean 'asymptotic'"),
        ({"model": {"priors": {"sigma": "normal(0, 1)"}}}, "half_normal"),
        ({"model": {"family": "student_t", "sigma_curve": True}}, "sigma curve.*not student_t"),
        ({"model": {"family": "bernoulli", "errors": "ar1"}}, r"AR\(1\).*not bernoulli"),
        ({"model": {"chance": 0.5}}, "chance needs"),
        ({"data": {"outcome": "rt", "deadline": 2}}, "deadline needs.*not normal"),
        ({"format": 2}, "newer asymreg"),
    ],
)
def test_a_fault_is_named(values, said, tmp_path):
    (path := tmp_path / "analysis.yaml").write_text(yaml.safe_dump(PLAIN | values))
    with pytest.raises(ConfigError, match=said):
        files.load(path)


POSITIVE = "lognormal(0, 1)"


@pytest.mark.parametrize(
    ("text", "priors", "more", "said"),
    [
        ("__import__('os').getcwd()", {}, {}, "has no place"),
        ("exp(-k * t).real", {"k": POSITIVE}, {}, "has no place"),
        ("cos(k * t)", {"k": POSITIVE}, {}, r"'cos\(...\)' has no place.*inv_logit"),
        ("y = exp(-k * t)", {"k": POSITIVE}, {}, "right-hand side"),
        ("exp(-lambda * t)", {"lambda": POSITIVE}, {}, "'lambda' is a reserved word"),
        ("exp(-k * T)", {"k": POSITIVE}, {}, "needs the time t"),
        ("k / t", {"k": POSITIVE}, {}, "not finite at t = 0"),
        ("1 - exp(-k * t)", {"k": POSITIVE}, {}, "is 0 at t = 0"),
        ("0.5 + 0.5 * exp(-k * t)", {"k": POSITIVE}, {}, "tends to 0.5"),
        ("exp(-k * t)", {"k": "normal(0, 1)"}, {}, "rule out such values"),
        ("exp(-k * t)", {}, {}, "needs a prior for 'k'"),
        ("e^(-k * t)", {"k": POSITIVE}, {}, r"write exp\("),
        ("exp(-rate * t)", {"rat": POSITIVE}, {}, "Did you mean 'rate'"),
        ("a + b * exp(-k * t)", {"k": POSITIVE}, {}, "adds its asymptote"),
        ("exp(-r * t)", {"r": POSITIVE}, {}, "share a prior"),
        ("exp(-t / tau)", {"tau": POSITIVE}, {"family": "ex_gaussian"}, "cannot call a parameter 'tau'"),
        ("exp(-t / mu_b)", {"mu_b": POSITIVE}, {}, "cannot call a parameter 'mu_b'"),
        ("exp(-t * log_sigma)", {"log_sigma": POSITIVE}, {}, "cannot call a parameter 'log_sigma'"),
        ("exp(-t * a_sd)", {"a_sd": POSITIVE}, {}, "cannot call a parameter 'a_sd'"),
    ],
)
def test_a_faulty_own_curve_is_refused_by_name(text, priors, more, said):
    with pytest.raises(ConfigError, match=said):
        files.validate(Analysis, PLAIN | {"model": {"own_curves": {"mine": text}, "priors": priors} | more})


def test_an_own_parameter_cannot_be_something_else_in_an_extra_model():
    model = {"curves": "mine", "own_curves": {"mine": "exp(-t / tau)"}, "priors": {"tau": POSITIVE}}
    extra = {"tailed": {"family": "ex_gaussian", "curves": "asymptotic"}}
    assert files.validate(Analysis, PLAIN | {"model": model}).lead == "mine"
    with pytest.raises(ConfigError, match="cannot call a parameter 'tau'"):
        files.validate(Analysis, PLAIN | {"model": model, "extra_models": extra})


@pytest.mark.parametrize(
    ("sections", "errors"),
    [
        ({}, "fluctuating"),
        ({"model": {"family": "bernoulli"}}, "fluctuating"),
        ({"model": {"as_published": "true"}}, "independent"),
        ({"model": {"as_published": True, "errors": "fluctuating"}}, "fluctuating"),
        ({"model": {"errors": "fluctuating"}, "extra_models": {"other": {"curves": ["power"]}}}, "fluctuating"),
        ({"data": {"outcome": "y", "trial": "sweep", "time": "t"}}, "ar1"),
    ],
)
def test_every_model_has_the_same_errors(sections, errors):
    assert {model.errors for model in files.validate(Analysis, PLAIN | sections).models.values()} == {errors}


@pytest.mark.parametrize("conditions", [1, 2])
def test_the_prior_keeps_a_fluctuation_shorter_than_the_study(conditions):
    study = Study(trials=241, extras=("between",) * (conditions == 1), settings={"errors": "fluctuating"})
    prior = str(study.model().priors["fluctuation_time"])
    shape, rate = map(float, prior.removeprefix("gamma(").removesuffix(")").split(","))
    assert shape / rate == pytest.approx(30, rel=0.05) and rate == pytest.approx(16 / 240, rel=0.05)


def test_as_published_is_the_papers_model_unless_a_key_says_otherwise():
    def lead(**model):
        config = files.validate(Analysis, PLAIN | {"model": model})
        assert files.validate(Analysis, config.model_dump()) == config
        return list(config.models), build(Study().rows(), config.models[config.lead]).spec

    names, spec = lead(as_published=True)
    assert names == ["stationary", "linear", "asymptotic"] and not spec.correlated and not spec.carries("a")
    assert spec.parameters["sigma"].population.labels == ("all",) and not spec.parameters["sigma"].effects
    assert lead(as_published=True, carry_over=True)[1].carries("a")
    names, spec = lead()
    assert names[-1] == "long_tailed" and spec.correlated == ("r_shared", "a_shared", "b_shared")
    assert spec.parameters["sigma"].population.labels == ("c1", "c2") and spec.parameters["sigma"].by_participant
    assert lead(curves="asymptotic")[0] == ["asymptotic"]
