"""The convergence gate: what a fit must show before any of its numbers counts."""

from dataclasses import dataclass

import numpy as np
from arviz_stats.base import array_stats

from asymreg.model.draws import Draws, typical_values
from asymreg.model.spec import Model

MOST_R_HAT, LEAST_ESS, MOST_EFFECT_R_HAT = 1.01, 400, 1.05


@dataclass(frozen=True)
class Convergence:
    """The worst values among population quantities, and the worst R-hat of a participant's or item's effect."""

    divergences: int
    r_hat: float
    ess_bulk: float
    ess_tail: float
    effect_r_hat: float
    slowest: str
    """The parameter with the least bulk ESS."""

    @property
    def faults(self) -> list[str]:
        checks = {
            f"{self.divergences} divergent transitions": self.divergences == 0,
            f"R-hat {self.r_hat:.3f}, over {MOST_R_HAT}": self.r_hat <= MOST_R_HAT,
            f"bulk ESS {self.ess_bulk:.0f}, under {LEAST_ESS}": self.ess_bulk >= LEAST_ESS,
            f"tail ESS {self.ess_tail:.0f}, under {LEAST_ESS}": self.ess_tail >= LEAST_ESS,
            f"R-hat of an effect {self.effect_r_hat:.3f}, over {MOST_EFFECT_R_HAT}": self.effect_r_hat
            <= MOST_EFFECT_R_HAT,
        }
        return [fault for fault, sound in checks.items() if not sound]


def mixing(values: np.ndarray, chains: int) -> tuple[np.ndarray, np.ndarray]:
    """Bulk ESS and rank R-hat of values that are [quantity, draw]."""
    split = values.reshape(len(values), chains, -1)
    return array_stats.ess(split, method="bulk"), array_stats.rhat(split, method="rank")


def check(model: Model, draws: Draws, chains: int, divergences: int) -> Convergence:
    quantities, effect_r_hat = {}, 1.0
    for name, values in draws.items():
        flat = values.reshape(len(values), -1).T
        if name.endswith("_effect"):
            effect_r_hat = max(effect_r_hat, _split_r_hat(flat, chains))
        elif name.endswith("_correlation"):
            quantities[name] = values[(slice(None), *np.tril_indices(values.shape[1], -1))].T
        else:
            quantities[name] = flat
    for name, values in typical_values(model, draws).items():
        if not np.isin(model.terms[name].population.by_condition, (0, 1)).all():
            quantities[name] = values
    names = [name for name, values in quantities.items() for _ in values]
    population = np.concatenate(list(quantities.values()))
    with np.errstate(all="ignore"):
        bulk, r_hat = mixing(population, chains)
        tail = array_stats.ess(population.reshape(len(names), chains, -1), method="tail", prob=(0.05, 0.95))
    bulk, tail, r_hat = np.nan_to_num(bulk), np.nan_to_num(tail), np.nan_to_num(r_hat, nan=np.inf)
    return Convergence(
        divergences, float(r_hat.max()), float(bulk.min()), float(tail.min()), effect_r_hat, names[bulk.argmin()]
    )


def _split_r_hat(values: np.ndarray, chains: int) -> float:
    with np.errstate(all="ignore"):
        r_hat = array_stats.rhat(values.reshape(len(values), chains, -1), method="split")
    return float(np.nan_to_num(r_hat, nan=np.inf).max())
