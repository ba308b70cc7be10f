"""The `model` section: the family, the curves, their formulas and their priors."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from asymreg.config.priors import CURVE_PARAMETERS, Prior
from asymreg.config.section import Section, Text, as_list
from asymreg.errors import suggest
from asymreg.model.curves import CURVES
from asymreg.model.families import FAMILIES


class Model(Section):
    """What to fit. Every curve gets the same family, formulas and priors."""

    family: str = "normal"
    """normal, lognormal, bernoulli, binomial, student_t, shifted_lognormal or ex_gaussian."""
    curves: Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)] = ["stationary", "linear", "asymptotic"]
    """The curves to compare: stationary, linear, asymptotic, power, apex or weibull."""
    sigma_curve: bool = False
    """Add the model `asymptotic_sigma`, in which log sigma follows an asymptotic curve of its own."""
    start: float | None = None
    """Fix the curve's value at time 0, in the outcome's units."""
    chance: Annotated[float, Field(ge=0, lt=1)] = 0
    """The probability of success by guessing, which a Bernoulli or binomial curve cannot fall below."""
    t_s: Annotated[float, Field(gt=0)] | None = None
    """The time scale of the rate r. By default, a rough half-life of the pooled data."""
    carry_over: bool = True
    """A participant's effect on a also moves b, so that b's own effect is the departure from it."""
    reset: bool = False
    """Estimate how much of the curve restarts at each block, in place of restarting it wholly."""
    errors: Literal["auto", "independent", "ar1"] = "auto"
    """By default, errors are AR(1) within a trial when `data.trial` is given, and otherwise independent."""
    formulas: dict[str, Text] = {}
    """Formulas for a, b, r, sigma, sigma_b, sigma_r, shape and reset, such as `a: task + (task | participant)`."""
    priors: dict[str, Text] = {}
    """Priors in place of the defaults, which scale with the data, such as `r: normal(0, 1)`."""
    prior_only: bool = False
    """Sample from the priors, and ignore the outcomes."""
    demonstration: bool = False
    """This model is meant to misbehave: do not retry it, and show its results even if it fails the gate."""

    @field_validator("family")
    @classmethod
    def _known_family(cls, name: str) -> str:
        return _known("family", name, FAMILIES)

    @field_validator("curves")
    @classmethod
    def _known_curves(cls, names: list[str]) -> list[str]:
        return list(dict.fromkeys(_known("curve", name, CURVES) for name in names))

    @field_validator("formulas")
    @classmethod
    def _known_parameters(cls, formulas: dict[str, str]) -> dict[str, str]:
        return {_known("parameter", name, CURVE_PARAMETERS): text for name, text in formulas.items()}

    @field_validator("priors")
    @classmethod
    def _readable_priors(cls, priors: dict[str, str]) -> dict[str, str]:
        return {key: str(Prior.parse(key, text)) for key, text in priors.items()}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        family = FAMILIES[self.family]
        for wanted, what in ((self.sigma_curve, "A sigma curve"), (self.errors == "ar1", "AR(1) errors")):
            if wanted and not family.is_normal:
                raise ValueError(f"{what}: this needs the normal or lognormal family, not {self.family}.")
        if self.chance and family.has_sigma:
            raise ValueError(f"chance needs the bernoulli or binomial family, not {self.family}.")
        if self.start is not None:
            if family.extra == "shift":
                raise ValueError("start cannot be fixed in the shifted_lognormal family. Use lognormal or ex_gaussian.")
            if family.support == "positive" and self.start <= 0:
                raise ValueError(f"start must be above 0 in the {self.family} family.")
            if not family.has_sigma and not self.chance < self.start < 1:
                raise ValueError(f"start is a probability, and must lie strictly between {self.chance:g} and 1.")
        return self

    @property
    def curve(self) -> str:
        """The curve of a single model."""
        (name,) = self.curves
        return name

    @property
    def settles(self) -> bool:
        """Whether a single model's curve has an asymptote and a half-life."""
        return CURVES[self.curve].settles


def _known(kind: str, word: str, valid: dict | tuple) -> str:
    name = word.strip().lower().replace("-", "_")
    if name not in valid:
        raise ValueError(f"There is no {kind} called '{word}'. {suggest(word, valid)}")
    return name
