"""An analysis's tables, as the report reads them."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from asymreg.config.analysis import Analysis
from asymreg.config.model import Model as Settings
from asymreg.report import text
from asymreg.summaries import words
from asymreg.summaries.files import Tables

MOST_NAMED = 4


@dataclass(frozen=True)
class Findings:
    tables: Tables
    config: Analysis

    @cached_property
    def about(self) -> pd.Series:
        return self.tables["about"].iloc[0]

    @cached_property
    def settings(self) -> Settings:
        """Of the lead model."""
        return self.config.models[self.config.lead]

    @cached_property
    def verdicts(self) -> pd.Series:
        return self.tables["verdicts"].set_index("condition")["verdict"]

    @property
    def outcome(self) -> str:
        return words.outcome(self.config)

    @property
    def informative(self) -> bool:
        """Whether the lead model's numbers say anything about the data."""
        return bool(self.about["counts"]) and not self.settings.prior_only

    def judged(self, *verdicts: str) -> list[str]:
        return list(self.verdicts.index[self.verdicts.isin(verdicts)])

    def estimates(self, quantity: str) -> pd.DataFrame:
        """The lead model's, by condition, where there is a number and the verdict leaves it a meaning."""
        rows = self._lead("estimates", quantity).set_index("condition")
        return rows[~rows.index.isin(self.judged(*words.WITHOUT.get(quantity, ())))]

    def contrasts(self, quantity: str) -> pd.DataFrame:
        rows = self._lead("contrasts", quantity)
        meaningless = self.judged(*words.WITHOUT.get(quantity.removesuffix("_ratio"), ()))
        return rows[~rows[["first", "second"]].isin(meaningless).any(axis=1)]

    def _lead(self, table: str, quantity: str) -> pd.DataFrame:
        rows = self.tables[table]
        return rows[(rows["model"] == self.config.lead) & (rows["quantity"] == quantity)].dropna(subset="median")

    def where(self, conditions: list[str]) -> str:
        """Such as " in all 4 conditions" or " in a and b"; nothing, if there is only one condition."""
        total = len(self.verdicts)
        if total == 1:
            return ""
        if len(conditions) == total:
            return " in both conditions" if total == 2 else f" in all {total} conditions"
        if len(conditions) > MOST_NAMED:
            return f" in {len(conditions)} of the {total} conditions"
        return f" in {text.listed(conditions)}"

    def time(self, value: float) -> str:
        """A point in time, such as "trial 40" or "latency = 250"."""
        name = self.config.data.time
        whole = not name or value == round(value)
        shown = text.number(round(value) if whole else value)
        return f"{name} = {shown}" if name else f"trial {shown}"


def estimate(row: pd.Series) -> str:
    """A median and its interval, all to the decimal place that shows the interval's width."""
    if pd.isna(row["median"]):
        return text.MISSING
    middle, low, high = (row[name] for name in ("median", "hdi_low", "hdi_high"))
    return f"{to_place(middle, row)} [{to_place(low, row)}, {to_place(high, row)}]"


def to_place(value: float, row: pd.Series) -> str:
    """`value`, as precisely as the estimate in `row` deserves."""
    width = row["hdi_high"] - row["hdi_low"]
    if not 1e-6 < width < 1e9:
        return text.number(value)
    width = min(width, 5 * row["hdi_low"]) if "half_life" in str(row.get("quantity")) else width
    return text.fixed(value, max(1 - int(f"{width:e}".partition("e")[2]), 0))


def span(values: pd.Series) -> str:
    """Such as "12" or "12 to 30"."""
    return " to ".join(dict.fromkeys(text.number(float(value), 2) for value in (values.min(), values.max())))
