"""What parameters and groupings are called in formulas, priors and results."""

import re
from collections.abc import Collection, Sequence

from asymreg.definitions.curves import CURVES
from asymreg.definitions.families import FAMILIES, LOCATION
from asymreg.definitions.own_curves import RESERVED

PARTICIPANT, ITEM = "participant", "item"
SHARED = "shared"
"""Ends the name of the effects that a participant's conditions share."""


def prefix(parameter: str) -> str:
    """The location's curve has a, b and r. Another parameter's, such as sigma's, has sigma, sigma_b and sigma_r."""
    return "" if parameter == LOCATION else f"{parameter}_"


def asymptote(parameter: str) -> str:
    return "a" if parameter == LOCATION else parameter


def start(parameter: str) -> str:
    return f"{prefix(parameter)}b"


def carried(parameter: str) -> str:
    """The value at which the previous phase ended."""
    return f"{prefix(parameter)}carried"


def grouping_names(columns: Sequence[str], taken: Collection[str] = ()) -> dict[str, str]:
    """For each column of a further grouping, a plain word: its own name if that serves, or else group1 and so on."""
    used = {*RESERVED, *taken, *(name for curve in CURVES.values() for name in curve.parameters)}
    used |= {name for family in FAMILIES.values() for name in family.parameters}
    # The draws have a_other_term, tables of series have trials, and an own curve may have k_lab.
    used |= {"other", "trials", "part", "before", "lasted", SHARED, *(name.rpartition("_")[2] for name in taken)}
    names = {}
    for place, column in enumerate(columns, 1):
        word = re.sub(r"[^a-z0-9]", "", column.lower())[:30]
        is_free = word[:1].isalpha() and word not in used and not re.fullmatch("group[0-9]+", word)
        names[column] = word if is_free else f"group{place}"
        used.add(word)
    return names
