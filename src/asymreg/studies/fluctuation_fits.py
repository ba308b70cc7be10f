"""Whether intervals and verdicts hold on those studies, with the default errors and with independent ones."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from asymreg.comparison import scoring, weights
from asymreg.config.analysis import Analysis
from asymreg.config.model import RIVAL
from asymreg.inference import fitting
from asymreg.model.model import build
from asymreg.studies import batches
from asymreg.studies.fluctuation_cases import CASES, GAP, LEVEL
from asymreg.summaries import estimates, words
from asymreg.summaries.tables import rival_of
from asymreg.summaries.verdicts import verdicts
from asymreg.tables import write_csv

MODELS: dict[str, dict[str, Any]] = {
    "default": {"curves": ["asymptotic", RIVAL]},
    "independent": {"curves": ["asymptotic", RIVAL], "errors": "independent"},
}
CLEAR_SD = 0.1
"""People's rates are said to differ if the interval of their SD lies above this."""


def run(replicates: list[batches.Replicate], seed: int, target: Path, cores: int = 1) -> None:
    """Write a row for each simulated study under each model."""
    write_csv(pd.DataFrame(_row(each, name, seed, cores) for each in replicates for name in MODELS), target)


def _row(replicate: batches.Replicate, name: str, seed: int, cores: int) -> dict[str, Any]:
    case = CASES[replicate.kind]
    rows, truth = case.simulate(replicate.rng(seed))
    config = Analysis.model_validate({"data": {"outcome": "y"}, "model": {"family": "lognormal"} | MODELS[name]})
    fits = {
        key: fitting.fit(build(rows, settings), seed=seed + replicate.number, cores=cores)
        for key, settings in config.models.items()
    }
    lead, row = fits[config.lead], replicate._asdict() | {"model": name}
    row["passed_gate"] = float(all(fit.passed for fit in fits.values()))
    if not lead.passed:
        return row
    scores = {key: scoring.with_periods(scoring.approximate(fit, config.comparison), fit) for key, fit in fits.items()}
    comparison = weights.compare(scores, {key: fit.passed for key, fit in fits.items()})
    rival, is_worse = rival_of(config, fits, comparison), words.ranking(comparison)["is_worse"]
    row["prefers_wrong_curve"] = float(is_worse[config.lead if case.half_life else RIVAL])
    row["reached"] = float((verdicts(lead, rival)["verdict"] == "reached").mean())
    if not case.half_life:
        return row
    own, pairs = estimates.estimates(lead).set_index("quantity"), estimates.contrasts(lead).set_index("quantity")
    people = estimates.participants(lead).query("quantity == 'asymptote'")
    return row | {
        "people_covered": _covered(people, np.exp(truth).ravel()),
        "asymptote_covered": _covered(own.loc[["a"]], LEVEL + np.array([0, GAP])),
        "contrast_covered": _covered(pairs.loc[["a"]], -GAP),
        "contrast_width": float(np.ptp(pairs.loc[["a"], ["hdi_low", "hdi_high"]].to_numpy())),
        "conditions_rates_differ": 1 - _covered(pairs.loc[["r"]], 0.0),
        "peoples_rates_differ": float((own.loc[["sd_r"], "hdi_low"] > CLEAR_SD).mean()),
    }


def _covered(rows: pd.DataFrame, truth: np.ndarray | float) -> float:
    return float(((rows["hdi_low"] <= truth) & (truth <= rows["hdi_high"])).mean())


def gather(files: list[Path], target: Path) -> None:
    """Each column's mean, over the studies of one kind whose lead model passed the gate."""
    write_csv(batches.means(files, ["kind", "model"]), target)
