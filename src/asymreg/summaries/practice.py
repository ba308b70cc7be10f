"""What ignoring time would have cost, and how much practice would have been enough."""

import numpy as np
import pandas as pd

from asymreg.inference.fit import Fit
from asymreg.model import prediction
from asymreg.model.draws import condition_table, series_values, thinned, typical_values
from asymreg.summaries import words
from asymreg.summaries.bins import averaging_scale, outcome_units, plain_means
from asymreg.summaries.intervals import describe
from asymreg.summaries.predictions import members, population
from asymreg.summaries.quantities import last_time, typical

DONE, MOST_PEOPLE = 0.9, 0.9
NEEDED_COLUMNS = ["condition", "who", "share_done", "median", "hdi_low", "hdi_high", "p_within_data", "note"]


def cost_of_ignoring_time(fit: Fit) -> pd.DataFrame:
    """The plain means, and how far the typical curve's average over the observed times lies from its asymptote."""
    model = fit.model
    table = plain_means(model).assign(asymptote=np.nan, bias=np.nan, hdi_low=np.nan, hdi_high=np.nan)
    if not (fit.counts and model.curve.settles):
        return table
    values, biases = typical_values(model, thinned(fit.draws, 1000)), []
    for place, (_, times) in enumerate(model.rows.groupby("condition", observed=True)["time"]):
        own = {name: value[place] for name, value in values.items()}
        at = prediction.point(model, own, np.quantile(times, (np.arange(400) + 0.5) / 400, method="nearest")[:, None])
        average = outcome_units(model, averaging_scale(model, model.family.inverse(at)).mean(0))
        biases.append(average - model.family.inverse(prediction.end_point(model, own, "a")))
    bias = describe(np.array(biases))
    asymptote = np.median(typical(fit)["asymptote"], axis=1)
    return table.assign(asymptote=asymptote, bias=bias["median"], hdi_low=bias["hdi_low"], hdi_high=bias["hdi_high"])


def trials_needed(fit: Fit, verdicts: pd.DataFrame) -> pd.DataFrame:
    """The time by which most of the change is over: for the `typical` participant, and for `most` (nine in ten)."""
    model = fit.model
    if not model.curve.settles:
        return pd.DataFrame(columns=NEEDED_COLUMNS)
    names = model.conditions.index
    last = np.array([last_time(rows) for _, rows in model.rows.groupby("condition", observed=True)])
    times = {"typical": prediction.time_to(model, typical_values(model, fit.draws), DONE)}
    if "r_sd" in fit.draws:
        draws, series = population(fit), condition_table(model)
        each = (series_values(model, draws, members(series, place)) for place in range(len(names)))
        times["most"] = np.array([np.quantile(prediction.time_to(model, own, DONE), MOST_PEOPLE, 0) for own in each])
    note = np.where(names.isin(words.without(verdicts, "half_life")), "withheld: no clear change in one direction", "")
    labels = {"condition": names, "share_done": DONE, "note": note if fit.counts else "withheld: failed the gate"}
    tables = [
        pd.DataFrame(labels | describe(values, log=True) | {"who": who, "p_within_data": (last >= values.T).mean(0)})
        for who, values in times.items()
    ]
    table = pd.concat(tables, ignore_index=True)[NEEDED_COLUMNS]
    table.loc[table["note"] != "", ["median", "hdi_low", "hdi_high", "p_within_data"]] = np.nan
    return table
