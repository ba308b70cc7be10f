"""Curves from parameter values. Arrays broadcast, so callers choose the axes."""

from typing import Any

import numpy as np

from asymreg.definitions import names
from asymreg.definitions.expressions import parse
from asymreg.definitions.families import ERRORS, LOCATION, Point
from asymreg.definitions.priors import natural
from asymreg.model.model import Model
from asymreg.model.specification import Component

Values = dict[str, np.ndarray]
FINAL = "final_"


def prepared(model: Model, values: Values) -> Values:
    """Add the parts of the bases that are constant in time. Doing so before values are spread over rows saves work."""
    return values | {name: part for name, part in _parts(model, values).items() if np.ndim(part)}


def _parts(model: Model, values: Values) -> dict[str, Any]:
    known, parts = model.spec.constants | values, model.spec.hoisted[1]
    return {name: part(known) for name, part in parts.items() if name not in known and known.keys() >= {*part.names}}


def _known(model: Model, values: Values, t: Any, elapsed: Any) -> dict[str, Any]:
    return model.spec.constants | values | _parts(model, values) | {"t": t, "elapsed": elapsed}


def _coefficient(component: Component, known: dict[str, Any]) -> Any:
    terms = (known[name] if weight == 1 else weight * known[name] for name, weight in component.coefficient.items())
    return sum(terms, next(terms))


def trajectory(model: Model, name: str, values: Values, t: np.ndarray, elapsed: np.ndarray | float = 0.0) -> np.ndarray:
    """One parameter of the family at time t, unconstrained."""
    return _trajectory(model, name, _known(model, values, t, elapsed))


def _trajectory(model: Model, name: str, known: dict[str, Any]) -> np.ndarray:
    level, *others = model.spec.trajectories[name].components
    total = _coefficient(level, known)
    for component, basis in zip(others, model.spec.hoisted[0][name], strict=True):
        total = total + _coefficient(component, known) * basis(known)
    return total + 0 * known["t"] if name in model.spec.curved and not others else total


def point(model: Model, values: Values, t: np.ndarray, elapsed: np.ndarray | float = 0.0) -> Point:
    """The family's parameters at time t, for the typical item. `model.family.inverse` gives the outcome's units."""
    known = _known(model, values, t, elapsed)
    return _constants(model) | {name: _trajectory(model, name, known) for name in model.spec.trajectories}


def _constants(model: Model) -> Point:
    return {name: model.spec.constants[name] for name in ("least", "chance")} | {"attempts": 1.0}


def start_point(model: Model, values: Values) -> Point:
    return point(model, values, np.zeros(()))


def in_last_session(values: Values) -> Values:
    """From the values of the first session, which has no warm-up, those of the last without its own."""
    return values | {name.removeprefix(FINAL): each for name, each in values.items() if _is_final_shift(name)}


def _is_final_shift(name: str) -> bool:
    return name.startswith(FINAL) and name.endswith("session_shift")


def asymptote_point(model: Model, values: Values) -> Point:
    """Each trajectory's level, where every basis has run its course, after the last session."""
    values = in_last_session(values)
    levels = {name: each.components[0] for name, each in model.spec.trajectories.items()}
    return _constants(model) | {
        name: _coefficient(level, model.spec.constants | values) for name, level in levels.items()
    }


def in_own_units(model: Model, at: Point, name: str | None = None) -> np.ndarray:
    """A parameter of the family, by default the lead. The location's own units are the outcome's."""
    name = name or model.lead
    if parameter := ERRORS[model.spec.errors].get(name):
        return natural(parameter.link, name)(at)
    return model.family.inverse(at) if name == LOCATION else model.family.natural(name, at)


def remaining(
    model: Model, values: Values, t: np.ndarray, elapsed: np.ndarray | float = 0.0, name: str | None = None
) -> np.ndarray:
    """The share of a trajectory's change, by default the lead's, that is still to come."""
    name, known = name or model.lead, _known(model, values, t, elapsed)
    bases, components = model.spec.hoisted[0][name], model.spec.trajectories[name].components[1:]
    if model.spec.sessions:  # The last is the warm-up.
        bases, components = bases[:-1], components[:-1]
    if len(bases) < 2:
        return bases[0](known) if bases else 0 * t
    sizes = [_coefficient(component, known) for component in components]
    return np.asarray(sum(size * basis(known) for size, basis in zip(sizes, bases, strict=True)) / sum(sizes))


def time_to(model: Model, values: Values, done: float = 0.5, name: str | None = None) -> np.ndarray:
    """The time by which this share of a trajectory's change is over; by default, the lead's half-life."""
    name = name or model.lead
    curve = model.settings.definition(model.spec.trajectories[name].curve or "stationary")
    if curve.time_left:
        time = parse(curve.time_left).given(curve.named(names.prefix(name)))
        return time(model.spec.constants | values | {"left": 1 - done})
    values = prepared(model, values)
    log_time, step = np.zeros(()), 32.0
    with np.errstate(all="ignore"):
        while (step := step / 2) > 1e-6:
            is_early = remaining(model, values, model.t_s * np.exp(log_time), name=name) > 1 - done
            log_time = log_time + np.where(is_early, step, -step)
    return model.t_s * np.exp(log_time)
