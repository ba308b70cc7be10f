"""The figure of the verdict study."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from asymreg.figures import theme
from asymreg.summaries.words import VERDICTS
from asymreg.tables import read_folder


@theme.style()
def draw(tables_folder: Path, figures_folder: Path) -> None:
    tables = read_folder(tables_folder)
    page = theme.figure(height=3.0)
    left, right = page.subplots(1, 2)
    _rates(left, tables["rates"].query("measure == 'right'"))
    _outcomes(right, tables["outcomes"])
    page.legend(loc="outside lower center", ncols=7, columnspacing=1.2, handlelength=1.2)
    theme.mark_simulated(page)
    theme.save(page, figures_folder / "verdict_study")


def _rates(axes: Axes, rates: pd.DataFrame) -> None:
    for cases, shift, marker, colour in (("clear", -0.12, "o", theme.INK), ("all", 0.12, "s", theme.GREY)):
        rows = rates[rates["cases"] == cases].reset_index()
        reach = (rows[["low", "high"]].T - rows["share"]).abs()
        look = {"color": colour, "elinewidth": 0.8, "label": f"{cases.capitalize()} cases", "clip_on": False}
        axes.errorbar(rows["share"], rows.index + shift, xerr=reach, fmt=marker, **look)  # type: ignore[arg-type]
    axes.axvline(rates["target"].max(), color=theme.GREY, linewidth=0.6, linestyle="--")
    axes.set_yticks(rows.index, rows["kind"].map(VERDICTS).str.capitalize())
    axes.set(title="By true verdict", xlabel="Studies with the right verdict", ylim=(len(rows) - 0.5, -0.5))
    axes.set_xlim(right=1)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _outcomes(axes: Axes, outcomes: pd.DataFrame) -> None:
    counts = outcomes.groupby("shape", sort=False).sum(numeric_only=True)
    parts = {
        "Right": (counts["right"], theme.BLUE),
        "Unclear": (counts["unclear"], theme.LIGHT),
        "Wrong": (counts["wrong"], theme.RED),
        "Fit failed": (counts["failed"], theme.ORANGE),
    }
    start = 0 * counts["right"]
    for name, (count, colour) in parts.items():
        axes.barh(counts.index.str.capitalize(), count, 0.65, start, color=colour, label=name)
        start = start + count
    axes.set(title="By true shape, all cases", xlabel="Studies", ylim=(len(counts) - 0.5, -0.5))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
