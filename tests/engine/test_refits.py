"""What survives a fit that fails, or a refit that crashes."""

import numpy as np
import pandas as pd
import pytest

import asymreg
from asymreg.errors import ToolError
from asymreg.inference.sampler import Chains

ONE = {"curves": "stationary", "errors": "independent", "quiet": True, "cores": 1}


def with_an_outlier():
    return pd.DataFrame({"y": np.random.default_rng(1).normal(size=25) + 30 * (np.arange(25) == 7)})


def test_a_demonstration_that_failed_is_scored_and_not_said_to_have_passed():
    result = asymreg.fit(with_an_outlier(), "y", demonstration=True, draws=50, truncate=[], **ONE)
    assert result.comparison["passed_gate"].tolist() == result.diagnostics["passed_gate"].tolist() == [False]
    assert result.comparison["weight"].tolist() == [1]


@pytest.mark.parametrize("high_k", ["refit", "drop"])
def test_a_crash_in_any_refit_spares_the_main_fit(high_k, monkeypatch, caplog):
    run = Chains._run

    def crash_without_every_row(chains, **options):
        if np.sum(chains.data["moment"][0]) < 24.5:
            raise ToolError("A chain crashed.")
        return run(chains, **options)

    monkeypatch.setattr(Chains, "_run", crash_without_every_row)
    result = asymreg.fit(with_an_outlier(), "y", high_k=high_k, truncate=[15], **ONE)
    assert result.comparison[["n", "high_k", "refitted", "passed_gate"]].iloc[0].tolist() == [25, 1, 0, True]
    assert result.estimates["median"].notna().all()
    assert "crashed" in result.tables["settling"]["note"].iloc[0]
    assert caplog.text.count("A chain crashed") == 2
