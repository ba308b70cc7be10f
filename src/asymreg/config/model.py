"""The `model` section: the family, the curves, their formulas and their priors."""

import re
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError, field_validator, model_validator

from asymreg.config.roles import Role, at_breaks, every_role, roles_of
from asymreg.config.section import Section, Text, as_list
from asymreg.definitions import names
from asymreg.definitions.curves import CURVES, Curve
from asymreg.definitions.families import ERRORS, FAMILIES, LOCATION
from asymreg.definitions.own_curves import check_course, check_names, own_curve, parameters_of
from asymreg.definitions.priors import NORMAL, POSITIVE, Prior, priors_under
from asymreg.errors import suggest

RIVAL = "long_tailed"
DEFAULT_CURVES = ["stationary", "linear", "asymptotic", RIVAL]
PUBLISHED = {"carry_over": False, "correlated": False, "errors": "independent"}
SIGMA_MODEL = "asymptotic_sigma"
MODEL_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
Names = Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)]


class Model(Section):
    """What to fit. Every curve gets the same family, formulas and priors."""

    family: str = "normal"
    """normal, lognormal, bernoulli, binomial, student_t, shifted_lognormal or ex_gaussian."""
    as_published: bool = False
    """Take the defaults from Clarke and Hunt's model: independent errors, one sigma, a, b and r apart, and no rival.

    Keys that you set still win.
    """
    curves: Names = DEFAULT_CURVES
    """The curves to compare: stationary, linear, asymptotic and long_tailed, unless you name others.

    There are also power, apex, weibull, two_rate, fatigue, delayed and your own.
    """
    own_curves: dict[str, Text] = {}
    """Your own curves, as name: the share of the change that remains at time t. Each parameter needs a prior.

    Unless `curves` is given, they join the default ones, and the first is the one reported.
    """
    changing: Names = [LOCATION]
    """The parameters of the family that follow the curve, such as mu and tau. The first is the one reported."""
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
    correlated: bool = True
    """Estimate how a participant's overall effects on the curve's asymptote, start and rate are correlated."""
    reset: bool = False
    """Estimate how much of the curve restarts at each block, in place of restarting it wholly."""
    errors: Literal["auto", "independent", "ar1", "fluctuating"] = "auto"
    """By default, errors are AR(1) within a trial when `data.trial` is given, and otherwise `fluctuating`.

    Each participant then wanders slowly about their curve, as real people do. `independent` is quicker, and its
    intervals for single participants are too narrow.
    """
    course: Literal["auto", "unbroken", "phases", "sessions"] = "auto"
    """By default, as `data.phase` and `data.session` say. `unbroken` frees each phase's start, or ignores sessions."""
    jump: bool = True
    """Estimate how far each phase starts from where the last one ended. With false, or 0, it starts just there."""
    flat: Annotated[list[Text], BeforeValidator(as_list)] | None = None
    """The phases that have no curve. By default, those at the beginning that the data show to be flat."""
    formulas: dict[str, Text] = {}
    """Formulas for a, b, r or any other parameter, such as `a: task + (task | participant)`."""
    priors: dict[str, Text] = {}
    """Priors in place of the defaults, which scale with the data, such as `r: normal(0, 1)`."""
    prior_only: bool = False
    """Sample from the priors, and ignore the outcomes."""
    demonstration: bool = False
    """This model is meant to misbehave: do not retry it, and show its results even if it fails the gate."""

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, values: Any) -> Any:
        """Those that depend on other keys."""
        if not isinstance(values, dict):
            return values
        own, published = values.get("own_curves"), published_defaults(values)
        curves = [
            *DEFAULT_CURVES[:2],
            *(own if isinstance(own, dict) else ()),
            *DEFAULT_CURVES[2 : 4 - bool(published)],
        ]
        return published | ({"curves": curves} if own or published else {}) | values

    @field_validator("family")
    @classmethod
    def _known_family(cls, name: str) -> str:
        return _known("family", name, FAMILIES)

    @field_validator("curves", "changing")
    @classmethod
    def _plain(cls, words: list[str]) -> list[str]:
        return list(dict.fromkeys(map(_plain, words)))

    @field_validator("own_curves")
    @classmethod
    def _new_names(cls, curves: dict[str, str]) -> dict[str, str]:
        for name, text in curves.items():
            parameters_of(name, text)
            if not MODEL_NAME.fullmatch(name) or name in (*CURVES, SIGMA_MODEL):
                raise ValueError(f"'{name}' cannot name a curve. Use a new name of small letters, digits and _.")
        return curves

    @field_validator("formulas")
    @classmethod
    def _plain_keys(cls, formulas: dict[str, str], info: Any) -> dict[str, str]:
        own = _own_parameters(info.data.get("own_curves", {}))
        return {name if name in own else _plain(name): text for name, text in formulas.items()}

    @field_validator("priors")
    @classmethod
    def _readable_priors(cls, priors: dict[str, str], info: Any) -> dict[str, str]:
        """The SDs of further groupings are named after columns, so the whole analysis checks those keys."""
        allowed = {name: priors_under(role.link) for name, role in every_role().items()}
        allowed |= dict.fromkeys(("phi", "slope", "other_slope"), NORMAL) | {"correlation": ("lkj",)}
        allowed |= dict.fromkeys(ERRORS["fluctuating"], POSITIVE)
        allowed |= dict.fromkeys(_own_parameters(info.data.get("own_curves", {})), NORMAL + POSITIVE)
        allowed |= {key: POSITIVE for key in priors if key.startswith("sd_")}
        for key in priors.keys() - allowed.keys() if "own_curves" in info.data else ():
            raise ValueError(f"There is no prior called '{key}'. {suggest(key, allowed)}")
        return {key: str(Prior.parse(key, text, allowed.get(key, NORMAL + POSITIVE))) for key, text in priors.items()}

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        family, known = FAMILIES[self.family], self.parameter_names
        for name in self.curves:
            _known("curve", name, [*CURVES, *self.own_curves])
        for name in self.changing:
            _known(f"parameter of the {self.family} family", name, family.parameters)
        for name in self.formulas.keys() - set(known):
            raise ValueError(f"There is no parameter called '{name}'. {suggest(name, known)}")
        built_in = {name for curve in self.curves if curve in CURVES for name in CURVES[curve].parameters}
        for name in (name for name in self.curves if name in self.own_curves):
            check_names(name, parameters_of(name, self.own_curves[name]), family.parameters, built_in)
            check_course(name, self.definition(name))
        return self

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        family = FAMILIES[self.family]
        for wanted, what in ((self.sigma_curve, "A sigma curve"), (self.errors == "ar1", "AR(1) errors")):
            if wanted and not family.is_normal:
                raise ValueError(f"{what}: this needs the normal or lognormal family, not {self.family}.")
        if self.course == "phases" and self.start is not None:
            raise ValueError("start cannot be fixed with phases, each of which starts where the last one ended.")
        if self.sigma_curve and "sigma" in self.changing:
            raise ValueError("sigma is changing already. Leave out the sigma curve.")
        if self.chance and family.is_continuous:
            raise ValueError(f"chance needs the bernoulli or binomial family, not {self.family}.")
        if self.start is not None:
            if self.changing[0] != LOCATION:
                raise ValueError(f"start fixes the start of {LOCATION}, which must then be the first that is changing.")
            if family.parameters.keys() & set(family.expression(family.link_function).names):
                raise ValueError(f"start cannot be fixed in the {self.family} family. Use lognormal or ex_gaussian.")
            if family.support == "positive" and self.start <= 0:
                raise ValueError(f"start must be above 0 in the {self.family} family.")
            if not family.is_continuous and not self.chance < self.start < 1:
                raise ValueError(f"start is a probability, and must lie strictly between {self.chance:g} and 1.")
        return self

    def definition(self, curve: str) -> Curve:
        """A built-in curve, or one of the user's own."""
        if curve in CURVES:
            return CURVES[curve]
        stems = {key.removeprefix(names.prefix(self.changing[0])): text for key, text in self.priors.items()}
        return own_curve(curve, self.own_curves[curve], stems | self.priors)

    @property
    def parameter_names(self) -> list[str]:
        """Those that formulas and priors may name. The models of one config differ in which they have."""
        return [*every_role(), *_own_parameters(self.own_curves)]

    @property
    def curve(self) -> str:
        """The curve of a single model."""
        (name,) = self.curves
        return name

    @property
    def settles(self) -> bool:
        """Whether a single model's curve has an asymptote and a half-life."""
        return self.definition(self.curve).settles

    @property
    def followed(self) -> dict[str, str]:
        """In a single model, the curve of each parameter of the family that has one."""
        return dict.fromkeys(self.changing, self.curve) | ({"sigma": "asymptotic"} if self.sigma_curve else {})

    @property
    def roles(self) -> dict[str, Role]:
        """A single model's parameters."""
        roles: dict[str, Role] = {}
        parameters = dict(FAMILIES[self.family].parameters) | ERRORS.get(self.errors, {})
        for name, parameter in parameters.items():
            curve = self.definition(self.followed.get(name, "stationary"))
            roles |= roles_of(name, parameter, curve, self.reset and name in self.changing)
            if name in self.followed and (self.course == "sessions" or (curve.changes and self.jump)):
                roles |= at_breaks(name, self.course)
        return {name: role for name, role in roles.items() if self.start is None or name != names.start(LOCATION)}


def published_defaults(values: dict[str, Any]) -> dict[str, Any]:
    """The defaults that `as_published` sets, if these keys of a `model` section ask for it."""
    with suppress(ValidationError):
        return PUBLISHED if TypeAdapter(bool).validate_python(values.get("as_published", False)) else {}
    return {}


def as_first_released(values: dict[str, Any]) -> dict[str, Any]:
    """The settings that results were made with. Those of 0.1 lack `as_published`, and had these defaults."""
    return values if "as_published" in values else {"as_published": True, "carry_over": True, "errors": "auto"} | values


def _own_parameters(curves: dict[str, str]) -> list[str]:
    """Under each of the names that they may have."""
    prefixes = dict.fromkeys(names.prefix(name) for family in FAMILIES.values() for name in family.parameters)
    return [prefix + own for name, text in curves.items() for own in parameters_of(name, text) for prefix in prefixes]


def _plain(word: str) -> str:
    return word.strip().lower().replace("-", "_")


def _known(kind: str, word: str, valid: Any) -> str:
    if (name := _plain(word)) not in valid:
        raise ValueError(f"There is no {kind} called '{word}'. {suggest(word, valid)}")
    return name
