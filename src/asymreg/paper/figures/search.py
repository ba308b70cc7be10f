"""Figure 8."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from asymreg.figures import theme
from asymreg.inference.fit import Fit
from asymreg.paper.figures import panels

COLOURS = {"long first": theme.BLUE, "long after long": theme.RED, "long after short": theme.GREEN}
TRIALS_IN_A_BIN = 8


def figure_8(fit: Fit) -> Figure:
    """Without a factor of experience, every trial is in a first block."""
    page, rows = theme.figure(height=4.6), fit.model.rows
    top, bottom = page.subfigures(2, height_ratios=[1, 1.35], squeeze=False).flat
    densities, (course, ratio) = top.subplots(1, 3), bottom.subplots(1, 2)
    targets = panels.levels(fit, "target")
    absent = {name: name.rpartition(":")[0] or "long first" for name in targets.index[targets == "absent"]}
    colours = {name: COLOURS[experience] for name, experience in absent.items()}
    labels = {"a": "Asymptote a (log s)", "b": "Start b (log s)", "r": panels.RATE}
    for panel, (name, label) in zip(densities, labels.items(), strict=True):
        panels.posteriors(panel, fit, name, colours, label)
        panel.set_title("Target absent")
    densities[0].set_ylabel("Posterior density")

    length = rows["time"].max()
    times = np.linspace(1, length, 60)
    curves = panels.mean_curves(fit, times)
    for name, experience in absent.items():
        before, own = 0 if experience == "long first" else length, rows[rows["condition"] == name]
        panels.ribbon(course, before + times, curves[name], colours[name])
        means: pd.DataFrame = panels.bin_means(own, (own["time"] - 1) // TRIALS_IN_A_BIN)
        course.plot(before + means["time"], means["y"], "o", color=colours[name], markersize=2.2)
        panels.ribbon(ratio, before + times, curves[name] / curves[name.replace("absent", "present")], colours[name])
    ratio.axhline(2, color=theme.INK, linestyle="--", linewidth=0.8)
    course.set(xlabel="Trial", ylabel="Mean response time (s)", title="Target absent")
    ratio.set(xlabel="Trial", ylabel="Ratio of mean response times", title="Target absent : target present")
    if len(absent) > 1:
        for panel in (course, ratio):
            panel.axvline(length + 0.5, color=theme.LIGHT, linewidth=0.8, zorder=0)
            panel.set_xticks([1, *np.round(length * np.array([0.5, 1, 1.5, 2]))])
    panels.letter([*densities, course, ratio])
    shown = {name.capitalize(): colour for name, colour in COLOURS.items() if name in absent.values()}
    panels.key(page, shown if len(shown) > 1 else {}, panels.PRIOR_KEY)
    return page
