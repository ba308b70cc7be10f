"""Simulated studies with a known truth."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.random import Generator

from asymreg.config.model import Model as Settings
from asymreg.model import likelihood
from asymreg.model.draws import LINKS, Draws, with_new_effects
from asymreg.model.model import Model, build
from asymreg.model.specification import Parameter
from asymreg.trials import FACTOR

Stated = Mapping[str, float | Sequence[float]]


def design(participants: int, trials: int | Sequence[int], conditions: int, rng: Generator) -> pd.DataFrame:
    """Kept trials with stand-in outcomes. Each participant meets the conditions c1, c2, ... in shuffled rounds."""
    lengths = np.broadcast_to(trials, participants)
    orders = [rng.random((-(-length // conditions), conditions)).argsort().ravel()[:length] for length in lengths]
    condition = pd.Categorical.from_codes(np.concatenate(orders), [f"c{place + 1}" for place in range(conditions)])
    people = [f"p{place + 1}" for place in range(participants)]
    return pd.DataFrame(
        {
            "participant": pd.Categorical.from_codes(np.repeat(np.arange(participants), lengths), people),
            "condition": condition,
            f"{FACTOR}condition": condition,
            "time": np.concatenate([np.arange(1.0, length + 1) for length in lengths]),
            "y": 1.0,
            "excluded": "",
        }
    )


def r_for(half_life: float, t_s: float) -> float:
    """The r of an asymptotic curve with this half-life."""
    return math.log(math.expm1(t_s * math.log(2) / half_life))


def stated(model: Model, values: Stated, sds: Stated, rng: Generator, correlation: float = 0.5) -> Draws:
    """One draw, with new participants.

    `values` gives each parameter on its link scale (log for sigma), as one number or one for each condition, and may
    give `slope`. `sds` gives the SD of each set of effects, such as `a`, `a_lab` or `item`, by default 0.
    """
    draws: Draws = {"slope": np.broadcast_to(values.get("slope", 0.0), (1, len(model.spec.trial_covariates)))}
    draws |= {f"{name}_sd": np.broadcast_to(sds.get(name, 0.0), 1) for name in model.spec.trial_groupings}
    for name, parameter in model.parameters.items():
        levels = parameter.population.by_condition * ~parameter.population.is_slope
        draws[f"{name}_coefficient"] = np.linalg.lstsq(levels, np.broadcast_to(values[name], len(levels)))[0][None]
    for each in model.spec.effects:
        draws[f"{each.name}_sd"] = np.resize(sds.get(each.name, 0.0), (1, each.size))
        draws[f"{each.name}_correlation"] = (correlation + (1 - correlation) * np.eye(each.size))[None]
    for parameter in (each for each in model.parameters.values() if each.shared):
        draws |= _apart(parameter, sds.get(parameter.name, 0.0), correlation)
    draws |= {LINKS: np.eye(len(model.spec.linked))[None]} if model.spec.linked else {}
    return with_new_effects(model, draws, None, rng)


def _apart(parameter: Parameter, sd: float | Sequence[float], correlation: float) -> Draws:
    """The SDs of a shared effect and of independent departures, for conditions with one SD and one correlation."""
    assert parameter.shared
    assert parameter.by_participant
    design, variance = parameter.by_participant.design, np.mean(np.square(sd))
    cells = np.unique(design.by_condition * ~design.is_slope, axis=0)
    own = variance * (1 - correlation)
    if design.is_by_cell:
        shared, apart = variance * correlation, own * ~design.is_slope
    else:
        shared, apart = variance * correlation + own / len(cells), own / (cells**2).sum(0).clip(1e-9) * ~design.is_slope
    return {
        f"{parameter.shared.name}_sd": np.sqrt([[max(shared, 0.0)]]),
        f"{parameter.name}_sd": np.sqrt(apart)[None],
        f"{parameter.name}_correlation": np.eye(len(apart))[None],
    }


def study(
    rows: pd.DataFrame, settings: Settings, values: Stated, sds: Stated, rng: Generator, correlation: float = 0.5
) -> tuple[pd.DataFrame, Draws]:
    """The rows with outcomes from a stated truth, and that truth. `settings` has one curve, and needs t_s."""
    model = build(rows, settings)
    truth = stated(model, values, sds, rng, correlation)
    return rows.assign(y=pd.Series(likelihood.simulate(model, truth, rng)[:, 0], model.rows.index)), truth
