"""The approximation's first stage: each participant's curve at a few times, and the moments of those curves."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander

NODES = 7


@dataclass(frozen=True)
class Moments:
    """Each axis runs over the nodes of the first condition, and then those of any second."""

    t: np.ndarray
    condition: np.ndarray
    """0 or 1."""
    participants: np.ndarray
    mean: np.ndarray
    covariance: np.ndarray
    """Among participants."""
    noise: np.ndarray
    """The part of each variance that is due to trials."""
    paired: np.ndarray
    """[node, node]: whether the same participants lie behind both."""


def moments(series: list[tuple[np.ndarray, np.ndarray, np.ndarray]], paired: bool, offset: float) -> Moments:
    """`series` has each condition's participants (0, 1, ...), times and outcomes. Curves are smooth in log(t + offset)."""
    counts = [max(person.max() for person, _, _ in series) + 1 if paired else own.max() + 1 for own, _, _ in series]
    times, curves, noises = zip(*(_curves(*each, count, offset) for each, count in zip(series, counts)), strict=True)
    condition = np.repeat(np.arange(len(series)), [len(t) for t in times])
    participants = np.array(counts)[condition]
    shared = paired | np.equal.outer(condition, condition)
    centred = np.hstack([np.pad(each - each.mean(0), ((0, max(counts) - len(each)), (0, 0))) for each in curves])
    covariance = shared * (centred.T @ centred) / (participants - 1)
    mean = np.concatenate([each.mean(0) for each in curves])
    return Moments(np.concatenate(times), condition, participants, mean, covariance, np.concatenate(noises), shared)


def _curves(person: np.ndarray, t: np.ndarray, y: np.ndarray, count: int, offset: float) -> tuple[np.ndarray, ...]:
    """The nodes, each participant's curve at them, and its variance due to trials.

    A curve is the pooled one, plus the participant's mean departure, plus their residuals gathered at the nodes as if
    everyone had the same times. It needs no fitting, so it exists however few trials someone has.
    """
    nodes, basis = _gauss_basis(np.log(t + offset))
    weight = basis.sum(0)
    pooled = y @ basis / weight
    residual, trials = y - basis @ pooled, np.bincount(person, minlength=count)
    level = np.bincount(person, residual, count) / trials.clip(1)
    gathered = basis * (residual - level[person])[:, None] * (count / weight)
    own = np.stack([np.bincount(person, column, count) for column in gathered.T], axis=1)
    noise = (gathered**2).sum(0) / count * len(y) / max(len(y) - count, 1)
    least = 0.1 * residual.var() * count / weight + 1e-12
    return (np.exp(nodes) - offset).clip(0), pooled + level[:, None] + own, np.maximum(noise, least)


def _gauss_basis(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nodes of the Gauss rule for these points, and their Lagrange polynomials [point, node], which are orthogonal."""
    size = min(NODES, len(np.unique(x[:2000])), max(len(x) // 12, 3))
    powers = legvander(2 * (x - x.min()) / (np.ptp(x) or 1.0) - 1, size - 1)
    orthonormal = powers @ np.linalg.inv(np.linalg.cholesky(powers.T @ powers)).T
    nodes, axes = np.linalg.eigh((orthonormal.T * x) @ orthonormal)
    return nodes, orthonormal @ (axes * axes[0] * np.sqrt(len(x)))
