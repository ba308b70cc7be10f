"""The numeric columns of the trials, and the rules that their cells must meet."""

import pandas as pd

from asymreg.config.data import Data, Support
from asymreg.errors import ConfigError
from asymreg.reading.levels import is_among, label, to_truth
from asymreg.reading.names import listed
from asymreg.reading.numbers import is_missing, to_numbers
from asymreg.reading.schema import Rule

_DATE = r"[0-9]:[0-9]{2}|[0-9]{1,4}[-/._]\w{1,3}[-/._][0-9]{2}"


def read_outcome(text: pd.Series, origin: pd.DataFrame, data: Data, support: Support, notes: list[str]) -> pd.Series:
    """The outcome as floats, with NaN where a cell is empty or unreadable."""
    if data.deadline is not None and support in ("binary", "count"):
        raise ConfigError("`deadline` is for a continuous outcome, such as a response time. Remove it.")
    if data.deadline is not None and data.deadline <= 0 and support == "positive":
        raise ConfigError("`deadline` must be above zero for this family.")
    if support != "binary":
        if data.success is not None:
            raise ConfigError("`success` is for a binary outcome. Remove it, or choose the bernoulli family.")
        return to_numbers(text, origin, data.decimal)
    if data.success is None:
        return to_truth(text)
    success = is_among(text, [data.success])
    answered = success | ~is_missing(text)
    if len(failures := sorted({label(cell).casefold() for cell in text[answered & ~success].unique()})) > 1:
        notes.append(f"In '{data.outcome}', {listed(failures)} all counted as failures.")
    return success.astype(float).where(answered)


def value_rules(
    cells: pd.DataFrame, numbers: dict[str, pd.Series], chosen: pd.Series, kept: pd.Series, data: Data, support: Support
) -> list[Rule]:
    """Cells must be readable in the `chosen` trials, which no option excludes by label, and possible in the `kept`."""
    rules = []
    for name, values in numbers.items():
        text = cells[name]
        unread = chosen & values.isna() & ~is_missing(text)
        if name == data.outcome and support == "binary":
            remedy = "Name the code that counts as 1 with `success`, or exclude the other codes with `keep`."
            rules.append(Rule(name, unread, "has a code other than 0 and 1", remedy))
            continue
        if unread.any():
            lists = unread & text.str.match(r"\[.*,")
            clocks = unread & text.str.contains(_DATE) & (name == data.time)
            rules.append(Rule(name, lists, "holds a list of responses", "Keep one value for each trial."))
            rules.append(Rule(name, clocks, "holds a clock time or a date", "Leave out `time` to count trials."))
            unread &= ~lists & ~clocks
        remedy = "Correct or empty those cells, or leave the rows out with `trials` or `keep`."
        rules.append(Rule(name, unread, "is not a finite number", remedy))
    y = numbers[data.outcome]
    if support == "positive":
        remedy = (
            "This family needs outcomes above zero. If these mark missed trials, exclude them with "
            "`--range LOW HIGH` (`range` in a config); otherwise choose the normal family."
        )
        rules.append(Rule(data.outcome, kept & (y <= 0), "is zero or negative", remedy))
    if support == "count":
        remedy = "Give the number of successes, not a proportion."
        rules.append(Rule(data.outcome, kept & ((y < 0) | (y % 1 > 0)), "is not a count", remedy))
    if data.out_of:
        attempts = numbers[data.out_of]
        broken = kept & ((attempts < 1) | (attempts % 1 > 0))
        rules.append(Rule(data.out_of, broken, "is not a count above zero", "Give the number of attempts."))
        rules.append(Rule(data.outcome, kept & (y > attempts), f"exceeds '{data.out_of}'", "Correct those cells."))
    return rules
