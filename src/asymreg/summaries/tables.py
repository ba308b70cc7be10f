"""Every number that the figures and the report show, as named tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from asymreg.config.analysis import Analysis
from asymreg.definitions.families import LOCATION
from asymreg.inference.fit import Fit
from asymreg.summaries import checks, curves, data, estimates, forecast, groups, practice, priors, words
from asymreg.summaries.attrition import attrition, runs_through_the_session
from asymreg.summaries.correlations import correlations
from asymreg.summaries.ends import last_time, run_on
from asymreg.summaries.odd_people import odd_people
from asymreg.summaries.replicates import Replicates
from asymreg.summaries.schemas import SCHEMAS, validate
from asymreg.summaries.settling import settling
from asymreg.summaries.smooth import smooth_curves
from asymreg.summaries.steps import steps
from asymreg.summaries.verdicts import verdicts, with_a_step
from asymreg.tables import Tables
from asymreg.trials import Trials


def summarise(
    trials: Trials,
    config: Analysis,
    fits: dict[str, Fit],
    comparison: pd.DataFrame,
    truncated: list[pd.DataFrame],
    forecasts: Sequence[pd.DataFrame] = (),
) -> Tables:
    """Every table, validated. All but the first few describe the lead model; those that it cannot fill have no rows."""
    lead = fits[config.lead]
    reason = data.reasons(trials, lead.model)
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):  # Draws from a prior can be extreme.
        tables = {
            "breaks": data.breaks(lead.model),
            "estimates": _stacked([estimates.estimates(fit) for fit in fits.values()]),
            "contrasts": _stacked([estimates.contrasts(fit) for fit in fits.values()]),
            "diagnostics": _stacked([estimates.diagnostics(fit) for fit in fits.values()]),
            "comparison": comparison,
            "priors": priors.stated(fits),
            "curves": curves.curves(fits, lead),
            "other_curves": curves.other_curves(lead),
            "about": _about(trials, config, lead),
            "groupings": groups.groupings(lead.model),
            "groups": groups.groups(lead),
            "notes": pd.DataFrame({"note": trials.notes}, dtype="str"),
            "versions": pd.DataFrame(lead.versions.items(), columns=["name", "version"]),
            "exclusions": data.exclusions(trials, reason),
            "conditions": data.conditions(lead.model),
            "verdicts": verdicts(lead, rival_of(config, fits, comparison)),
            "correlations": correlations(lead),
            "participants": estimates.participants(lead),
            "participant_curves": curves.participant_curves(lead),
            "plain_means": practice.cost_of_ignoring_time(lead),
            "settling": settling(lead, config, truncated),
        }
        distinct = {part["until"].iloc[0]: part for part in forecasts if len(part)}
        if distinct:
            tables["forecasts"] = _stacked([distinct[until] for until in sorted(distinct)])
            tables["forecast"] = forecast.scores(tables["forecasts"], lead.model.family.support == "positive")
        tables |= _checks(lead, trials, config, tables["curves"])
        if "steps" in tables and not lead.model.settings.as_published:
            tables["verdicts"] = with_a_step(tables["verdicts"], tables["steps"], tables["conditions"])
        for name in ("estimates", "contrasts", "participants"):
            tables[name] = _with_doubts(tables[name], lead.name, tables["verdicts"])
        tables["trials_needed"] = practice.trials_needed(lead, tables["verdicts"])
        tables["over_time"], tables["early_and_late"] = data.over_time(trials, reason, bool(config.data.phase))
    empty = {name: schema.empty() for name, schema in SCHEMAS.items()}
    filled = {name: table for name, table in tables.items() if len(table)}
    return {name: validate(name, table) for name, table in (empty | filled).items()}


def rival_of(config: Analysis, fits: dict[str, Fit], comparison: pd.DataFrame) -> Fit | None:
    """The long-tailed fit, unless the data rule it out: the lead is then the best model, and clearly better."""
    if not config.rival:
        return None
    is_worse = words.ranking(comparison)["is_worse"]
    return None if is_worse.index[0] == config.lead and is_worse[config.rival] else fits[config.rival]


def _with_doubts(table: pd.DataFrame, lead: str, judged: pd.DataFrame) -> pd.DataFrame:
    """A note beside each number that the report leaves out on account of a verdict: the lead's, and any reset."""
    conditions = table[table.columns.intersection(["condition", "first", "second"])]
    doubted = pd.Series(False, table.index)
    concerned = (table["model"] == lead) | (table["quantity"] == "reset")
    for quantity, rows in table[concerned & (table["note"] == "")].groupby("quantity"):
        doubted[rows.index] = conditions.loc[rows.index].isin(words.without(judged, str(quantity))).any(axis=1)
    return table.assign(note=table["note"].mask(doubted, "means little: see the verdict"))


def _checks(lead: Fit, trials: Trials, config: Analysis, lines: pd.DataFrame) -> Tables:
    model = lead.model
    if not lead.counts:
        return {"binned": curves.binned(model, None, lines)}
    replicates = Replicates.of(lead, config.data.deadline)
    tables = {"distribution": checks.distribution(replicates)} if model.family.is_continuous else {}
    if model.settings.prior_only:
        return tables | {"binned": curves.binned(model, None, lines)}
    tables |= {"spread": checks.spread(replicates)} if model.family.is_continuous else {}
    tables |= {"checks": checks.checks(replicates)}
    if model.lead != LOCATION:
        replicates = Replicates.of_pseudo_observations(lead)
    tables |= {"binned": curves.binned(model, replicates, lines)}
    tables |= {"misfit": checks.curve_misfit(tables["binned"], replicates), "smooth": smooth_curves(lead)}
    if "trial" not in model.rows and runs_through_the_session(model.rows.assign(row=trials.kept["row"])):
        tables["steps"] = steps(replicates)
    tables["densities"], tables["sensitivity"] = priors.compared(lead)
    return tables


def _about(trials: Trials, config: Analysis, lead: Fit) -> pd.DataFrame:
    rows = lead.model.rows
    about = {
        "model": lead.name,
        "counts": lead.counts,
        "participants": len(lead.model.participants),
        "items": len(lead.model.items),
        "rows": len(rows),
        "trials": rows["trial"].nunique() if "trial" in rows else len(rows),
        "least": rows["y"].min(),
        "zeros": int((rows["y"] == 0).sum()),
        "censored": int(lead.model.columns["censored"].sum()),
        "errors_kept": int((trials.kept["correct"] == 0).sum()) if "correct" in trials.table else 0,
        "first_time": rows["time"].min(),
        "last_time": last_time(run_on(lead.model, rows)),
        "average": curves.average_name(lead.model),
        "varying": " ".join(name for name, term in lead.model.parameters.items() if term.by_participant),
    }
    subject = {} if lead.model.lead == LOCATION else {"subject": words.subject(config)}
    return pd.DataFrame([about | attrition(trials, lead) | subject | odd_people(trials, lead.model)])


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
