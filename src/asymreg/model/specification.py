"""A model, resolved: everything that gives its draws their meaning. It holds no trial, and is stored whole with a fit.

    link(a parameter of the family) = sum over its components of coefficient x basis(clocks; the basis's parameters)

Names of parameters stand for their unconstrained values throughout.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from asymreg.definitions import names
from asymreg.definitions.curves import CLOCKS
from asymreg.definitions.expressions import Expression, parse
from asymreg.definitions.families import LOCATION
from asymreg.definitions.priors import Prior
from asymreg.model.design import Design

History = tuple[tuple[int, float], ...]
"""Earlier phases, the latest first: each one's condition, and how long it ran."""


@dataclass(frozen=True)
class Grouping:
    """Participants, items, labs and the like."""

    column: str
    """Of the table of trials."""
    levels: tuple[str, ...]


@dataclass(frozen=True)
class Effects:
    """How the levels of one grouping differ in one parameter. Each level's effects are multivariate normal."""

    name: str
    """The parameter's for participants, as in `a`, and else with the grouping's, as in `a_lab`. `a_shared` is a part
    that a participant's conditions share, and `a` is then their departures from it. Its SDs have the prior `sd_NAME`,
    and its draws are `NAME_sd`, `NAME_correlation` and `NAME_effect`."""
    grouping: str
    design: Design
    moves: tuple[str, ...]
    """The parameter and, with carry-over, the start of its curve too."""

    @property
    def size(self) -> int:
        return len(self.design.labels)

    @property
    def is_shared(self) -> bool:
        return self.name == f"{self.moves[0]}_{names.SHARED}"

    @property
    def overall(self) -> np.ndarray:
        """Each effect's weight in a level's mean over conditions."""
        return self.design.by_condition.mean(0) * ~self.design.is_slope


@dataclass(frozen=True)
class Parameter:
    """In each series, its unconstrained value is its design's row times its coefficients, plus its effects."""

    name: str
    link: str
    population: Design
    coefficient_priors: tuple[Prior, ...]
    slope_prior: str
    """The key of the prior on its covariates' coefficients."""
    effects: tuple[Effects, ...]
    """Participants come last."""

    @property
    def by_participant(self) -> Effects | None:
        return next((each for each in self.effects if each.name == self.name), None)

    @property
    def shared(self) -> Effects | None:
        return next((each for each in self.effects if each.is_shared), None)


@dataclass(frozen=True)
class Component:
    coefficient: dict[str, float]
    """A weighted sum of parameters or constants, such as b - a."""
    basis: str = "1.0"
    """An expression of the clocks, constants and its own parameters."""


@dataclass(frozen=True)
class Trajectory:
    """One parameter of the family over time. Its first component is its level, whose basis is 1."""

    components: tuple[Component, ...]
    curve: str | None = None
    """The name of the curve that it follows, if any."""

    @property
    def linear(self) -> tuple[str, ...]:
        """The names in its coefficients."""
        return tuple(dict.fromkeys(name for component in self.components for name in component.coefficient))

    @cached_property
    def bases(self) -> tuple[Expression, ...]:
        """Of all components but the level."""
        return tuple(parse(component.basis) for component in self.components[1:])


@dataclass(frozen=True)
class Specification:
    family: str
    errors: Literal["independent", "ar1", "fluctuating"]
    trajectories: dict[str, Trajectory]
    """For each parameter of the family, and for each of the errors."""
    changing: tuple[str, ...]
    """Those that follow a curve. The first owns the plain quantities."""
    parameters: dict[str, Parameter]
    groupings: dict[str, Grouping]
    conditions: dict[str, dict[str, str]]
    """Each condition's level of each factor."""
    scaling: dict[str, tuple[float, float]]
    """Each covariate's mean and SD."""
    trial_covariates: tuple[str, ...]
    """Those that no formula names. They shift mu, by the draws `slope`."""
    trial_groupings: tuple[str, ...]
    """Those that no formula names, such as items. They shift mu too, by the draws `NAME_effect`."""
    constants: dict[str, float]
    """`t_s`, the last time `t_end`, the least outcome `least`, `chance`, any fixed start, and any `stretch`: the time
    for which a participant's fluctuation stays the same."""
    priors: dict[str, Prior]
    correlated: tuple[str, ...] = ()
    """The participants' effects whose means over conditions are correlated, by the draws `participant_correlation`."""
    stretches: tuple[int, int] | None = None
    """If the fluctuation is sampled, as `slow_effect`, and not integrated out: its first stretch, and their number."""
    histories: tuple[History, ...] = ()
    """With phases, what typically came before each condition."""
    flat: tuple[int, ...] = ()
    """The conditions whose phase stays at its start."""
    sessions: dict[str, float] = field(default_factory=dict)
    """Each session, and the time at which it typically opened."""

    @cached_property
    def effects(self) -> tuple[Effects, ...]:
        return tuple(each for parameter in self.parameters.values() for each in parameter.effects)

    @property
    def linked(self) -> tuple[Effects, ...]:
        """Those that `correlated` names."""
        return tuple(each for each in self.effects if each.name in self.correlated)

    @cached_property
    def curved(self) -> tuple[str, ...]:
        """The trajectories that are worked out time by time: the location's, and any other with a basis."""
        return tuple(name for name, each in self.trajectories.items() if name == LOCATION or each.bases)

    @property
    def most_components(self) -> int:
        return max(len(each.components) for each in self.trajectories.values())

    @cached_property
    def hoisted(self) -> tuple[dict[str, tuple[Expression, ...]], dict[str, Expression]]:
        """Each trajectory's bases, with names in place of their parts that are constant in time; and those parts."""
        split = {name: [basis.hoisted(CLOCKS) for basis in each.bases] for name, each in self.trajectories.items()}
        parts = {key: part for found in split.values() for _, own in found for key, part in own.items()}
        return {name: tuple(basis for basis, _ in found) for name, found in split.items()}, parts

    @property
    def chained(self) -> list[str]:
        """The trajectories in which each phase starts from the end of the last."""
        return [name for name, each in self.trajectories.items() if names.carried(name) in each.linear]

    def linear(self, trajectory: str) -> list[str]:
        """The parameters in which a trajectory is linear."""
        return [name for name in self.trajectories[trajectory].linear if name in self.parameters]

    def carries(self, name: str) -> bool:
        """Whether effects on this parameter also move the start of its curve."""
        return any(len(each.moves) > 1 for each in self.parameters[name].effects)
