"""Oculomotor capture, one participant at a time."""

import pandas as pd
from matplotlib.figure import Figure

from asymreg.figures import theme
from asymreg.limits import evenly
from asymreg.paper.figures import panels

MOST_SHOWN, BINS = 12, 8


def layout(rows: pd.DataFrame, curves: pd.DataFrame, origin: float) -> Figure:
    """Everyone or, if they are many, some who are evenly spaced from the least accurate to the most."""
    if curves.empty:
        page = theme.figure(height=1.2)
        page.text(0.02, 0.5, "No participant could be fitted alone.")
        return page
    ranked = rows[rows["participant"].isin(curves["participant"])].groupby("participant", observed=True)["y"].mean()
    shown = ranked.sort_values().index[evenly(len(ranked), MOST_SHOWN)]
    page, axes = theme.panels(len(shown), height=1.3, sharex=True, sharey=True)
    for panel, participant in zip(axes, shown, strict=True):
        own, curve = rows[rows["participant"] == participant], curves[curves["participant"] == participant]
        latency = 1000 * (curve["time"] + origin)
        for mass in (97, 53):
            low, high = curve[f"low_{mass}"], curve[f"high_{mass}"]
            panel.fill_between(latency, low, high, color=theme.BLUE, alpha=0.2, linewidth=0)
        panel.plot(latency, curve["median"], color=theme.BLUE, linewidth=1)
        means = panels.bin_means(own, pd.qcut(own["time"], BINS, duplicates="drop"))
        panel.plot(1000 * (means["time"] + origin), means["y"], "o", color=theme.INK, markersize=2.5)
        panel.set(title=theme.wrap(f"Participant {participant}", 24, 1), ylim=(-0.03, 1.03), yticks=[0, 0.5, 1])
    page.supxlabel("Saccade latency (ms)")
    page.supylabel("Probability of landing on the target")
    return page
