"""How often something happened in simulated studies, with its Monte Carlo error."""

import math

import pandas as pd
from scipy.special import ndtri

CONFIDENCE = 0.95


def share(events: pd.Series, studies: pd.Series | None = None) -> dict[str, float]:
    """The share of true events, and Wilson's interval for it.

    Events of one study may go together. They count for as many independent ones as the spread among `studies`
    implies: at least one a study, which is also what is assumed where all events are alike.
    """
    count, total = int(events.sum()), len(events)
    if not total:
        return {"count": 0, "of": 0} | dict.fromkeys(("share", "low", "high"), math.nan)
    p, n = count / total, float(total)
    if studies is not None:
        variance = ((events - p).groupby(studies).sum() ** 2).sum() / total**2
        n = min(max(p * (1 - p) / variance if variance > 1e-15 else 0, studies.nunique()), total)
    pull = ndtri((1 + CONFIDENCE) / 2) ** 2 / n
    centre, reach = (p + pull / 2) / (1 + pull), math.sqrt(pull * p * (1 - p) + pull**2 / 4) / (1 + pull)
    return {"count": count, "of": total, "share": p, "low": max(centre - reach, 0), "high": min(centre + reach, 1)}
