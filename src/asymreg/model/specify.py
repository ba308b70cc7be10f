"""From settings and trials to a specification."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from asymreg import limits
from asymreg.config.model import Model as Settings
from asymreg.config.roles import Role
from asymreg.definitions import names
from asymreg.definitions.curves import WARM_UP
from asymreg.definitions.expressions import Expression, parse
from asymreg.definitions.families import FAMILIES, LOCATION
from asymreg.definitions.priors import Prior
from asymreg.errors import ConfigError
from asymreg.model import defaults
from asymreg.model.breaks import Breaks
from asymreg.model.design import Design, effects_design, population_design
from asymreg.model.formula import Formula
from asymreg.model.series import series_of, stretch_at
from asymreg.model.specification import Component, Effects, Grouping, Parameter, Specification, Trajectory
from asymreg.trials import COVARIATE, FACTOR, GROUP, named


def specify(rows: pd.DataFrame, settings: Settings, formulas: Mapping[str, Formula] | None = None) -> Specification:
    """`rows` are `as_modelled`. `formulas`, one for each parameter, replace the settings' and the defaults."""
    conditions = rows[["condition", *rows.filter(regex=f"^{FACTOR}")]].drop_duplicates("condition")
    conditions = conditions.set_index("condition").sort_index().astype(str)
    groups = names.grouping_names(named(rows, GROUP), settings.roles)
    columns = {names.PARTICIPANT: "participant"} | {name: GROUP + column for column, name in groups.items()}
    columns |= {names.ITEM: "item"} if "item" in rows else {}
    scaling = {
        name: (float(rows[COVARIATE + name].mean()), float(rows[COVARIATE + name].std(ddof=0)) or 1.0)
        for name in named(rows, COVARIATE)
    }

    formulas = formulas or defaults.formulas(rows, settings, groups)
    grouped = {names.PARTICIPANT, *(name for each in formulas.values() for name in each.effects)}
    covariates = {name: each for name, each in scaling.items() if any(name in f.variables for f in formulas.values())}
    series = series_of(rows, {name: columns[name] for name in columns if name in grouped}, covariates, settings.course)[
        1
    ]
    levels = {
        str(name): {str(key).removeprefix(FACTOR): level for key, level in own.items()}
        for name, own in conditions.iterrows()
    }
    breaks = Breaks.of(rows, settings, series, levels)
    settings, priors = defaults.scaled(rows, settings)
    roles = settings.roles
    parameters = {
        name: _parameter(name, role, formulas[name], conditions, breaks, priors, settings)
        for name, role in roles.items()
    }
    _limit_effects(parameters, series)

    trial_covariates = tuple(name for name in scaling if name not in covariates)
    trial_groupings = tuple(name for name in columns if name not in grouped)
    constants = {"t_s": settings.t_s or 1.0, "t_end": float(rows["time"].max()) or 1.0}
    constants |= {"least": float(rows["y"].min()), "chance": settings.chance}
    if settings.start is not None:
        constants[names.start(LOCATION)] = float(
            FAMILIES[settings.family].link(pd.Series([settings.start]), constants)[0]
        )
    stretches = None
    if settings.errors == "fluctuating":
        constants["stretch"] = defaults.stretch(rows, settings)
        own_stretch = stretch_at(rows, constants["stretch"])
        if defaults.samples_fluctuation(rows, settings):
            stretches = int(own_stretch.min()), int(np.ptp(own_stretch)) + 1
    linkable = [parameters[name] for name, role in roles.items() if role.of == LOCATION and not role.is_difference]
    own = [each.shared or each.by_participant for each in linkable]
    correlated = tuple(each.name for each in own if settings.correlated and each and each.overall.any())
    correlated = correlated if len(correlated) > 1 else ()
    used = _priors_used(parameters, trial_covariates, trial_groupings) + ["correlation"] * bool(correlated)
    return Specification(
        settings.family,
        "independent" if settings.errors == "auto" else settings.errors,
        {name: _trajectory(name, settings) for name in dict.fromkeys(role.of for role in roles.values())},
        tuple(settings.followed),
        parameters,
        {name: Grouping(column, tuple(map(str, rows[column].cat.categories))) for name, column in columns.items()},
        levels,
        scaling,
        trial_covariates,
        trial_groupings,
        constants,
        {key: priors[key] for key in used},
        correlated,
        stretches,
        breaks.histories,
        breaks.flat,
        breaks.sessions,
    )


def _trajectory(parameter: str, settings: Settings) -> Trajectory:
    """The paper's a - (a - b) * remaining(t) is two components."""
    level, curve = names.asymptote(parameter), settings.followed.get(parameter)
    prefix, has_sessions = names.prefix(parameter), bool(curve) and settings.course == "sessions"
    components = [Component({level: 1.0} | ({f"{prefix}session_shift": 1.0} if has_sessions else {}))]
    if curve and (definition := settings.definition(curve)).changes:
        basis = definition.basis(prefix, settings.reset and parameter in settings.changing)
        size = {level: -1.0, names.start(parameter): 1.0}
        if settings.course == "phases":  # A series has either a start of its own, or what is carried and a jump.
            size |= {names.carried(parameter): 1.0} | ({f"{prefix}jump": 1.0} if settings.jump else {})
        components.append(Component(size, str(basis)))
    if has_sessions:
        fading = parse(WARM_UP).given({"warm_up_time": Expression(f"{prefix}warm_up_time")})
        components.append(Component({f"{prefix}warm_up": 1.0}, str(fading)))
    return Trajectory(tuple(components), curve)


def _parameter(
    name: str,
    role: Role,
    formula: Formula,
    conditions: pd.DataFrame,
    breaks: Breaks,
    priors: dict[str, Prior],
    settings: Settings,
) -> Parameter:
    series, prior = breaks.series, priors[name]
    population = breaks.confined(population_design(formula.population, conditions), role, settings)
    level_priors = [prior] * int((~population.is_slope).sum())
    if not population.is_by_cell:
        if prior.name not in ("normal", "lognormal"):
            raise ConfigError(f"With that formula, the prior for {name} must be lognormal.")
        centres = prior.arguments[0] * population.constant[~population.is_slope]
        level_priors = [Prior(prior.name, (float(centre), prior.arguments[1])) for centre in centres]
    slope = "slope" if role.of == LOCATION and role.is_linear else "other_slope"
    carries = settings.carry_over and role.part == "level" and names.start(role.of) in settings.roles
    moves = (name, names.start(role.of)) if carries and not breaks.histories else (name,)
    effects = []
    for grouping in sorted(
        formula.effects, key=lambda grouping: series[grouping].nunique() + (grouping == names.PARTICIPANT) * len(series)
    ):
        design = breaks.confined(
            effects_design(formula.effects[grouping], conditions, series, grouping), role, settings
        )
        if grouping == names.PARTICIPANT and _shares(design, role, settings):
            whole = breaks.confined(effects_design([frozenset()], conditions, series, grouping), role, settings)
            effects.append(Effects(f"{name}_{names.SHARED}", grouping, whole, moves))
            if not breaks.histories:
                design = effects_design(formula.effects[grouping], conditions, series, grouping, departures=True)
        if design.labels:
            effects.append(
                Effects(name if grouping == names.PARTICIPANT else f"{name}_{grouping}", grouping, design, moves)
            )
    slope_priors = [priors[slope]] * int(population.is_slope.sum())
    return Parameter(name, role.link, population, (*level_priors, *slope_priors), slope, tuple(effects))


def _shares(design: Design, role: Role, settings: Settings) -> bool:
    """Whether a participant's conditions get a shared effect, beside one each.

    The prior on correlations resists those near 1. A fluctuation, which conditions share, would else stand in for them.
    """
    is_by_cell = np.sum(~design.is_slope) > 1 and design.is_by_cell
    return bool(settings.errors == "fluctuating" and role.of == LOCATION and not role.is_difference and is_by_cell)


def _limit_effects(parameters: dict[str, Parameter], series: pd.DataFrame) -> None:
    sizes: dict[str, int] = {}
    for each in (each for parameter in parameters.values() for each in parameter.effects if not each.is_shared):
        sizes[each.grouping] = sizes.get(each.grouping, 0) + each.size
    remedy = "Give numbers as covariates, not in `by`, or set simpler formulas, as `r: condition + (1 | participant)`."
    limits.within(
        sizes.pop(names.PARTICIPANT, 0), limits.MOST_EFFECTS, "effects for each participant", remedy, "The model"
    )
    remedy = "Set simpler formulas, as with `(1 | lab)`. A grouping that no formula names shifts the whole curve."
    total = sum(size * series[name].nunique() for name, size in sizes.items())
    limits.within(total, limits.MOST_GROUP_EFFECTS, "effects of further groupings", remedy, "The model")
    met = sum(size * series.groupby(names.PARTICIPANT)[name].nunique().max() for name, size in sizes.items())
    limits.within(met, limits.MOST_GROUP_EFFECTS_MET, "such effects on one participant", remedy, "The model")


def _priors_used(
    parameters: dict[str, Parameter], covariates: tuple[str, ...], groupings: tuple[str, ...]
) -> list[str]:
    effects = [each for parameter in parameters.values() for each in parameter.effects]
    keys = [*parameters, *(f"sd_{each.name}" for each in effects)]
    keys += [each.slope_prior for each in parameters.values() if each.population.is_slope.any()]
    keys += ["slope"] * bool(covariates) + [f"sd_{name}" for name in groupings]
    return keys + ["correlation"] * any(each.size > 1 for each in effects)
