"""What new studies are drawn from: a pilot's posterior, or stated parameters."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from asymreg import consistency
from asymreg.config.analysis import Analysis
from asymreg.config.model import Model as Settings
from asymreg.config.plan import Planning, Stated
from asymreg.config.sampling import Sampling
from asymreg.definitions.families import FAMILIES, LOCATION
from asymreg.errors import ConfigError, DataError
from asymreg.folder import Folder
from asymreg.inference.fit import Fit
from asymreg.model import defaults, formula, simulation
from asymreg.model.draws import Draws
from asymreg.model.model import Model, build
from asymreg.planning.files import fingerprint, lead_of
from asymreg.planning.schedule import Schedule
from asymreg.summaries import files as table_files
from asymreg.summaries import words
from asymreg.summaries.quantities import start_is_extrapolated
from asymreg.trials import FACTOR, GROUP, named

STATED_HALF_LIVES = 8
"""With no pilot, the default grid centres on a study that lasts this many half-lives."""
INSTEAD = "Analyse the pilot without it, or plan from stated parameters."


@dataclass(frozen=True)
class Population:
    model: Model
    draws: Draws
    schedule: Schedule
    analysis: Settings
    """How a new study is analysed: only what the user set, so that defaults scale with that study."""
    sampling: Sampling
    outcome: str
    extrapolated: np.ndarray
    """For each condition, whether its start is withheld."""
    time_unit: str = "trials"
    pilot: dict[str, Any] | None = None
    """Facts for the report."""

    @property
    def fingerprint(self) -> str:
        """Of the pilot's stored fit, if there is one."""
        return (self.pilot or {}).get("fingerprint", "")


def population_of(settings: Planning) -> Population:
    if settings.stated:
        return from_stated(settings.stated)
    if settings.pilot is None:
        raise ConfigError("A plan needs a pilot (its results folder, a result or a fit) or stated parameters.")
    config, path = lead_of(root := Path(settings.pilot))
    fitted = datetime.fromtimestamp(path.stat().st_mtime).strftime("%Y-%m-%d %H:%M")
    stored = {"fingerprint": fingerprint(root), "fitted": fitted}
    folder = Folder(root)
    fit = consistency.checked_fit(folder, config, config.lead)
    has_tables = folder.originals.is_file() or folder.table("verdicts").is_file()
    return _from_fit(fit, config, table_files.load_one(folder, "verdicts") if has_tables else None, stored)


def from_fitted(pilot: Any) -> Population:
    """`pilot` is a fit, or a result with `fits` and `config`."""
    if isinstance(pilot, Fit):
        return _from_fit(pilot, None, None, {})
    if not (hasattr(pilot, "fits") and hasattr(pilot, "config")):
        raise ConfigError("A pilot is a results folder, a result of asymreg.fit or one fit. Fit the data first.")
    return _from_fit(pilot.fits[pilot.config.lead], pilot.config, getattr(pilot, "verdicts", None), {})


def _from_fit(fit: Fit, config: Analysis | None, verdicts: pd.DataFrame | None, stored: dict[str, str]) -> Population:
    model = fit.model
    _refuse_unsuitable(fit)
    settings = config.models[config.lead] if config else _without_defaults(model)
    factors = [str(name).removeprefix(FACTOR) for name in model.conditions]
    formulas = {
        name: text
        for name, text in settings.formulas.items()
        if not formula.parse(text, factors, model.spec.scaling, {}).variables & set(model.spec.scaling)
    }
    facts = {
        "model": fit.name,
        "participants": len(model.participants),
        "covariates": list(model.spec.scaling),
        "simulated": bool(config and config.simulated),
        "credit": config and config.credit,
        "verdicts": {} if verdicts is None else dict(zip(verdicts["condition"], verdicts["verdict"], strict=True)),
        "fingerprint": "",
    }
    return Population(
        model,
        {name: values for name, values in fit.draws.items() if not name.endswith("_effect")},
        Schedule.like(model),
        settings.model_copy(update={"formulas": formulas, "demonstration": False}),
        fit.sampling,
        words.outcome(config) if config else "the outcome",
        start_is_extrapolated(fit),
        words.time_unit(config) if config else "units of time",
        facts | stored,
    )


def _refuse_unsuitable(fit: Fit) -> None:
    model = fit.model
    if not fit.passed:
        raise DataError(f"Cannot plan from a pilot that failed the convergence gate. {fit.advice}")
    lead = f"Analyse the pilot with {LOCATION} first, or plan from stated parameters."
    faults = {
        "a fit to the priors alone (prior_only). Fit the data, or state the parameters.": model.settings.prior_only,
        f"a {model.settings.curve} curve, which has no asymptote. Fit an asymptotic one.": not model.curve.settles,
        "one participant, who cannot show how people vary. State the parameters.": len(model.participants) < 2,
        "time that runs within trials (data.trial). Plan from stated parameters.": "trial" in model.rows,
        f"item effects (data.item). {INSTEAD}": bool(model.items),
        f"further groupings (data.group). {INSTEAD}": bool(named(model.rows, GROUP)),
        f"{model.lead} as its first changing parameter (model.changing). {lead}": model.lead != LOCATION,
        f"phases or sessions (data.phase, data.session). {INSTEAD}": model.settings.course != "auto",
        f"a partial reset at each block (model.reset). {INSTEAD}": model.resets,
        f"responses censored at a deadline (data.deadline). {INSTEAD}": model.columns["censored"].any(),
    }
    for fault, found in faults.items():
        if found:
            raise DataError(f"Cannot plan from a pilot with {fault}")


def _without_defaults(model: Model) -> Settings:
    """A bare fit does not record what its user set. What equals a default is taken to be one."""
    settings = model.settings
    usual, scaled = defaults.scaled(model.rows, settings.model_copy(update={"t_s": None, "priors": {}}))
    priors = {key: text for key, text in settings.priors.items() if text != str(scaled[key])}
    t_s = None if model.t_s == usual.t_s else model.t_s
    return settings.model_copy(update={"priors": priors, "t_s": t_s})


def from_stated(stated: Stated) -> Population:
    names, curves = list(stated.conditions), list(stated.conditions.values())
    chosen: dict[str, Any] = {"errors": "fluctuating"} if stated.fluctuation else {"as_published": True}
    chosen |= {"family": stated.family, "curves": ["asymptotic"], "chance": stated.chance, "carry_over": True}
    analysis = Settings.model_validate(chosen)
    t_s = float(np.exp(np.mean([np.log(curve.half_life) for curve in curves])))

    # Stand-in rows, from which the model takes its conditions and its participant effects.
    person, code = np.divmod(np.arange(2 * len(names)), len(names))
    condition = pd.Categorical.from_codes(code, pd.Index(names))
    people = pd.Categorical(np.arange(len(code)) if stated.between else person)
    rows = pd.DataFrame({"participant": people, "condition": condition, f"{FACTOR}condition": condition})
    model = build(rows.assign(time=1.0, y=1.0), analysis.model_copy(update={"t_s": t_s}))

    ends = np.array([[curve.asymptote, curve.start] for curve in curves]).T
    a, b = FAMILIES[stated.family].link(ends, {"chance": stated.chance})
    r = [simulation.r_for(curve.half_life, t_s) for curve in curves]
    values = {"a": a, "b": b, "r": r, "sigma": np.log(stated.sigma or 1.0)}
    values |= {"fluctuation": np.log(stated.fluctuation or 1.0), "fluctuation_time": np.log(stated.fluctuation_time)}
    sds = {"a": stated.sd_a, "b": stated.sd_a if stated.sd_b is None else stated.sd_b, "r": stated.sd_r}
    draws = simulation.stated(model, values, sds, np.random.default_rng(0), stated.correlation)

    shares = np.eye(len(names)) if stated.between else np.full((1, len(names)), 1 / len(names))
    trials = max(STATED_HALF_LIVES * max(curve.half_life for curve in curves), 20 * len(names) / len(shares))
    schedule = Schedule(shares, int(float(f"{trials:.2g}")), np.array([1 - stated.excluded]))
    return Population(model, draws, schedule, analysis, Sampling(), stated.outcome, np.zeros(len(names), bool))
