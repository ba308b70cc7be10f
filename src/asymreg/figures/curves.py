"""Curves over the data: the sample's, each model's and each participant's."""

import math

from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from asymreg.figures import theme
from asymreg.figures.parts import Study, band, dots, legend

DASHES = ("-", "--", ":", "-.")


def curves(study: Study) -> Figure:
    page, panels = study.by_condition(2.1, study.outcome)
    for axes, condition, colour in panels:
        data, curve = study.rows("binned", condition=condition), study.rows("curves", who="sample", condition=condition)
        if len(curve):
            band(axes, curve, colour)
        dots(axes, data["time"], data["adjusted"], data["low"], data["high"])
        smooth = study.rows("smooth", condition=condition)
        if len(smooth) and len(
            study.rows("verdicts", condition=condition).query("verdict in ('non_monotonic', 'unclear')")
        ):
            axes.plot(smooth["time"], smooth["median"], color=theme.INK, linestyle="--", linewidth=0.9)
    return page


def models(study: Study) -> Figure | None:
    lines = study.rows("curves", who="typical")
    if lines["model"].nunique() < 2:
        return None
    names = sorted(lines["model"].unique(), key=lambda name: name != study.config.lead)
    looks = {
        name: {"color": colour, "linestyle": DASHES[place % len(DASHES)]}
        for place, (name, colour) in enumerate(zip(names, [theme.INK, *theme.colours(len(names))], strict=False))
    }
    page, panels = study.by_condition(1.6, study.outcome)
    for axes, condition, _ in panels:
        for name, own in lines[lines["condition"] == condition].groupby("model"):
            axes.plot(own["time"], own["median"], linewidth=1.1, **looks[str(name)])
    legend(page, [(name, Line2D([], [], **look)) for name, look in looks.items()])  # type: ignore[arg-type]
    return page


def participants(study: Study) -> Figure | None:
    """Laid out by hand, and with one artist for all of a panel's curves, since so many panels are slow to draw."""
    table, colours = study.tables["participant_curves"], study.colours
    table = table[table["condition"].isin(colours)]
    if (count := table["participant"].nunique()) < 2:
        return None
    columns = min(count, 4 if count <= 16 else 6)
    rows = math.ceil(count / columns)
    height = rows * (1.3 if count <= 16 else 0.9) + 1.1
    page = Figure(figsize=(theme.WIDTH, height))
    edges = {"left": 0.1, "right": 0.985, "bottom": 0.5 / height, "top": 1 - 0.7 / height}
    grid = page.add_gridspec(rows, columns, wspace=0.08, hspace=0.32, **edges)  # type: ignore[arg-type]
    low, high = table["value"].quantile([0.002, 0.998])
    curve = table.loc[table["kind"] == "curve", "value"]
    low, high = min(low, curve.min()), max(high, curve.max())
    margin = 0.04 * (high - low) or 0.5
    for place, (name, own) in enumerate(table.groupby("participant", sort=False)):
        axes = page.add_subplot(grid[divmod(place, columns)])
        data = own[own["kind"] == "data"]
        axes.scatter(data["time"], data["value"], 4, [colours[name] for name in data["condition"]], alpha=0.6, lw=0)
        lines = dict(iter(own[own["kind"] == "curve"].groupby("condition")))
        paths = [line[["time", "value"]].to_numpy() for line in lines.values()]
        axes.add_collection(LineCollection(paths, colors=[colours[str(name)] for name in lines], linewidths=0.9))
        axes.set(xlim=(table["time"].min(), table["time"].max()), ylim=(low - margin, high + margin))
        axes.set_title(theme.wrap(name, 96 // columns, 1), size=7, pad=2, y=1)
        for axis, outer in ((axes.xaxis, place + columns >= count), (axes.yaxis, place % columns == 0)):
            axis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10])) if outer else axis.set_visible(False)
    page.supxlabel(study.time, y=0.06 / height)
    page.supylabel(study.outcome, x=0.005)
    study.key(page, below=0.14 / height)
    return page
