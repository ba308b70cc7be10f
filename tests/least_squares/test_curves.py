import numpy as np
import pytest
from scipy.optimize import least_squares

from asymreg.least_squares import learning_rate
from asymreg.least_squares.fits import MOST_POINTS, STEP, STRAIGHT, fit_all
from asymreg.least_squares.significance import f_test
from asymreg.least_squares.smooth import local_linear, lowess

TIME = np.arange(1.0, 61)
RATES = {"asymptotic": (0.11, 0), "power": (0, 0.6), "apex": (0.04, 0.3)}


def curve(rate, exponent, time=TIME):
    return 400 + 250 * np.exp(-rate * time) * time**-exponent


def fit(y, time=TIME, start=None):
    return fit_all(time, np.array([y], dtype=float), start)[0].rows


def test_boxbod_matches_the_certified_values(shared):
    lines = (shared / "data/nist/BoxBOD.dat").read_text().splitlines()
    y, time = np.loadtxt(lines[60:66]).T
    certified = {line.split()[0]: float(line.split()[-2]) for line in lines if line.split()[:1] in (["b1"], ["b2"])}
    (rss,) = (float(line.split()[-1]) for line in lines if line.startswith("Residual Sum"))
    rows = fit(y, time, start=0)
    assert list(rows) == ["asymptotic"]
    found = [rows["asymptotic"][name] for name in ("asymptote", "scale", "rate", "rss")]
    assert found == pytest.approx([certified["b1"], -certified["b1"], certified["b2"], rss], rel=1e-7)


def test_f_tests_match_the_paper():
    assert f_test(0.398, 0.356, 200, 4, 1)[0] == pytest.approx(13.6, abs=0.05)
    against_no_change = f_test(np.array([0.051, 0.041, 0.082, 0.040]), 0, 200, 3, 3)[1]
    assert against_no_change == pytest.approx([0.016, 0.04, 0.001, 0.047], abs=0.002)


@pytest.mark.parametrize("name", RATES)
@pytest.mark.parametrize("unit", [1, -1, 1e300, 1e-300])
def test_an_exact_curve_is_recovered_at_any_size_and_rising_too(name, unit):
    row = fit(unit * curve(*RATES[name]))[name]
    assert [row["asymptote"] / unit, row["scale"] / unit] == pytest.approx([400, 250], rel=1e-6)
    assert np.nan_to_num([row["rate"], row["exponent"]]) == pytest.approx(RATES[name], abs=1e-7)


@pytest.mark.parametrize("sd", [0.1, 30, 1000])
def test_no_fit_is_worse_than_scipy_from_several_starts(sd):
    rng = np.random.default_rng(1)
    time = np.sort(rng.choice(np.arange(1.0, 120), 40))
    outcomes = rng.normal(curve(0.03, 0.3, time), sd, (4, len(time)))
    for y, ours in zip(outcomes, fit_all(time, outcomes, None), strict=True):
        for name, rates in RATES.items():

            def residuals(p, y=y, used=np.array(rates) > 0):  # noqa: B008
                return p[0] + p[1] * np.exp(-p[2] * used[0] * time) * time ** -(p[3] * used[1]) - y

            for factor in (0.2, 5):
                start, bounds = [400, 250, 0.05 * factor, 0.3 * factor], ([-np.inf, -np.inf, 0, 0], np.inf)
                theirs = 2 * least_squares(residuals, start, bounds=bounds, max_nfev=60).cost
                assert ours.rows[name]["rss"] <= theirs * (1 + 1e-8)


@pytest.mark.parametrize("count", [5, 12, 200])
def test_apex_never_fits_worse_than_its_special_cases(count):
    rng = np.random.default_rng(count)
    time = np.cumsum(rng.exponential(size=count))
    y = curve(*rng.exponential(0.3, (2, 500, 1)), time) + rng.lognormal(2, 3, (500, 1)) * rng.normal(size=(500, count))
    for one in fit_all(time, y, None):
        assert one.rows["apex"]["rss"] <= min(one.rows[name]["rss"] for name in ("asymptotic", "power")) * (1 + 1e-9)


@pytest.mark.parametrize(
    ("time", "y", "name", "reason"),
    [
        (TIME, np.full(60, 0.1), "asymptotic", "never changes"),
        (TIME[:3], [3, 2, 2], "asymptotic", "too few points"),
        (TIME[:4], [9, 4, 2, 1], "apex", "too few points"),
        (np.repeat([1.0, 2], 4), np.arange(8), "power", "too few different times"),
        (TIME - 1, curve(0.1, 0), "power", "above 0"),
        (np.arange(MOST_POINTS + 1.0), np.arange(MOST_POINTS + 1), "asymptotic", "average"),
        (TIME, 3 * TIME, "asymptotic", STRAIGHT),
        (TIME, np.log(TIME), "power", STRAIGHT),
        (TIME, TIME == 1, "asymptotic", STEP),
    ],
)
def test_an_awkward_series_gets_a_reason_and_no_invented_scale(time, y, name, reason):
    row = fit(y, time)[name]
    assert reason in row["note"]
    assert np.isnan(row.get("scale", np.nan))


@pytest.mark.parametrize("half_width", [2, 4.5])
def test_the_narrow_smooth_is_a_weighted_regression_at_each_point(half_width):
    y = np.random.default_rng(0).normal(size=len(TIME))
    roots = np.sqrt(np.maximum(1 - ((TIME - TIME[:, None]) / half_width) ** 2, 0))
    expected = [np.polyfit(TIME - time, y, 1, w=root)[1] for time, root in zip(TIME, roots, strict=True)]
    assert local_linear(y, half_width) == pytest.approx(expected)


def test_lowess_shows_a_late_rise_and_keeps_a_line():
    assert lowess(TIME, 2 * TIME, 20) == pytest.approx(2 * TIME)
    assert lowess(TIME, np.abs(TIME - 30), 10)[[5, 55]] == pytest.approx([24, 26])


def test_a_learning_rate_plot_is_straight_for_its_own_form_alone():
    y = curve(0.11, 0)
    line = learning_rate.regress(*learning_rate.pairs("asymptotic", TIME, y))
    assert [line.slope, line.asymptote, line.p] == pytest.approx([2 * np.tanh(0.11 / 2), 400, 1])
    level, fall = learning_rate.pairs("power", TIME, y)
    assert learning_rate.regress(level, fall).f == pytest.approx(
        56 * (np.polyfit(level, fall, 1, full=True)[1][0] / np.polyfit(level, fall, 2, full=True)[1][0] - 1)
    )
    line = learning_rate.regress(*learning_rate.pairs("power", TIME + 10, curve(0, 0.6, TIME + 10)))
    assert [line.slope, line.asymptote] == pytest.approx([0.6, 400], rel=1e-3)
