"""The score of each point, and of each period of a participant's trials, when left out: on the outcome's raw scale."""

import logging
import math
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from asymreg.comparison import psis
from asymreg.config.sampling import Comparison
from asymreg.inference.fit import Fit
from asymreg.inference.fitting import fit as fit_model
from asymreg.inference.refits import dispensable
from asymreg.model import likelihood
from asymreg.model.draws import Draws, count, thinned
from asymreg.model.model import Model
from asymreg.model.series import clock

log = logging.getLogger("asymreg")
LEAST_DRAWS, MOST_DRAWS, MOST_VALUES = 400, 2000, 200_000_000
HELD_OUT_DRAWS = 500
PERIODS = 10
FEW = 0.001
"""Where periods decide among the models, so small a share of high-k points is not worth a refit."""


def units_of(model: Model, comparison: Comparison) -> np.ndarray:
    """For each row, the point that it is left out with: its trial, or else itself, named by its first row."""
    index = model.rows.index.to_series()
    whole_trials = "trial" in model.rows and comparison.leave_out == "trial"
    return (index.groupby(model.rows["trial"]).transform("first") if whole_trials else index).to_numpy()


def approximate(fit: Fit, comparison: Comparison) -> pd.DataFrame:
    """PSIS-LOO. A row for each point: `point`, `participant`, `elpd`, `k`, `high_k` and `refitted`."""
    model, units = fit.model, units_of(fit.model, comparison)
    draws = _draws(fit)
    firsts = np.flatnonzero(units == model.rows.index)
    chunks = likelihood.pointwise(model, draws, units if len(firsts) < len(units) else None)
    elpd, k = np.concatenate([psis.leave_one_out(chunk) for chunk in chunks], axis=1)
    participant = model.rows["participant"].cat.codes.to_numpy()[firsts]
    high = k > psis.most_k(count(draws))
    return pd.DataFrame(
        {"point": units[firsts], "participant": participant, "elpd": elpd, "k": k, "high_k": high, "refitted": False}
    )


def _draws(fit: Fit) -> Draws:
    return thinned(fit.draws, int(np.clip(MOST_VALUES // len(fit.model.rows), LEAST_DRAWS, MOST_DRAWS)))


def periods_of(model: Model) -> np.ndarray:
    """For each row, the tenth of its participant's trials in which it came."""
    times = clock(model.rows).groupby(model.columns["participant codes"])
    return ((times.rank(method="min") - 1) * PERIODS // times.transform("size")).to_numpy(int)


def with_periods(points: pd.DataFrame, fit: Fit) -> pd.DataFrame:
    """Beside each point, its `period`, and that whole period's `period_elpd` and `period_high_k`.

    There are none in the paper's analysis, nor where time runs within trials.
    """
    model = fit.model
    if model.settings.as_published or "trial" in model.rows:
        return points
    draws, own = _draws(fit), periods_of(model)
    elpd, k = np.concatenate([psis.leave_one_out(chunk) for chunk in likelihood.of_periods(model, draws, own)], axis=1)
    _, period = np.unique(model.columns["participant codes"].astype(int) * PERIODS + own, return_inverse=True)
    return points.assign(period=period, period_elpd=elpd[period], period_high_k=k[period] > psis.most_k(count(draws)))


def score(fit: Fit, comparison: Comparison, cores: int | None = None) -> pd.DataFrame:
    """Points and periods. High-k points are held out and refitted: each participant's worst, all in one refit."""
    points = with_periods(approximate(fit, comparison), fit)
    waiting = points[points["high_k"]].sort_values("k", ascending=False, kind="stable")
    if "period" in points and len(waiting) < FEW * len(points):
        return points
    turns = waiting.groupby("participant").cumcount()
    for turn in range(comparison.refits if fit.passed and not fit.model.settings.prior_only else 0):
        if len(chosen := np.sort(waiting.index[turns == turn])):
            log.info("%s: refitting without %d influential points", fit.name, len(chosen))
            elpd = None
            with dispensable(f"a held-out refit of the {fit.name} model"):
                elpd = held_out(fit, points.loc[chosen, "point"].to_numpy(), comparison, cores)
            if elpd is not None:
                points.loc[chosen, "elpd"], points.loc[chosen, "high_k"], points.loc[chosen, "refitted"] = (
                    elpd,
                    False,
                    True,
                )
    return points


def held_out(fit: Fit, points: np.ndarray, comparison: Comparison, cores: int | None = None) -> np.ndarray | None:
    """These points' elpd, in row order, under a refit without them that keeps the priors; None if it mixes badly."""
    units = units_of(fit.model, comparison)
    out = np.isin(units, points)
    if out.all():
        return None
    sampling = fit.sampling.model_copy(update={"draws": min(HELD_OUT_DRAWS, fit.sampling.draws), "retries": 0})
    refit = fit_model(fit.model.only(~out), sampling, fit.seed, f"{fit.name}_without_{points[0]}", cores)
    if refit.convergence.r_hat > 1.05 or refit.convergence.divergences > 0.005 * count(refit.draws):
        return None
    if fit.model.integrates:  # Each point is then predicted from the participant's other trials too.
        chunks = likelihood.pointwise(fit.model, refit.draws)
        density = np.concatenate([chunk[out[first : first + len(chunk)]] for first, chunk in _numbered(chunks)])
    else:
        density = np.concatenate(list(likelihood.pointwise(fit.model.only(out), refit.draws, units[out])))
    return np.logaddexp.reduce(density, axis=1) - math.log(density.shape[1])


def _numbered(chunks: Iterable[np.ndarray]) -> Iterator[tuple[int, np.ndarray]]:
    """Each with the number of its first row."""
    first = 0
    for chunk in chunks:
        yield first, chunk
        first += len(chunk)
