import itertools
import math
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from asymreg.figures import theme
from asymreg.figures.calibration import draw
from asymreg.report.calibration import gather
from asymreg.report.render import fill
from asymreg.studies.batches import Replicate
from asymreg.studies.calibration import cases, coverage, fits, generators, intervals, ranks, results
from asymreg.studies.calibration.uniformity import Uniformity
from asymreg.studies.shares import share
from asymreg.tables import read_csv, read_folder, write_csv


def test_p_is_exact_over_every_possible_set_of_ranks():
    test = Uniformity(5, 3)
    p = np.array([test.p(np.array(each)) for each in itertools.product(range(3), repeat=5)])
    assert len(np.unique(p)) > 3
    assert [np.mean(p <= value) for value in p] == pytest.approx(p)


def test_uniform_ranks_leave_the_band_as_often_as_stated():
    test, rng = Uniformity(100, 100), np.random.default_rng(1)
    low, high = test.band(0.05)
    samples = rng.integers(100, size=(10_000, 100))
    outside = np.array([((counts < low) | (counts > high)).any() for counts in map(test.counts, samples)])
    assert outside.mean() == pytest.approx(0.05, abs=0.007)
    assert [test.p(sample) < 0.05 for sample in samples[:100]] == list(outside[:100])


@pytest.mark.parametrize(("shift", "scale", "passes"), [(0, 1, True), (0.5, 1, False), (0, 0.6, False), (0, 2, False)])
def test_a_posterior_that_is_shifted_narrow_or_wide_fails(shift, scale, passes):
    rng = np.random.default_rng(2)
    rank = (rng.normal(size=(200, 10, ranks.KEPT)) < rng.normal(size=(200, 10, 1))).sum(2)
    rank[:, 0] = (rng.normal(shift, scale, (200, ranks.KEPT)) < rng.normal(size=(200, 1))).sum(1)
    table = pd.DataFrame(rank).rename_axis("number").reset_index().melt("number", None, "quantity", "rank")
    tests = results.uniformity(table.assign(kind="normal"))["uniformity"]
    assert list(tests["passed"]) == [passes] + [True] * 9
    assert list(tests["p_adjusted"]) == pytest.approx(np.minimum(10 * tests["p"], 1))


@pytest.mark.parametrize("count", [0, 7, 40])
def test_a_share_has_wilsons_interval_and_copies_add_nothing(count):
    events = pd.Series(np.arange(40) < count)
    expected = stats.binomtest(count, 40).proportion_ci(method="wilson")
    twice = events.repeat(2).reset_index()
    for found in (share(events), share(twice[0], twice["index"])):
        assert (found["share"], found["low"], found["high"]) == pytest.approx((count / 40, *expected))


def some_intervals(**changes):
    columns = {"kind": "case", "number": [1, 2, 3, 4, 5], "quantity": "asymptote", "truth": 1.0, "is_null": True}
    columns |= {"estimate": [1, 2, 4, 8, np.nan], "sound": [True, True, False, False, False]}
    return pd.DataFrame(columns | changes).eval("low = estimate / 5").eval("high = estimate * 2")


def test_coverage_and_bias_by_hand():
    every, sound = coverage.summarise(some_intervals(), ["kind"]).to_dict("records")
    assert (every["count"], every["of"], every["possible"], sound["count"], sound["of"]) == (3, 4, 5, 2, 2)
    assert (every["bias"], sound["bias"]) == (2.75, 0.5)
    assert every["bias_se"] == pytest.approx(stats.sem([0, 1, 3, 7]))
    assert every["rmse"] == pytest.approx(math.sqrt(59 / 4))
    in_logs = coverage.summarise(some_intervals(quantity="half_life"), ["kind"]).iloc[0]
    assert (in_logs["bias"], in_logs["width"]) == pytest.approx((1.5 * math.log(2), math.log(10)))
    assert coverage.false_positives(some_intervals(), ["kind"])["share"].item() == 0.25


@pytest.mark.parametrize(("covered", "short"), [(90, False), (85, True)])
def test_a_shortfall_must_be_beyond_monte_carlo_error(covered, short):
    table = some_intervals(number=range(100), estimate=np.where(np.arange(100) < covered, 1.0, 9), sound=True)
    assert list(coverage.summarise(table, ["kind"])["short"]) == [short, short]


def test_cases_follow_their_stated_curve_and_the_plain_mean_is_a_paired_t(monkeypatch):
    monkeypatch.setitem(cases.CASES, "large", case := replace(cases.CASES["few_trials"], participants=4000))
    monkeypatch.setitem(cases.SDS, "r", 1e-9)
    rows = cases.simulate(Replicate("large", 1), seed=1)
    for (_, own), *truth in zip(rows.groupby("condition"), *case.truths.values(), strict=True):
        (asymptote, start, half_life), means = truth, own.groupby("time")["y"].mean()
        curve = asymptote + (start - asymptote) * 0.5 ** (means.index / half_life)
        assert np.abs(means - curve).max() < 15
    means = rows.pivot_table("y", "participant", "condition")
    expected = stats.ttest_rel(means["c1"], means["c2"]).confidence_interval(0.97)
    assert tuple(intervals.plain(rows, case).iloc[2][["low", "high"]]) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("kind", generators.CHECKS)
def test_no_prior_of_a_rank_check_depends_on_the_data(kind):
    one, other = (generators.simulate(generators.CHECKS[kind], np.random.default_rng(seed))[0] for seed in (1, 2))
    assert set(one.priors) <= set(generators.PRIORS)
    assert one.settings == other.settings


def test_a_tiny_run_reaches_a_report_and_counts_a_failed_fit(tmp_path, monkeypatch):
    """One real fit of each sort stands for every kind."""
    rank_file, interval_file, study = tmp_path / "ranks.csv", tmp_path / "intervals.csv", Replicate("ordinary", 1)
    ranks.run([Replicate("linear", 1), *(Replicate("blind", n) for n in range(1, 9))], 1, rank_file)
    fits.run([study], 1, tmp_path)
    intervals.run([study], tmp_path, interval_file)
    ranked, found = read_csv(rank_file), read_csv(interval_file)
    ours = found[found["method"] == intervals.OURS]
    assert list(ours["truth"][:6]) == pytest.approx([600, 600, 0, 600.1, 601.6, -1.5], abs=0.1)
    assert list(ours["truth"][6:]) == pytest.approx([900, 1000, -100, 10, 15, 2 / 3])
    assert ((ours["estimate"] - ours["truth"]).abs() < ours["high"] - ours["low"]).all()

    linear = ranked[ranked["kind"] == "linear"]
    copies = [linear.assign(kind=kind, passed_gate=kind != "ar1") for kind in generators.CHECKS if kind != "blind"]
    write_csv(pd.concat([*copies, ranked[ranked["kind"] == "blind"]]), rank_file)
    write_csv(pd.concat(found.assign(kind=kind) for kind in cases.CASES), interval_file)
    results.run([rank_file], [interval_file], 1, tmp_path / "tables")
    failed = read_folder(tmp_path / "tables")["uniformity"].query("not passed")
    assert failed[["kind", "quantity"]].to_numpy().tolist() == [["blind", ranks.LOG_LIKELIHOOD]]

    monkeypatch.setattr(theme, "save", partial(theme.save, formats=["png"]))
    draw(tmp_path / "tables", tmp_path / "figures")
    report = fill("calibration", gather(tmp_path / "tables"))
    assert "1 of 14 fits failed the gate" in report
    assert all(f"figures/{file.name}" in report for file in (tmp_path / "figures").glob("*.png"))
    assert report.count("](figures/") == len(list((tmp_path / "figures").glob("*.png")))
