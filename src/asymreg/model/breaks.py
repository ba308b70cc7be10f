"""Where each parameter applies, in a study that has phases or sessions."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from asymreg.config.model import Model as Settings
from asymreg.config.roles import Role
from asymreg.errors import DataError
from asymreg.model import phases
from asymreg.model.defaults import rough_outcome
from asymreg.model.design import Design
from asymreg.model.specification import History


@dataclass(frozen=True)
class Breaks:
    """The last three are as in `Specification`."""

    series: pd.DataFrame
    histories: tuple[History, ...] = ()
    flat: tuple[int, ...] = ()
    sessions: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(
        cls, rows: pd.DataFrame, settings: Settings, series: pd.DataFrame, conditions: dict[str, dict[str, str]]
    ) -> Self:
        if settings.course == "sessions":
            if rows["session"].nunique() < 2:
                raise DataError("The kept trials are all of one session. Leave out session.")
            opened = series.groupby("part")["elapsed"].median().cummax()
            return cls(series, sessions=dict(zip(rows["session"].cat.categories, map(float, opened), strict=True)))
        if settings.course != "phases":
            return cls(series)
        series = phases.with_history(series, conditions)
        if not series["part"].any():
            raise DataError("No participant has one phase after another in the kept trials. Leave out phase.")
        flat = phases.flat_phases(rows, rough_outcome(rows, settings), settings.flat)
        codes = [code for code, levels in enumerate(conditions.values()) if next(iter(levels.values())) in flat]
        return cls(series, phases.typical_histories(series), tuple(codes))

    def confined(self, design: Design, role: Role, settings: Settings) -> Design:
        """The first session has no shift and no warm-up. A flat phase has only a start."""
        everywhere = np.ones(len(design.by_condition), bool)
        if self.sessions and role.is_difference:
            later = {
                f"session {name}": row for name, row in zip(self.sessions, np.eye(len(self.sessions)), strict=True)
            }
            later.pop(next(iter(later)))
            parts = later if role.part == "session_shift" else {"": np.sum(list(later.values()), axis=0)}
            return design.confined(parts, everywhere, self.series)
        if not (self.histories and settings.definition(settings.followed.get(role.of, "stationary")).changes):
            return design
        if role.part in ("start", "jump"):
            return design.confined({"": np.eye(2)[int(role.part == "jump")]}, everywhere, self.series)
        return design.confined({"": np.ones(2)}, ~np.isin(np.arange(len(everywhere)), self.flat), self.series)
