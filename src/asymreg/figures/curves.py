"""Curves over the data: the sample's, each model's and each participant's."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from asymreg.figures import theme
from asymreg.figures.offset import short_ticks
from asymreg.figures.parts import Study, band, dots, legend

DASHES = ("-", "--", ":", "-.")


@short_ticks
def curves(study: Study) -> Figure:
    shown = study.lead if study.counts else study.observed
    page, panels = study.by_condition(2.1, study.label(shown))
    for axes, condition, colour in panels:
        data = study.along(study.rows("binned", condition=condition))
        for curve in study.pieces(study.rows("curves", who="sample", condition=condition)):
            band(axes, curve, colour)
        if study.prior_only and study.is_logged(shown):
            axes.set_yscale("log")
        if shown == study.observed:
            dots(axes, data["time"], data["adjusted"], data["low"], data["high"])
        smooth = study.along(study.rows("smooth", condition=condition))
        doubts = study.rows("verdicts", condition=condition).query("verdict in ('non_monotonic', 'unclear')")
        if len(smooth) and len(doubts) and study.tables["breaks"].empty:
            axes.plot(smooth["time"], smooth["median"], color=theme.INK, linestyle="--", linewidth=0.9)
    return page


@short_ticks
def changing(study: Study) -> Figure | None:
    """The course of each changing parameter but the first."""
    if (table := study.tables["other_curves"]).empty or study.prior_only:
        return None
    page, axes = theme.panels(table["parameter"].nunique(), height=2.1, sharex=True)
    page.set_figwidth(theme.WIDTH if len(axes) > 1 else 5)
    for panel, (parameter, own) in zip(axes, table.groupby("parameter", sort=False), strict=True):
        for condition, colour in study.colours.items():
            for line in study.pieces(own[own["condition"] == condition]):
                panel.fill_between(line["time"], line["low_97"], line["high_97"], color=colour, alpha=0.15, linewidth=0)
                panel.plot(line["time"], line["median"], color=colour)
        study.mark_breaks(panel)
        panel.set(xlabel=study.time, ylabel=study.label(str(parameter)))
    study.key(page)
    return page


@short_ticks
def models(study: Study) -> Figure | None:
    lines = study.rows("curves", who="typical")
    if lines["model"].nunique() < 2 or study.prior_only:
        return None
    names = sorted(lines["model"].unique(), key=lambda name: name != study.config.lead)
    looks: dict[str, dict[str, Any]] = {
        name: {"color": colour, "linestyle": DASHES[place % len(DASHES)]}
        for place, (name, colour) in enumerate(zip(names, [theme.INK, *theme.colours(len(names))], strict=False))
    }
    page, panels = study.by_condition(1.6, study.label(study.lead))
    for axes, condition, _ in panels:
        for name, own in lines[lines["condition"] == condition].groupby("model"):
            for line in study.pieces(own):
                axes.plot(line["time"], line["median"], linewidth=1.1, **looks[str(name)])
    legend(page, [(name, Line2D([], [], **look)) for name, look in looks.items()])
    return page


@short_ticks
def participants(study: Study) -> Figure | None:
    """Laid out by hand, and with one artist for all of a panel's curves, since so many panels are slow to draw."""
    table, colours = study.tables["participant_curves"], study.colours
    table = table[table["condition"].isin(colours)]
    times = study.along(table)["time"]
    if (count := table["participant"].nunique()) < 2:
        return None
    columns = min(count, 4 if count <= 16 else 6)
    rows, top = math.ceil(count / columns), 0.7 if 1 < study.tracks.nunique() <= len(theme.PALETTE) else 0.35
    height = rows * (1.4 if count <= 16 else 0.95) + top + 0.4
    page = Figure(figsize=(theme.WIDTH, height))
    edges = {"left": 0.1, "right": 0.985, "bottom": 0.5 / height, "top": 1 - top / height}
    grid = page.add_gridspec(rows, columns, wspace=0.08, hspace=0.3, **edges)
    # Logs are taken here, since a log axis costs twice as much to draw.
    in_logs = study.is_logged(study.observed)
    table = table.assign(value=np.log(table["value"]) if in_logs else table["value"])
    curve = table.loc[table["kind"] == "curve", "value"]
    low, high = table["value"].quantile([0.002, 0.998])
    limits = {"xlim": _padded(times), "ylim": _padded(pd.Series([low, high, curve.min(), curve.max()]))}
    for place, (name, own) in enumerate(table.groupby("participant", sort=False)):
        axes = page.add_subplot(grid[divmod(place, columns)], **limits)
        data = study.along(own[own["kind"] == "data"])
        shades = [colours[name] for name in data["condition"]]
        axes.scatter(data["time"], data["value"], 9 if count <= 16 else 4, shades, alpha=0.7, linewidths=0)
        lines = [line for _, each in own[own["kind"] == "curve"].groupby("condition") for line in study.pieces(each)]
        paths, shades = (
            [line[["time", "value"]].to_numpy() for line in lines],
            [colours[line["condition"].iloc[0]] for line in lines],
        )
        axes.add_collection(LineCollection(paths, colors=shades, linewidths=0.9))
        axes.set_title(theme.wrap(name, 96 // columns, 1), size=7, pad=2, y=1)
        for axis, outer in ((axes.xaxis, place + columns >= count), (axes.yaxis, place % columns == 0)):
            axis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10])) if outer else axis.set_visible(False)
        axes.yaxis.set_major_formatter("{x:g}")  # A power of ten above the axis would lie on the title.
        if in_logs and place % columns == 0:
            ticks = [float(f"{value:.2g}") for value in np.exp(np.linspace(*limits["ylim"], 9)[[1, 4, 7]])]
            axes.set_yticks(np.log(ticks), [f"{tick:g}" for tick in ticks])
    page.supxlabel(study.time, y=0.06 / height)
    page.supylabel(study.label(study.observed) + " (log scale)" * in_logs, x=0.005)
    study.key(page, below=0.14 / height)
    return page


def _padded(values: pd.Series) -> tuple[float, float]:
    margin = 0.04 * (values.max() - values.min()) or 0.5
    return values.min() - margin, values.max() + margin
