"""How far a participant's fluctuation can pass for their effects on the location, for the sampler's coordinates.

The mean of a fluctuation over a span T has about the variance size^2 / (1 + T / (2 tau)). The names are those of
stan/coordinates/data.stan. No result depends on them.
"""

from typing import Any

import numpy as np

from asymreg.definitions.families import ERRORS, LOCATION
from asymreg.definitions.names import PARTICIPANT
from asymreg.inference.laplace import Laplace
from asymreg.inference.quadratic import Quadratic
from asymreg.inference.steps import Step, theta_of
from asymreg.model import prediction
from asymreg.model.fluctuation import Cells
from asymreg.model.model import Model
from asymreg.model.series import clock

AT_THE_START = 1.5
"""An early departure from the level has about this much of the variance, and lasts this many half-lives."""
UNSHARED = 0.3
"""Interleaved conditions with no shared effect are each treated as having this much of a fluctuation of their own."""


def spreads(quadratic: Quadratic, laplace: Laplace) -> np.ndarray:
    """Each series' unit of fluctuation, late on."""
    model, values = quadratic.model, laplace.values | quadratic.serial.stand_ins
    if model.spec.flat:
        at = prediction.point(model, values, model.duration[:, None])
    else:
        at = prediction.asymptote_point(model, values)
    return np.broadcast_to(model.family.expression(model.family.spread)(at), (len(model.series), 1))[:, 0]


def mimicry(quadratic: Quadratic, laplace: Laplace, steps: list[Step]) -> dict[str, Any]:
    model, series = quadratic.model, quadratic.model.series
    lengths, by_series = np.zeros(len(steps)), np.zeros((len(series), len(steps)))
    by_effect = [np.zeros(step.size * model.levels(step.effects.grouping) if step.effects else 0) for step in steps]
    slots = [theta_of(model.spec).index(name) + 1 if model.fluctuates else 0 for name in ERRORS["fluctuating"]]
    if model.fluctuates:
        variance, overlap, person = spreads(quadratic, laplace) ** 2, _overlap(model), series[PARTICIPANT].to_numpy()
        times = clock(model.rows).groupby(model.row_series)
        span, count = float((times.max() - times.min()).median()), np.bincount(person)
    for place, step in enumerate(steps if model.fluctuates else ()):
        if not (step.curve == LOCATION and step.effects and step.effects.grouping == PARTICIPANT):
            continue
        part, design = model.settings.roles[step.parameter.name].part, model.effect_designs[step.effects.name]
        is_level = part in ("level", "session_shift")
        lengths[place] = max(span / 2 if is_level else min(AT_THE_START * model.t_s, span / 2), 1e-300)
        if step.effects.is_shared:
            share = overlap
        elif (step.size > 1 or step.parameter.shared) and part != "session_shift":
            share = 1 - overlap + UNSHARED * overlap * (not step.parameter.shared)
        else:
            share = 1.0
        own = share * variance * (1 if is_level else AT_THE_START)
        by_series[:, place] = own * design.any(1) * (count[person] if step.effects.is_shared else 1)
        typical = np.bincount(person, own) / count
        by_effect[place] = np.outer(~step.effects.design.is_slope, typical).ravel()
    return {
        "fluctuation_slot": slots,
        "slow_length": lengths,
        "slow_variance": np.concatenate(by_effect),
        "slow_series_variance": by_series,
    }


def _overlap(model: Model) -> float:
    """1 if a participant's conditions share their stretches of time, and 0 if they follow one another."""
    cells, condition = Cells.of(model), model.rows["condition"].cat.codes.to_numpy(int)
    place = cells.stretch * cells.counts.shape[1] + cells.person
    together = len(np.unique(place * len(model.conditions) + condition)) / np.count_nonzero(cells.counts)
    most = len(model.own_series) / len(model.participants)
    return float(np.clip((together - 1) / max(min(most, 3) - 1, 1e-9), 0, 1))
