"""What figures and reports call things, in the user's own words wherever there are any."""

import re

import pandas as pd

from asymreg.config.analysis import Analysis
from asymreg.config.model import Model as Settings
from asymreg.definitions.families import FAMILIES, LOCATION

QUANTITIES = {
    "start": "Start",
    "jump": "Jump",
    "last": "End of the data",
    "asymptote": "Asymptote",
    "end": "End",
    "half_life": "Half-life",
}
VERDICTS = {
    "reached": "reached",
    "not_reached": "not reached",
    "no_change": "no change",
    "non_monotonic": "non-monotonic",
    "unclear": "unclear",
}
ASPECTS = {"sigma": "spread", "tau": "tail", "nu": "normality"}
"""What a family's parameters describe."""
OF_A_CHANGE = ("half_life", "reset")
WITHOUT = dict.fromkeys(OF_A_CHANGE, ("no_change", "non_monotonic")) | dict.fromkeys(
    ("asymptote", "start", "last"), ("non_monotonic",)
)
"""The verdicts under which a quantity describes nothing."""
EXTRAPOLATED = ("a", "r", "asymptote", "change", "half_life")
"""These rest on what would happen after the data end."""
CLEAR_ELPD, CLEAR_SES = 4, 2
"""A difference in elpd is clear if it is this large, and this many standard errors."""
_BARE = re.compile(r"[-+]?[0-9.]+|true|false|yes|no", re.IGNORECASE)
CHANGE = 0.99
"""The probability of its direction at which a change is called."""
LIKELY = 0.95
"""A change whose direction is less probable than this has no half-life or reset worth reading."""


def without(verdicts: pd.DataFrame, quantity: str, or_unsupported: bool = True) -> list[str]:
    """The conditions in which a quantity describes nothing, or is an extrapolation. Reports leave it out."""
    quantity = quantity.removesuffix("_ratio")
    empty = verdicts["verdict"].isin(WITHOUT.get(quantity, ()))
    if quantity in OF_A_CHANGE:
        empty |= verdicts["p_change"] < LIKELY
    if quantity in EXTRAPOLATED and or_unsupported and "supported" in verdicts:
        empty |= ~verdicts["supported"].astype(bool)
    shared = ["all"] * bool(quantity == "reset" and empty.all())  # One condition that changes can show a shared reset.
    return [*verdicts["condition"][empty], *shared]


def ranking(comparison: pd.DataFrame) -> pd.DataFrame:
    """By model, the preferred first: its `gap` to that one, the gap's `se`, and whether it `is_worse` clearly.

    The scores of periods decide, where there are any. A model with no score comes last.
    """
    columns = ["period_diff", "period_diff_se"] if "period_diff" in comparison else ["elpd_diff", "diff_se"]
    difference, se = (comparison.set_index("model")[column] for column in columns)
    is_worse = (-difference > CLEAR_ELPD) & (-difference > CLEAR_SES * se)
    return pd.DataFrame({"gap": -difference, "se": se, "is_worse": is_worse}).sort_values("gap", kind="stable")


def shown_cut(forecast: pd.DataFrame) -> float | None:
    """The cut-off whose forecasts are drawn: the middle one, which by default is half way."""
    return float(forecast["until"].iloc[(len(forecast) - 1) // 2]) if len(forecast) else None


def level(verdicts: pd.DataFrame, config: Analysis) -> str:
    """The quantity on which conditions are compared. Only an asymptote that was reached is more than a guess."""
    settings = config.models[config.lead]
    if not settings.settles:
        return "end" if settings.curve == "linear" else "asymptote"
    return (
        "asymptote" if settings.prior_only or verdicts["verdict"].isin(["reached", "non_monotonic"]).all() else "last"
    )


def outcome(config: Analysis) -> str:
    data = config.data
    if FAMILIES[config.model.family].is_continuous:
        return data.outcome
    if data.out_of:
        return f"{data.outcome} / {data.out_of}"
    return f"P({data.outcome} = {data.success})" if data.success else f"P({data.outcome})"


def scale(settings: Settings, parameter: str | None = None) -> str:
    """The link of a parameter of the family, by default the first that is changing."""
    family, name = FAMILIES[settings.family], parameter or settings.changing[0]
    if name != LOCATION:
        return family.parameters[name].link
    return {"real": "identity", "positive": "log"}.get(family.support, "logit")


def label(config: Analysis, parameter: str | None = None) -> str:
    """For an axis, what a curve is of: the outcome, or such as "sigma of log RT". By default, it is the lead."""
    name = parameter or config.model.changing[0]
    return outcome(config) if name == LOCATION else f"{name} of {_described(config, name)}"


def subject(config: Analysis, parameter: str | None = None) -> str:
    """The same for a sentence, such as "the spread of log RT (sigma)"."""
    name = parameter or config.model.changing[0]
    if name == LOCATION:
        return outcome(config)
    return f"the {ASPECTS.get(name, name)} of {_described(config, name)}" + f" ({name})" * (name in ASPECTS)


def _described(config: Analysis, parameter: str) -> str:
    family = FAMILIES[config.model.family]
    return "log " * (family.support == "positive" and parameter in family.scales) + outcome(config)


def time(config: Analysis) -> str:
    data = config.data
    name = data.time or "Trial"
    name += f" from {data.time_origin:g}" if data.time_origin else ""
    if data.phase or data.session:
        return f"{name}, through every {data.run}"
    return f"{name}, within {data.block}" if data.block else name


def study_time(config: Analysis) -> str:
    """The time at which refits are cut, as it stands in the user's column."""
    name = config.data.time or "Trial"
    return f"{name}, through every {config.data.run}" if config.cuts_across_blocks else name


def time_unit(config: Analysis) -> str:
    """The unit of a half-life."""
    return f"units of {config.data.time}" if config.data.time else "trials"


def condition(config: Analysis, name: str, within_phase: bool = False) -> str:
    """A level such as 1 or True says nothing alone, so it gets its column's name."""
    columns = config.data.by if within_phase else config.data.factors
    levels = name.split(":") if len(columns) > 1 else [name]
    if len(levels) != len(columns):
        return name if columns else "All trials"
    pairs = zip(columns, levels, strict=True)
    return ":".join(level_of(column, level) for column, level in pairs)


def level_of(column: str, level: str) -> str:
    return f"{column}={level}" if _BARE.fullmatch(level) else level


def without_phase(conditions: pd.DataFrame) -> pd.Series:
    """By condition, what is left of its name: the levels of `by`."""
    names = conditions["condition"]
    phases = conditions["phase"] + ":" if "phase" in conditions else [""] * len(names)
    return pd.Series([name[len(phase) :] for name, phase in zip(names, phases, strict=True)], names)
