"""The tables that the reports print, with headings in words."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from asymreg import text
from asymreg.paper.tables import INTERVAL, RIVALS
from asymreg.report.findings import estimate

MODELS = {"stationary": "Stationary", "linear": "Linear", "asymptotic": "Asymptotic"}
MODELS |= {"asymptotic_sigma": "Asymptotic μ and σ"}
QUANTITIES = {"a": "a", "b": "b", "half_life": "Half-life"}
FACTS = {
    "participants": "Participants",
    "too_fast": "RTs too short",
    "too_slow": "RTs too long",
    "extreme": "Extreme RTs",
    "errors": "Errors",
    "kept": "Trials after exclusions",
    "dropped": "Points dropped for LOO",
    "sd": "SD of log RT",
    "sigma": "Asymptotic σ, over the conditions' intervals",
    **{name: f"Weight of the {name} model" for name in MODELS},
}
MOST_INDIVIDUALS = 12
_WEIGHT = partial(text.fixed, places=3)


def table_1(table: pd.DataFrame) -> text.Markdown:
    headings = {"three_models": "Three models", "four_models": "Four models"}
    headings |= {f"published_{key}": f"{heading}, published" for key, heading in headings.items()}
    shown = table.drop(columns="data").replace({"model": MODELS}).rename(columns=headings | {"model": "Model"})
    return text.table(shown, dict.fromkeys(headings.values(), _WEIGHT))


def table_2(table: pd.DataFrame) -> text.Markdown:
    headings = {"parameter": "Parameter"} | {f"published_{rival}": f"{rival}, published" for rival in RIVALS}
    return text.table(table.drop(columns="data").rename(columns=headings), dict.fromkeys(RIVALS, "probability"))


def table_3(table: pd.DataFrame) -> text.Markdown:
    rows = [
        {"SD of the prior on r": f"{sd:g}", "Data": source}
        | {row["parameter"]: text.interval(row[f"{key}_low"], row[f"{key}_high"]) for row in own.to_dict("records")}
        for sd, own in table.groupby("prior_sd")
        for source, key in (("ours, simulated", "hdi"), ("published", "published"))
    ]
    return text.table(pd.DataFrame(rows))


def trends(table: pd.DataFrame) -> text.Markdown:
    headings = {"trend": "Simulated data", "model": "Model", "elpd_diff": "elpd less the best", "diff_se": "SE"}
    headings |= {"weight": "Weight"}
    shown = table.assign(trend=table["trend"].str.replace("_", " "))[list(headings)].rename(columns=headings)
    return text.table(shown, {"elpd less the best": "fixed", "SE": "fixed", "Weight": "fixed"})


def interval_widths(table: pd.DataFrame) -> text.Markdown:
    other = table[[f"ar1_{name}" for name in INTERVAL]].set_axis(INTERVAL, axis=1)
    columns = {"Parameter": table["quantity"], "Condition": table["condition"]}
    columns |= {"Independent errors": _estimates(table), "AR(1) errors": _estimates(other)}
    return text.table(pd.DataFrame(columns | {"Ratio of widths": table["width_ratio"]}), {"Ratio of widths": "fixed"})


def recovery(table: pd.DataFrame) -> text.Markdown:
    """A row for each condition. A star marks a truth that lies outside its interval."""
    shown = pd.DataFrame(index=pd.Index(table["condition"].unique(), name="Condition"))
    for name, own in table.set_index("condition").groupby("quantity"):
        stars = own["covered"].map({True: "", False: "*"})
        shown[f"True {QUANTITIES[str(name)].lower()}"] = own["truth"].map("{:g}".format).str.replace("-", "−") + stars
        shown[QUANTITIES[str(name)]] = _estimates(own)
    return text.table(shown.reset_index())


def settling(table: pd.DataFrame) -> text.Markdown | None:
    """Each condition's asymptote, by how much of the data was fitted."""
    own = table[table["quantity"] == "asymptote"]
    if own["until"].nunique() < 2:
        return None
    cells = own.assign(cell=_estimates(own)).pivot(index="condition", columns="until", values="cell")
    cells.columns = pd.Index([*(f"Up to {until:g}" for until in cells.columns[:-1]), "All"])
    return text.table(cells.loc[own["condition"].unique()].rename_axis("Condition").reset_index())


def beside_published(ours: Mapping[str, Any], published: Mapping[str, str]) -> text.Markdown:
    def shown(value: Any) -> str:
        return text.interval(value[0], value[1], 2) if isinstance(value, tuple) else text.number(value, 2)

    rows = [(FACTS[key], shown(ours.get(key)), value) for key, value in published.items()]
    return text.table(pd.DataFrame(rows, columns=["Result", "From these files", "Published"]))


def individuals(checks: pd.DataFrame, estimates: pd.DataFrame) -> text.Markdown:
    shown = checks.set_index("participant")[["rows"]].set_axis(["Trials"], axis=1)
    for name, heading in {"start": "Start", "asymptote": "Asymptote", "half_life": "Half-life (s)"}.items():
        if len(estimates):
            shown[heading] = _estimates(estimates[estimates["quantity"] == name].set_index("participant"))
    return text.table(shown.rename_axis("Participant").reset_index(), most=MOST_INDIVIDUALS)


def one_estimate(estimates: pd.DataFrame, model: str, quantity: str) -> str:
    return "".join(_estimates(estimates[(estimates["model"] == model) & (estimates["quantity"] == quantity)]))


def _estimates(rows: pd.DataFrame) -> pd.Series:
    return pd.Series([estimate(row) for _, row in rows.iterrows()], rows.index, object)
