"""Guess what a table's columns mean, from their names and their values."""

import re
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import pandas as pd

from asymreg.errors import DataError
from asymreg.reading.levels import NO_LEVEL, label, to_truth
from asymreg.reading.names import ACCURACY, CLOCK, COUNTER, PARTICIPANT, natural
from asymreg.reading.numbers import is_missing, to_numbers
from asymreg.reading.part import accuracy_column

MOST_LEVELS = 6

_RT = re.compile(r"(^|[^a-z])(rt|(reaction|response)[ _.]?time)([^a-z]|$)", re.IGNORECASE)
_LATENCY = re.compile("latency|duration", re.IGNORECASE)
_WITHIN = re.compile(r"time|bin|sample|frame|^t$|_m?s$", re.IGNORECASE)
_CONDITION = re.compile("cond|congru|compatib|valid|match|label|present|distractor|emotion|group", re.IGNORECASE)
_INCIDENTAL = re.compile(
    r"resp|key|corr|acc$|^age$|sex|gender|hand|block|list|^bin$|session|date|trial|\.this|cycle|sample|^count_|stimulus",
    re.IGNORECASE,
)
_INCLUDED = re.compile("included?|keep|usable", re.IGNORECASE)


@dataclass(frozen=True)
class Guess:
    options: dict[str, Any]
    family: str
    other_outcomes: list[str]
    other_factors: list[str]


def guess_options(cells: pd.DataFrame, origin: pd.DataFrame) -> Guess:
    """Options for the `data` section. `cells` holds every column, as text."""
    numbers = {name: values for name in cells if (values := _numeric(cells[name], origin)) is not None}
    outcomes = _outcomes(cells, numbers)
    if not outcomes:
        raise DataError("No column holds numbers that vary, so there is no outcome to model. Check the files.")
    outcome = outcomes[0]
    answered = ~is_missing(cells[outcome])
    trials = cells[answered]
    options: dict[str, Any] = {"outcome": outcome}
    person = origin["source"][answered]
    people = [name for name in cells if PARTICIPANT.fullmatch(name) and (trials[name] != "").all()]
    people = [
        name for name in people if name != outcome and person.nunique() <= trials[name].nunique() <= len(trials) / 2
    ]
    if people:
        options["participant"] = max(people, key=lambda name: trials[name].nunique())
        person = trials[options["participant"]]
    if {"trial_type", "trial_index"} <= set(cells):
        options["trials"] = {"trial_type": [trials["trial_type"].mode()[0]]}
    factors = [name for name in cells if name not in (outcome, *people) and _is_factor(trials[name], name)]
    within = _within_trials(trials, person, [name for name in numbers if name != outcome], factors)
    options |= within | {"by": _conditions(trials, factors, within.get("by", []))}

    keep = {name: trials[name] for name in cells if _INCLUDED.fullmatch(name)}
    if _RT.search(outcome) and (accuracy := accuracy_column(list(cells), outcome)):
        keep[accuracy] = trials[accuracy]
    yes = {name: text[to_truth(text) == 1] for name, text in keep.items()}
    options["keep"] = {name: [label(text.iloc[0])] for name, text in yes.items() if 0.5 < len(text) / len(trials) < 1}

    family = "bernoulli" if to_truth(trials[outcome]).notna().mean() > 0.9 else "normal"
    if family == "normal" and (_RT.search(outcome) or _LATENCY.search(outcome)):
        y = numbers[outcome].dropna()
        if (y > 0).mean() > 0.5:
            family = "lognormal"
            if (y <= 0).any():
                options["range"] = [100 if y.median() > 200 else float(f"{y[y > 0].min() / 2:.1g}"), None]
    if family == "bernoulli" and to_truth(trials[outcome]).isna().any():
        known = trials[outcome][to_truth(trials[outcome]).notna()]
        options["keep"][outcome] = sorted({label(cell) for cell in known.unique()}, key=natural)
    unused = [name for name in factors if name not in options["by"]]
    return Guess({key: value for key, value in options.items() if value}, family, outcomes[1:], unused)


def _numeric(text: pd.Series, origin: pd.DataFrame) -> pd.Series | None:
    values = to_numbers(text, origin, ".")
    return values if values.nunique() > 1 and values.count() >= 0.9 * (~is_missing(text)).sum() else None


def _outcomes(cells: pd.DataFrame, numbers: dict[str, pd.Series]) -> list[str]:
    """Response times first, the fullest leading; then accuracy; then other measurements, from the right."""
    usable = [name for name in numbers if not any(kind.fullmatch(name) for kind in (PARTICIPANT, COUNTER, CLOCK))]
    times = [name for name in usable if _RT.search(name) and numbers[name].nunique() > 2]
    marks = [name for name in cells if ACCURACY.fullmatch(name) and to_truth(cells[name]).nunique() == 2]
    rest = [name for name in reversed(usable) if name not in times + marks]
    rest.sort(key=lambda name: (not _LATENCY.search(name), numbers[name].nunique() <= 2 * MOST_LEVELS))
    return sorted(times, key=lambda name: -numbers[name].count()) + marks + rest


def _is_factor(text: pd.Series, name: str) -> bool:
    """A few levels, each of them common, on nearly every trial."""
    if _INCIDENTAL.search(name) or _INCLUDED.fullmatch(name):
        return False
    counts = text[~text.isin(["", *NO_LEVEL])].value_counts()
    if not 2 <= len(counts) <= MOST_LEVELS:
        return False
    return bool(counts.sum() >= 0.95 * len(text) and counts.min() >= max(3, 0.3 * counts.mean()))


def _conditions(trials: pd.DataFrame, factors: list[str], needed: list[str]) -> list[str]:
    """Up to two crossed factors: those with a telling name or, if there are no more than two in all, those."""
    by = list(needed)
    for name in [name for name in factors if _CONDITION.search(name)] or (factors if len(factors) <= 2 else []):
        if len(by) < 2 and name not in by:
            crossed = len(trials[[*by, name]].drop_duplicates()) == trials[[*by, name]].nunique().prod()
            by += [name] if crossed else []
    return by


def _within_trials(trials: pd.DataFrame, person: pd.Series, numeric: list[str], factors: list[str]) -> dict[str, Any]:
    """Where each trial spans several rows, as in EMG: its column, its time, and the factors that tell rows apart."""
    trial = next((name for name in trials if COUNTER.fullmatch(name)), None)
    if trial is None or (trials[trial] == trials[trial].shift()).mean() < 0.6:
        return {}
    for time in [name for name in numeric if _WITHIN.search(name) and name != trial]:
        if trials[time].nunique() > len(trials) / 4:
            continue
        others = [name for name in factors if name != time][:8]
        for by in (list(chosen) for size in range(3) for chosen in combinations(others, size)):
            if not pd.concat([person, trials[[trial, time, *by]]], axis=1, ignore_index=True).duplicated().any():
                return {"time": time, "trial": trial, "by": by}
    return {}
