"""The values of the report on the verdict study."""

from pathlib import Path
from typing import Any

import pandas as pd

from asymreg import text
from asymreg.report.render import render
from asymreg.studies import verdict_cases
from asymreg.summaries.evidence import BAND
from asymreg.summaries.words import VERDICTS
from asymreg.tables import read_folder


def write(tables_folder: Path, figures_folder: Path, target: Path) -> None:
    render("verdict_study", gather(tables_folder), target, figures_folder)


def gather(folder: Path) -> dict[str, Any]:
    tables = read_folder(folder)
    rates, studies = tables["rates"], tables["studies"]
    right = rates[rates["measure"] == "right"].assign(kind=rates["kind"].map(VERDICTS))
    clear, every = (right[right["cases"] == cases].reset_index() for cases in ("clear", "all"))
    misses = studies[studies["clear"] & (studies["outcome"] != "right")]
    return {
        "clear": clear.to_dict("records"),
        "missed": list(clear["kind"][~clear["met"].astype(bool)]),
        "flat": rates[rates["measure"] == "calls_a_change"].iloc[0],
        "total": tables["outcomes"].sum(numeric_only=True),
        "studies": len(studies),
        "ranges": studies[["participants", "trials", "autocorrelation", "missing"]].agg(["min", "max"]).to_dict(),
        "noises": list(verdict_cases.NOISES),
        "clarity": [verdict_cases.CLEAR_CHANGE, verdict_cases.CLEAR_TURN, verdict_cases.CLEAR_FLAT],
        "band": BAND,
        "seed": studies["seed"].iloc[0],
        "rates": text.table(
            pd.DataFrame({"Truth": clear["kind"], "Right, of clear cases": _shares(clear), "Of all": _shares(every)})
        ),
        "misses": _misses(misses) if len(misses) else "",
    }


def _shares(rates: pd.DataFrame) -> list[str]:
    return [
        f"{row['count']} of {row['of']}, {text.percent(row['share'])} "
        f"[{text.percent(row['low'])}, {text.percent(row['high'])}]"
        for row in rates.to_dict("records")
    ]


def _misses(studies: pd.DataFrame) -> text.Markdown:
    design = studies["participants"].astype(str) + " × " + studies["trials"].astype(str) + ", " + studies["noise"]
    columns = {"Shape": studies["shape"], "Number": studies["number"], "Design": design}
    return text.table(pd.DataFrame(columns | {"Verdict": studies["verdict"].map(VERDICTS), "Why": studies["reason"]}))
