"""The paper's whole workflow at a small size. Self-reference is supplied in a foreign layout; the rest is simulated."""

import html
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from foreign import TRUTH, foreign
from PIL import Image
from scipy.special import expit, softmax

from asymreg.paper.items import TARGETS
from asymreg.paths import bundled
from asymreg.tables import read_csv

SMALL = ("--config", "size=0.1")
BRIEF = {"sampling": {"draws": 300}, "model": {"demonstration": True}, "comparison": {"refits": 0}, "truncate": []}
"""Short chains, whose numbers show whether or not they pass the gate."""


def run(folder, *options, mirror=None):
    command = [sys.executable, "-m", "asymreg.cli.project", *options]
    variables = os.environ | {"ASYMREG_DATA_MIRROR": str(mirror or folder / "no mirror")}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, timeout=3000)
    return done.returncode, done.stdout + done.stderr


def change(path, changes):
    values = yaml.safe_load(path.read_text(encoding="utf-8"))
    for key, new in changes.items():
        values[key] = values.get(key, {}) | new if isinstance(new, dict) else new
    path.write_text(yaml.safe_dump(values, sort_keys=False), encoding="utf-8")


def checkout(folder):
    shutil.copytree(bundled("config"), folder / "config")
    return folder


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = checkout(tmp_path_factory.mktemp("a checkout"))
    rows, keys = foreign("self_reference")
    (supplied := folder / "data/supplied/self_reference").mkdir(parents=True)
    for observer, own in rows.groupby("observer"):
        own.to_csv(supplied / f"session {observer}.csv", index=False, sep=";", decimal=",")
    change(folder / "config/sources/paper.yaml", {"self_reference": keys})
    for name in ("emg", "emg_ar1", "emg_drug", "search"):
        change(folder / f"config/paper/{name}.yaml", BRIEF)
    status, said = run(folder, *SMALL)
    assert status == 0, said
    return folder / "results/paper"


@pytest.fixture(scope="module")
def report(results):
    page = (results / "report.html").read_text(encoding="utf-8").partition("<body")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def test_every_item_is_made_and_a_second_run_does_nothing(results):
    folder = results.parents[1]
    for file in {folder / file for files in TARGETS.values() for file in files}:
        if file.suffix == ".png":
            with Image.open(file) as image:
                assert round(image.info["dpi"][0]) == 300
                assert image.height > 600  # A figure that is withheld is one line of text.
        elif file.suffix == ".pdf":
            assert b"/Subtype /Image" not in file.read_bytes()
    assert (results / "report.pdf").read_bytes().startswith(b"%PDF")
    assert "Nothing to do" in run(folder, "paper", "supplement", *TARGETS, *SMALL)[1]


def test_the_stand_ins_give_back_their_truth(results):
    table = read_csv(results / "tables/recovery.csv")
    assert table.groupby("analysis").size().to_dict() == {"emg": 8, "emg_ar1": 8, "search": 18}
    assert table["covered"].mean() >= 0.85
    levels = table[table["quantity"] != "half_life"]
    assert np.corrcoef(levels["truth"], levels["median"])[0, 1] > 0.9
    phi = read_csv(results / "emg_ar1/estimates.csv").query("quantity == 'phi'")["median"].item()
    assert phi == pytest.approx(TRUTH.stand_ins["emg"].phi, abs=0.06)
    for name in ("emg", "emg_ar1", "search"):
        assert read_csv(results / name / "comparison.csv")["model"][0] == "asymptotic"
    people = read_csv(results / "individuals/estimates.csv").groupby("quantity")["median"].median()
    typical = TRUTH.stand_ins["capture"].conditions["all"]
    assert list(people[["start", "asymptote"]]) == pytest.approx(expit([typical.b, typical.a]), abs=0.1)


def test_supplied_files_give_back_their_truth_beside_the_published_values(results, report):
    assert read_csv(results / "self_reference/tables/diagnostics.csv")["passed_gate"].all()
    estimates = read_csv(results / "self_reference/estimates.csv").query("model == 'asymptotic_sigma'")
    asymptotes = estimates.query("quantity == 'a'").set_index("condition")["median"]
    for condition, curve in TRUTH.stand_ins["self_reference"].conditions.items():
        assert asymptotes[condition] == pytest.approx(curve.a, abs=0.15)
    weights = read_csv(results / "tables/table_1.csv").set_index("model")
    assert list(weights[["three_models", "four_models"]].sum()) == pytest.approx([1, 1])
    assert weights["three_models"].idxmax() == "asymptotic"
    # At this size the two are within a third of a standard error, so either may lead.
    assert weights.loc[["asymptotic", "asymptotic_sigma"], "four_models"].between(0.25, 0.75).all()
    assert weights.loc["asymptotic", "published_three_models"] == 0.887
    assert set(weights["data"]) == {"supplied"}
    chances = read_csv(results / "tables/table_2.csv").set_index("parameter")
    assert (chances.loc["a", ["match:stranger", "nomatch:you", "nomatch:stranger"]] > 0.95).all()
    rows, _ = foreign("self_reference")
    assert f"RTs too short {(rows['RT_ms'] < 100).sum()} 12" in report
    assert "Participants 8 25" in report


def test_dropped_points_leave_every_model_and_are_counted(results, report):
    rows = read_csv(results / "self_reference/exclusions.csv").set_index("reason")["rows"]
    assert rows.sum() == len(foreign("self_reference")[0])
    assert set(read_csv(results / "self_reference/comparison.csv")["n"]) == {rows[""]}
    assert f"Points dropped for LOO {rows['high Pareto k']} 26" in report


def test_only_what_is_simulated_says_so(results, report):
    assert [n for n in range(1, 11) if f"Figure {n} (simulated)" in report] == [2, 3, 4, 8, 9, 10]
    assert [n for n in range(1, 4) if f"Table {n} (simulated)" in report] == [3]
    assert "replicat" not in report
    for name in ("table_3", "trends", "emg_errors", "recovery"):
        assert set(read_csv(results / f"tables/{name}.csv")["data"]) == {"simulated"}


def test_the_mean_drifts_and_the_asymptote_does_not(results):
    y = pd.read_csv(results.parents[1] / "data/simulated/asymptotic_trend.csv")["y"]
    growth = read_csv(results / "series/asymptotic_trend/tables/growth.csv").set_index(["model", "until"])
    for until, row in growth.loc["stationary"].iterrows():
        assert row["median"] == pytest.approx(y[: int(until)].mean(), abs=0.03)
    mean, asymptote = growth.loc["stationary", 120], growth.loc["asymptotic", 120]
    assert asymptote["hdi_low"] < TRUTH.series["asymptotic_trend"].curve.a < asymptote["hdi_high"] < mean["hdi_low"]
    trends = read_csv(results / "tables/trends.csv").set_index(["trend", "model"])["elpd_diff"]
    assert trends["no_trend"].min() > -4
    assert max(trends["linear_trend", "stationary"], trends["asymptotic_trend", "linear"]) < -50
    assert read_csv(results / "series/linear_trend/tables/parameters.csv")["with_r"][0] > 0.8


def exact_rates(data, rates, prior_sd):
    """The posterior of r on a grid. Given r and sigma the model is linear, so a and b integrate out."""
    t, y, sigma = data["t"].to_numpy(), data["y"].to_numpy(), np.linspace(0.35, 0.7, 30)[:, None]
    log_density = []
    for r in rates:
        remaining = expit(-r) ** (t / 10)
        axes, lengths, _ = np.linalg.svd(2 * np.c_[1 - remaining, remaining], full_matrices=False)
        along, variances = (axes.T @ y) ** 2, lengths**2 + sigma**2
        inside = (along / variances + np.log(variances)).sum(1, keepdims=True)
        outside = (y @ y - along.sum()) / sigma**2 + (len(y) - 2) * np.log(sigma**2)
        log_density.append(np.logaddexp.reduce(-(inside + outside) / 2 - sigma).item() - (r / prior_sd) ** 2 / 2)
    return softmax(log_density)


@pytest.mark.parametrize(("name", "prior_sd"), [("no_trend", 1), ("no_trend_wide", 5)])
def test_figure_9_matches_the_exact_posterior_in_both_modes(results, name, prior_sd):
    rates = np.linspace(-20, 20, 400)
    exact = exact_rates(pd.read_csv(results.parents[1] / "data/simulated/no_trend.csv"), rates, prior_sd)
    ours = read_csv(results / f"series/{name}/tables/parameters.csv").set_index("quantity").loc["r"]
    assert ours["below_zero"] == pytest.approx(exact[rates < 0].sum(), abs=0.07)
    table = read_csv(results / "tables/table_3.csv").set_index(["prior_sd", "parameter"]).loc[prior_sd, "r"]
    assert exact[(rates > table["hdi_low"]) & (rates < table["hdi_high"])].sum() == pytest.approx(0.97, abs=0.02)


def test_open_data_with_no_address_are_skipped_unless_the_mirror_has_them(tmp_path):
    (tmp_path / "mirror/search").mkdir(parents=True)
    (tmp_path / "mirror/search/jspsych.csv").touch()
    status, said = run(checkout(tmp_path), "open_data", "--dry-run", mirror=tmp_path / "mirror")
    assert status == 0, said
    assert sorted(re.findall(r"Skipping (\w+):", said)) == ["capture", "emg_drug"]
    planned = set(re.findall(r"results/open_data/(\w+)/report.html", said))
    assert planned == {"self_reference", "emg", "emg_ar1", "search"}


def test_files_in_a_misspelt_folder_are_not_passed_over_for_a_stand_in(tmp_path):
    (tmp_path / "data/supplied/self-reference").mkdir(parents=True)
    status, said = run(checkout(tmp_path), "figure_5")
    assert status == 1
    assert "Did you mean 'self_reference'?" in said
    assert "Traceback" not in said
