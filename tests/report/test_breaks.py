"""Reports of phases and sessions, in every shape that the other options give them."""

import re

import made_up
import numpy as np
import pytest

from asymreg.result import Result

TRUTH = {"jump": -0.3, "session_shift": -0.3, "warm_up": 0.4, "warm_up_time": 0.5}
TRUTH |= {f"sigma_{name}": value / 4 for name, value in TRUTH.items()}
SHAPES = {
    "four curves": {},
    "spread first": {"model": {"curves": ["asymptotic"], "changing": ["sigma", "mu"]}},
    "successes": {"model": {"curves": ["fatigue", "two_rate"], "family": "bernoulli"}},
    "a line": {"model": {"curves": ["linear"]}, "data": {"by": []}},
    "covariates": {"model": {"curves": ["delayed"]}, "data": {"covariates": ["age", "load"], "group": ["lab"]}},
    "failed": {"model": {"curves": ["asymptotic"]}, "failed": ["asymptotic"]},
    "priors": {"model": {"curves": ["asymptotic"], "prior_only": True}},
}


@pytest.mark.parametrize("kind", ["phase", "session"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_is_summarised_predicted_and_drawn(kind, shape):
    frame = made_up.design(6, 60)
    turned = (frame["who"] % 3 == 0) & (kind == "phase")
    frame["part"] = np.where((frame["trial"] > 24 + frame["who"]) ^ turned, "late", "early")
    options = SHAPES[shape] | {"data": {kind: "part"} | SHAPES[shape].get("data", {})}
    study = made_up.study(frame, truth=TRUTH, **options)
    result = Result(study.config, study.fits, study.tables())
    assert not re.search(r"\b(nan|inf|None)\b", repr(result))
    assert list(result.tables["breaks"]["name"]) == ["early", "late"]
    end = result.tables["breaks"]["closes"].max()
    for name in ("curves", "participants"):
        assert all(axes.get_xlim()[1] < 1.1 * end for axes in result.plot(name).axes)
    if shape != "failed":
        assert result.predict(participant=3, **{kind: "late"})["median"].notna().all()
        assert result.simulate(study.frame, draws=3).shape == (3, len(frame))
