"""A plan's config: where the truth comes from, what to detect, the grid of designs, the target and the costs."""

from itertools import batched
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from asymreg.config.analysis import FORMAT
from asymreg.config.section import Section, Text, Texts, as_list

Quantity = Literal["asymptote", "start", "change", "half_life"]
MOST_LEVELS, MOST_STUDY_ROWS = 12, 5_000_000
STUDY_BATCH, REFIT_BATCH = 50, 2
"""Simulated studies in one job."""

Positive = Annotated[float, Field(gt=0)]
Spread = Annotated[float, Field(ge=0)]
Counts = Annotated[
    list[Annotated[int, Field(ge=4)]],
    BeforeValidator(as_list),
    Field(max_length=MOST_LEVELS),
    AfterValidator(lambda counts: sorted(set(counts))),
]


class Condition(Section):
    """The typical participant's curve."""

    asymptote: float
    """In the outcome's units."""
    start: float
    """In the outcome's units."""
    half_life: Positive
    """In trials, of all conditions together."""


class Stated(Section):
    """A truth with no uncertainty, in place of a pilot. The curve is asymptotic."""

    outcome: Text = "outcome"
    """Its name, for labels."""
    family: Literal["normal", "lognormal", "bernoulli"] = "normal"
    """normal, lognormal or bernoulli."""
    chance: Annotated[float, Field(ge=0, lt=1)] = 0
    """The probability of success by guessing."""
    conditions: Annotated[dict[Text, Condition], Field(min_length=1, max_length=32)]
    """Each condition's curve, by name."""
    between: bool = False
    """Each participant meets one condition, and not all of them."""
    sigma: Positive | None = None
    """The SD of trials about the curve, on the link scale."""
    fluctuation: Spread = 0.4
    """The SD of each participant's slow fluctuation, as a share of the noise's. Real response times have about this."""
    fluctuation_time: Positive = 40
    """Its time constant, in trials."""
    sd_a: Spread
    """The SD of participants' asymptotes, on the link scale. Their starts move with them."""
    sd_b: Spread | None = None
    """The further SD of their starts. By default, `sd_a`."""
    sd_r: Spread = 0.5
    """The SD of their r. At 0.5, half-lives span a factor of about four."""
    correlation: Annotated[float, Field(ge=0, lt=1)] = 0.5
    """Of a participant's effects in any two conditions."""
    excluded: Annotated[float, Field(ge=0, le=0.9)] = 0
    """The share of trials that will be excluded."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        binary = self.family == "bernoulli"
        if binary == (self.sigma is not None):
            raise ValueError("sigma is needed in the normal and lognormal families, and has no place in bernoulli.")
        if self.chance and not binary:
            raise ValueError(f"chance needs the bernoulli family, not {self.family}.")
        for name, curve in self.conditions.items():
            low, high = sorted((curve.asymptote, curve.start))
            if self.family == "lognormal" and low <= 0:
                raise ValueError(f"The asymptote and start of '{name}' must be above 0 in the lognormal family.")
            if binary and not self.chance < low <= high < 1:
                raise ValueError(
                    f"The asymptote and start of '{name}' must lie strictly between {self.chance:g} and 1."
                )
        return self


class Planning(Section):
    """How many participants and trials the next study needs."""

    format: int = FORMAT
    """The version of this file's format, which all configs share."""
    pilot: Text | None = None
    """The pilot's analysis folder, relative to this file."""
    stated: Stated | None = None
    """Stated parameters, in place of a pilot."""
    quantity: Quantity | None = None
    """By default the asymptote or, in one condition, the change from start to asymptote."""
    conditions: Annotated[Texts, Field(max_length=2)] = []
    """Two conditions to contrast, as first minus second, or one alone. By default, the first two."""
    effect: float | None = None
    """Give the contrast this true size, in place of the pilot's. For half-lives it is a ratio."""
    participants: Counts = []
    """Participants in all. By default, 10 to 160 in each group."""
    trials: Counts = []
    """Trials for each participant, before exclusions. By default, a quarter of the pilot's to twice as many."""
    power: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The target chance of detection. By default 0.8, unless a width is given."""
    width: Positive | None = None
    """The target for the 97% interval's median width. For half-lives it is the ratio of the interval's ends."""
    participant_cost: Spread = 200
    """The cost of one participant, before any trial."""
    trial_cost: Spread = 1
    """The cost of one trial, in the same units."""
    studies: Annotated[int, Field(ge=10, le=20_000)] = 200
    """Simulated studies for each design."""
    refits: Annotated[int, Field(ge=0, le=200)] = 4
    """Studies to refit in full at each of up to three designs, as a check."""
    seed: Annotated[int, Field(ge=0)] = 1
    """One seed gives the same numbers on one machine."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.format != FORMAT:
            raise ValueError(f"This asymreg reads format {FORMAT}, not {self.format}.")
        if self.pilot is not None and self.stated:
            raise ValueError("Give a pilot or stated parameters, not both.")
        if len(set(self.conditions)) < len(self.conditions):
            raise ValueError("conditions names one condition twice.")
        if not (self.participant_cost or self.trial_cost):
            raise ValueError("participant_cost and trial_cost cannot both be 0.")
        if self.refits > self.studies:
            raise ValueError("refits cannot be more than studies.")
        if self.in_logs and self.effect is not None and self.effect <= 0:
            raise ValueError("An effect on the half-life must be above 0. For two conditions, 1 is no difference.")
        if self.in_logs and self.width is not None and self.width <= 1:
            raise ValueError("For half-lives, width is the ratio of the interval's ends, and must be above 1.")
        if (rows := max(self.participants, default=1) * max(self.trials, default=1)) > MOST_STUDY_ROWS:
            raise ValueError(
                f"The largest design has {rows:,} trials in all, and the limit is {MOST_STUDY_ROWS:,}. "
                "Give fewer participants or trials."
            )
        return self

    @property
    def in_logs(self) -> bool:
        """Whether intervals are found in logs, so that a contrast is a ratio."""
        return self.quantity == "half_life"

    def natural(self, values: np.ndarray) -> np.ndarray:
        return np.exp(values) if self.in_logs else values

    @property
    def has_null(self) -> bool:
        """Whether one value means that there is nothing to detect."""
        return len(self.conditions) == 2 or self.quantity == "change"

    @property
    def is_null(self) -> bool:
        """Whether the effect is set to that value."""
        return self.has_null and self.effect == float(self.in_logs)

    @property
    def has_target(self) -> bool:
        return self.power is not None or self.width is not None

    @property
    def without_target(self) -> Self:
        """The settings that one simulated study depends on, with defaults for the rest."""
        rest = ("power", "width", "participant_cost", "trial_cost", "studies", "refits")
        return self.model_copy(update={name: Planning.model_fields[name].default for name in rest})

    @property
    def study_batches(self) -> dict[str, list[int]]:
        return _batches(self.studies, STUDY_BATCH)

    @property
    def refit_batches(self) -> dict[str, list[int]]:
        return _batches(self.refits, REFIT_BATCH)


def _batches(count: int, size: int) -> dict[str, list[int]]:
    """Studies' numbers, by batch. Asking for more leaves the full batches as they were."""
    return {f"{place + 1:03}": list(numbers) for place, numbers in enumerate(batched(range(count), size, strict=False))}
