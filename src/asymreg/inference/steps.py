"""The order in which stan/shared/series.stan builds the parameters, and the way back from its output to draws."""

from typing import NamedTuple

import numpy as np

from asymreg.model.draws import Draws
from asymreg.model.spec import CARRIES_TO, Model, Term

COLUMNS = ("shape", "reset", "extra", "r", "a", "b", "sigma_r", "sigma", "sigma_b")
"""The columns of Stan's theta."""


class Step(NamedTuple):
    term: Term
    column: int
    """Its place in COLUMNS."""
    coefficients: int
    effects: int
    follows_rate: bool
    """Whether the term is an end of a curve, which is linear given the rate."""


def steps_of(model: Model) -> list[Step]:
    """Rates come before the ends of their curves, and both ends' coefficients before either's effects."""
    sigma = [("sigma_r",), ("sigma", "sigma_b")] if model.settings.sigma_curve else [("sigma",)]
    steps = []
    for group in [("shape",), ("reset",), (model.extra,), ("r",), ("a", "b"), *sigma]:
        terms = [model.terms[name] for name in group if name in model.terms]
        column = {term.name: COLUMNS.index("extra" if term.name == model.extra else term.name) for term in terms}
        follows = len(group) == 2
        steps += [Step(term, column[term.name], term.X.shape[1], 0, follows) for term in terms]
        steps += [Step(term, column[term.name], 0, term.Z.shape[1], follows) for term in terms if term.Z.shape[1]]
    return steps


def other_end(name: str) -> str:
    return (CARRIES_TO | {start: end for end, start in CARRIES_TO.items()})[name]


def draws_from(model: Model, output: dict[str, np.ndarray]) -> Draws:
    """Name the parts of Stan's flat variables, each of which is [draw, element]."""
    left, count, draws = dict(output), len(output["coefficient"]), {}

    def take(variable: str, *shape: int) -> np.ndarray:
        taken, left[variable] = np.split(left[variable], [np.prod(shape)], axis=1)
        return taken.reshape(count, *shape)

    for step in steps_of(model):
        name, effects = step.term.name, step.effects
        if step.coefficients:
            draws[f"{name}_coefficient"] = take("coefficient", step.coefficients)
        else:
            transposed_root = take("correlation_root", effects, effects)
            draws[f"{name}_sd"] = np.exp(take("log_sd", effects))
            draws[f"{name}_correlation"] = transposed_root.swapaxes(1, 2) @ transposed_root
            draws[f"{name}_effect"] = (
                take("effect", effects, len(model.participants)).swapaxes(1, 2).astype(np.float32, order="C")
            )
    if model.trial_covariates:
        draws["slope"] = output["slope"]
    if model.items:
        draws |= {
            "item_sd": np.exp(output["log_item_sd"][:, 0]),
            "item_effect": output["item_effect"].astype(np.float32),
        }
    return draws
