"""Contrasts of the user's own choosing."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from asymreg.errors import DataError
from asymreg.inference.fit import Fit
from asymreg.summaries.estimates import withheld
from asymreg.summaries.intervals import describe
from asymreg.summaries.predictions import check_names
from asymreg.summaries.quantities import reported


def weighted_contrast(fit: Fit, weights: Mapping[Any, float], quantity: str) -> pd.Series:
    """The posterior of a weighted sum of the typical participant's quantities. A key is a condition, or that with its
    own quantity."""
    found, names = reported(fit), list(fit.model.conditions.index)
    pairs = [key if isinstance(key, tuple) and len(key) == 2 else (key, quantity) for key in weights]
    terms = pd.DataFrame(pairs, columns=["condition", "quantity"], dtype=str).assign(
        weight=[*map(float, weights.values())]
    )
    check_names("quantity", list(terms["quantity"]), list(found))
    check_names("condition", list(terms["condition"]), names)
    if not (terms["weight"].any() and np.isfinite(terms["weight"]).all()):
        raise DataError("A contrast needs finite weights, of which one at least is not zero.")
    terms = withheld(fit, terms[terms["weight"] != 0], ["condition"])
    for term in terms[terms["note"] != ""].to_dict("records"):
        cause = term["note"].removeprefix("withheld: ")
        remedy = "Set time_origin." if cause.startswith("time 0") else f"Leave out {term['condition']}."
        raise DataError(f"The {term['quantity']} is withheld, since {cause}. {remedy}")
    rows = [
        found[name][names.index(condition)]
        for condition, name in zip(terms["condition"], terms["quantity"], strict=True)
    ]
    values, label = terms["weight"].to_numpy() @ np.array(rows), " and ".join(terms["quantity"].unique())
    return pd.Series(describe(values) | {"p_positive": (values > 0).mean()}, dtype=float, name=label)
