import numpy as np
import pytest

from asymreg.figures.form_study import draw
from asymreg.report.form_study import write
from asymreg.studies import form as study
from asymreg.tables import read_folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    study.run(folder, seed=1, size=0.02)
    return folder


def test_the_study_shows_discrimination_and_both_biases(folder):
    tables = read_folder(folder)
    assert (tables["discrimination"].query("sd == 10")["share"] > 0.95).all()
    power_wins = tables["averaging"].query("ratio == 100").set_index("level")["share"]
    assert power_wins["one participant"] < 0.1 < 0.6 < power_wins["group mean"]
    asymptote = tables["absolute_error"].query("sd == 10").set_index("level")["asymptote"]
    assert [asymptote["signed"], asymptote["absolute"]] == pytest.approx([0, 10 * np.sqrt(2 / np.pi)], abs=0.6)


def test_calibrated_tests_keep_their_level_where_the_papers_do_not():
    alarms = study.false_alarms(200, np.random.default_rng(2), ("skewed",)).set_index(["test", "curve"])
    assert alarms["calibrated"].between(0.01, 0.11).all()
    assert alarms["calibrated"].mean() == pytest.approx(0.05, abs=0.015)
    assert alarms.loc[("learning_rate", "asymptotic"), "paper"] > 0.2
    assert (alarms.loc["band", "paper"] < 0.02).all()


def test_the_report_says_that_it_is_simulated(folder):
    draw(folder, folder)
    write(folder, folder, folder / "report.html")
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "data are simulated" in page
    assert page.count("data:image/png") == 4
