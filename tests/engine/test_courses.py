"""Phases, sessions and the rarer curves, beside their equations and their simulated truths."""

import numpy as np
import pandas as pd
import pytest

import asymreg
from asymreg import api
from asymreg.errors import AsymregError
from asymreg.model import likelihood
from asymreg.model.draws import from_prior
from asymreg.model.model import build
from asymreg.reading.prepare import frame_trials
from asymreg.studies.batches import Replicate
from asymreg.studies.course_cases import CASES, TRIALS
from asymreg.studies.course_fits import analyse


def model_of(frame, **options):
    config = api._config({"outcome": "y", "participant": "who", "curves": ["asymptotic"]} | options, api._FIT)
    return build(frame_trials(frame, config).kept, config.models["asymptotic"])


def in_phases(*orders, lengths=(9, 14, 6)):
    rows = [(who, name) for who, order in enumerate(orders) for name, n in zip(order, lengths) for _ in range(n + who)]  # noqa: B905
    return pd.DataFrame(rows, columns=["who", "phase"]).assign(y=np.random.default_rng(1).normal(size=len(rows)))


def recovered(kind):
    result = analyse(Replicate(kind, 1), seed=1, cores=2)
    assert result.diagnostics["passed_gate"].all()
    found = result.estimates.query("model == @result.config.lead").set_index(["condition", "quantity"])
    for key, truth in CASES[kind].truth.items():
        assert abs(found.loc[key, "mean"] - truth) < 3.5 * found.loc[key, "sd"] < 1.5 * max(abs(truth), 2), key
    assert result.tables["steps"].empty
    return result


@pytest.mark.parametrize("jump", [True, False])
def test_each_phase_starts_where_that_persons_last_one_ended(jump):
    frame = in_phases("ABC", "BAC", "CB", "ABA")
    model = model_of(frame, phase="phase", flat=[], jump=jump, errors="independent", t_s=5)
    assert set(model.conditions.index) == {"A", "B", "C", "A (2)"}
    draws = from_prior(model, 1, np.random.default_rng(2))

    def value(name, who, phase):
        parameter = model.parameters[name]
        own = draws[f"{name}_effect"][0, who, parameter.by_participant.design.labels.index(phase)]
        return own + draws[f"{name}_coefficient"][0, parameter.population.labels.index(phase)]

    expected = []
    for who, own in model.rows.groupby(model.rows["participant"].cat.codes):
        end = None
        for phase, rows in own.groupby("condition", sort=False):
            start = value("b", who, phase) if end is None else end + (value("jump", who, phase) if jump else 0)
            a, rate = value("a", who, phase), np.log1p(np.exp(value("r", who, phase))) / 5
            expected += list(a + (start - a) * np.exp(-rate * np.arange(1, len(rows) + 1)))
            end = expected[-1]
    assert likelihood.row_points(model, draws)["mu"][:, 0] == pytest.approx(expected)


def test_phases_are_recovered_and_a_baseline_is_flat(tmp_path):
    result = recovered("phases")
    assert list(result.verdicts["verdict"]) == ["no_change", "reached", "reached"]
    assert result.predict(phase="baseline")["median"].round(9).nunique() == 1
    assert result.predict().groupby("condition")["time"].max().to_dict() == {
        "baseline": 40,
        "rotation": 120,
        "washout": 80,
    }
    jump = result.estimates.query("condition == 'washout' and quantity == 'jump'").iloc[0]
    mixed = result.contrast({("washout", "start"): 1, ("rotation", "last"): -1})
    assert mixed["median"] == pytest.approx(jump["median"])
    assert "washout: y changed and then settled. It began with a jump of" in " ".join(repr(result).split())

    frame = CASES["phases"].simulate(Replicate("phases", 1).rng(1))
    gaps = (frame["y"] - result.simulate(frame.drop(columns="y"), draws=200).mean(0)).groupby(
        frame.index % TRIALS // 20
    )
    assert gaps.mean().abs().max() < 0.5
    stored = asymreg.load(result.save(tmp_path / "results"))
    pd.testing.assert_frame_equal(stored.predict(participant=3), result.predict(participant=3))
    assert "We fitted baseline as flat" in (tmp_path / "results/report.html").read_text(encoding="utf-8")


def test_sessions_are_recovered_and_their_parts_add_up(tmp_path):
    result = recovered("sessions")
    found = result.estimates.set_index("quantity")["mean"]
    assert found["within_sessions"] + found["between_sessions_total"] == pytest.approx(found["observed_change"])
    second, whole = result.predict([1, 30], session=2), result.predict([81, 110])
    assert second["median"].to_numpy() == pytest.approx(whole["median"].to_numpy())
    assert result.predict(session=3)["time"].agg(["min", "max"]).tolist() == [1, 80]
    result.save(tmp_path / "results")
    assert "Within and between sessions" in (tmp_path / "results/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        ("two rates", "The change has a fast and a slow part"),
        ("one rate", "Two rates cannot be told apart"),
        ("fatigue", "was at its best and then declined"),
        ("delayed", "changed and then settled"),
    ],
)
def test_a_rarer_curve_is_recovered(kind, said):
    assert said in " ".join(repr(recovered(kind)).split())


def test_a_step_is_not_called_learning():
    result = analyse(Replicate("step", 1), seed=1, cores=2)
    (step,) = result.tables["steps"].to_dict("records")
    assert step["time"] == pytest.approx(121, abs=3)
    assert step["size"] == pytest.approx(1.5, abs=0.8)
    assert list(result.verdicts["verdict"]) == ["unclear"]
    said = " ".join(repr(result).split())
    assert "steps up by about" in said
    assert "--session" in said
    assert "Half-life" not in said


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (in_phases("ABA", "AB"), {"session": "phase"}, "returns to session 'A'"),
        (in_phases("A", "B"), {"phase": "phase"}, "No participant has one phase after another"),
        (in_phases("A", "A"), {"session": "phase"}, "all of one session"),
        (in_phases("AB" * 11, lengths=[3] * 22), {"phase": "phase"}, "give it to by"),
        (in_phases("AB", "AB"), {"phase": "phase", "flat": ["C"]}, "'C', which is not a phase"),
        (in_phases("AB", "AB"), {"phase": "phase", "by": "phase"}, "cannot have another role"),
        (in_phases("AB", "AB"), {"phase": "phase", "truncate": [5]}, "Leave out truncate"),
        (in_phases("AB", "AB"), {"jump": 0}, "need data.phase"),
    ],
)
def test_what_cannot_be_phases_or_sessions_is_refused(frame, options, message):
    with pytest.raises(AsymregError, match=message):
        model_of(frame, **options)


def test_a_trial_with_no_phase_is_excluded_and_breaks_none():
    frame = in_phases("AB", "AB")
    frame.loc[12, "phase"] = ""
    trials = frame_trials(frame, api._config({"outcome": "y", "participant": "who", "phase": "phase"}, api._FIT))
    assert trials.table["excluded"].value_counts().to_dict() == {"": len(frame) - 1, "no phase": 1}
    assert trials.kept.groupby("condition")["time"].max().to_dict() == {"A": 10, "B": 15}


def test_a_real_step_amid_real_learning_is_only_a_caution(shared):
    """Times fall from 1,800 ms to 1,000, and a part of that at the break after trial 120."""
    frame = pd.read_csv(shared / "data/practice/navon_2021_1.csv")
    options = {"keep": {"correct": 1}, "family": "lognormal", "curves": "asymptotic", "truncate": [], "refits": 0}
    result = asymreg.fit(frame, "rt", participant="participant", range=(100, None), quiet=True, **options)
    (step,) = result.tables["steps"].to_dict("records")
    assert step["time"] == pytest.approx(121, abs=5)
    near = frame[(frame["correct"] == 1) & ((frame["trial"] - step["time"]).abs() <= 43)].query("rt >= 100")
    before, after = np.exp(np.log(near["rt"]).groupby(near["trial"] >= step["time"]).mean())
    assert step["size"] == pytest.approx(after - before, rel=0.15)
    assert not step["is_most"]
