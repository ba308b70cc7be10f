"""The values of the report on the simulations of curve form."""

from pathlib import Path
from typing import Any

from asymreg import text
from asymreg.least_squares.significance import TESTS
from asymreg.report.form import NAMES
from asymreg.report.render import render
from asymreg.tables import read_folder

PUBLISHED = {"asymptotic": 0.98, "power": 0.96}
"""The shares of curves that Heathcote and Brown recognised."""


def write(tables_folder: Path, figures_folder: Path, target: Path) -> None:
    render("form_study", gather(tables_folder), target, figures_folder)


def gather(folder: Path) -> dict[str, Any]:
    tables = read_folder(folder)
    (settings,) = tables["settings"].to_dict("records")
    alarms, averaging, errors = tables["false_alarms"], tables["averaging"], tables["absolute_error"]
    widest = averaging[averaging["ratio"] == averaging["ratio"].max()]
    independent = alarms[alarms["noise"] != "correlated"]
    columns = {"noise": "Noise", "test": "Test", "curve": "Truth", "paper": "Paper's", "calibrated": "Calibrated"}
    columns |= {"calibrated_se": "Its SE"}
    formats: dict[str, Any] = {"Test": TESTS.get, "Truth": lambda name: NAMES.get(name, name)}
    formats |= dict.fromkeys(("Paper's", "Calibrated", "Its SE"), lambda share: text.percent(share, 1))
    headings = {"sd": "Noise SD", "level": "Error", "asymptote": "Median asymptote", "rate": "Median rate"}
    return {
        "settings": settings,
        "published": PUBLISHED,
        "recognised": tables["discrimination"].query(f"sd == {settings['sd']}").set_index("curve").to_dict("index"),
        "widest": widest.set_index("level").to_dict("index"),
        "biased": errors[errors["level"] == "absolute"].to_dict("records")[0],
        "errors": text.table(errors[list(headings)].rename(columns=headings), {"Median asymptote": "fixed"}),
        "alarms": text.table(alarms[list(columns)].rename(columns=columns), formats),
        "ranges": independent[["paper", "calibrated"]].agg(["min", "max"]).to_dict(),
        "worst_correlated": alarms.loc[alarms["noise"] == "correlated", "calibrated"].max(),
        "replicates": alarms["series"].max(),
    }
