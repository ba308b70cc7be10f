"""Figures 3 and 4, and the intervals with independent and with AR(1) errors."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from asymreg.figures import theme
from asymreg.inference.fit import Fit
from asymreg.paper.figures import panels
from asymreg.trials import FACTOR

MUSCLES = {"CS": theme.BLUE, "ZM": theme.RED}
KEY = {"Corrugator (CS)": theme.BLUE, "Zygomaticus (ZM)": theme.RED}
OUTCOME, TIME = "Log ratio to baseline", "Time from onset (s)"


def figure_3(rows: pd.DataFrame) -> Figure:
    emotions = rows.groupby(FACTOR + "emotion", observed=True)
    page, axes = theme.panels(len(emotions), height=2.1, sharey=True)
    for panel, (emotion, shown) in zip(axes, emotions, strict=True):
        panel.axhline(0, color=theme.LIGHT, linewidth=0.8)
        for muscle, own in shown.groupby(FACTOR + "muscle", observed=True):
            colour, means = MUSCLES[str(muscle)], panels.bin_means(own, np.ceil(own["time"]))
            ends = np.array([0, np.ceil(own["time"].max())])
            panel.plot(means["time"], means["y"], "o-", color=colour, linewidth=1)
            panel.plot(ends, np.polyval(np.polyfit(own["time"], own["y"], 1), ends), "--", color=colour, linewidth=1)
        panel.set(title=str(emotion).capitalize(), xlabel=TIME)
    axes[0].set_ylabel(OUTCOME)
    kinds = [Line2D([], [], color=theme.GREY, marker="o", linewidth=1, label="Mean of a 1 s bin")]
    kinds.append(Line2D([], [], color=theme.GREY, linestyle="--", linewidth=1, label="Straight line"))
    panels.letter(axes)
    panels.key(page, KEY, kinds)
    return page


def figure_4(fit: Fit) -> Figure:
    emotions, muscles, rows = panels.levels(fit, "emotion"), panels.levels(fit, "muscle"), fit.model.rows
    page = theme.figure(height=1.8 * emotions.nunique() + 0.6)
    grid = page.subplots(emotions.nunique(), 3, squeeze=False, width_ratios=[1, 1, 1.5])
    times = np.linspace(0, rows["time"].max(), 60)
    curves = panels.mean_curves(fit, times)
    for (a, r, course), emotion in zip(grid, emotions.unique(), strict=True):
        colours = {str(name): MUSCLES[muscle] for name, muscle in muscles[emotions == emotion].items()}
        panels.posteriors(a, fit, "a", colours, "Asymptote a (log ratio)")
        panels.posteriors(r, fit, "r", colours, panels.RATE)
        course.axhline(0, color=theme.LIGHT, linewidth=0.8)
        for name, colour in colours.items():
            panels.ribbon(course, times, curves[name], colour)
            means = rows[rows["condition"] == name].groupby("time")["y"].mean()
            course.plot(means.index, means, "o", color=colour, markersize=2.5)
        course.set(xlabel=TIME, ylabel=OUTCOME)
        a.set_ylabel("Posterior density")
        for panel in (a, r, course):
            panel.set_title(emotion.capitalize())
    for column in grid.T:
        limits = np.array([panel.get_xlim() for panel in column])
        for panel in column:
            panel.set_xlim(limits.min(), limits.max())
    for course in grid[1:, 2]:
        course.sharey(grid[0, 2])
    grid[0, 2].autoscale(axis="y")
    panels.letter(grid.flat)
    panels.key(page, KEY, panels.PRIOR_KEY)
    return page


def errors(independent: pd.DataFrame, autoregressive: pd.DataFrame) -> Figure:
    page, axes = theme.panels(2, height=2.1)
    models = {"Independent errors, one σ": theme.GREY, "AR(1) errors, a σ for each participant and muscle": theme.GREEN}
    for table, colour, shift in zip((independent, autoregressive), models.values(), (-0.12, 0.12), strict=True):
        for panel, quantity in zip(axes, ("a", "r"), strict=True):
            own = table[table["quantity"] == quantity]
            panels.whiskers(panel, np.arange(len(own)) + shift, own, colour)
            panel.set_xticks(range(len(own)), own["condition"].str.replace(":", "\n").str.replace(" to ", " to\n"))
            panel.set_xlim(-0.5, len(own) - 0.5)
    axes[0].axhline(0, color=theme.LIGHT, linewidth=0.8, zorder=0)
    axes[0].set_ylabel("Asymptote a (log ratio)")
    axes[1].set_ylabel(panels.RATE)
    panels.letter(axes)
    panels.key(page, models)
    return page
