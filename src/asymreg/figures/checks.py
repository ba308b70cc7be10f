"""Checks of the fit and of the data: residuals, simulated studies, exclusions and accuracy."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from asymreg.definitions.families import LOCATION
from asymreg.figures import theme
from asymreg.figures.offset import short_ticks
from asymreg.figures.parts import DOTS, Study, band, dots
from asymreg.summaries import words


def residuals(study: Study) -> Figure | None:
    if study.tables["binned"]["residual"].isna().all():
        return None
    of = "log " * study.in_logs + study.outcome
    if study.lead != LOCATION:
        of = f"{words.scale(study.config.model)} {study.lead}"
    page, panels = study.by_condition(1.4, f"Residual, {of}")
    for axes, condition, colour in panels:
        own = study.along(study.rows("binned", condition=condition))
        axes.axhline(0, color=colour, linewidth=1)
        dots(axes, own["time"], own["residual"], own["residual"] - 2 * own["se"], own["residual"] + 2 * own["se"])
    return page


@short_ticks
def predictive(study: Study) -> Figure | None:
    shape, spread = study.tables["distribution"], study.tables["spread"]
    if shape.empty:
        return None
    page, axes = theme.panels(1 if spread.empty else 2, height=1.7)
    band(axes[0], shape, theme.BLUE, "value")
    axes[0].plot(shape["value"], shape["observed"], **DOTS)
    axes[0].set(xlabel=study.outcome, ylabel="Share of trials", xscale="log" if study.in_logs else "linear")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    if len(spread):
        band(axes[1], spread, theme.BLUE)
        axes[1].plot(spread["time"], spread["observed"], **DOTS)
        axes[1].set(xlabel=study.time, ylabel=f"Residual SD,\n{'log ' * study.in_logs}{study.outcome}", ylim=(0, None))
    return page


def exclusions(study: Study) -> Figure | None:
    table = study.tables["over_time"]
    if table.empty:
        return None
    page, axes = theme.panels(table["kind"].nunique(), height=1.7, sharex=True)
    page.set_figwidth(theme.WIDTH if len(axes) > 1 else 5)
    for panel, (kind, own) in zip(axes, table.groupby("kind", sort=False), strict=True):
        shades, labels = iter(theme.PALETTE), []
        for reason, line in own.groupby("reason", sort=False):
            colour = next(shades) if reason else theme.INK
            panel.plot(line["time"], line["share"], "-o", color=colour, markersize=2.5, linewidth=0.9)
            labels.append(theme.wrap(reason or "any reason", 40, 1))
        panel.set(xlabel=study.time, ylabel="Trials excluded" if kind == "excluded" else "Trials correct")
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        if kind == "excluded":
            panel.set_ylim(0, max(own["share"].max(), 0.01) * (1.1 + 0.13 * len(labels)))
            panel.set_yticks([tick for tick in panel.get_yticks() if tick <= min(panel.get_ylim()[1], 1)])
            panel.legend(panel.get_lines(), labels, loc="upper right", borderaxespad=0, labelspacing=0.2)
    return page
