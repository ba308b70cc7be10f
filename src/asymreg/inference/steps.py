"""The order in which stan/coordinates/steps.stan builds the parameters, and the way back from its output to draws."""

from typing import NamedTuple

import numpy as np

from asymreg.definitions.names import PARTICIPANT
from asymreg.model.draws import LINKS, Draws
from asymreg.model.fluctuation import SLOW
from asymreg.model.model import Model
from asymreg.model.specification import Effects, Parameter, Specification


class Step(NamedTuple):
    """Adds a parameter's coefficients or, with `effects`, one set of those."""

    parameter: Parameter
    effects: Effects | None
    curve: str | None
    """The trajectory that is linear in the parameter, if that is worked out time by time."""

    @property
    def coefficients(self) -> int:
        return 0 if self.effects else len(self.parameter.population.labels)

    @property
    def size(self) -> int:
        """Effects for each level."""
        return self.effects.size if self.effects else 0

    @property
    def moves(self) -> tuple[str, ...]:
        return self.effects.moves if self.effects else (self.parameter.name,)


def theta_of(spec: Specification) -> list[str]:
    """The parameters in which no curve is linear: the family's constant ones, and then those of the bases."""
    constant = [name for each in spec.trajectories if each not in spec.curved for name in spec.linear(each)]
    linear = {name for each in spec.trajectories for name in spec.linear(each)}
    return constant + [name for name in spec.parameters if name not in linear]


def steps_of(spec: Specification) -> list[Step]:
    """Theta comes before the curves. In a curve, all coefficients come first, and participants' effects last."""
    steps = [
        Step(spec.parameters[name], effects, None)
        for name in theta_of(spec)
        for effects in (None, *spec.parameters[name].effects)
    ]
    for curve in spec.curved:
        names = sorted(spec.linear(curve), key=lambda name: name.endswith(("session_shift", "warm_up")))
        linear = [spec.parameters[name] for name in names]
        varying = [Step(parameter, effects, curve) for parameter in linear for effects in parameter.effects]
        steps += [Step(parameter, None, curve) for parameter in linear]
        steps += sorted(varying, key=lambda step: _turn(spec, step.effects))
    return steps


def _turn(spec: Specification, effects: Effects | None) -> int:
    """Linked effects must keep their order."""
    if not (effects and effects.grouping == PARTICIPANT):
        return 0
    return 1 if effects.is_shared or effects.name in spec.correlated else 2


def draws_from(model: Model, output: dict[str, np.ndarray], precision: type = np.float32) -> Draws:
    """Name the parts of Stan's flat variables, each of which is [draw, element]. `precision` is the effects'."""
    left, count, draws = dict(output), len(output["coefficient"]), {}

    def take(variable: str, *shape: int) -> np.ndarray:
        taken, left[variable] = np.split(left[variable], [int(np.prod(shape))], axis=1)
        return taken.reshape(count, *shape)

    for step in steps_of(model.spec):
        if (effects := step.effects) is None:
            draws[f"{step.parameter.name}_coefficient"] = take("coefficient", step.coefficients)
            continue
        transposed_root = take("correlation_root", step.size, step.size)
        draws[f"{effects.name}_sd"] = np.exp(take("log_sd", step.size))
        draws[f"{effects.name}_correlation"] = transposed_root.swapaxes(1, 2) @ transposed_root
        by_effect = take("effect", step.size, model.levels(effects.grouping))
        draws[f"{effects.name}_effect"] = by_effect.swapaxes(1, 2).astype(precision, order="C")
    if order := len(model.spec.linked):
        transposed_root = take("correlation_root", order, order)
        draws[LINKS] = transposed_root.swapaxes(1, 2) @ transposed_root
    if model.spec.stretches:
        by_stretch = take(SLOW, model.spec.stretches[1], len(model.participants))
        draws[SLOW] = by_stretch.swapaxes(1, 2).astype(precision, order="C")
    if model.spec.trial_covariates:
        draws["slope"] = output["slope"]
    for name in model.spec.trial_groupings:
        draws[f"{name}_sd"] = np.exp(take("log_shift_sd"))
        draws[f"{name}_effect"] = take("shift_effect", model.levels(name)).astype(precision)
    return draws
