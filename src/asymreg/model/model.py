"""A specification with its trials."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from asymreg.config.model import Model as Settings
from asymreg.definitions import names
from asymreg.definitions.curves import Curve
from asymreg.definitions.families import FAMILIES, Family
from asymreg.definitions.priors import Prior
from asymreg.model.phases import previous_of, with_history
from asymreg.model.series import as_modelled, series_of
from asymreg.model.specification import Parameter, Specification
from asymreg.model.specify import specify
from asymreg.trials import COVARIATE, FACTOR


@dataclass(frozen=True)
class Model:
    """Make one with `build`. A series is a set of rows that share every parameter."""

    spec: Specification
    settings: Settings
    """What was asked for, with t_s and every prior filled in."""
    rows: pd.DataFrame
    """The kept trials, as in `Trials`. Its index is each row's place in `Trials.table`, if that was the source."""
    row_series: np.ndarray
    series: pd.DataFrame
    """Codes for `condition`, `participant` and any other grouping with effects; `elapsed`; standardised covariates.

    With sessions, `part` is the session's code and `elapsed` the time when it opened. For phases, see `phases`.
    """

    @classmethod
    def of(cls, spec: Specification, settings: Settings, rows: pd.DataFrame) -> Self:
        """The rows' categories must be the specification's."""
        covariates = {name: scale for name, scale in spec.scaling.items() if name not in spec.trial_covariates}
        groupings = {name: each.column for name, each in spec.groupings.items() if name not in spec.trial_groupings}
        resets = any("elapsed" in basis.names for each in spec.trajectories.values() for basis in each.bases)
        course = "phases" if spec.histories else "sessions" if spec.sessions else "blocks" if resets else "unbroken"
        row_series, series = series_of(rows, groupings, covariates, course)
        return cls(
            spec, settings, rows, row_series, with_history(series, spec.conditions) if spec.histories else series
        )

    @property
    def family(self) -> Family:
        return FAMILIES[self.spec.family]

    @property
    def lead(self) -> str:
        """The parameter of the family that owns the plain quantities."""
        return self.spec.changing[0]

    @property
    def curve(self) -> Curve:
        """That parameter's."""
        return self.settings.definition(self.settings.curve)

    @property
    def parameters(self) -> dict[str, Parameter]:
        return self.spec.parameters

    @property
    def priors(self) -> dict[str, Prior]:
        return self.spec.priors

    @property
    def t_s(self) -> float:
        return self.spec.constants["t_s"]

    @property
    def autoregressive(self) -> bool:
        return self.spec.errors == "ar1"

    @property
    def fluctuates(self) -> bool:
        return self.spec.errors == "fluctuating"

    @property
    def integrates(self) -> bool:
        """Whether there is a fluctuation that is integrated out."""
        return self.fluctuates and not self.spec.stretches

    @cached_property
    def previous(self) -> np.ndarray:
        """With phases, the series that each one follows, or -1."""
        return previous_of(self.series, self.spec.conditions)

    @cached_property
    def duration(self) -> np.ndarray:
        """With phases, how long each series' curve ran before the next began. A flat one's stays at time 0."""
        duration, follows = np.zeros(len(self.series)), self.previous >= 0
        duration[self.previous[follows]] = self.series["lasted:1"][follows] if follows.any() else ()
        return duration * ~self.series["condition"].isin(self.spec.flat).to_numpy()

    @property
    def resets(self) -> bool:
        """Whether blocks restart only part of the curve."""
        return names.prefix(self.lead) + "reset" in self.parameters

    @property
    def estimates_start(self) -> bool:
        return names.start(self.lead) in self.parameters

    @property
    def participants(self) -> list[str]:
        return list(self.spec.groupings[names.PARTICIPANT].levels)

    @property
    def items(self) -> list[str]:
        return list(self.spec.groupings[names.ITEM].levels) if names.ITEM in self.spec.groupings else []

    def levels(self, grouping: str) -> int:
        return len(self.spec.groupings[grouping].levels)

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """The factors' levels, indexed by the conditions' names."""
        index = pd.Index(list(self.spec.conditions), dtype="str", name="condition")
        return pd.DataFrame(list(self.spec.conditions.values()), index, dtype="str").add_prefix(FACTOR)

    @cached_property
    def population_designs(self) -> dict[str, np.ndarray]:
        """For each parameter, [series, coefficient]."""
        return {name: each.population.matrix(self.series) for name, each in self.parameters.items()}

    @cached_property
    def effect_designs(self) -> dict[str, np.ndarray]:
        """For each set of effects, [series, effect]."""
        return {each.name: each.design.matrix(self.series) for each in self.spec.effects}

    @cached_property
    def columns(self) -> dict[str, np.ndarray]:
        """The rows as arrays, with each grouping's codes. `earlier` is the row before in the same trial, or -1.

        `curve time` is 0 in a flat phase.
        """
        rows, spec, count = self.rows, self.spec, len(self.rows)
        follows = rows["trial"].diff().eq(0).to_numpy() if self.autoregressive else np.zeros(count, bool)
        standard = [
            (rows[COVARIATE + name] - spec.scaling[name][0]) / spec.scaling[name][1] for name in spec.trial_covariates
        ]
        return {f"{name} codes": rows[each.column].cat.codes.to_numpy(int) for name, each in spec.groupings.items()} | {
            "time": rows["time"].to_numpy(float),
            "curve time": rows["time"].to_numpy(float) * ~np.isin(rows["condition"].cat.codes, spec.flat),
            "y": rows["y"].to_numpy(float),
            "attempts": rows["out_of"].to_numpy(float) if "out_of" in rows else np.ones(count),
            "censored": rows["censored"].to_numpy(bool) if "censored" in rows else np.zeros(count, bool),
            "covariates": np.array(standard, float).reshape(-1, count).T,
            "earlier": np.where(follows, np.arange(count) - 1, -1),
        }

    @cached_property
    def own_series(self) -> pd.DataFrame:
        """One series for each participant in each of their conditions. A grouping that varies within it has code -1."""
        grouped = self.series.groupby([names.PARTICIPANT, "condition"], as_index=False)
        table, least, most = grouped.mean(), grouped.min(), grouped.max()
        others = [name for name in self.spec.groupings if name in table and name != names.PARTICIPANT]
        table = table.assign(part=0, elapsed=0.0) if self.spec.sessions else table
        return table.assign(**{name: least[name].where(least[name] == most[name], -1) for name in others})

    def only(self, chosen: np.ndarray) -> Self:
        """The same parameters and priors, with these rows alone as data."""
        return replace(self, rows=self.rows[chosen], row_series=self.row_series[chosen])


def build(rows: pd.DataFrame, settings: Settings) -> Model:
    """The model of these kept trials. `settings` has one curve; what it leaves open is scaled to the rows."""
    rows = as_modelled(rows)
    spec = specify(rows, settings)
    filled = {key: str(prior) for key, prior in spec.priors.items()}
    return Model.of(spec, settings.model_copy(update={"t_s": spec.constants["t_s"], "priors": filled}), rows)
