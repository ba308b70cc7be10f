"""Participants whose data are nearly all excluded, or far from everyone else's."""

import numpy as np
import pandas as pd

from asymreg import text
from asymreg.model.model import Model
from asymreg.summaries.bins import averaging_scale, outcome
from asymreg.trials import Trials

NEARLY_ALL, FAR, WIDER = 0.8, 5, 4
"""The share of trials excluded; a level, in robust SDs among people and among trials; a spread, over the median's."""
FEWEST_PEOPLE, FEWEST_TRIALS, MOST_NAMED = 8, 10, 10


def odd_people(trials: Trials, model: Model) -> dict[str, str]:
    """Columns of the table `about`, each a list of names, if there are any."""
    lost = trials.table["excluded"].ne("").groupby(trials.table["participant"], observed=True).mean()
    found = {"mostly_excluded": lost.index[(lost >= NEARLY_ALL) & (1 - lost < (1 - lost.median()) / 3)]}
    if model.family.is_continuous and len(model.participants) >= FEWEST_PEOPLE:
        y = pd.Series(averaging_scale(model, outcome(model.rows)), model.rows.index)
        y -= y.groupby(model.rows["condition"], observed=True).transform("median")
        each = y.groupby(model.rows["participant"], observed=True).agg(["median", "std", "size"])
        gap = (each["median"] - each["median"].median()).abs()
        is_far = gap > FAR * np.fmax(1.4826 * gap.median(), each["std"].median() / 2)
        is_wide = each["std"] > WIDER * each["std"].median()
        found["wild"] = each.index[(is_far | is_wide) & (each["size"] >= min(FEWEST_TRIALS, each["size"].median()))]
    return {key: _named(list(names)) for key, names in found.items() if len(names)}


def _named(names: list[str]) -> str:
    return text.listed(names[:MOST_NAMED] + [f"{len(names) - MOST_NAMED:,} more"] * (len(names) > MOST_NAMED))
