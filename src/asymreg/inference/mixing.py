"""Measure how well chains have mixed, for the gate to judge."""

import numpy as np
from arviz_stats.base import array_stats

from asymreg.inference.gate import Convergence
from asymreg.model.draws import Draws, typical_values
from asymreg.model.model import Model


def ess_and_r_hat(values: np.ndarray, chains: int) -> tuple[np.ndarray, np.ndarray]:
    """Bulk ESS and rank R-hat of values that are [quantity, draw]."""
    split = values.reshape(len(values), chains, -1)
    return array_stats.ess(split, method="bulk"), array_stats.rhat(split, method="rank")


def convergence_of(
    model: Model, draws: Draws, chains: int, divergences: int, energy: np.ndarray | None = None
) -> Convergence:
    """`energy` is the sampler's, as [chain, draw]."""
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
        if name in model.parameters and not np.isin(model.parameters[name].population.by_condition, (0, 1)).all():
            quantities[name] = values[np.ptp(values, axis=1) > 0]
    names = [name for name, values in quantities.items() for _ in values]
    population = np.concatenate(list(quantities.values()))
    with np.errstate(all="ignore"):
        bulk, r_hat = ess_and_r_hat(population, chains)
        tail = array_stats.ess(population.reshape(len(names), chains, -1), method="tail", prob=(0.05, 0.95))
    bulk, tail, r_hat = np.nan_to_num(bulk), np.nan_to_num(tail), np.nan_to_num(r_hat, nan=np.inf)
    worst = float(r_hat.max()), float(bulk.min()), float(tail.min())
    e_bfmi = None if energy is None else _least_e_bfmi(energy)
    return Convergence(divergences, *worst, effect_r_hat, names[bulk.argmin()], e_bfmi)


def _least_e_bfmi(energy: np.ndarray) -> float:
    """The mean squared change in energy, over the energy's variance."""
    return float(((np.diff(energy) ** 2).mean(1) / energy.var(1, ddof=1).clip(1e-300)).min())


def _split_r_hat(values: np.ndarray, chains: int) -> float:
    with np.errstate(all="ignore"):
        r_hat = array_stats.rhat(values.reshape(len(values), chains, -1), method="split")
    return float(np.nan_to_num(r_hat, nan=np.inf).max())
