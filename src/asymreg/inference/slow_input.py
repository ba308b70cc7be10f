"""A participant's fluctuation as data for the programs in stan/. The names are those of their data blocks."""

from typing import Any

import numpy as np

from asymreg.inference.laplace import Laplace
from asymreg.inference.layout import slots_of
from asymreg.inference.mimicry import spreads
from asymreg.inference.nodes import PseudoTrials
from asymreg.inference.quadratic import OnTrials, Quadratic
from asymreg.inference.stan_input import sparse_rows
from asymreg.model.fluctuation import Cells
from asymreg.model.model import Model

_NONE: dict[str, Any] = {"stretches": 0, "stretch": 0, "latent": 0, "placed": 0, "D": 0} | {
    name: []
    for name in (
        *("stretch_counts", "stretch_column", "slow_weight", "slow_response", "slow_place", "slow_row", "slow_column"),
        *("scaled_place", "to_stretches"),
    )
}


def of_nodes(quadratic: Quadratic, laplace: Laplace, rule: PseudoTrials, curves: dict[str, Any]) -> dict[str, Any]:
    """For pseudo_trials.stan. `curves` are the preconditioner's, at these nodes."""
    model = quadratic.model
    if not model.spec.stretches:
        return _common(model, np.zeros(0, int)) | ({} if rule.by_stretch is None else _sums(model, rule.by_stretch))
    person, stretch = model.series["participant"].to_numpy(), np.arange(rule.t.shape[1]) // rule.size
    place = np.add.outer(stretch * len(model.participants), person).ravel()
    unit = np.tile(spreads(quadratic, laplace), len(stretch))
    weight, response = (curves[name][0].T.ravel() for name in ("weight", "weighted_response"))
    return _sampled(model, place, unit, weight, response) | {"slow_row": person + 1, "slow_column": stretch + 1}


def of_trials(quadratic: Quadratic, laplace: Laplace) -> dict[str, Any]:
    """For trials.stan, in which censored trials come last."""
    model = quadratic.model
    if not model.fluctuates:
        return _common(model, np.zeros(0, int))
    stretch, person, counts, _ = Cells.of(model)
    rows = np.argsort(model.columns["censored"], kind="stable")
    place = (stretch * counts.shape[1] + person)[rows]
    if model.integrates:
        return _common(model, place)
    trials = OnTrials(model)
    trials.serial = quadratic.serial
    value, information, score = trials.slopes(laplace.values)
    weight = information[rows, 0, 0, 0] / quadratic.apart
    response = weight * value[0, rows, 0] + score[0, rows, 0] / quadratic.apart
    unit = spreads(quadratic, laplace)[model.row_series[rows]]
    return _sampled(model, place, unit, weight, response) | {"slow_place": place + 1}


def _common(model: Model, place: np.ndarray) -> dict[str, Any]:
    """`place` is each point's stretch and participant, as one number."""
    if not model.fluctuates:
        return _NONE | {"stretch_start": [1]}
    counts, points = Cells.of(model).counts, np.arange(len(place))
    data = {"stretches": len(counts), "stretch": model.spec.constants["stretch"], "stretch_counts": counts.T}
    return _NONE | data | {"placed": len(place)} | sparse_rows("stretch", place, points, points, counts.size)


def _sampled(
    model: Model, place: np.ndarray, unit: np.ndarray, weight: np.ndarray, response: np.ndarray
) -> dict[str, Any]:
    data = _common(model, place)
    people, stretches = data["stretch_counts"].shape
    return data | {
        "latent": 1,
        "stretch_counts": np.bincount(place, weight * unit**2, people * stretches).reshape(stretches, people).T,
        "slow_weight": (weight * unit)[data["stretch_value"]],
        "slow_response": np.bincount(place, response * unit, people * stretches),
    }


def _sums(model: Model, by_stretch: np.ndarray) -> dict[str, Any]:
    """Each participant's weights on their own elements of `scaled`, in stan/model/stretches_of_nodes.stan."""
    of_mu, of_y = by_stretch
    weights = np.concatenate([-of_mu, of_y if "sigma" in model.spec.curved else of_y.sum(1, keepdims=True)], axis=1)
    slots = slots_of(model)
    places = slots.clip(0)[..., None] + len(weights) * np.arange(weights.shape[1])
    own = (weights[slots] * (slots >= 0)[..., None, None]).reshape(len(slots), -1, weights.shape[2])
    return {"D": own.shape[1], "scaled_place": places.ravel() + 1, "to_stretches": own.swapaxes(1, 2)}
