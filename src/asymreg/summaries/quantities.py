"""The quantities that users read, as draws."""

import numpy as np

from asymreg.definitions import names
from asymreg.definitions.expressions import parse
from asymreg.definitions.families import LOCATION
from asymreg.definitions.own_curves import reported_as
from asymreg.definitions.priors import natural
from asymreg.inference.fit import Fit
from asymreg.model import prediction
from asymreg.model.draws import CONDITION, Values, typical_values
from asymreg.model.model import Model
from asymreg.summaries import ends
from asymreg.summaries.sessions import by_session

AT_THE_START = ("b", "start", "change")
LEAST_RATIO, LEAST_SHARE, SURELY, TURN_HALVINGS = 3, 0.1, 0.95, 16


def at_the_start(model: Model) -> list[str]:
    """The quantities that rest on the value at time 0."""
    return [*AT_THE_START, *(f"{name}_b" for name in model.settings.changing[1:])]


def on_log_scale(quantity: str) -> bool:
    """Whether its interval is found on the log scale, and the median describes it better than the mean."""
    return quantity.endswith("half_life") or quantity in ("half_life_fast", "half_life_slow", "warm_up_time")


def quantities(model: Model, values: Values) -> dict[str, np.ndarray]:
    """Each quantity, in the shape of `values`.

    a, b, a line's `slope` and the parameters of built-in curves are on their link scales.

    The lead's `asymptote` (for a line, `end`), `start` and `change` are in its own units, and `half_life` in those of
    time. Another parameter of the family has its name for its asymptote or its constant value, and if it changes, as
    sigma may, `sigma_b` and `sigma_half_life`.
    """
    roles = model.settings.roles
    found = {name: values[name] for name in model.spec.linear(LOCATION) if not roles[name].is_difference}
    for name in reversed([name for name, role in roles.items() if not role.is_linear]):
        found[reported_as(name)] = natural(model.parameters[name].link, name)(values)
    start, level = prediction.start_point(model, values), prediction.asymptote_point(model, values)
    found |= {"b": start[LOCATION]} if LOCATION in model.spec.chained else {}
    last = level
    if model.settings.curve == "linear" and model.resets:  # The line passes a at the end of the first block.
        end = ends.last(model, model.rows)
        last = prediction.point(model, values, np.array(end.time), end.elapsed)
    elif model.settings.curve == "linear" and model.spec.chained:
        last = prediction.point(model, values, ends.of_conditions(model)[values[CONDITION].astype(int)])
    found["end" if model.settings.curve == "linear" else "asymptote"] = prediction.in_own_units(model, last)
    if model.curve.changes:
        found |= {"start": prediction.in_own_units(model, start)} if model.estimates_start else {}
        found["change"] = prediction.in_own_units(model, last) - prediction.in_own_units(model, start)
    if model.settings.curve == "linear":
        t_end = model.spec.constants["t_end"]
        found["slope"] = (prediction.point(model, values, np.array(t_end))[model.lead] - start[model.lead]) / t_end
    if model.lead in model.spec.chained and model.settings.jump:
        before = start | {model.lead: values[names.carried(model.lead)]}
        found["jump"] = prediction.in_own_units(model, start) - prediction.in_own_units(model, before)
    if model.curve.settles:
        found["half_life"] = prediction.time_to(model, values)
    own = model.curve.named(names.prefix(model.lead))
    found |= {name: parse(text).given(own)(model.spec.constants | values) for name, text in model.curve.derived.items()}
    for name, trajectory in model.spec.trajectories.items():
        if name != model.lead:
            found[name] = prediction.in_own_units(model, level, name)
            found |= {f"{name}_b": prediction.in_own_units(model, start, name)} if trajectory.bases else {}
            if trajectory.curve and model.settings.definition(trajectory.curve).settles:
                found[f"{name}_half_life"] = prediction.time_to(model, values, name=name)
    if model.fluctuates:
        found["fluctuation_sd"] = found["fluctuation"] * model.family.expression(model.family.spread)(level)
    return found


def typical(fit: Fit) -> dict[str, np.ndarray]:
    """The typical participant's quantities, as [condition, draw]."""
    return quantities(fit.model, typical_values(fit.model, fit.draws))


def reported(fit: Fit) -> dict[str, np.ndarray]:
    """`typical` and, for a curve that settles, two quantities that take no extrapolation.

    `last` is the value where the data end, and `observed_change` is that less the value at the first time. The other
    changing parameters have them too, prefixed.
    """
    model, values = fit.model, typical_values(fit.model, fit.draws)
    found = quantities(model, values)
    prefixes = {model.lead: ""} if model.curve.settles else {}
    prefixes |= {name: f"{name}_" for name in model.settings.changing[1:] if model.curve.changes}
    if prefixes:
        groups = model.rows.groupby("condition", observed=True)
        time, elapsed = np.array([(ends.first(model, rows), ends.last(model, rows)) for _, rows in groups]).T[..., None]
        at = prediction.point(model, values, time, elapsed)
        late = prediction.point(model, prediction.in_last_session(values), time, elapsed) if model.spec.sessions else at
        for name, prefix in prefixes.items():
            first, last = prediction.in_own_units(model, at, name)[0], prediction.in_own_units(model, late, name)[1]
            found |= {f"{prefix}last": last, f"{prefix}observed_change": last - first}
    found |= _at_the_turn(model, values) if model.curve.turns else {}
    return found | (by_session(fit) if model.spec.sessions else {})


def _at_the_turn(model: Model, values: Values) -> dict[str, np.ndarray]:
    """The time within the data at which the curve has come furthest, and its value then."""
    values, end = prediction.prepared(model, values), ends.of_conditions(model)[:, None]
    low, high = np.zeros_like(values["a"]), end + 0 * values["a"]
    for _ in range(TURN_HALVINGS):  # It falls and then rises, so its slope tells on which side the turn lies.
        middle, step = (low + high) / 2, 1e-6 * end
        falls = prediction.remaining(model, values, middle + step) < prediction.remaining(model, values, middle)
        low, high = np.where(falls, middle, low), np.where(falls, high, middle)
    return {"best_time": high, "best": prediction.in_own_units(model, prediction.point(model, values, high))}


def are_two_rates(model: Model, values: Values) -> np.ndarray:
    """For each condition, whether it is sure that one rate is well above the other, and that each has a real share."""
    found = quantities(model, values)
    apart = found["half_life_slow"] > LEAST_RATIO * found["half_life_fast"]
    return np.asarray((apart & (np.abs(found["fast_share"] - 0.5) < 0.5 - LEAST_SHARE)).mean(1) >= SURELY)


def start_is_extrapolated(fit: Fit) -> np.ndarray:
    """For each condition, whether time 0 lies so far before the data that its value there is withheld.

    It does if the first time is over a fifth of the last, or over half the curve's half-life.
    """
    times = fit.model.rows.groupby("condition", observed=True)["time"]
    first, far = times.min().to_numpy(), (times.min() > 0.2 * times.max()).to_numpy()
    if fit.model.curve.settles and not fit.model.spec.histories:  # A phase's start is tied to the last one's end.
        far = far | (
            first > 0.5 * np.median(prediction.time_to(fit.model, typical_values(fit.model, fit.draws)), axis=1)
        )
    return far & fit.model.estimates_start
