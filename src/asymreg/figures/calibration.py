"""Figures of the calibration study."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from asymreg.figures import theme
from asymreg.studies.calibration import labels
from asymreg.studies.calibration.cases import CASES, LENGTHS
from asymreg.studies.calibration.coverage import LEAST_COVERAGE
from asymreg.studies.calibration.generators import CHECKS
from asymreg.studies.calibration.intervals import OURS, PLAIN
from asymreg.studies.calibration.ranks import LOG_LIKELIHOOD
from asymreg.summaries.intervals import WIDE
from asymreg.tables import Tables, read_folder


@theme.style()
def draw(tables_folder: Path, figures_folder: Path) -> None:
    tables = read_folder(tables_folder)
    for make in (_ranks, _coverage, _portability):
        page = make(tables)
        theme.legend_below(page)
        theme.mark_simulated(page)
        theme.save(page, figures_folder / f"calibration{make.__name__}")


def _ranks(tables: Tables) -> Figure:
    page, panels = theme.panels(len(CHECKS), height=1.8, sharex=True)
    for axes, (kind, check) in zip(panels, CHECKS.items(), strict=True):
        curves = tables["ecdf"][tables["ecdf"]["kind"] == kind]
        for quantity, rows in curves.groupby("quantity"):
            look: dict = {"color": theme.GREY, "linewidth": 0.4, "label": "One parameter"}
            if quantity == LOG_LIKELIHOOD:
                look = {"color": theme.RED, "linewidth": 1.1, "label": "Log likelihood", "zorder": 3}
            rank, excess, low, high = (np.r_[0, rows[name]] for name in ("rank", "excess", "low", "high"))
            axes.plot(rank, excess, **look)
        axes.fill_between(rank, low, high, color=theme.SKY, alpha=0.25, linewidth=0, label="Where all should stay")
        passed = tables["uniformity"].groupby("kind")["passed"].all()[kind]
        axes.set(title=f"{check.label}\n{'passes' if passed else 'fails'}", xlim=(0, 1), xticks=[0, 0.5, 1])
    page.supylabel("ECDF of the ranks, less the uniform's")
    for axes in panels[-4:]:
        axes.set_xlabel("Fractional rank")
    return page


def _coverage(tables: Tables) -> Figure:
    page, panels = theme.panels(len(labels.QUANTITIES), height=2.3, sharex=True, sharey=True)
    ours = (
        tables["coverage"][tables["coverage"]["method"] == OURS].set_index(["quantity", "among", "kind"]).sort_index()
    )
    looks = {
        "all": (-0.16, "s", theme.GREY, "All numbers given"),
        "sound": (0.16, "o", theme.BLUE, "Presented as sound"),
    }
    for axes, (quantity, title) in zip(panels, labels.QUANTITIES.items(), strict=True):
        for among, (shift, marker, colour, label) in looks.items():
            rows, places = ours.loc[quantity, among].reindex(labels.CASES), np.arange(len(labels.CASES)) + shift
            axes.hlines(places, rows["low"], rows["high"], colour, linewidth=0.8)
            axes.plot(rows["share"], places, marker, color=colour, markersize=3, label=label)
        axes.axvline(WIDE, color=theme.INK, linewidth=0.6, label="Nominal")
        axes.axvline(LEAST_COVERAGE, color=theme.RED, linewidth=0.6, linestyle="--", label="Least allowed")
        axes.set_yticks(range(len(labels.CASES)), labels.CASES.values())
        axes.set(title=theme.wrap(title, 18), ylim=(len(labels.CASES) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    for axes in panels[-4:]:
        axes.set(xlabel="Coverage", xlim=(min(0.78, ours["share"].min() - 0.02), 1.01))
    return page


def _portability(tables: Tables) -> Figure:
    page, panels = theme.panels(2, height=2.3, sharex=True)
    titles = {"c1": "Asymptote, first condition", "": "Difference between the conditions"}
    intervals = tables["intervals"][tables["intervals"]["quantity"].str.startswith("asymptote")]
    for axes, (condition, title) in zip(panels, titles.items(), strict=True):
        chosen = intervals[(intervals["condition"] == condition) & intervals["kind"].isin(LENGTHS)]
        for method, shift, colour in ((PLAIN, -0.17, theme.RED), (OURS, 0.17, theme.BLUE)):
            rows = chosen[chosen["method"] == method]
            spread = 0.22 * (rows["number"] / (rows["number"].max() + 1) - 0.5)
            places, name = rows["kind"].map(LENGTHS.index) + shift + spread, labels.METHODS[method]
            axes.plot(places, rows["estimate"], "o", color=colour, markersize=2, alpha=0.7, label=name)
        axes.axhline(chosen["truth"].iloc[0], color=theme.INK, linewidth=0.6, label="Truth")
        axes.set_xticks(range(len(LENGTHS)), [str(CASES[kind].trials[1]) for kind in LENGTHS])
        axes.set(title=title, xlabel="Trials for each participant", ylabel="Estimate (ms)")
    return page
