"""Tables 1 to 3, and those that set estimates beside each other or beside the truth."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from asymreg.comparison.weights import compare
from asymreg.paper.published import Published
from asymreg.paper.truth import StandIn

SELF, RIVALS = "match:you", ("match:stranger", "nomatch:you", "nomatch:stranger")
FOUR_MODELS = ("stationary", "linear", "asymptotic", "asymptotic_sigma")
INTERVAL = ["median", "hdi_low", "hdi_high"]


def table_1(scores: Mapping[str, pd.DataFrame], passed: Mapping[str, bool], beside: Published | None) -> pd.DataFrame:
    """Stacking weights, without and with the model whose sigma has a curve."""
    table = pd.DataFrame(index=pd.Index(FOUR_MODELS, name="model"))
    for column, models in {"three_models": FOUR_MODELS[:3], "four_models": FOUR_MODELS}.items():
        table[column] = compare({name: scores[name] for name in models}, passed).set_index("model")["weight"]
        if beside:
            table[f"published_{column}"] = pd.Series(beside.table_1[column])
    return table.reset_index()


def table_2(contrasts: pd.DataFrame, beside: Published | None) -> pd.DataFrame:
    """The probability that a parameter is smaller for match:you than for each other condition, in Figure 6's model."""
    own = contrasts[(contrasts["model"] == FOUR_MODELS[-1]) & (contrasts["first"] == SELF)]
    chances = own.pivot(index="quantity", columns="second", values="p_smaller")
    table = pd.DataFrame(index=pd.Index(list("abr"), name="parameter"))
    for rival in RIVALS:
        table[rival] = chances[rival]
        if beside:
            table[f"published_{rival}"] = [beside.table_2[name][rival] for name in table.index]
    return table.reset_index()


def table_3(by_prior: Mapping[float, pd.DataFrame], beside: Published) -> pd.DataFrame:
    """The intervals of a, b and r for flat data, by the SD of the prior on r."""
    rows = [
        (sd, row["quantity"], row["hdi_low"], row["hdi_high"], *beside.table_3.get(sd, {}).get(row["quantity"], ()))
        for sd, table in by_prior.items()
        for row in table.to_dict("records")
    ]
    columns = ["prior_sd", "parameter", "hdi_low", "hdi_high", "published_low", "published_high"]
    return pd.DataFrame([dict(zip(columns, row, strict=False)) for row in rows], columns=columns)


def interval_widths(independent: pd.DataFrame, autoregressive: pd.DataFrame) -> pd.DataFrame:
    """a and r under two models of the errors. `width_ratio` is the second's interval over the first's."""
    first, second = (
        table[table["quantity"].isin(["a", "r"])].set_index(["quantity", "condition"])[INTERVAL]
        for table in (independent, autoregressive)
    )
    ratio = (second["hdi_high"] - second["hdi_low"]) / (first["hdi_high"] - first["hdi_low"])
    return first.join(second.add_prefix("ar1_")).assign(width_ratio=ratio).reset_index()


def recovery(estimates: pd.DataFrame, truth: StandIn) -> pd.DataFrame:
    """One model's a, b and half-life beside the values that generated a stand-in."""
    true = pd.DataFrame(
        [(condition, name, value) for condition, curve in truth.conditions.items() for name, value in curve],
        columns=["condition", "quantity", "truth"],
    )
    table = true.merge(estimates[["model", "condition", "quantity", *INTERVAL]])
    return table.assign(covered=table["truth"].between(table["hdi_low"], table["hdi_high"]))


def spread(rows: pd.DataFrame) -> float:
    """The SD of the log outcome over all trials, if it has one."""
    return float(np.log(rows["y"]).std()) if (rows["y"] > 0).all() else np.nan
