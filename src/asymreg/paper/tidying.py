"""From each example's raw table to the one that its config reads. `excluded_by` gives each exclusion's reason."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from asymreg.errors import DataError
from asymreg.paper.schemas import SCHEMAS, Table, read
from asymreg.paper.sources import Emg, Search, Source, Timed
from asymreg.paths import write_parquet, write_text
from asymreg.reading.exclusions import Reasons, first_reason
from asymreg.reading.locate import find_files

TRIAL = ["participant", "drug", "trial", "emotion", "muscle"]


def emg(table: Table, source: Emg) -> pd.DataFrame:
    """The log of each bin's ratio to the baseline. A trial is excluded for one muscle at a time."""
    samples = table.rows.assign(time=((table.rows["time"] - source.onset) * source.seconds).round(9))
    time, signal = samples["time"], samples["emg"]
    samples["series"] = samples.groupby(TRIAL).ngroup()
    trials = samples.groupby("series")[TRIAL].first()
    before, during = time.between(-source.baseline, 0), time.between(0, source.epoch, inclusive="right")
    table.left_out.update({"baseline sample": int(before.sum()), "outside the epoch": int((~before & ~during).sum())})
    if not during.any() or time.max() > 100 * source.epoch:
        raise DataError(
            f"Time runs from {time.min():g} to {time.max():g} s, but an epoch runs from 0 to {source.epoch:g} s. "
            "Set `onset`, and `seconds: 0.001` for milliseconds."
        )

    def outlying(values: pd.Series) -> pd.Series:
        peers = values.reindex(trials.index).groupby([trials["participant"], trials["muscle"]])
        return (values - peers.transform("mean")).abs() > source.outlier_sds * peers.transform("std")

    reasons: Reasons = []
    if source.signal == "amplitude":
        if not before.any():
            raise DataError("No sample lies in the baseline. If the data are already ratios to it, set `signal`.")
        baseline = signal[before].groupby(samples["series"]).agg(["mean", "max"]).reindex(trials.index)
        reasons.append(("no baseline", ~(baseline["mean"] > 0)))
        reasons.append(("outlying baseline", outlying(baseline["mean"]) | outlying(baseline["max"])))
        samples["ratio"] = signal / samples["series"].map(baseline["mean"].where(baseline["mean"] > 0))
    else:
        samples["ratio"] = np.exp(signal) if source.signal == "log_ratio" else signal
        samples["ratio"] /= 100 if source.signal == "percent" else 1
    epochs = samples[during].assign(bin=np.ceil((time / source.bin).round(6)))
    sizes = epochs.groupby("series")["ratio"].agg(["mean", "max"]).reindex(trials.index)
    reasons += [("outlying mean", outlying(sizes["mean"])), ("outlying peak", outlying(sizes["max"]))]
    trials["excluded_by"] = first_reason(reasons, trials.index)

    bins = epochs.groupby(["series", "bin"], as_index=False)["ratio"].mean()
    tidy = trials.loc[bins["series"]].reset_index(drop=True)
    tidy["time (s)"] = bins["bin"].map(epochs.groupby("bin")["time"].mean().round(4))
    tidy["log ratio to baseline"] = np.log(bins["ratio"].where(bins["ratio"] > 0))
    tidy.loc[~(bins["ratio"] > 0) & (tidy["excluded_by"] == ""), "excluded_by"] = "no signal"
    if merged := len(epochs) - len(bins):
        table.left_out["averaged with another sample of its bin"] = merged
    return tidy


def self_reference(table: Table, source: Timed) -> pd.DataFrame:
    rows = _in_seconds(table.rows, "rt", source)
    reasons = [*_timing(rows["rt"], "RT", "no response", source), ("error", rows["correct"] != 1)]
    return rows.assign(excluded_by=first_reason(reasons, rows.index)).rename(columns={"rt": "RT (s)"})


def search(table: Table, source: Search) -> pd.DataFrame:
    """Time restarts in each block, and `experience` says what came before it."""
    rows = _in_seconds(table.rows, "rt", source)
    person = rows["participant"]
    rows["block"] = rows.groupby("participant")["block"].rank(method="dense").astype(int)
    blocks = rows.groupby(["participant", "block"])
    if (mixed := (blocks["duration"].transform("nunique") > 1) | (rows["block"] > 2)).any():
        raise DataError(
            f"Participant '{person[mixed].iloc[0]}' has over two blocks, or both durations in one. "
            "Check `block` and `duration` under `columns`, and leave practice blocks out with `rows`."
        )
    first, ends = blocks["trial"].transform("min"), person.map(rows[rows["block"] == 1].groupby(person)["trial"].max())
    rows["trial"] -= ends.where((rows["block"] == 2) & (first > ends), 0)
    earlier = person.map(rows[rows["block"] == 1].groupby(person)["duration"].first())
    rows["experience"] = rows["duration"] + (" after " + earlier).where(rows["block"] == 2, " first")

    long, easy, absent = rows["duration"] == "long", rows["difficulty"] == "easy", rows["target"] == "absent"
    accuracy = rows["correct"].fillna(0).where(long & absent).groupby(person).transform("mean")
    median = rows["rt"].where(long).groupby(person).transform("median")
    present = rows["rt"].where(long & easy & ~absent).groupby(person).transform("median")
    reasons = [
        (f"participant under {source.least_accuracy:.0%} correct", accuracy < source.least_accuracy),
        (f"participant's median RT over {source.slowest_median:g} s", median > source.slowest_median),
        (
            f"participant's target-present median over {source.slowest_present_median:g} s",
            present > source.slowest_present_median,
        ),
        ("short display", ~long),
        ("hard trial", ~easy),
        *_timing(rows["rt"], "RT", "no response", source),
        ("error", rows["correct"] != 1),
    ]
    return rows.assign(excluded_by=first_reason(reasons, rows.index)).rename(columns={"rt": "RT (s)"})


def capture(table: Table, source: Timed) -> pd.DataFrame:
    rows = _in_seconds(table.rows, "latency", source)
    reasons = [*_timing(rows["latency"], "latency", "no saccade", source), ("not scored", rows["on_target"].isna())]
    names = {"latency": "latency (s)", "on_target": "on target"}
    return rows.assign(excluded_by=first_reason(reasons, rows.index)).rename(columns=names)


def _in_seconds(rows: pd.DataFrame, name: str, source: Timed) -> pd.DataFrame:
    """Trials count from 1, and a duration of zero is no response."""
    seconds = (rows[name] * source.seconds).round(9).where(rows[name] > 0)
    if not source.fastest <= seconds.median() <= source.slowest:
        raise DataError(
            f"The median {name} is {seconds.median():g} s, outside the limits of {source.fastest:g} to "
            f"{source.slowest:g} s. Set `seconds: 0.001` if it is in milliseconds."
        )
    return rows.assign(**{name: seconds}, trial=rows["trial"] + int(rows["trial"].min() == 0))


def _timing(seconds: pd.Series, name: str, missing: str, source: Timed) -> Reasons:
    return [
        (missing, seconds.isna()),
        (f"{name} under {source.fastest:g} s", seconds < source.fastest),
        (f"{name} over {source.slowest:g} s", seconds > source.slowest),
    ]


TIDIERS: dict[str, Callable[[Table, Any], pd.DataFrame]] = {
    function.__name__: function for function in (emg, self_reference, search, capture)
}


def tidy(name: str, paths: Sequence[Path], source: Source) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The tidy table, and an account of the raw rows that are not in it."""
    example = name.removesuffix("_drug")
    table = read(paths, SCHEMAS[example], source)
    rows = TIDIERS[example](table, source)
    return rows, {"left_out": dict(+table.left_out), "notes": table.notes, "rows": len(rows)}


def write(name: str, patterns: list[str], source: Emg | Timed | Search, target: Path, account: Path) -> None:
    rows, about = tidy(name, find_files(patterns, Path()), source)
    write_parquet(rows, target)
    write_text(account, json.dumps(about))
