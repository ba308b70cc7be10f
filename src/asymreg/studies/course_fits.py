"""Whether those studies' truths are recovered, two rates are told from one, and a step is called a step."""

from pathlib import Path
from typing import Any

import pandas as pd

from asymreg import api
from asymreg.result import Result
from asymreg.studies import batches
from asymreg.studies.course_cases import CASES
from asymreg.summaries import words
from asymreg.tables import write_csv


def analyse(replicate: batches.Replicate, seed: int, cores: int = 1) -> Result:
    case = CASES[replicate.kind]
    options = {"curves": case.curves, "truncate": [], "refits": 0, "seed": seed + replicate.number, **case.data}
    frame = case.simulate(replicate.rng(seed))
    return api.fit(frame, "y", participant="participant", simulated=True, quiet=True, cores=cores, **options)


def run(replicates: list[batches.Replicate], seed: int, target: Path, cores: int = 1) -> None:
    write_csv(pd.DataFrame(_row(each, analyse(each, seed, cores)) for each in replicates), target)


def _row(replicate: batches.Replicate, result: Result) -> dict[str, Any]:
    """A withheld estimate counts as a miss."""
    truth, lead = pd.Series(CASES[replicate.kind].truth, dtype=float), result.config.lead
    row = replicate._asdict() | {"passed_gate": result.diagnostics["passed_gate"].mean()}
    row["step_named"] = float(len(result.tables["steps"]) > 0)
    row["called_learning"] = float(result.verdicts["verdict"].isin(["reached", "not_reached"]).any())
    if len(truth) and result.fits[lead].passed:
        found = result.estimates.query("model == @lead").set_index(["condition", "quantity"]).loc[truth.index]
        row["covered"] = truth.between(found["hdi_low"], found["hdi_high"]).mean()
    if "two_rate" in result.fits:
        row["two_preferred"] = float(words.ranking(result.comparison)["is_worse"]["asymptotic"])
        row["two_reported"] = float(result.estimates.query("quantity == 'fast_share'")["median"].notna().any())
    return row


def gather(files: list[Path], target: Path) -> None:
    write_csv(batches.means(files, ["kind"]), target)
