"""The smooth rival's spline, against SciPy, generalised least squares written out, and simulated truth."""

import numpy as np
import pytest
from scipy.interpolate import make_lsq_spline
from scipy.signal import lfilter

from asymreg.summaries import spline


def panel(people, trials):
    return np.tile(np.arange(1.0, trials + 1), people), np.repeat(np.arange(people), trials)


def test_one_series_gets_scipys_least_squares_spline():
    time, who = panel(1, 300)
    y = np.sin(time / 40) + np.random.default_rng(1).normal(size=300)
    ours = spline.fit(time, y, who, who)
    np.testing.assert_allclose(ours.coefficients, make_lsq_spline(time, y, ours.basis.t).c, atol=1e-3)


def test_a_ragged_panel_gets_generalised_least_squares_and_its_jackknife():
    rng, (time, who) = np.random.default_rng(2), panel(9, 80)
    time, who = (values[time <= 40 + 5 * who] for values in (time, who))
    y = who + np.exp(-time / 15) + rng.normal(size=len(time))
    ours = spline.fit(time, y, who, who)

    def solved(kept):
        x, same = ours.design(time[kept]), who[kept, None] == who[kept]
        weighted = np.linalg.solve(np.eye(len(x)) + same, x).T
        return np.linalg.solve(weighted @ x, weighted @ y[kept])

    whole = solved(who >= 0)
    np.testing.assert_allclose(ours.coefficients, whole, atol=1e-3)
    shifts = np.array([solved(who != person) - whole for person in range(9)])
    np.testing.assert_allclose(ours.covariance[:-2, :-2], (shifts.T @ shifts * 8 / 9)[:-2, :-2], rtol=0.02)


def test_a_line_has_its_own_trend_when_the_slow_participants_drop_out():
    time, who = panel(10, 200)
    time, who = (values[(time <= 100) | (who < 5)] for values in (time, who))
    trend, _ = spline.fit(time, 0.01 * time + who, who, who).trend(np.linspace(50, 150))
    assert trend == pytest.approx(1, abs=0.06)  # The plain means fall by over 1.


def test_a_sharp_step_is_no_turn_however_little_noise_there_is():
    time, who = panel(20, 200)
    y = (time > 30) + np.random.default_rng(3).normal(0, 1e-3, len(time))
    fitted = spline.fit(time, y, who, who)
    moves = fitted.moves()
    assert np.diff(fitted.band(np.arange(1.0, 200), 0.9)[0]).min() < -0.01
    assert (moves.after - moves.before).min() > -1e-3


@pytest.mark.parametrize("people", [1, 12])
def test_flat_correlated_data_give_few_false_rises(people):
    rng, (time, who), alarms = np.random.default_rng(4), panel(people, 150), []
    for _ in range(60):
        y = lfilter([1], [1, -0.5], rng.normal(size=(people, 150))).ravel() + 3 * who
        moves = spline.fit(time, y, who, who).moves()
        alarms.append(moves.p[moves.after > moves.before].min(initial=1))
    assert np.mean(np.array(alarms) <= 0.05) <= 0.1
    assert np.mean(np.array(alarms) <= 0.5) >= 0.2


@pytest.mark.parametrize("means", [(0, 1), (0, 2, 1), (3, 1, 0, 2)])
def test_few_distinct_times_keep_their_order(means):
    time, who = panel(30, len(means))
    y = np.tile(means, 30) + np.random.default_rng(5).normal(0, 0.1, len(time))
    moves = spline.fit(time, y, who, who).moves()
    seen = np.sign(moves.after - moves.before)[moves.p < 0.01]
    assert set(seen) == set(np.sign(np.diff(means)))
