import numpy as np
import pandas as pd
import pytest

from asymreg.config.plan import Planning
from asymreg.planning import summary, words
from asymreg.planning.result import Plan

ABOUT = {"pilot": None, "groups": 1, "truth": [1, 1, 1], "attainable": 1, "outcome": "rt", "conditions": 2}


def plan_of(detections, refits=(), **target):
    """100 studies of each design, with a truth of 1, of which so many detect it."""
    rows = [
        (*design, study, 1.0, 1.0, 0.5 if study < found else -0.5, 2.0)
        for design, found in detections.items()
        for study in range(100)
    ]
    columns = list(summary.REFIT_COLUMNS)
    people, trials = zip(*detections, strict=True)
    settings = Planning(quantity="asymptote", conditions=["x", "y"], participants=people, trials=trials, **target)
    full = pd.DataFrame(refits, columns=columns).astype(summary.REFIT_COLUMNS)
    return Plan(settings, ABOUT, pd.DataFrame(rows, columns=columns[:-1]), full)


def test_the_cheapest_design_follows_the_costs():
    detections = {(10, 50): 40, (10, 400): 81, (20, 50): 99, (20, 400): 100}
    assert plan_of(detections, power=0.8).cheapest["cost"] == 20 * (200 + 50)
    dear_people = plan_of(detections, power=0.8, participant_cost=5000)
    assert words.design(dear_people.cheapest) == "10 participants × 400 trials"
    assert "clear of it is 20 participants × 50 trials" in repr(dear_people)
    assert "No design in the grid" in repr(plan_of(detections, power=0.8, width=1))


def test_an_interval_on_the_wrong_side_detects_nothing():
    studies = pd.DataFrame({"truth": [1, 1, -1, 0, 0], "low": [0.1, -2, -2, 0.1, -1], "high": [2, -1, -0.1, 2, 1]})
    judged = summary.judged(studies)
    assert judged["detected"].tolist() == [True, False, True, True, False]
    assert judged["wrong_sign"].tolist() == [False, True, False, False, False]


def test_monte_carlo_errors_match_theory():
    noise = np.random.default_rng(0).normal(size=4000)
    studies = pd.DataFrame({"participants": 10, "trials": 10, "study": range(4000), "truth": 1, "low": noise})
    table = summary.designs(studies.assign(high=10.0), Planning(conditions=["x", "y"]))
    assert table["detected_se"].item() == pytest.approx(0.5 / np.sqrt(4000), rel=0.01)
    assert table["width_se"].item() == pytest.approx(np.sqrt(np.pi / 2 / 4000), rel=0.25)


def test_disagreement_and_failed_refits_are_named():
    refits = [(10, 50, study, 1, 1, -0.5, 2.5, study < 2) for study in range(3)]
    cautions = " ".join(words.cautions(plan_of({(10, 50): 100}, refits, power=0.8)))
    assert "1 of 3 full refits did not converge" in cautions
    assert "0.50 times as wide" in cautions
    assert "too hopeful" in cautions
