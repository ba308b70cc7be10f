"""Simulate new studies, and analyse each design within them, quickly or in full."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from asymreg.config.plan import Planning
from asymreg.definitions.families import LOCATION, Family, Point
from asymreg.errors import ConfigError
from asymreg.inference.fitting import fit
from asymreg.model import defaults, prediction
from asymreg.model.draws import Values, condition_table, of_new_people, series_values, typical_values, with_new_effects
from asymreg.model.fluctuation import Process, stretch_of
from asymreg.model.model import Model, build
from asymreg.planning.approximation import Approximation
from asymreg.planning.population import Population
from asymreg.planning.question import question_of
from asymreg.planning.reduction import Series, reduced
from asymreg.planning.summary import REFIT_COLUMNS, Design
from asymreg.summaries.intervals import hdi

SCALING_ROWS = 3_000
"""The quick analysis scales its defaults to a study's first participants, as far as about this many rows."""
LEAST_USABLE = 0.8
"""The share of the pilot's draws in which a stated effect must be possible."""


@dataclass(frozen=True)
class Study:
    """A study of the grid's largest design. Smaller designs are parts of it, so that they differ by design alone."""

    number: int
    rows: pd.DataFrame
    truth: float
    values: Values
    """The true parameters, as [person, condition, 1]."""

    def part(self, design: Design) -> pd.DataFrame:
        rows = self.rows.iloc[: np.searchsorted(self.rows["person"].to_numpy(), design[0])]
        return rows[rows["place"].to_numpy() < design[1]]


class Simulator:
    """A study depends on the seed and its number alone, so how studies are batched changes no result."""

    def __init__(self, population: Population, settings: Planning) -> None:
        self.population, self.settings, self.question = population, settings, question_of(population, settings)
        model, question = population.model, self.question
        values = question.chosen(typical_values(model, population.draws))
        self.truths = question.value(model, values)
        """The true value in each of the population's draws."""
        self.moved = question.moved(model)
        self.shifts = np.zeros_like(self.truths)
        if settings.effect is not None:
            self.shifts = question.shift(model, values, settings.effect)
            self.truths = np.full_like(self.shifts, np.log(settings.effect) if question.in_logs else settings.effect)
        self.usable = np.flatnonzero(np.isfinite(self.shifts))
        """The draws in which the effect can have its size."""
        if len(self.usable) < LEAST_USABLE * len(self.shifts):
            raise ConfigError(
                f"An effect of {settings.effect:g} would take the {question.quantity} out of its range. Give another."
            )

    def about(self) -> dict[str, Any]:
        """What is simulated, for the report."""
        population, settings, schedule = self.population, self.settings, self.population.schedule
        low, high = hdi(self.truths) if np.ptp(self.truths) else self.truths[[0, 0]]
        pilot = population.pilot
        if pilot:
            pilot = pilot | {"verdicts": {name: pilot["verdicts"].get(name) for name in settings.conditions}}
        return {
            "pilot": pilot,
            "outcome": population.outcome,
            "time_unit": population.time_unit,
            "family": population.analysis.family,
            "centre": population.model.family.centre,
            "curve": population.analysis.curve,
            "conditions": len(population.model.conditions),
            "groups": schedule.groups,
            "blocks": schedule.blocks,
            "trials": schedule.trials,
            "counts_trials": schedule.times is None,
            "kept": float(schedule.chances(schedule.trials).mean()),
            "truth": settings.natural(np.array([low, np.median(self.truths), high])).tolist(),
            "attainable": len(self.usable) / len(self.shifts),
        }

    def study(self, number: int) -> Study:
        model, rng = self.population.model, np.random.default_rng([self.settings.seed, number])
        participants, conditions = self.settings.participants[-1], len(model.conditions)
        chosen = rng.choice(self.usable)
        draw = {name: values[[chosen]] for name, values in self.population.draws.items()}
        series = condition_table(model).iloc[np.tile(np.arange(conditions), participants)]
        series = of_new_people(model, series, np.arange(participants).repeat(conditions))
        values = series_values(model, with_new_effects(model, draw, participants, rng), series)
        values[self.moved][self.question.codes[0] :: conditions] += self.shifts[chosen]

        rows = self.population.schedule.draw(participants, self.settings.trials[-1], rng)
        own = rows["person"].to_numpy() * conditions + rows["code"].to_numpy()
        spread = {name: value[own, 0] for name, value in prediction.prepared(model, values).items()}
        at = prediction.point(model, spread, rows["time"].to_numpy())
        at = at | {"attempts": rows["out_of"].to_numpy()} if "out_of" in rows else at
        family, noise, slow = model.family, rng.normal(size=len(rows)), np.zeros(())
        size = np.exp(at.pop("fluctuation", -np.inf))
        if model.fluctuates:
            stretches, which = np.unique(stretch_of(model, rows), return_inverse=True)
            slow = Process.of(model, draw).draw(stretches, participants, rng)[which, rows["person"], 0]
        rows["y"] = family.draw(family.shifted(at, slow), noise, rng)
        rows["error"], rows["variance"] = _errors(family, rows["y"].to_numpy(), at)
        ends = [family.shifted(at, side * size / 2) for side in (-1, 1)]
        low, high = (end[LOCATION] if family.is_continuous else family.inverse(end) for end in ends)
        rows["slow"] = high - low
        rows["participant"] = pd.Categorical.from_codes(rows["person"], pd.RangeIndex(participants).astype(str))
        rows["condition"] = pd.Categorical.from_codes(rows["code"], model.conditions.index)
        by_person = {name: value.reshape(participants, conditions, 1) for name, value in values.items()}
        return Study(number, rows, float(self.truths[chosen]), by_person)

    def quick(self, study: Study, design: Design) -> dict[str, float]:
        """The approximate analysis, with t_s and default priors taken from this design's own rows."""
        population, codes, rows = self.population, self.question.codes, study.part(design)
        model = self._rescaled(rows.iloc[:SCALING_ROWS])
        paired = bool((population.schedule.shares[:, codes] > 0).all(1).any())
        series = [self._series(study, rows, design[0], code) for code in codes]
        time_constant = float(np.exp(study.values["fluctuation_time"][0, 0, 0])) if model.fluctuates else 1.0
        sample = reduced(series, paired, model.t_s * (0.1 if model.curve.steep else 0.5), time_constant)
        rng = np.random.default_rng([self.settings.seed, study.number, *design])
        values = Approximation(model, codes, sample).posterior(rng, of_rates=self.question.in_logs)
        known = {name: study.values[name][0, 0] for name in model.parameters}
        return _outcome(study, design, self.question.value(model, known | values))

    def _rescaled(self, rows: pd.DataFrame) -> Model:
        model, (analysis, priors) = self.population.model, defaults.scaled(rows, self.population.analysis)
        assert analysis.t_s
        spec = replace(model.spec, constants=model.spec.constants | {"t_s": analysis.t_s}, priors=priors)
        return replace(model, spec=spec, settings=analysis)

    def _series(self, study: Study, rows: pd.DataFrame, participants: int, code: int) -> Series:
        model, schedule = self.population.model, self.population.schedule
        people = slice(schedule.shares[:, code].argmax(), participants, schedule.groups)
        values = {name: value[people, code] for name, value in study.values.items()}

        def curves(t: np.ndarray) -> np.ndarray:
            at = prediction.point(model, values, t)
            return at[LOCATION] if model.family.is_continuous else model.family.inverse(at)

        own = np.flatnonzero(rows["code"].to_numpy() == code)
        person, t, error, variance = (rows[name].to_numpy()[own] for name in ("person", "time", "error", "variance"))
        return Series(person // schedule.groups, t, error, variance, curves, rows["slow"].to_numpy()[own])

    def full(self, study: Study, design: Design, cores: int | None = None) -> dict[str, float]:
        """The analysis that the study would really get."""
        population, rows = self.population, study.part(design).reset_index(drop=True)
        factors = population.model.conditions.iloc[rows["code"]].reset_index(drop=True).astype("category")
        rows = rows.drop(columns=["person", "place", "code", "error", "variance", "slow"]).join(factors)
        done = fit(
            build(rows, population.analysis), population.sampling, self.settings.seed + study.number, cores=cores
        )
        # A rare condition can be missing from a small study, which moves the others' codes.
        places = done.model.conditions.index.get_indexer(pd.Index(self.settings.conditions))
        values = {name: value[places] for name, value in typical_values(done.model, done.draws).items()}
        return _outcome(study, design, self.question.value(done.model, values)) | {"passed": done.passed}

    def grid(self, numbers: Iterable[int]) -> pd.DataFrame:
        """A row for each of these studies at each design."""
        designs = [(people, trials) for people in self.settings.participants for trials in self.settings.trials]
        return pd.DataFrame([self.quick(study, design) for study in map(self.study, numbers) for design in designs])

    def refits(self, numbers: Iterable[int], designs: list[Design], cores: int | None = None) -> pd.DataFrame:
        """The same by full fits, at these designs."""
        rows = [self.full(study, design, cores) for study in map(self.study, numbers) for design in designs]
        return pd.DataFrame(rows, columns=list(REFIT_COLUMNS)).astype(REFIT_COLUMNS)


def _errors(family: Family, y: np.ndarray, at: Point) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's error and its variance: on the scale of mu or, for successes, of their share.

    A mean wastes much of what heavy-tailed or skewed errors say. Such errors give way to their efficient scores, whose
    mean is as precise, in large samples, as the family's own likelihood.
    """
    if not family.is_continuous:
        p = family.inverse(at)
        return y / at["attempts"] - p, p * (1 - p) / at["attempts"] + 1e-6
    if family.is_normal or family.support == "positive":
        return family.link(y, at) - at[LOCATION], family.sd(at) ** 2
    nudge = 1e-4 * family.sd(at)
    score = (family.log_density(y - nudge, at) - family.log_density(y + nudge, at)) / (2 * nudge)
    return score / np.mean(score**2), np.full_like(y, 1 / np.mean(score**2))


def _outcome(study: Study, design: Design, draws: np.ndarray) -> dict[str, float]:
    low, high = hdi(draws)
    labels = {"participants": design[0], "trials": design[1], "study": study.number, "truth": study.truth}
    return labels | {"estimate": float(np.median(draws)), "low": float(low), "high": float(high)}
