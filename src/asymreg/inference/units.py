"""The units in which the sampler works.

Sums of squares cancel when an outcome lies far from zero, and small steps are lost when its unit is extreme. Such a
model is restated for (outcome - centre) / unit, on the link scale. The posterior is the same, and is carried back.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from asymreg.definitions.families import LOCATION
from asymreg.definitions.priors import Prior
from asymreg.model.defaults import rough_outcome
from asymreg.model.draws import Draws
from asymreg.model.model import Model
from asymreg.model.specification import Parameter

FAR, ORDINARY = 100, (1e-3, 1e4)
"""An outcome is left as it is if its mean is within so many SDs of zero, and its SD within these limits."""


@dataclass(frozen=True)
class Units:
    centre: float = 0.0
    unit: float = 1.0

    @classmethod
    def of(cls, model: Model) -> Self:
        if not (model.family.is_normal or model.family.support == "real"):
            return cls()
        y = rough_outcome(model.rows, model.settings)
        centre, spread = float(y.mean()), float(y.std())
        is_ordinary = abs(centre) < FAR * spread and ORDINARY[0] < spread < ORDINARY[1]
        return cls() if is_ordinary or not np.ptp(y) else cls(centre, spread)

    def standardised(self, model: Model) -> Model:
        """The same model in these units, for the sampler alone. A lognormal becomes a normal of the logs."""
        if self == Units():
            return model
        spec, y = model.spec, (rough_outcome(model.rows, model.settings) - self.centre) / self.unit
        family, (levels, scales) = "normal" if model.family.is_normal else spec.family, _in_units(model)
        constants = {
            name: (value - self.centre) / self.unit for name, value in spec.constants.items() if name in levels
        }
        parameters = {
            name: self._parameter(each, name in levels, _share(model, name)) if name in levels + scales else each
            for name, each in spec.parameters.items()
        }
        priors = {
            key: self._prior(spec.priors[key])
            for key in ("slope", *levels, *(f"sd_{name}" for name in _effects(model)))
            if key in spec.priors
        }
        spec = replace(
            spec,
            family=family,
            parameters=parameters,
            priors=spec.priors | priors,
            constants=spec.constants | constants | {"least": float(y.min())},
        )
        return replace(
            model, spec=spec, settings=model.settings.model_copy(update={"family": family}), rows=model.rows.assign(y=y)
        )

    def restored(self, model: Model, draws: Draws) -> Draws:
        """Draws of the standardised model, as draws of the model itself."""
        if self == Units():
            return draws
        sizes = ["slope", *(f"{name}_{part}" for name in _effects(model) for part in ("sd", "effect"))]
        draws, (levels, scales) = (
            draws | {name: self.unit * draws[name] for name in sizes if name in draws},
            _in_units(model),
        )
        for name in model.parameters:
            key, constant = f"{name}_coefficient", _share(model, name)
            if name in levels:
                draws[key] = self.centre * constant + self.unit * draws[key]
            elif name in scales:
                draws[key] = math.log(self.unit) * constant + draws[key]
        return draws

    def _parameter(self, parameter: Parameter, is_level: bool, shares: np.ndarray) -> Parameter:
        pairs = zip(parameter.coefficient_priors, shares, strict=True)
        priors = (self._prior(prior, share) if is_level or share else prior for prior, share in pairs)
        return replace(parameter, coefficient_priors=tuple(priors))

    def _prior(self, prior: Prior, share: float | None = None) -> Prior:
        """With no share, the prior is on a difference or an SD."""
        *first, last = prior.arguments
        match prior.name:
            case "normal":
                return Prior(prior.name, ((first[0] - (share or 0) * self.centre) / self.unit, last / self.unit))
            case "lognormal":
                return Prior(prior.name, (first[0] - (1 if share is None else share) * math.log(self.unit), last))
            case "half_normal":
                return Prior(prior.name, (last / self.unit,))
        return Prior(prior.name, (*first, last * self.unit))


def _share(model: Model, name: str) -> np.ndarray:
    """How far each of a parameter's coefficients moves when its trajectory rises by 1 in every series."""
    return model.parameters[name].population.constant * (not model.settings.roles[name].is_difference)


def _in_units(model: Model) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names that are in the outcome's units, and those whose exponentials are."""
    courses = model.spec.trajectories
    return courses[LOCATION].linear, tuple(name for scale in model.family.scales for name in courses[scale].linear)


def _effects(model: Model) -> list[str]:
    """The names of the effects that are in the outcome's units."""
    linear = model.spec.linear(LOCATION)
    return [*(each.name for each in model.spec.effects if each.moves[0] in linear), *model.spec.trial_groupings]
