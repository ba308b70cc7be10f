"""The parameters that a model's settings call for, and what each is for."""

from dataclasses import dataclass
from typing import Literal

from asymreg.definitions import names
from asymreg.definitions.curves import CURVES, RESET, Curve
from asymreg.definitions.families import FAMILIES, FamilyParameter
from asymreg.definitions.priors import Prior


@dataclass(frozen=True)
class Role:
    of: str
    """The parameter of the family whose course it helps to describe."""
    part: Literal["level", "start", "basis", "jump", "session_shift", "warm_up", "warm_up_time"]
    link: str
    prior: Prior | None
    """The default, unless that scales with the data."""
    varies: bool = True
    unit: float = 1.0
    """The size of a large difference in it, unconstrained."""
    by_condition: bool = False

    @property
    def is_difference(self) -> bool:
        """Whether it is a difference between two values of its trajectory, and so is 0 by default."""
        return self.part in ("jump", "session_shift", "warm_up")

    @property
    def is_linear(self) -> bool:
        return self.part not in ("basis", "warm_up_time")


def roles_of(name: str, parameter: FamilyParameter, curve: Curve, resets: bool) -> dict[str, Role]:
    """The parameters of one trajectory, with those of its basis first."""
    roles = {}
    for own, each in (({"reset": RESET} if resets and curve.changes else {}) | dict(curve.parameters)).items():
        roles[names.prefix(name) + own] = Role(
            name, "basis", each.link, each.prior, each.varies, each.unit, each.by_condition
        )
    roles[names.asymptote(name)] = Role(name, "level", parameter.link, parameter.prior)
    return roles | ({names.start(name): Role(name, "start", parameter.link, parameter.prior)} if curve.changes else {})


def at_breaks(name: str, course: str) -> dict[str, Role]:
    """The parameters that phases, or sessions, add to a trajectory."""
    own = [Role(name, "jump", "identity", None)] * (course == "phases")
    if course == "sessions":
        own = [Role(name, "warm_up_time", "log", None, False)]
        own += [Role(name, "session_shift", "identity", None), Role(name, "warm_up", "identity", None)]
    return {names.prefix(name) + role.part: role for role in own}


def every_role() -> dict[str, Role]:
    """Of any family with any built-in curve."""
    return {
        key: role
        for curve in CURVES.values()
        for family in FAMILIES.values()
        for name, parameter in family.parameters.items()
        for key, role in (
            roles_of(name, parameter, curve, True) | at_breaks(name, "phases") | at_breaks(name, "sessions")
        ).items()
    }
