"""How often the verdicts are right. A study with two conditions is right only if both of its verdicts are."""

from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd

from asymreg.studies.batches import gather
from asymreg.studies.shares import share
from asymreg.studies.verdict_cases import SHAPES
from asymreg.summaries.evidence import Evidence
from asymreg.summaries.verdicts import changes, decide
from asymreg.tables import write_csv

LEAST_RIGHT, MOST_FALSE_CHANGES = 0.9, 0.05
OUTCOMES = ("right", "unclear", "wrong", "failed")
"""From best to worst. A fit that fails the gate gives the verdict `unclear`, but is counted apart."""


def run(batches: list[Path], tables_folder: Path) -> None:
    conditions = judged(gather(batches))
    each = studies(conditions)
    tables = {"conditions": conditions, "studies": each, "outcomes": outcomes(each), "rates": rates(each)}
    for name, table in tables.items():
        write_csv(table, tables_folder / f"{name}.csv")


def judged(conditions: pd.DataFrame) -> pd.DataFrame:
    """Decide from the stored evidence. An `unclear` whose reason says that the curve moves also calls a change."""
    found = [Evidence(*row) for row in conditions[[field.name for field in fields(Evidence)]].to_numpy(float)]
    decided = pd.DataFrame(map(decide, found), conditions.index, ["verdict", "reason"])
    failed = conditions["note"] != ""
    verdict = decided["verdict"].mask(failed, "unclear")
    return conditions.assign(
        verdict=verdict,
        reason=decided["reason"].mask(failed, conditions["note"]),
        calls_a_change=~failed & ((verdict == "non_monotonic") | np.array([changes(each) for each in found])),
        outcome=np.select(
            [failed, verdict == "unclear", verdict == conditions["kind"]], ["failed", "unclear", "right"], "wrong"
        ),
    )


def studies(conditions: pd.DataFrame) -> pd.DataFrame:
    """Each study's row for the condition with its worst outcome."""
    ordered = conditions.sort_values("outcome", key=lambda outcome: outcome.map(OUTCOMES.index), kind="stable")
    ordered["calls_a_change"] = ordered.groupby(["kind", "number"])["calls_a_change"].transform("any")
    return ordered.drop_duplicates(["kind", "number"], keep="last").sort_index()


def outcomes(each: pd.DataFrame) -> pd.DataFrame:
    """The number of studies with each outcome, by kind, shape and clarity."""
    keys = [each[name] for name in ("kind", "shape", "clear")]
    counts = pd.crosstab(keys, each["outcome"]).reindex(columns=OUTCOMES, fill_value=0)
    return counts.reindex(list(SHAPES), level="kind").reset_index()


def rates(each: pd.DataFrame) -> pd.DataFrame:
    """With Wilson's 95% intervals. Those that have a `target` say whether it was `met`."""
    rows = []
    for kind in SHAPES:
        own = each[each["kind"] == kind]
        right = own["outcome"] == "right"
        rows.append(_rate(kind, "right", "clear", right[own["clear"]], LEAST_RIGHT))
        rows.append(_rate(kind, "right", "all", right))
    flat = each["calls_a_change"][each["kind"] == "no_change"]
    table = pd.DataFrame([*rows, _rate("no_change", "calls_a_change", "all", flat, MOST_FALSE_CHANGES)])
    met = (table["share"] >= table["target"]).where(table["measure"] == "right", table["share"] <= table["target"])
    return table.assign(met=met.astype("boolean").where(table["target"].notna()))


def _rate(kind: str, measure: str, cases: str, hits: pd.Series, target: float | None = None) -> dict[str, object]:
    return {"kind": kind, "measure": measure, "cases": cases, **share(hits), "target": target}
