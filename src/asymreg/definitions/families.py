"""The families: each one's parameters, density and random draws.

A density is of `z`, a transform of the outcome `y`, and is written in its parameters' own units. It may use the least
outcome `least`, the guessing floor `chance`, and `attempts`. One that is a quadratic in z has the fast likelihood.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from asymreg.definitions.expressions import Array, Expression, apply, parse
from asymreg.definitions.priors import Prior, natural

type Support = Literal["real", "positive", "binary", "count"]
"""The outcomes that a family allows."""
type Point = dict[str, Any]
"""A family's parameters, unconstrained, with its constants. The arrays broadcast against each other."""

LOCATION = "mu"
STANDARDISED = "(z - mu) / sigma"


@dataclass(frozen=True)
class FamilyParameter:
    link: str
    prior: Prior | None = None
    """The default, unless it is in the units of z, and so scales with the data."""
    bound: str = "1"
    """What its link's value is a share of."""


@dataclass(frozen=True, eq=False)
class Family:
    parameters: Mapping[str, FamilyParameter]
    """The location comes first."""
    density: str
    """The log density of z, for one attempt."""
    noise: Callable[[Point, Array, Generator], Array]
    """Random values of z, from parameters in their own units and standard normal noise, which may be autocorrelated."""
    in_stan: str | None = None
    """The same distribution by Stan's own name, for model.stan. With none, that program spells the density out."""
    survival: str | None = None
    """The log probability of a greater z."""
    information: Mapping[str, str] = field(default_factory=dict)
    """Fisher's, on the unconstrained scale. The fast likelihood needs it, and otherwise it is found by simulation."""
    spread: str = "sigma"
    """The SD of z about the curve, or what stands for it."""
    support: Support = "real"
    transform: str = "y"
    untransform: str = "z"
    constant: str = "0"
    """What turns the log density of z into that of y."""
    centre: str = "mean"
    """What the curve is of, in the outcome's units."""
    inverse_link: str = "mu"
    """From mu to that."""
    link_function: str = "y"
    expectation: str = "mu"
    censors: bool = False

    @property
    def is_continuous(self) -> bool:
        return self.support in ("real", "positive")

    @property
    def is_normal(self) -> bool:
        """Whether a fixed transform of the outcome is normal."""
        return self.density == _NORMAL.density and self.compresses

    @property
    def has_normal_errors(self) -> bool:
        """Whether any transform of the outcome is normal. Slow fluctuation can then be integrated out."""
        return self.density == _NORMAL.density

    @property
    def scales(self) -> list[str]:
        """The parameters beside the location that are in the units of z."""
        return [name for name, each in self.parameters.items() if name != LOCATION and each.prior is None]

    @property
    def has_fixed_transform(self) -> bool:
        return not self.parameters.keys() & set(parse(self.transform).names)

    @cached_property
    def compresses(self) -> bool:
        """Whether pseudo-trials can stand for its trials."""
        return self.has_fixed_transform and 0 < len(self.powers) <= 3

    @cached_property
    def powers(self) -> list[Expression]:
        """The density's coefficients of 1, z and so on, if it is a polynomial in z."""
        return self.expression(self.density).coefficients("z") or []

    @cached_property
    def own_units(self) -> dict[str, Expression]:
        """Each parameter in its own units, from its unconstrained value."""
        return {name: apply("*", parse(each.bound), natural(each.link, name)) for name, each in self.parameters.items()}

    def expression(self, text: str, of_y: bool = False) -> Expression:
        """Of unconstrained parameters, and of z or else y."""
        if (text, of_y) not in self._expressions:
            given = parse(text).given({"z": parse(self.transform)} if of_y else {})
            self._expressions[text, of_y] = given.given(self.own_units)
        return self._expressions[text, of_y]

    @cached_property
    def _expressions(self) -> dict[tuple[str, bool], Expression]:
        return {}

    def natural(self, name: str, at: Point) -> Array:
        return self.own_units[name](at)

    def transformed(self, y: Array, at: Point) -> Array:
        return self.expression(self.transform)(at | {"y": y})

    def link(self, y: Array, at: Point) -> Array:
        """From the outcome's units to those of mu."""
        return self.expression(self.link_function)(at | {"y": y})

    def inverse(self, at: Point) -> Array:
        """From mu to the outcome's units."""
        return self.expression(self.inverse_link)(at)

    def mean(self, at: Point) -> Array:
        return self.expression(self.expectation)(_stationary(at))

    def sd(self, at: Point) -> Array:
        """Of single observations about the curve, on the link scale."""
        return np.asarray(self.expression(self.spread)(_stationary(at)))

    def shifted(self, at: Point, slow: Array) -> Point:
        """With the location moved by a fluctuation, which is in units of the noise's spread."""
        return at | {LOCATION: at[LOCATION] + self.expression(self.spread)(at) * slow}

    def log_density(self, y: Array, at: Point) -> Array:
        """Whole, and on the outcome's raw scale, so that any two models can be compared."""
        density = self.density if self.is_continuous else f"attempts * ({self.density})"
        return self.expression(f"{density} + ({self.constant})", of_y=True)(at | {"y": y})

    def log_survival(self, y: Array, at: Point) -> Array:
        assert self.survival
        return self.expression(self.survival, of_y=True)(at | {"y": y})

    def draw(self, at: Point, noise: Array, rng: Generator) -> Array:
        own = at | {name: self.natural(name, at) for name in self.parameters}
        return parse(self.untransform)(own | {"z": self.noise(own, noise, rng)})


def _stationary(at: Point) -> Point:
    """Where errors are correlated, sigma is the SD of each trial's new noise. This has the whole SD in its place."""
    if "fluctuation" in at:
        scales = at.keys() & {"sigma", "tau"}
        return at | {name: at[name] + 0.5 * np.logaddexp(0, 2 * at["fluctuation"]) for name in scales}
    return at | {"sigma": at["sigma"] + np.log(np.cosh(at["phi"]))} if "phi" in at else at


_MU, _SCALE = {LOCATION: FamilyParameter("identity")}, FamilyParameter("log")
_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
ERRORS: dict[str, dict[str, FamilyParameter]] = {
    "independent": {},
    "ar1": {"phi": FamilyParameter("atanh", Prior("normal", (0.0, 1.0)))},
    "fluctuating": {
        "fluctuation": FamilyParameter("log", Prior("lognormal", (-1.2, 1.0))),
        "fluctuation_time": FamilyParameter("log"),
    },
}
"""The parameters of each kind of errors: a lag-1 correlation; or an SD, as a share of sigma, and a time constant."""

_NORMAL = Family(
    _MU | {"sigma": _SCALE},
    f"-0.5 * ((z - mu) / sigma) ^ 2 - (log(sigma) + {_LOG_ROOT_TWO_PI})",
    lambda at, noise, rng: at["mu"] + at["sigma"] * noise,
    "normal(y | mu, sigma)",
    survival="log_Phi((mu - z) / sigma)",
    information={"mu": "(1 / sigma) ^ 2", "sigma": "2"},
)
_LOGNORMAL = replace(
    _NORMAL,
    in_stan="lognormal(y | mu, sigma)",
    support="positive",
    transform="log(y)",
    untransform="exp(z)",
    constant="-z",
    centre="median",
    inverse_link="exp(mu)",
    link_function="log(y)",
    expectation="exp(mu + 0.5 * sigma ^ 2)",
    censors=True,
)
_P = "(chance + (1 - chance) * inv_logit(mu))"
_BINOMIAL = Family(
    _MU,
    "z * (log_plus_exp(chance, mu) - log1p(-chance)) + (log1p(-chance) - log1p_exp(mu))",
    lambda at, noise, rng: 1.0 * rng.binomial(np.asarray(at["attempts"], int), parse(_P)(at), noise.shape),
    f"binomial(y | attempts, {_P[1:-1]})",
    information={"mu": "(1 - chance) * exp(2 * mu - 2 * log1p_exp(mu) - log_plus_exp(chance, mu))"},
    spread=repr(math.pi / math.sqrt(3)),
    support="count",
    transform="y / attempts",
    constant="lgamma(attempts + 1) - lgamma(y + 1) - lgamma(attempts - y + 1)",
    centre="probability",
    inverse_link=_P,
    link_function="log((y - chance) / (1 - y))",
    expectation=_P,
)
_W = "((z - mu + tau) / sigma)"
_TAIL = f"sigma / tau * (0.5 * (sigma / tau) - {_W}) + log_Phi({_W} - sigma / tau)"

FAMILIES: dict[str, Family] = {
    "normal": _NORMAL,
    "lognormal": _LOGNORMAL,
    "bernoulli": replace(_BINOMIAL, support="binary"),
    "binomial": _BINOMIAL,
    "student_t": Family(
        _MU | {"sigma": _SCALE, "nu": FamilyParameter("log", Prior("gamma", (2.0, 0.1)))},
        "-0.5 * (nu + 1) * log(nu + ((z - mu) / sigma) ^ 2) + (0.5 * nu * log(nu) - lbeta(0.5, 0.5 * nu)) - log(sigma)",
        lambda at, noise, rng: at["mu"] + at["sigma"] * rng.standard_t(at["nu"], noise.shape),
        "student_t(y | nu, mu, sigma)",
        centre="median",
    ),
    "shifted_lognormal": replace(
        _LOGNORMAL,
        parameters={**_NORMAL.parameters, "shift": FamilyParameter("logit", Prior("normal", (0.0, 1.5)), "least")},
        in_stan="lognormal(y - shift | mu, sigma)",
        information={},
        transform="log(y - shift)",
        untransform="shift + exp(z)",
        inverse_link="shift + exp(mu)",
        link_function="log(y - shift)",
        expectation="shift + exp(mu + 0.5 * sigma ^ 2)",
    ),
    # A normal plus an exponential with mean tau. mu is the mean of the sum.
    "ex_gaussian": Family(
        _MU | {"sigma": _SCALE, "tau": _SCALE},
        f"{_TAIL} - log(tau)",
        lambda at, noise, rng: at["mu"] + at["sigma"] * noise + at["tau"] * (rng.exponential(size=noise.shape) - 1),
        "exp_mod_normal(y | mu - tau, sigma, 1 / tau)",
        survival=f"({_TAIL}) + log1p_exp(log_Phi(-{_W}) - ({_TAIL}))",
        spread="sqrt(sigma ^ 2 + tau ^ 2)",
        censors=True,
    ),
}
