"""Priors as users write them, such as `normal(0, 1)`."""

import math
import re
from dataclasses import dataclass
from typing import Self

from asymreg.errors import suggest

ARGUMENTS = {
    "normal": ("location", "scale"),
    "lognormal": ("location", "scale"),
    "half_normal": ("scale",),
    "exponential": ("rate",),
    "gamma": ("shape", "rate"),
    "lkj": ("shape",),
}
POSITIVE = ("lognormal", "half_normal", "exponential", "gamma")
CURVE_PARAMETERS = ("a", "b", "r", "sigma", "sigma_b", "sigma_r", "shape", "reset")
"""The parameters that take a formula."""
ALLOWED: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("a", "b", "r", "sigma_r", "shape", "reset", "shift", "phi", "slope", "other_slope"), ("normal",)),
    **dict.fromkeys(("sigma", "sigma_b", "nu", "tau", "sd_item"), POSITIVE),
    **{f"sd_{name}": POSITIVE for name in CURVE_PARAMETERS},
    "correlation": ("lkj",),
}


@dataclass(frozen=True)
class Prior:
    name: str
    arguments: tuple[float, ...]

    @classmethod
    def parse(cls, key: str, text: str) -> Self:
        if key not in ALLOWED:
            raise ValueError(f"There is no prior called '{key}'. {suggest(key, ALLOWED)}")
        forms = " or ".join(f"{name}({', '.join(ARGUMENTS[name])})" for name in ALLOWED[key])
        fault = ValueError(
            f"Cannot read the prior '{text}' for {key}. Write {forms}; only a location may be 0 or less."
        )
        found = re.fullmatch(r"([a-z_]+) ?\(([^()]*)\)", text.strip().lower().replace("half-", "half_"))
        if not found or found[1] not in ALLOWED[key]:
            raise fault
        try:
            named = dict(zip(ARGUMENTS[found[1]], map(float, found[2].split(",")), strict=True))
        except ValueError:
            raise fault from None
        if not all(math.isfinite(value) and (value > 0 or name == "location") for name, value in named.items()):
            raise fault
        return cls(found[1], tuple(named.values()))

    def __str__(self) -> str:
        return f"{self.name}({', '.join(f'{value:.15g}' for value in self.arguments)})"
