"""Refits to the first part of the data, as if the experiment had been shorter."""

import pandas as pd

from asymreg.config.analysis import SHARES, Analysis
from asymreg.inference.fit import Fit
from asymreg.inference.fitting import fit
from asymreg.model.spec import build

LEAST_TIMES = 3


def refit(rows: pd.DataFrame, config: Analysis, place: int, cores: int | None = None) -> tuple[float, Fit | None]:
    """The `place`th cut-off, from 0, and the lead model's fit to the kept trials up to it, if there are enough.

    Default priors and t_s are scaled to the shortened data, or they would know the future.
    """
    if config.truncate == "auto":
        until = float(rows["time"].drop_duplicates().quantile(SHARES[place], interpolation="lower"))
    else:
        until = config.truncate[place]
    early = rows[rows["time"] <= until]
    if early["time"].nunique() < LEAST_TIMES or early["y"].nunique() < 2:
        return until, None
    model = build(early, config.models[config.lead])
    return until, fit(model, config.sampling, config.seed, f"{config.lead}_part_{place + 1}", cores)
