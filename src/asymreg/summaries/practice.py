"""What ignoring time would have cost, and how much practice would have been enough."""

from collections import defaultdict

import numpy as np
import pandas as pd

from asymreg.definitions.families import LOCATION
from asymreg.inference.fit import Fit
from asymreg.model import prediction
from asymreg.model.draws import condition_table, series_values, thinned, typical_values
from asymreg.summaries import ends, words
from asymreg.summaries.bins import lead_to_average, outcome, outcome_units
from asymreg.summaries.intervals import describe
from asymreg.summaries.predictions import members, population
from asymreg.summaries.pseudo_observations import observed
from asymreg.summaries.quantities import typical
from asymreg.summaries.schemas import SCHEMAS

DONE, MOST_PEOPLE, TIMES = 0.9, 0.9, 400


def plain_means(fit: Fit) -> pd.DataFrame:
    """The mean of participants' means; and, as `comparable_mean`, the same on the averaging scale.

    Those of a parameter other than the location come from its pseudo-observations, and so need a sound fit.
    """
    model, (name, values) = fit.model, observed(fit)
    both = pd.DataFrame({"plain_mean": outcome(model.rows), "comparable_mean": values}, index=model.rows.index)
    each = both.groupby([model.rows["condition"], model.rows["participant"]], observed=True).mean()
    if name != LOCATION:
        each["plain_mean"] = outcome_units(model, each["comparable_mean"].to_numpy(), name)
    table = each.groupby("condition", observed=True).mean()
    table["comparable_mean"] = outcome_units(model, table["comparable_mean"].to_numpy(), name)
    return (table if name == model.lead else table * np.nan).reset_index().astype({"condition": str})


def cost_of_ignoring_time(fit: Fit) -> pd.DataFrame:
    """The plain means, and how far the typical curve's average over the observed times lies from its asymptote."""
    model = fit.model
    table = plain_means(fit).assign(asymptote=np.nan, bias=np.nan, hdi_low=np.nan, hdi_high=np.nan)
    if not (fit.counts and model.curve.settles) or model.spec.sessions:
        return table
    values, biases = typical_values(model, thinned(fit.draws, 1000)), []
    for place, (_, rows) in enumerate(model.rows.groupby("condition", observed=True)):
        own = {name: value[place] for name, value in values.items()}
        time, elapsed = rows["time"].to_numpy(), ends.elapsed(model, rows)
        spaced = np.lexsort((time, elapsed))[((np.arange(TIMES) + 0.5) / TIMES * len(rows)).astype(int), None]
        at = prediction.point(model, own, time[spaced], elapsed[spaced])
        average = outcome_units(model, lead_to_average(model, at).mean(0), model.lead)
        biases.append(average - prediction.in_own_units(model, prediction.asymptote_point(model, own)))
    bias = describe(np.array(biases))
    asymptote = np.median(typical(fit)["asymptote"], axis=1)
    return table.assign(asymptote=asymptote, bias=bias["median"], hdi_low=bias["hdi_low"], hdi_high=bias["hdi_high"])


def trials_needed(fit: Fit, verdicts: pd.DataFrame) -> pd.DataFrame:
    """The time by which most of the change is over: for the `typical` participant, and for `most` (nine in ten).

    It is time in one unbroken block. `p_within_data` allows for the blocks that there were.
    """
    model = fit.model
    if not model.curve.settles:
        return SCHEMAS["trials_needed"].empty()
    names = model.conditions.index
    usual, series = typical_values(model, fit.draws), condition_table(model)
    rates = {name for basis in model.spec.trajectories[model.lead].bases for name in basis.names}
    draws = population(fit) if any(each.moves[0] in rates for each in model.spec.effects) else None
    times: dict[str, list[np.ndarray]] = defaultdict(list)
    within: dict[str, list[float]] = defaultdict(list)
    for place, (_, rows) in enumerate(model.rows.groupby("condition", observed=True)):
        people = {"typical": {name: value[[place]] for name, value in usual.items()}}
        people |= {"most": series_values(model, draws, members(model, series, place))} if draws else {}
        end = ends.furthest(model, rows, people["typical"])
        for who, own in people.items():
            times[who].append(np.quantile(prediction.time_to(model, own, DONE), MOST_PEOPLE, 0))
            within[who].append(np.mean(np.quantile(ends.remaining(model, own, end), MOST_PEOPLE, 0) <= 1 - DONE))
    note = np.where(
        names.isin(words.without(verdicts, "half_life", False)), "withheld: no clear change in one direction", ""
    )
    labels = {"condition": names, "share_done": DONE, "note": note if fit.counts else "withheld: failed the gate"}
    tables = [
        pd.DataFrame(labels | describe(np.array(values), log=True) | {"who": who, "p_within_data": within[who]})
        for who, values in times.items()
    ]
    table = pd.concat(tables, ignore_index=True)[SCHEMAS["trials_needed"].names]
    table.loc[table["note"] != "", ["median", "hdi_low", "hdi_high", "p_within_data"]] = np.nan
    return table
