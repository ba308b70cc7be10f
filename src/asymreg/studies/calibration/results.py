"""The tables of the calibration study."""

from pathlib import Path

import pandas as pd

from asymreg.studies.batches import gather
from asymreg.studies.calibration import coverage
from asymreg.studies.calibration.generators import WRONG
from asymreg.studies.calibration.intervals import OURS
from asymreg.studies.calibration.ranks import KEPT
from asymreg.studies.calibration.uniformity import Uniformity
from asymreg.studies.shares import share
from asymreg.tables import write_csv

LEVEL = 0.01
"""The chance, at most, that a right model fails, however many of its quantities are ranked."""
MOST_FAILING = 0.02
"""The share of fits that may fail the gate."""
EVERY = "every"
"""The `kind` of a row that pools the others."""


def run(rank_files: list[Path], interval_files: list[Path], seed: int, folder: Path) -> None:
    ranks, intervals = gather(rank_files), gather(interval_files)
    pooled = pd.concat([intervals, intervals.assign(kind=EVERY, number=intervals.groupby(["kind", "number"]).ngroup())])
    ours = intervals[(intervals["method"] == OURS) & (intervals["condition"] != "")]
    fits = pd.concat([ranks, intervals]).drop_duplicates(["kind", "number"])
    fits = fits[["kind", "number", "passed_gate", "attempts", "nodes", "note"]]
    tables = {
        "settings": pd.DataFrame([{"seed": seed}]),
        "ranks": ranks[["kind", "number", "quantity", "rank"]],
        "intervals": intervals.drop(columns=fits.columns[2:]),
        "fits": fits,
        "gate": gate(fits),
        **uniformity(ranks),
        "coverage": coverage.summarise(pooled, ["kind", "method", "quantity"]),
        "coverage_by_verdict": coverage.summarise(ours, ["verdict", "quantity"]).query("among == 'all'"),
        "false_positives": coverage.false_positives(pooled, ["kind", "method", "quantity"]),
        "verdicts": ours.query("quantity == 'asymptote'").value_counts(["kind", "verdict"], sort=False).reset_index(),
    }
    for name, table in tables.items():
        write_csv(table.assign(simulated=True), folder / f"{name}.csv")


def uniformity(ranks: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each quantity's p, with Bonferroni's allowance for the model's others, and its ECDF less the uniform's."""
    tests, curves = [], []
    for kind, rows in ranks.groupby("kind", sort=False):
        test, quantities = Uniformity(rows["number"].nunique(), KEPT + 1), rows.groupby("quantity", sort=False)["rank"]
        low, high = (counts / test.studies - test.expected for counts in test.band(LEVEL / len(quantities)))
        for quantity, own in quantities:
            names, p = {"kind": kind, "quantity": quantity}, test.p(own.to_numpy())
            adjusted = min(p * len(quantities), 1)
            tests.append(names | {"studies": test.studies, "p": p, "p_adjusted": adjusted, "passed": adjusted >= LEVEL})
            excess = test.counts(own.to_numpy()) / test.studies - test.expected
            curves.append(pd.DataFrame(names | {"rank": test.expected, "excess": excess, "low": low, "high": high}))
    return {"uniformity": pd.DataFrame(tests), "ecdf": pd.concat(curves)}


def gate(fits: pd.DataFrame) -> pd.DataFrame:
    """The share of fits that failed after their retries. The pooled row leaves out the wrong models."""
    groups = [*fits.groupby("kind"), (EVERY, fits[~fits["kind"].isin(WRONG)])]
    return pd.DataFrame(
        {"kind": kind, "retried": (rows["attempts"] > 1).sum(), "pseudo_trials": rows["nodes"].count()}
        | share(~rows["passed_gate"])
        for kind, rows in groups
    )
