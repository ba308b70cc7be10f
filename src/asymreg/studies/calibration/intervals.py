"""What a user would be told about each fitted study, beside its truth and beside the plain mean."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import t as student

from asymreg.inference import storage
from asymreg.inference.fit import Fit
from asymreg.studies.batches import Replicate
from asymreg.studies.calibration.cases import CASES, Case
from asymreg.studies.calibration.effort import effort
from asymreg.studies.calibration.fits import stored
from asymreg.summaries import words
from asymreg.summaries.estimates import contrasts, estimates
from asymreg.summaries.intervals import WIDE
from asymreg.summaries.verdicts import verdicts
from asymreg.tables import write_csv

CONTRASTS = {"asymptote": "asymptote_difference", "start": "start_difference", "half_life": "half_life_ratio"}
FLAGGED = {"asymptote": ("not_reached",), "asymptote_difference": ("not_reached", "unclear")}
"""The verdicts under which a report shows a number, but calls it an extrapolation."""
OURS, PLAIN = "asymreg", "plain mean"


def run(replicates: list[Replicate], fits_folder: Path, target: Path) -> None:
    tables = []
    for replicate in replicates:
        fit, case = storage.load(stored(fits_folder, replicate)), CASES[replicate.kind]
        table = pd.concat([reported(fit, case).assign(method=OURS), plain(fit.model.rows, case).assign(method=PLAIN)])
        tables.append(table.assign(**replicate._asdict(), **effort(fit)))
    write_csv(pd.concat(tables), target)


def _truths(case: Case, name: str) -> pd.DataFrame:
    """A quantity in each condition, and then the first against the second."""
    first, second = case.truths[name]
    return pd.DataFrame(
        {
            "quantity": [name, name, CONTRASTS[name]],
            "condition": ["c1", "c2", ""],
            "truth": [first, second, first / second if name == "half_life" else first - second],
            "is_null": [False, False, first == second],
        }
    )


def reported(fit: Fit, case: Case) -> pd.DataFrame:
    """Medians and intervals. One is `sound` if the report shows it and does not call it an extrapolation."""
    one, other = verdicts(fit)["verdict"]
    judged, numbers = [{one}, {other}, {one, other}], pd.concat([estimates(fit), contrasts(fit)])
    tables = []
    for name, contrast in CONTRASTS.items():
        found = numbers[numbers["quantity"].isin([name, contrast])].reset_index()
        table = _truths(case, name).assign(estimate=found["median"], low=found["hdi_low"], high=found["hdi_high"])
        doubted = [
            bool(own.intersection(words.WITHOUT[name] + FLAGGED.get(quantity, ())))
            for own, quantity in zip(judged, table["quantity"], strict=True)
        ]
        tables.append(table.assign(verdict=[one, other, ""], sound=table["estimate"].notna() & ~np.array(doubted)))
    return pd.concat(tables)


def plain(rows: pd.DataFrame, case: Case) -> pd.DataFrame:
    """The mean of participants' means, and their paired difference, with t intervals, as estimates of the asymptote."""
    means = rows.groupby(["participant", "condition"], observed=True)["y"].mean().unstack().to_numpy()
    each = np.c_[means, means[:, 0] - means[:, 1]]
    mean, reach = each.mean(0), student.ppf((1 + WIDE) / 2, len(each) - 1) * each.std(0, ddof=1) / np.sqrt(len(each))
    return _truths(case, "asymptote").assign(estimate=mean, low=mean - reach, high=mean + reach, sound=True)
