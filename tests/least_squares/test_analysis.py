from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from asymreg.config.form import Form
from asymreg.errors import ConfigError, DataError
from asymreg.figures.form import draw
from asymreg.least_squares.analysis import analyse
from asymreg.least_squares.result import FILES, SETTINGS, TABLES, FormResult
from asymreg.report.form import gather, write
from asymreg.report.render import fill
from asymreg.trials import Trials

QUICK = Form(samples=79, calibration_samples=79)
TIME = np.arange(1.0, 81)
NOISE = np.random.default_rng(4).normal(0, 3, len(TIME))
EXPONENTIAL = 400 + 300 * np.exp(-0.15 * TIME)
PEOPLE = {
    "01": EXPONENTIAL + NOISE,
    "NA": 400 + 300 * TIME**-0.7 + NOISE,
    "both": 400 + 900 * TIME**-0.4 * np.exp(-0.05 * TIME) + NOISE,
    "noise": 400 + NOISE,
    "exact": EXPONENTIAL,
    "huge": 1e300 * (EXPONENTIAL + NOISE),
    "tired": EXPONENTIAL + 10 * np.sin(TIME / 5) + NOISE,
    "constant": np.full(20, 7.0),
    "=short": np.array([5.0, 3]),
}


def trials(people, **columns):
    parts = [pd.DataFrame({"participant": name, "time": TIME[: len(y)], "y": y}) for name, y in people.items()]
    table = pd.concat(parts, ignore_index=True).assign(**{"condition": "all", "excluded": "", **columns})
    return Trials(table.astype({"participant": "category", "condition": "category"}))


@pytest.fixture(scope="module")
def result():
    return analyse(trials(PEOPLE), QUICK, None, 1)


def test_each_series_gets_its_true_verdict_whatever_the_others_are(result):
    series = result.series.set_index("participant")
    assert series["verdict"].drop("tired").to_dict() == {
        **{"01": "asymptotic", "NA": "power", "both": "apex", "noise": "no_change_found", "exact": "asymptotic"},
        **{"huge": "asymptotic", "constant": "not_fitted", "=short": "not_fitted"},
    }
    assert series.loc["tired", "misfit_p"] <= 0.05 < series.loc["01", "misfit_p"]
    assert result.summary.filter(like="verdict").sum(axis=1).item() == len(PEOPLE)
    assert "9 series" in repr(result)
    alone = analyse(trials({"NA": PEOPLE["NA"]}), QUICK, None, 1)
    assert list(alone.tests["p"]) == list(result.tests.query("participant == 'NA'")["p"])


def test_files_read_back_unchanged_and_another_version_is_refused(result, tmp_path):
    result.save(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == set(FILES)
    loaded = FormResult.load(tmp_path)
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(result, name))
    assert loaded.form == QUICK
    (tmp_path / SETTINGS).write_text('{"version": 0}')
    with pytest.raises(DataError, match="another version"):
        FormResult.load(tmp_path)


def test_averaging_trials_keeps_an_exponential_and_counts_what_is_left_over():
    result = analyse(trials({"a": EXPONENTIAL}), Form(average=7, tests=False), None, 1)
    assert result.curves.loc[0, ["asymptote", "rate", "n"]].tolist() == pytest.approx([400, 0.15, 11])
    assert result.series.loc[0, ["left_over", "verdict"]].tolist() == [3, "not_tested"]


def test_blocks_are_separate_series_and_exclusions_keep_their_time():
    columns = {"block": np.repeat([1, 2], 40), "time": np.tile(TIME[:40], 2), "excluded": ["", "slow"] * 40}
    result = analyse(trials({"a": EXPONENTIAL}, **columns), QUICK, None, 1)
    fits = result.curves.query("curve == 'asymptotic'")
    assert list(fits["scale"]) == pytest.approx([300, 300 * np.exp(-0.15 * 40)])


def test_samples_within_trials_are_averaged_and_never_tested():
    data = trials({"a": PEOPLE["01"]}, trial=np.repeat([1, 2], 40), time=np.tile(TIME[:40], 2))
    result = analyse(data, QUICK, None, 1)
    assert list(result.points["y"]) == pytest.approx(PEOPLE["01"].reshape(2, 40).mean(axis=0))
    assert result.curves[["p", "p_paper"]].isna().all(axis=None)


def test_the_mean_learning_rate_plot_is_the_mean_of_the_plots():
    result = analyse(trials({"a": EXPONENTIAL, "b": EXPONENTIAL + 100}), Form(tests=False), None, 1)
    plot = result.mean_rates.query("curve == 'asymptotic'")
    assert list(plot["fall"]) == pytest.approx(-np.diff(EXPONENTIAL))
    assert list(plot["asymptote"].unique()) == pytest.approx([450])


def test_an_unknown_participant_to_show_is_named():
    with pytest.raises(ConfigError, match="Did you mean 'both'"):
        analyse(trials(PEOPLE), Form(show=["boht"]), None, 1)


@pytest.mark.parametrize(
    ("people", "form", "start", "answer"),
    [
        (["01"], QUICK, None, "The curve is exponential"),
        (["NA"], QUICK, None, "The curve is a power curve"),
        (["both"], QUICK, None, "Neither"),
        (["noise"], QUICK, None, "No change in RT"),
        (["01"], QUICK, 700, "Only the exponential"),
        (["01", "NA"], Form(tests=False), None, "not tested"),
        (["01", "exact", "NA"], QUICK, None, "change are exponential"),
        (["01", "NA"], QUICK, None, "No one form"),
        (["constant", "=short"], QUICK, None, "No curve could be fitted"),
        (["01"], Form(average=100), None, "No curve could be fitted"),
    ],
)
def test_the_report_leads_with_the_answer(people, form, start, answer, tmp_path):
    data = trials({name: PEOPLE[name] for name in people})
    analyse(data, form, start, 1).save(tmp_path)
    markdown = fill("form", gather(FormResult.load(tmp_path), data, tmp_path, "RT", "trial", False))
    assert answer in markdown.split("## The curves")[0]


def test_the_report_is_whole_and_accounts_for_every_row(result, tmp_path):
    data = trials(PEOPLE)
    data = Trials(pd.concat([data.table, data.table.head(3).assign(excluded="<b>slow")]), {"practice": 5})
    draw(replace(result, form=Form(show=["01", "huge", "constant"])), tmp_path, "$RT$", "trial", True)
    write(result, data, tmp_path, tmp_path / "report.html", "$RT$", "trial", True)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("data:image/png") == len(list(tmp_path.glob("*.png"))) >= 4
    assert "simulated" in page
    assert "&lt;b&gt;slow" in page
    assert gather(result, data, tmp_path, "", "", True)["rows"]["Rows"].sum() == len(data.table) + 5


def test_no_awkward_series_stops_the_rest():
    rng, times, people = np.random.default_rng(0), [], {}
    for case, count in enumerate(rng.choice([1, 3, 4, 5, 6, 10, 11, 30], 120)):
        steps = np.arange(1.0, count + 1)
        clocks = [
            steps,
            steps - 1,
            1.7e12 + steps,
            steps // 3 + 1,
            steps * 1e-9,
            10.0 ** (steps / 3),
            steps // count + 1,
        ]
        noise = rng.normal(size=count)
        outcomes = [noise, noise > 1, steps % 2, steps, steps == 1, steps == count, 1e15 + noise, 1e-300 * noise]
        outcomes += [1e300 * noise, np.exp(steps), np.exp(-steps), 1 / steps]
        times.append(clocks[rng.integers(len(clocks))])
        people[f"{case:03}"] = outcomes[rng.integers(len(outcomes))].astype(float)
    for start in (None, 0.0):
        data = trials(people, time=np.concatenate(times))
        curves = analyse(data, Form(samples=39, calibration_samples=39), start, 1).curves
        assert curves["participant"].nunique() == len(people)
        assert (
            np.isfinite(curves[["asymptote", "scale", "r_squared", "p"]]).all(axis=1) | (curves["note"] != "")
        ).all()


def test_the_cores_change_no_number(monkeypatch):
    monkeypatch.setattr("asymreg.least_squares.analysis.WORTH_A_PROCESS", 1)
    data = trials({name: EXPONENTIAL + np.sin(np.arange(len(EXPONENTIAL)) * name) for name in range(1, 7)})
    one, two = (analyse(data, QUICK, None, 1, cores) for cores in (1, 2))
    pd.testing.assert_frame_equal(one.tests, two.tests)
    pd.testing.assert_frame_equal(one.points, two.points)
