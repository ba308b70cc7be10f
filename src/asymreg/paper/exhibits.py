"""Each example's figures and tables, from its stored fits. `root` is the folder of the paper or of the open data."""

from pathlib import Path

import pandas as pd

from asymreg.folder import Folder
from asymreg.inference import storage
from asymreg.paper import tables
from asymreg.paper.figures import capture as capture_figures
from asymreg.paper.figures import emg as emg_figures
from asymreg.paper.figures import search as search_figures
from asymreg.paper.figures import self_reference as self_reference_figures
from asymreg.paper.figures import series
from asymreg.paper.figures.panels import publish
from asymreg.paper.published import Published
from asymreg.paper.sources import Kind
from asymreg.paper.truth import Series
from asymreg.tables import read_csv, write_csv
from asymreg.trials import Trials

TRENDS = ("no_trend", "linear_trend", "asymptotic_trend")


def curve(root: Path) -> None:
    publish(series.figure_1, Folder(root).figures / "figure_01", False)


def simulations(root: Path, truth: dict[str, Series], published: Path) -> None:
    out, folders = Folder(root), {name: Folder(root / "series" / name) for name in (*TRENDS, "no_trend_wide")}
    fits = {name: [storage.load(folders[name].fit(model)) for model in series.MODELS] for name in TRENDS}
    flat, line, bend = (models[-1] for models in fits.values())
    growth = read_csv(folders["asymptotic_trend"].table("growth"))
    wide = storage.load(folders["no_trend_wide"].fit("asymptotic"))
    publish(series.figure_2, out.figures / "figure_02", True, bend.model.rows, growth, truth["asymptotic_trend"])
    publish(series.figure_9, out.figures / "figure_09", True, flat, wide)
    publish(series.figure_10, out.figures / "figure_10", True, line, truth["linear_trend"])
    publish(series.trends, out.figures / "trends", True, fits)

    by_prior = {
        fit.model.priors["r"].arguments[1]: read_csv(folders[name].table("parameters"))
        for name, fit in (("no_trend", flat), ("no_trend_wide", wide))
    }
    _write(tables.table_3(by_prior, Published.load(published)), out.table("table_3"), "simulated")
    compared = [read_csv(folders[name].table("comparison")).assign(trend=name) for name in TRENDS]
    _write(pd.concat(compared), out.table("trends"), "simulated")


def emg(root: Path, kind: Kind) -> None:
    out, own, simulated = Folder(root), Folder(root / "emg"), kind == "simulated"
    publish(emg_figures.figure_3, out.figures / "figure_03", simulated, Trials.load(own.trials).kept)
    publish(emg_figures.figure_4, out.figures / "figure_04", simulated, storage.load(own.fit("asymptotic")))
    both = [
        read_csv(Folder(root / name).table("estimates")).query("model == 'asymptotic'") for name in ("emg", "emg_ar1")
    ]
    publish(emg_figures.errors, out.figures / "emg_errors", simulated, *both)
    _write(tables.interval_widths(*both), out.table("emg_errors"), kind)


def self_reference(root: Path, kind: Kind, published: Path) -> None:
    out, own, simulated = Folder(root), Folder(root / "self_reference"), kind == "simulated"
    layouts, fit = self_reference_figures, storage.load(own.fit("asymptotic_sigma"))
    publish(layouts.figure_5, out.figures / "figure_05", simulated, Trials.load(own.trials).kept)
    publish(layouts.figure_6, out.figures / "figure_06", simulated, fit)
    publish(layouts.figure_7, out.figures / "figure_07", simulated, read_csv(own.table("settling")))
    beside = Published.load(published) if kind == "supplied" else None
    scores = {name: pd.read_parquet(own.score(name)) for name in tables.FOUR_MODELS}
    passed = read_csv(own.table("comparison")).set_index("model")["passed_gate"]
    _write(tables.table_1(scores, dict(passed), beside), out.table("table_1"), kind)
    _write(tables.table_2(read_csv(own.table("contrasts")), beside), out.table("table_2"), kind)


def search(root: Path, kind: Kind, fit: Path) -> None:
    publish(search_figures.figure_8, Folder(root).figures / "figure_08", kind == "simulated", storage.load(fit))


def capture(root: Path, kind: Kind, trials: Path, individuals: Path, origin: float) -> None:
    rows, curves = Trials.load(trials).kept, read_csv(individuals / "curves.csv")
    publish(capture_figures.layout, Folder(root).figures / "capture", kind == "simulated", rows, curves, origin)


def _write(table: pd.DataFrame, path: Path, kind: Kind) -> None:
    write_csv(table.assign(data=kind), path)
