"""What a reader must know before trusting the answer: a poor fit, thin data, or priors that decide."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.special import bdtr

from asymreg import text
from asymreg.report.breaks import lesser_steps
from asymreg.report.findings import Findings, Paragraph
from asymreg.report.precision import beside
from asymreg.summaries import words
from asymreg.summaries.checks import FAR
from asymreg.summaries.intervals import WIDE
from asymreg.summaries.priors import LITTLE_LEARNT

FEW_PARTICIPANTS, FEW_TRIALS, FEW_TIMES, FEW_LEVELS = 8, 10, 5, 5
_TIMES = re.compile(r"RT|(?<![a-z])rt(?![a-z])|(?i:latency|(reaction|response).?time)")
MORE_SKEWED = {"normal": "lognormal", "student_t": "lognormal", "lognormal": "shifted_lognormal"}
BAD_GAP, BAD_MISS = 0.15, 0.5
"""A curve that misses the data fits badly if it does so by this many residual SDs: on the whole, or at its worst."""
UNTYPICAL = 0.2
"""The gap between typical and average that deserves a caution, as a share of the range of the average curves."""
POOR_COVERAGE, CHANCE = 0.85, 0.01
"""Forecasts miss too often if no more of their intervals held, and that is this unlikely by chance."""


def cautions(found: Findings) -> list[Paragraph]:
    """Each is a finding, and what follows from it."""
    checks = (
        [_gate, lesser_steps, _misfit, _untypical, _rivals, _forecast, _predictive, _priors]
        if found.informative
        else []
    )
    return [
        caution for check in [_thin, _few_levels, _zeros, _odd_people, *checks, _selection] for caution in check(found)
    ]


def _gate(found: Findings) -> Iterator[Paragraph]:
    for row in found.tables["diagnostics"].query("not passed_gate").to_dict("records"):
        if row["model"] == found.config.lead:
            yield "This fit is a demonstration, and its numbers are not reliable.", row["note"]
        elif found.config.models[row["model"]].demonstration:
            yield f"The {row['model']} model is a demonstration, and its score is not reliable.", row["note"]
        else:
            yield f"The {row['model']} model has no place in the comparison.", row["note"]


def _misfit(found: Findings) -> Iterator[Paragraph]:
    """A curve that rises and falls has been called that already."""
    table = found.tables["misfit"].query("misfit")
    if (table := table[~table["condition"].isin(found.judged("non_monotonic"))]).empty:
        return
    is_bad = len(bad := table[(table["gap"] > BAD_GAP) | (table["worst_gap"] > BAD_MISS)]) > 0
    table = bad if is_bad else table
    worst, where = table.sort_values("p").iloc[0], found.where(list(table["condition"]))
    place = f"Near {found.time(worst['worst_time'])}" + f" in {found.name(worst['condition'])}" * (len(table) > 1)
    side, size = "above" if worst["worst_miss"] > 0 else "below", text.number(abs(worst["worst_miss"]), 2)
    miss = f"{place}, {found.subject} lies {size} {side} the curve, which is more than chance."
    if is_bad:
        yield f"The curve fits badly{where}.", f"{miss} Read the numbers as rough descriptions, and see the residuals."
    else:
        yield f"The curve sometimes misses the data{where}.", f"{miss} The misses are small beside the noise."


def _untypical(found: Findings) -> Iterator[Paragraph]:
    """Where a few people change far more than the rest, their average ends far from the typical participant."""
    curves = found.tables["curves"]
    curves = curves[curves["model"] == found.config.lead]
    reach = np.ptp(curves.loc[curves["who"] == "sample", "median"])
    ends = curves[curves["time"] == curves["time"].max()].set_index("condition")
    typical = ends[ends["who"] == ("typical_over_blocks" if found.settings.reset else "typical")]
    sample = ends.loc[ends["who"] == "sample", "median"].reindex(typical.index)
    gap = (sample - typical["median"]).abs()
    apart = ~sample.between(typical["low_97"], typical["high_97"]) & (gap > UNTYPICAL * reach)
    if len(gap := gap[apart].drop(found.judged("non_monotonic"), errors="ignore")) and found.is_group:
        worst = str(gap.idxmax())
        own, average = (beside(value[worst], gap[worst]) for value in (typical["median"], sample))
        yield (
            f"The typical participant is unlike the average{found.where(list(gap.index))}.",
            f"{f'In {found.name(worst)}, the' if len(gap) > 1 else 'The'} typical curve ends at {own} and the "
            f"average at {average}{', over all blocks' * found.settings.reset}. "
            "The numbers here are the former's, and the first figure shows the latter.",
        )


def _rivals(found: Findings) -> Iterator[Paragraph]:
    is_worse = words.ranking(found.tables["comparison"])["is_worse"]
    lead, best = found.config.lead, is_worse.index[0]
    if not is_worse[lead]:
        return
    if found.config.models[str(best)].curve == found.settings.curve:
        advice = "It has the same curve; compare its numbers in estimates.csv with those here."
    else:
        advice = f"The numbers here come from the {lead} model, whose shape may be wrong for these data."
    yield f"The {best} model predicts clearly better than the {lead} model.", advice


def _forecast(found: Findings) -> Iterator[Paragraph]:
    """Of the refit with most data."""
    remedy = " Set model.errors to fluctuating." * (found.settings.errors == "independent")
    for row in found.tables["forecast"].tail(1).to_dict("records"):
        held = round(row["coverage"] * row["forecasts"])
        if row["coverage"] <= POOR_COVERAGE and bdtr(held, row["forecasts"], WIDE) < CHANCE:
            yield (
                "The model's forecasts miss too often.",
                f"Fitted up to {found.time(row['until'])}, its {WIDE:.0%} intervals held {held:,} of "
                f"{row['forecasts']:,} later means. Intervals for single participants may be too narrow.{remedy}",
            )


def _odd_people(found: Findings) -> Iterator[Paragraph]:
    if names := found.about.get("mostly_excluded"):
        yield (
            f"Nearly all trials are excluded for {names}.",
            "Check that they did the task, and that their codes are right.",
        )
    if names := found.about.get("wild"):
        yield f"The data of {names} are far from everyone else's.", "They are in the fit. Check their level and spread."


def _predictive(found: Findings) -> Iterator[Paragraph]:
    rows = found.tables["checks"].query("misfit").set_index("name")
    family = found.settings.family
    for name, row in rows.iterrows():
        more, shown = (
            row["observed"] > row["median"],
            partial(text.percent, places=1) if name == "outliers" else text.fixed,
        )
        against = f"{shown(row['observed'])}, where the model expects {shown(row['median'])}"
        if name == "spread":
            finding = f"Early outcomes vary {'more' if more else 'less'} than the model allows."
            yield finding, f"The ratio of early to late residual SDs is {against}. {_for_spread(found)}"
        elif name == "level":
            yield (
                f"{found.outcome} itself {'falls' if more else 'rises'} with time, and the model holds it constant.",
                f"Early residuals less late ones, in SDs, are {against}. That can pass for a change in {found.lead}, "
                f"so add mu to changing, after {found.lead}.",
            )
        elif name == "skew":
            advice = _for_skew(found) if more else "Look for very low outcomes, such as anticipations."
            yield f"The {family} family has the wrong skew.", f"The residuals' skew is {against}. {advice}"
        elif name == "outliers" and more and "skew" not in rows.index:
            advice = "Check them" + ", or try the student_t family" * (
                found.settings.errors != "ar1" and family == "normal"
            )
            yield (
                "There are more outliers than the model allows.",
                f"The share beyond {FAR} SDs is {against}. {advice}.",
            )
        elif name == "autocorrelation" and more:
            advice = "Intervals are then too narrow, above all those of single participants."
            yield "Neighbouring residuals are alike.", f"Their correlation is {against}. {advice}"


def _for_spread(found: Findings) -> str:
    if "sigma" in found.settings.followed:
        return ""
    if found.settings.family not in ("normal", "lognormal"):
        return "Adding sigma to changing allows for this."
    if found.config.model.sigma_curve:
        return "The asymptotic_sigma model allows for this."
    return "The sigma curve option adds a model that allows for this."


def _for_skew(found: Findings) -> str:
    if found.about["least"] <= 0 or found.settings.family not in MORE_SKEWED:
        return ""
    return f"Try the {MORE_SKEWED[found.settings.family]} family, or exclude extreme outcomes with range."


def _priors(found: Findings) -> Iterator[Paragraph]:
    table = found.tables["sensitivity"].query("matters")
    for quantity, rows in table.groupby("quantity", sort=False):
        if (rows := rows[rows["condition"].isin(found.estimates(str(quantity)).index)]).empty:
            continue
        shift, ratio = rows["shift"].abs().max(), rows["sd_ratio"].max()
        detail = f"Doubling their weight would move it by up to {text.fixed(shift, 1)} posterior SDs."
        if ratio > LITTLE_LEARNT:
            detail = "The data say little about it: it is nearly as uncertain as under the priors alone."
        name = words.QUANTITIES[str(quantity)].lower()
        yield f"The {name} leans on the priors{found.where(list(rows['condition']))}.", detail


def _thin(found: Findings) -> Iterator[Paragraph]:
    conditions, people = found.tables["conditions"], found.about["participants"]
    if found.is_tiny:
        rows = text.count(found.about["rows"], "sample" if found.config.data.trial else "trial")
        yield f"There are too few data to trace a curve: {rows}.", "The estimates and checks below can show little."
    if people == 1:
        yield "There is one participant.", "The results describe that person, and no population."
    elif len(few := conditions[conditions["participants"] < FEW_PARTICIPANTS]):
        where = "" if people < FEW_PARTICIPANTS else found.where(list(few["condition"]))
        yield (
            f"There are few participants{where}: {text.count(few['participants'].min(), 'person', 'people')}.",
            "How much people differ is then poorly known, so intervals are wide and depend on the priors.",
        )
    if people > 1 and len(few := conditions[conditions["median_rows"] < FEW_TRIALS]):
        yield (
            f"Participants have few trials{found.where(list(few['condition']))}.",
            f"The median is as low as {few['median_rows'].min():g}, so their own curves are mostly the group's.",
        )
    if len(few := conditions[conditions["times"] < FEW_TIMES]):
        yield f"Time takes few values{found.where(list(few['condition']))}.", "They cannot show the shape of a curve."


def _few_levels(found: Findings) -> Iterator[Paragraph]:
    for row in found.tables["groupings"].query(f"levels < {FEW_LEVELS}").to_dict("records"):
        yield (
            f"{row['grouping']} has only {text.count(row['levels'], 'level')}.",
            "How much they differ is then poorly known, so intervals are wide and depend on the priors. To compare "
            "just these levels, give the column to by in place of group.",
        )


def _zeros(found: Findings) -> Iterator[Paragraph]:
    if found.about["zeros"] and found.config.support == "real" and _TIMES.search(found.config.data.outcome):
        yield (
            f"{found.outcome} is exactly 0 in {text.count(found.about['zeros'], 'trial')}.",
            "If that marks a missed response, it distorts every number here. Exclude such trials with range.",
        )


def _selection(found: Findings) -> Iterator[Paragraph]:
    """Only a change in exclusions biases a curve. The first row of that kind is of all exclusions."""
    changes = found.tables["early_and_late"].groupby("kind", sort=False).head(1).query("matters")
    moved = {
        row["kind"]: f"from {text.percent(row['early'])} in the first tenth of the trials to "
        f"{text.percent(row['late'])} in the last"
        for row in changes.to_dict("records")
    }
    if "excluded" in moved:
        detail = "The curve describes the trials that were kept, and these may differ in kind between start and end."
        yield "Exclusions change with time.", f"They go {moved['excluded']}. {detail}"
    if "accuracy" in moved and found.config.support in ("real", "positive"):
        detail = f"So {found.outcome} tells only part of the story: fit accuracy too, with the bernoulli family."
        yield "Accuracy changes with time.", f"It goes {moved['accuracy']}. {detail}"
