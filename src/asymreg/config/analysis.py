"""A whole analysis config, and the models that it asks for."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from asymreg.config.data import Data
from asymreg.config.form import Form
from asymreg.config.model import MODEL_NAME, RIVAL, SIGMA_MODEL, Model, published_defaults
from asymreg.config.roles import at_breaks
from asymreg.config.sampling import Comparison, Sampling
from asymreg.config.section import Section, Text
from asymreg.definitions import names
from asymreg.definitions.curves import CURVES
from asymreg.definitions.families import FAMILIES, LOCATION, Support
from asymreg.definitions.own_curves import check_names
from asymreg.errors import suggest

FORMAT = 1
SHARES = (0.25, 0.5, 0.75)
"""The shares of the times at which the data are truncated by default."""
_MERGED = ("formulas", "priors", "own_curves")


class Analysis(Section):
    """One data set, and what to do with it."""

    format: int = FORMAT
    """The version of this file's format."""
    title: Text | None = None
    """The report's title."""
    credit: Text | None = None
    """Whose data these are, and under what licence, for the report."""
    simulated: bool = False
    """Label every figure and report as made from simulated data."""
    out: Text = "asymreg-results"
    """The folder for the results, relative to the config."""
    seed: Annotated[int, Field(ge=0)] = 1
    """One seed gives the same numbers on one machine."""
    task: Literal["fit", "form"] = "fit"
    """What the report is of: the multilevel `fit`, or each participant's curve `form` by least squares."""
    data: Data
    model: Model = Model()
    extra_models: dict[str, dict[str, Any]] = {}
    """More models to compare, as name: {the keys of `model` that differ}. Each has one curve, by default the lead's."""
    sampling: Sampling = Sampling()
    comparison: Comparison = Comparison()
    truncate: list[float] | Literal["auto"] = "auto"
    """Refit the lead model to the data up to each of these times. By default, a quarter, half and three quarters.

    They are as they would stand in the time column and, with `block`, run on through the whole study. With
    phases or sessions there are no refits.
    """
    form: Form = Form()

    @field_validator("extra_models")
    @classmethod
    def _plain_names(cls, models: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        for name in models:
            if not MODEL_NAME.fullmatch(name) or name in (*CURVES, SIGMA_MODEL):
                raise ValueError(f"'{name}' cannot name a model. Use a new name of small letters, digits and _.")
        return models

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        data, family = self.data, FAMILIES[self.model.family]
        if twice := self.extra_models.keys() & self.model.own_curves.keys():
            raise ValueError(f"'{min(twice)}' names both a curve and an extra model. Rename one of them.")
        _check_shared_names(self.models)
        for model in self.models.values():
            _check_sd_priors(data, model)
            own = FAMILIES[model.family]
            if own.is_continuous != family.is_continuous or (not own.is_continuous and own is not family):
                raise ValueError(f"The {model.family} and {self.model.family} families cannot be compared.")
            if data.deadline is not None and not own.censors:
                raise ValueError(f"deadline needs lognormal, shifted_lognormal or ex_gaussian, not {model.family}.")
            if model.reset and not data.block:
                raise ValueError("reset needs data.block: name the column that marks the blocks.")
            if model.errors == "ar1":
                _check_autoregression(data, model, self.comparison)
            if model.errors == "fluctuating" and data.trial:
                raise ValueError("Fluctuating errors need time that runs across trials, and no data.trial.")
            _check_course(data, model)
        if (data.phase or data.session) and self.truncate not in ("auto", []):
            raise ValueError("With phases or sessions, early data cannot foretell later ones. Leave out truncate.")
        if (family.support == "count") != bool(data.out_of):
            raise ValueError("The binomial family and data.out_of, the column of attempts, go together.")
        if self.truncate != "auto" and any(time <= min(data.time_origin or 0, 0) for time in self.truncate):
            raise ValueError(f"truncate needs times after the curve's origin at {data.time_origin or 0:g}.")
        if data.success is not None and family.support != "binary":
            raise ValueError(f"success needs the bernoulli family, not {self.model.family}.")
        return self

    @property
    def models(self) -> dict[str, Model]:
        """Each model to fit, by name: one curve, with `errors` settled."""
        plain = {"sigma_curve": False}
        changes: dict[str, dict[str, Any]] = {curve: plain | {"curves": [curve]} for curve in self.model.curves}
        if self.model.sigma_curve:
            changes[SIGMA_MODEL] = {"curves": ["asymptotic"]}
        curve = changes[self.lead]["curves"]
        changes |= {name: plain | {"curves": curve} | keys for name, keys in self.extra_models.items()}
        shared = self.model.model_dump() | {"errors": self.errors}
        if self.model.course == "auto" and (self.data.phase or self.data.session):
            shared["course"] = "phases" if self.data.phase else "sessions"
        models = {name: Model.model_validate(_merged(shared, keys)) for name, keys in changes.items()}
        for name, model in models.items():
            if len(model.curves) > 1 or model.errors == "auto":
                raise ValueError(f"The extra model '{name}' needs one curve, and errors other than auto.")
        return models

    @property
    def errors(self) -> str:
        """Those of every model that does not name its own."""
        if self.model.errors != "auto":
            return self.model.errors
        return "ar1" if self.data.trial else "independent" if self.model.as_published else "fluctuating"

    @property
    def rival(self) -> str | None:
        """The long-tailed model, if it is fitted beside a lead that it can call into doubt."""
        return RIVAL if RIVAL in self.model.curves and self.lead != RIVAL else None

    @property
    def lead(self) -> str:
        """The model that verdicts and headline numbers come from: the first with an asymptote, or else the last."""
        settling = [curve for curve in self.model.curves if self.model.definition(curve).settles]
        settling += [SIGMA_MODEL] * self.model.sigma_curve
        return settling[0] if settling else self.model.curves[-1]

    @property
    def truncations(self) -> int:
        """How many truncated refits there are. It takes no data to know."""
        if self.data.phase or self.data.session:
            return 0
        return len(SHARES if self.truncate == "auto" else self.truncate)

    @property
    def cuts_across_blocks(self) -> bool:
        """Whether truncation counts time through the blocks. Time within trials is cut in every trial instead."""
        return bool((self.data.block or self.data.phase) and not self.data.trial)

    @property
    def support(self) -> Support:
        """The outcomes that every model accepts."""
        supports = [FAMILIES[model.family].support for model in self.models.values()]
        return "positive" if "positive" in supports else supports[0]


def _merged(shared: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    nested = {key: shared[key] | changes[key] for key in _MERGED if isinstance(changes.get(key), dict)}
    return shared | published_defaults(changes) | changes | nested


def _check_autoregression(data: Data, model: Model, comparison: Comparison) -> None:
    if not data.trial:
        raise ValueError("AR(1) errors need data.trial: name the column that marks each trial.")
    if data.deadline is not None:
        raise ValueError("AR(1) errors cannot be combined with a deadline. Set errors: independent.")
    if comparison.leave_out == "row":
        raise ValueError("With AR(1) errors, whole trials are left out. Remove leave_out: row.")


def _check_course(data: Data, model: Model) -> None:
    if (model.course == "phases" or model.flat or not model.jump) and not data.phase:
        raise ValueError("flat, jump and course: phases need data.phase: name the column that marks the phases.")
    if model.course == "sessions" and not data.session:
        raise ValueError("course: sessions needs data.session: name the column that marks the sessions.")
    own = model.definition(model.curve).parameters
    for name in own.keys() & at_breaks(LOCATION, model.course).keys():
        raise ValueError(f"With {model.course}, '{name}' cannot name a parameter of your own curve. Rename it.")


def _check_shared_names(models: dict[str, Model]) -> None:
    """Priors are shared by name, so an own curve's parameter cannot be something else in another model."""
    own = {model.curve: model.definition(model.curve) for model in models.values() if model.curve in model.own_curves}
    for name, curve in own.items():
        for model in models.values():
            built_in = [key for each in model.followed.values() if each in CURVES for key in CURVES[each].parameters]
            check_names(name, curve.parameters, FAMILIES[model.family].parameters, built_in)


def _check_sd_priors(data: Data, model: Model) -> None:
    groups = list(names.grouping_names(data.group, model.roles).values())
    known = [*model.parameter_names, names.ITEM, *groups]
    groups = [*groups, names.SHARED]
    known = [
        f"sd_{name}" for name in (*known, *(f"{name}_{group}" for name in model.parameter_names for group in groups))
    ]
    for key in model.priors:
        if key.startswith("sd_") and key not in known:
            raise ValueError(f"There is no prior called '{key}'. {suggest(key, known)}")
