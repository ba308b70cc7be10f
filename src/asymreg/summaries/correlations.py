"""How participants' starts, rates and asymptotes go together."""

import numpy as np
import pandas as pd

from asymreg.definitions.own_curves import reported_as
from asymreg.inference.fit import Fit
from asymreg.model.draws import LINKS, overall_covariance
from asymreg.summaries.estimates import withheld
from asymreg.summaries.intervals import describe
from asymreg.summaries.schemas import SCHEMAS


def correlations(fit: Fit) -> pd.DataFrame:
    """Among participants' means over conditions, on the link scale. A start has all that carries over to it."""
    linked = fit.model.spec.linked
    if not linked:
        return SCHEMAS["correlations"].empty()
    sd = np.stack([overall_covariance(each, fit.draws) @ each.overall for each in linked], 1)
    loadings = np.array([[own.moves[0] in each.moves for each in linked] for own in linked]) * sd[:, None]
    covariance = loadings @ fit.draws[LINKS] @ loadings.swapaxes(1, 2)
    sd, (first, second) = np.sqrt(covariance.diagonal(axis1=1, axis2=2)), np.triu_indices(len(linked), 1)
    words = {"a": "asymptote" if fit.model.curve.settles else "end", "b": "start", "r": "rate"}
    names = np.array([words.get(each.moves[0], reported_as(each.moves[0])) for each in linked])
    values = (covariance[:, first, second] / (sd[:, first] * sd[:, second])).T
    table = pd.DataFrame({"model": fit.name, "first": names[first], "second": names[second]} | describe(values))
    return withheld(fit, table.assign(quantity="correlation"), []).drop(columns="quantity")
