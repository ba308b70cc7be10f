"""A plan's figures: what each design is worth, and the approximation against full refits."""

from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from asymreg.figures import theme
from asymreg.planning import summary, words
from asymreg.planning.result import Plan

MARKERS = "osD^v<>PXph*"
NOMINAL = 0.03


@theme.style()
def draw(plan: Plan, folder: Path) -> None:
    pages = {"plan": _designs(plan)} | ({"plan_check": _check(plan)} if plan.refits["passed"].any() else {})
    for name, page in pages.items():
        theme.legend_below(page, 6)
        theme.mark_simulated(page)
        theme.save(page, folder / name)


def _designs(plan: Plan) -> Figure:
    settings = plan.settings
    page, panels = theme.panels(1 + settings.has_null, height=2.7)
    question = words.question(plan)
    if settings.has_null:
        _lines(panels[0], plan, "detected", settings.power)
        title = "False alarms" if settings.is_null else "Chance of detection"
        panels[0].set(title=title, ylabel="Share of simulated studies", ylim=(0, None if settings.is_null else 1.02))
        panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        if settings.is_null:
            panels[0].axhline(NOMINAL, color=theme.GREY, linewidth=0.8, label="Nominal rate")
    _lines(panels[-1], plan, "width", settings.width)
    unit = "" if settings.in_logs else f"\n({theme.wrap(plan.about['outcome'], 36, 1)})"
    panels[-1].set(title="Precision", ylabel=f"Median {words.width_noun(plan)}{unit}")
    if plan.designs["width"].max() > 5 * plan.designs["width"].min():
        panels[-1].set_yscale("log")
    page.text(0.005, 0.99, theme.wrap(question[0].upper() + question[1:], 100, 1), va="top")
    return page


def _lines(axes: Axes, plan: Plan, column: str, target: float | None) -> None:
    groups = plan.designs.groupby("trials")
    colours = mpl.colormaps["viridis"](np.linspace(0.8, 0, len(groups)))
    for (trials, rows), colour, marker in zip(groups, colours, MARKERS, strict=False):
        look = {"color": colour, "marker": marker, "markersize": 3.5, "elinewidth": 0.7, "label": f"{trials:,} trials"}
        axes.errorbar(rows["participants"], rows[column], summary.SURE * rows[f"{column}_se"], **look)
    if target:
        axes.axhline(target, color=theme.GREY, linestyle="--", linewidth=0.8, label="Target")
    if chosen := plan.cheapest:
        ring = {"markersize": 11, "fillstyle": "none", "color": theme.RED, "clip_on": False, "zorder": 5}
        axes.plot(chosen["participants"], chosen[column], "o", label="Cheapest to meet it", **ring)  # type: ignore[arg-type]
    axes.set(xscale="log", xlabel="Participants" + ", over all groups" * (plan.about["groups"] > 1))
    axes.set_xticks(plan.settings.participants, [f"{count:,}" for count in plan.settings.participants])
    axes.xaxis.set_minor_locator(NullLocator())


def _check(plan: Plan) -> Figure:
    page, panels = theme.panels(2, height=2.6)
    groups = summary.paired(plan.studies, plan.refits).groupby(summary.DESIGN)
    unit = "in logs" if plan.settings.in_logs else theme.wrap(plan.about["outcome"], 24, 1)
    for axes, (column, title) in zip(
        panels, {"estimate": "Estimate", "width": "Width of the 97% interval"}.items(), strict=True
    ):
        for (_, rows), marker in zip(groups, MARKERS, strict=False):
            axes.plot(rows[f"{column}_full"], rows[column], marker, alpha=0.8, label=words.design(rows.iloc[0]))
        axes.set(title=f"{title} ({unit})", xlabel="Full refit", ylabel="Approximation")
        if column == "width" and axes.dataLim.x1 > 5 * axes.dataLim.x0:
            axes.set(xscale="log", yscale="log")
        limits = (*axes.get_xlim(), *axes.get_ylim())
        ends = min(limits), max(limits)
        axes.plot(ends, ends, color=theme.GREY, linewidth=0.6, zorder=0)
        axes.set(xlim=ends, ylim=ends)
    return page
