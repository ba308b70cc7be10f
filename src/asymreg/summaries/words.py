"""What figures and reports call things, in the user's own words wherever there are any."""

from asymreg.config.analysis import Analysis
from asymreg.model.families import FAMILIES

QUANTITIES = {"start": "Start", "asymptote": "Asymptote", "end": "End", "half_life": "Half-life"}
VERDICTS = {
    "reached": "reached",
    "not_reached": "not reached",
    "no_change": "no change",
    "non_monotonic": "non-monotonic",
    "unclear": "unclear",
}
WITHOUT = {"half_life": ("no_change", "non_monotonic"), "asymptote": ("non_monotonic",), "start": ("non_monotonic",)}
"""The verdicts under which a quantity describes nothing, and so is left out of headline tables and figures."""


def outcome(config: Analysis) -> str:
    data = config.data
    if FAMILIES[config.model.family].has_sigma:
        return data.outcome
    if data.out_of:
        return f"{data.outcome} / {data.out_of}"
    return f"P({data.outcome} = {data.success})" if data.success else f"P({data.outcome})"


def time(config: Analysis) -> str:
    data = config.data
    name = data.time or "Trial"
    name += f" from {data.time_origin:g}" if data.time_origin else ""
    return f"{name}, within {data.block}" if data.block else name


def time_unit(config: Analysis) -> str:
    """The unit of a half-life."""
    return f"units of {config.data.time}" if config.data.time else "trials"


def condition(config: Analysis, name: str) -> str:
    return name if config.data.by else "All trials"
