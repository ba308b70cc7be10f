"""Guess the options from a table's trials: from what its program writes, and from its columns' names and values."""

import re
from itertools import combinations
from typing import Any

import pandas as pd

from asymreg.config.data import Data
from asymreg.limits import MOST_BREAKS
from asymreg.reading.codes import find_codes
from asymreg.reading.drafting.outcomes import MOST_LEVELS, is_time, numeric
from asymreg.reading.levels import NO_LEVEL, label, to_truth
from asymreg.reading.names import COUNTER, PARTICIPANT, STAGE, matching, natural
from asymreg.reading.numbers import is_missing
from asymreg.reading.raw import Raw

_WITHIN = re.compile(r"time|bin|sample|frame|^t$|_m?s$", re.IGNORECASE)
_CONDITION = re.compile("cond|congru|compatib|valid|match|label|present|distractor|emotion|group", re.IGNORECASE)
_INCIDENTAL = re.compile(
    r"resp|key|corr|acc$|^age$|sex|gender|hand|block|list|^bin$|session|date|trial|\.this|cycle|sample|^count_|stimulus"
    "|parity",
    re.IGNORECASE,
)
_BREAKS = {
    "phase": re.compile("(exp(eriment)?.?)?phase(.?name)?|stage", re.IGNORECASE),
    "session": re.compile("(session|day|visit)(.?(id|no|nr|num|number))?", re.IGNORECASE),
}
_PRACTICE = re.compile("prac|instr|demo", re.IGNORECASE)
_INCLUDED = re.compile("included?|keep|usable", re.IGNORECASE)


def guess_participant(raw: Raw, data: Data) -> str | None:
    """In a plain table. A program's profile knows its own."""
    trials = raw.context[~is_missing(raw.cells[data.outcome])]
    files = raw.origin["source"][trials.index].nunique()
    people = [
        name for name in matching(PARTICIPANT, trials) if name != data.outcome and (trials[name] != "").mean() > 0.9
    ]
    people = [name for name in people if min(files, 2) <= trials[name].nunique() <= len(trials) / 2]
    return max(people, key=lambda name: trials[name].nunique(), default=None)


def guess_options(raw: Raw, data: Data) -> tuple[dict[str, Any], str, list[str]]:
    """Options for the `data` section, the family, and the other columns that might make conditions."""
    answered = ~raw.origin.get("missed", is_missing(raw.cells[data.outcome]))
    trials, origin, outcome = raw.context[answered], raw.origin[answered], raw.spelling[data.outcome]
    numbers = numeric(trials, origin)
    unfit = {outcome, *matching(PARTICIPANT, trials), raw.participant}
    factors = [name for name in trials if name not in unfit and _is_factor(trials[name], name)]
    person = origin.get("owner", origin["source"])
    within = _within_trials(trials, person, [name for name in numbers if name != outcome], factors)
    options: dict[str, Any] = within | {"by": _conditions(trials, factors, within.get("by", []))}

    options |= {} if within or data.run else _breaks(trials, person)

    keep = {name: to_truth(trials[name]) for name in matching(_INCLUDED, trials)}
    if (timed := is_time(outcome, raw.program)) and raw.accuracy:
        keep[raw.accuracy] = raw.program.is_correct(raw.cells[raw.accuracy][answered])
    yes = {name: raw.context[raw.spelling.get(name, name)][answered][truth == 1] for name, truth in keep.items()}
    options["keep"] = {name: [label(text.iloc[0])] for name, text in yes.items() if 0.5 < len(text) / len(trials) < 1}

    known, family = to_truth(trials[outcome]).notna(), "normal"
    if known.mean() > 0.9:
        family = "bernoulli"
        if not known.all():
            options["keep"][outcome] = sorted({label(cell) for cell in trials[outcome][known].unique()}, key=natural)
    elif outcome in numbers:
        y = numbers[outcome].dropna()
        codes = {*find_codes(y, any_heap=False), *[0.0] * bool(timed and (y == 0).sum() > 1)}
        options["missed"] = [f"{code:.10g}" for code in sorted(codes)]
        if timed and (y > 0).mean() > 0.5:
            family = "lognormal"
            if (y[~y.isin(codes - {0})] <= 0).any():
                options["range"] = [100 if y.median() > 200 else float(f"{y[y > 0].min() / 2:.1g}"), None]
    unused = [name for name in factors if name not in options["by"]]
    return {key: value for key, value in options.items() if value}, family, unused


def _breaks(trials: pd.DataFrame, person: pd.Series) -> dict[str, str]:
    """A column, named like phases or sessions, whose few levels follow one another in most participants."""
    for key, pattern in _BREAKS.items():
        for name in matching(pattern, trials):
            labels = trials[name]
            runs = (labels != labels.groupby(person).shift()).groupby(person).sum()
            is_practice = labels.drop_duplicates().str.contains(_PRACTICE).any()
            if runs.median() >= 2 and runs.max() <= MOST_BREAKS and not is_practice:
                return {key: name}
    return {}


def _is_factor(text: pd.Series, name: str) -> bool:
    """A few levels, each of them common, on nearly every trial."""
    if _INCIDENTAL.search(name) or _INCLUDED.fullmatch(name) or STAGE.fullmatch(name):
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
