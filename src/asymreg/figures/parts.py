"""Pieces that the figures of an analysis share."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from asymreg.config.analysis import Analysis
from asymreg.definitions.families import LOCATION
from asymreg.figures import theme
from asymreg.summaries import words
from asymreg.tables import Tables

MOST_CONDITIONS = 30
DOTS: dict[str, Any] = {"marker": "o", "linestyle": "", "markersize": 2.6, "color": theme.INK, "markeredgewidth": 0}


@dataclass(frozen=True)
class Study:
    """An analysis, as its figures see it."""

    tables: Tables
    config: Analysis

    @property
    def outcome(self) -> str:
        return theme.wrap(words.outcome(self.config), 32, 1)

    @property
    def lead(self) -> str:
        """The parameter of the family that the curves are of."""
        return self.config.model.changing[0]

    @property
    def counts(self) -> bool:
        return bool(self.tables["about"]["counts"].iloc[0])

    @property
    def observed(self) -> str:
        """The parameter that the dots are readings of. Any but the location needs a sound fit."""
        return self.lead if self.counts and not self.prior_only else LOCATION

    def label(self, parameter: str) -> str:
        return self.outcome if parameter == LOCATION else theme.wrap(words.label(self.config, parameter), 32)

    def is_logged(self, parameter: str) -> bool:
        return words.scale(self.config.model, parameter) == "log"

    @property
    def time(self) -> str:
        return theme.wrap(words.time(self.config), 40, 1)

    @property
    def in_logs(self) -> bool:
        return self.is_logged(LOCATION)

    @property
    def prior_only(self) -> bool:
        return self.config.models[self.config.lead].prior_only

    @property
    def colours(self) -> dict[str, str]:
        """The conditions to draw, in order, each with its colour."""
        names = list(self.tables["conditions"]["condition"][:MOST_CONDITIONS])
        tracks = self.tracks[names]
        return dict(tracks.map(dict(zip(tracks.unique(), theme.colours(tracks.nunique()), strict=True))))

    def name(self, condition: str, width: int = 26, lines: int = 2) -> str:
        return theme.wrap(words.condition(self.config, condition), width, lines)

    def axis(self, quantity: str) -> str:
        unit = self.config.data.time or "trials" if quantity == "half_life" else words.label(self.config)
        return theme.wrap(f"{words.QUANTITIES[quantity]}, {unit}", 32)

    def rows(self, table: str, **equal: object) -> pd.DataFrame:
        frame = self.tables[table]
        for column, value in equal.items():
            frame = frame[frame[column] == value] if len(frame) else frame
        return frame

    def described(self, frame: pd.DataFrame, quantity: str) -> pd.DataFrame:
        """The rows of drawn conditions whose verdict leaves this quantity a meaning."""
        names = self.colours.keys() - set(words.without(self.tables["verdicts"], quantity))
        return frame[frame["condition"].isin(names)] if len(frame) else frame

    def by_condition(self, height: float, y_label: str) -> tuple[Figure, Iterator[tuple[Axes, str, str]]]:
        """A figure against time, and each condition's panel, name and colour."""
        if len(self.tables["breaks"]):
            return self._by_track(height, y_label)
        count = len(self.colours)
        columns = count if count <= 4 else 3 if count in (5, 6, 9) else 4 if count <= 16 else 5
        page, axes = theme.panels(count, columns, height * (1 if count <= 4 else 0.7), sharex=True, sharey=True)
        if count == 1:
            page.set_figwidth(5)
        for panel, name in zip(axes, self.colours, strict=True):
            panel.set_title(self.name(name, 100 // max(columns, 2)) if self.config.data.factors else "")
            panel.xaxis.set_major_locator(MaxNLocator(4 if columns > 2 else 6, steps=[1, 2, 5, 10]))
        page.supxlabel(self.time)
        page.supylabel(y_label)
        return page, zip(axes, self.colours, self.colours.values(), strict=True)

    def _by_track(self, height: float, y_label: str) -> tuple[Figure, Iterator[tuple[Axes, str, str]]]:
        """A wide panel for each series of phases, or for each condition's sessions."""
        tracks = {name: self.tracks[name] for name in self.colours}
        names = list(dict.fromkeys(tracks.values()))
        page, axes = theme.panels(
            len(names), 1 + (len(names) > 4), height * (1.2 if len(names) == 1 else 0.7), sharex=True, sharey=True
        )
        page.set_figwidth(theme.WIDTH)
        for place, (panel, name) in enumerate(zip(axes, names, strict=True)):
            self.mark_breaks(panel, named=place == 0)
            if self.config.data.by:
                label = theme.wrap(words.condition(self.config, name, within_phase=True), 20, 2)
                panel.text(1.01, 0.5, label, transform=panel.transAxes, rotation=270, va="center")
        page.supxlabel(self.time)
        page.supylabel(y_label)
        return page, ((axes[names.index(track)], name, self.colours[name]) for name, track in tracks.items())

    @property
    def tracks(self) -> pd.Series:
        """Each condition's name without its phase."""
        return words.without_phase(self.tables["conditions"])

    def mark_breaks(self, axes: Axes, named: bool = False) -> None:
        table = self.tables["breaks"]
        for opens in table["opens"][1:]:
            axes.axvline(opens, color=theme.GREY, linewidth=0.5, linestyle=":")
        for row in table.to_dict("records") if named else ():
            label = theme.wrap(words.level_of(str(self.config.data.run), row["name"]), 18, 1)
            is_narrow = (row["closes"] - row["opens"]) / table["closes"].max() < len(label) / 90
            place = (row["opens"] + row["closes"]) / 2, 1.03
            slant: dict[str, Any] = (
                {"rotation": 50, "ha": "left", "rotation_mode": "anchor"} if is_narrow else {"ha": "center"}
            )
            axes.text(*place, label, transform=axes.get_xaxis_transform(), size=7, **slant)

    def along(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With `time` on the study's own axis."""
        if "phase" not in self.tables["conditions"] or frame.empty:
            return frame
        phases = self.tables["conditions"].set_index("condition")["phase"]
        opens = frame["condition"].map(phases).map(self.tables["breaks"].set_index("name")["opens"])
        return frame.assign(time=frame["time"] + opens)

    def pieces(self, frame: pd.DataFrame) -> list[pd.DataFrame]:
        """One condition's line on that axis, in a piece for each session."""
        opens = self.tables["breaks"]["opens"][1:] if self.config.data.session else []
        return [own for _, own in self.along(frame).groupby(np.searchsorted(opens, frame["time"], "right"))]

    def key(self, page: Figure, extra: dict[str, Artist] | None = None, below: float | None = None) -> None:
        """A legend of the conditions."""
        lines: dict[str, Artist] = {}
        if 1 < self.tracks[list(self.colours)].nunique() <= len(theme.PALETTE):
            lines = {self.tracks[name]: Line2D([], [], color=colour) for name, colour in self.colours.items()}
        entries = [(theme.wrap(words.condition(self.config, name, True), 30, 1), line) for name, line in lines.items()]
        legend(page, entries + list((extra or {}).items()), below)


def legend(page: Figure, entries: list[tuple[str, Artist]], below: float | None = None) -> None:
    """Above the panels; in a figure that is laid out by hand, this share of its height `below` the top."""
    if entries:
        fitting = max(115 // (max(len(label) for label, _ in entries) + 6), 1)
        columns = math.ceil(len(entries) / math.ceil(len(entries) / fitting))
        place: dict[str, Any] = {"loc": "outside upper center"}
        if below is not None:
            place = {"loc": "upper center", "bbox_to_anchor": (0.5, 1 - below), "borderaxespad": 0}
        page.legend([handle for _, handle in entries], [label for label, _ in entries], ncols=columns, **place)


def band(axes: Axes, rows: pd.DataFrame, colour: str, x: str = "time") -> None:
    """A median in its two bands."""
    for mass, alpha in ((97, 0.18), (53, 0.3)):
        axes.fill_between(rows[x], rows[f"low_{mass}"], rows[f"high_{mass}"], color=colour, alpha=alpha, linewidth=0)
    axes.plot(rows[x], rows["median"], color=colour)


def dots(axes: Axes, x: pd.Series, y: pd.Series, low: pd.Series, high: pd.Series) -> None:
    axes.vlines(x, low, high, color=theme.GREY, linewidth=0.6)
    axes.plot(x, y, **DOTS)
