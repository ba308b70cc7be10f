"""Figures of the simulations of curve form."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from asymreg.figures import theme
from asymreg.figures.form import DOTS, LINES
from asymreg.least_squares.significance import TESTS
from asymreg.tables import Tables, read_folder


@theme.style()
def draw(tables_folder: Path, figures_folder: Path) -> None:
    tables = read_folder(tables_folder)
    for make in (_discrimination, _averaging, _absolute_error, _false_alarms):
        page = make(tables)
        theme.legend_below(page)
        theme.mark_simulated(page)
        theme.save(page, figures_folder / f"form_study{make.__name__}")


def _discrimination(tables: Tables) -> Figure:
    page = theme.figure(height=2.6)
    axes = page.subplots()
    for name, rows in tables["discrimination"].groupby("curve"):
        axes.plot(rows["sd"], rows["share"], marker="o", clip_on=False, **LINES[name])
    axes.set(xlabel="SD of the noise", ylabel="True form has the better R²", ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return page


def _averaging(tables: Tables) -> Figure:
    page = theme.figure(height=2.8)
    example, wins = page.subplots(1, 2)
    curve = tables["mean_curve"]
    example.plot(curve["time"], curve["mean"], **DOTS)
    for name, look in LINES.items():
        example.plot(curve["time"], curve[name], **look)
    example.set(xlabel="Trial", ylabel="Group mean", title="One group of exponential learners", xscale="log")
    for (level, rows), colour in zip(tables["averaging"].groupby("level"), (theme.INK, theme.GREEN), strict=True):
        wins.plot(rows["ratio"], rows["share"], "o-", color=colour, label=level.capitalize(), clip_on=False)
    wins.set(xlabel="Fastest possible rate ÷ slowest", ylabel="Power has the better R²", xscale="log", ylim=(0, 1))
    wins.set_title("How often the wrong form wins")
    wins.yaxis.set_major_formatter(PercentFormatter(1))
    return page


def _absolute_error(tables: Tables) -> Figure:
    groups = tables["error_curves"].query("time <= 30").groupby("sd")
    page, panels = theme.panels(len(groups), height=2.1, sharey=True)
    for axes, (sd, rows) in zip(panels, groups, strict=True):
        axes.plot(rows["time"], rows["signed"], color=theme.BLUE, label="Signed error: the true curve")
        axes.plot(rows["time"], rows["absolute"], "--", color=theme.RED, label="Absolute error")
        axes.set(xlabel="Trial", title=f"Noise SD {sd:g}")
    panels[0].set_ylabel("Expected error from the target")
    return page


def _false_alarms(tables: Tables) -> Figure:
    groups = tables["false_alarms"].groupby("noise", sort=False)
    page, panels = theme.panels(len(groups), height=2.8, sharex=True, sharey=True)
    truths = {"flat": "flat", "asymptotic": "exponential", "power": "power"}
    for axes, (noise, unordered) in zip(panels, groups, strict=True):
        rows = unordered.set_index("test").loc[list(TESTS)].reset_index()
        for version, shift, look in (("paper", -0.14, ("s", theme.RED)), ("calibrated", 0.14, ("o", theme.BLUE))):
            marks: dict = {"fmt": look[0], "color": look[1], "markersize": 3, "label": version.capitalize()}
            axes.errorbar(rows[version], rows.index + shift, xerr=2 * rows[f"{version}_se"], elinewidth=0.8, **marks)
        axes.axvline(tables["settings"]["nominal"].item(), color=theme.GREY, linewidth=0.6)
        axes.set_yticks(rows.index, [f"{TESTS[row.test]}, {truths[row.curve]}" for row in rows.itertuples()])
        axes.set(title=f"{noise.capitalize()} noise", xlabel="False alarms", ylim=(len(rows) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return page
