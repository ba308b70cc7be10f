"""An analysis's tables, as the report reads them."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from asymreg import text
from asymreg.config.analysis import Analysis
from asymreg.config.model import Model as Settings
from asymreg.definitions.families import FAMILIES, LOCATION
from asymreg.report.precision import beside
from asymreg.summaries import words
from asymreg.summaries.intervals import WIDE
from asymreg.tables import Tables

MOST_NAMED, FEW_ROWS = 4, 50
Paragraph = tuple[str, str]
"""A finding, and its detail."""


@dataclass(frozen=True)
class Findings:
    tables: Tables
    config: Analysis
    phase: str | None = None
    """If these are the findings of one phase."""

    def of_phase(self, phase: str) -> Findings:
        names = self.tables["conditions"].query("phase == @phase")["condition"]
        columns = {
            key: table.columns.intersection(["condition", "first", "second"]) for key, table in self.tables.items()
        }
        tables = {key: table[table[columns[key]].isin(list(names)).all(axis=1)] for key, table in self.tables.items()}
        return Findings(tables | {"correlations": self.tables["correlations"]}, self.config, phase)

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
    def lead(self) -> str:
        """The parameter of the family that the verdicts and the plain quantities are of."""
        return self.settings.changing[0]

    @property
    def of_location(self) -> bool:
        return self.lead == LOCATION

    @property
    def subject(self) -> str:
        """That parameter, in a sentence."""
        return words.subject(self.config)

    def opening(self, parameter: str | None = None) -> str:
        """A parameter of the family, at the start of a sentence. A column's name keeps its case."""
        name = parameter or self.lead
        return self.outcome if name == LOCATION else "T" + words.subject(self.config, name)[1:]

    @property
    def informative(self) -> bool:
        """Whether the lead model's numbers say anything about the data."""
        return bool(self.about["counts"]) and not self.settings.prior_only

    @property
    def is_group(self) -> bool:
        return bool(self.about["participants"] > 1)

    @property
    def is_tiny(self) -> bool:
        return bool(self.about["rows"] < FEW_ROWS)

    @property
    def settles(self) -> bool:
        return self.settings.settles

    @property
    def level(self) -> str:
        return words.level(self.tables["verdicts"], self.config)

    @property
    def curve(self) -> str:
        """Whose curve the numbers describe, and of what: "the typical participant's median RT"."""
        family = FAMILIES[self.settings.family]
        whose = "the typical participant's" if self.is_group else "the participant's"
        if not self.of_location:
            return whose + self.subject.removeprefix("the")
        return f"{whose} {family.centre} {self.outcome}" if family.is_continuous else f"{whose} {self.outcome}"

    @property
    def scale(self) -> str:
        """Where shares of the change are measured, if not in the outcome's units."""
        return {"log": "in logs", "logit": "in log odds"}.get(words.scale(self.settings), "")

    @property
    def shown(self) -> str:
        """What the headline numbers are."""
        data = self.config.data
        held = [f"at the mean of {text.listed(data.covariates)}"] * bool(data.covariates)
        held += [f"for the typical {data.item}"] * bool(data.item)
        held += [f"in the typical {text.listed(data.group)}"] * bool(data.group)
        source = f"from the {self.config.lead} model" + "'s priors" * self.settings.prior_only
        blocks = " The curve starts in the first block, and the data end in the last." * self.settings.reset
        return f"Medians and {WIDE:.0%} highest-density intervals of {', '.join([self.curve, *held, source])}.{blocks}"

    def judged(self, *verdicts: str) -> list[str]:
        return list(self.verdicts.index[self.verdicts.isin(verdicts)])

    def of_model(self, curve: str, quantity: str) -> pd.DataFrame:
        """By condition, the estimates of the first model with this curve, if they are not withheld."""
        name = next((name for name, model in self.config.models.items() if model.curve == curve), None)
        rows = self.tables["estimates"].dropna(subset="median")
        return rows[(rows["model"] == name) & (rows["quantity"] == quantity)].set_index("condition")

    def estimates(self, quantity: str) -> pd.DataFrame:
        """The lead model's, by condition, where there is a number and the verdict leaves it a meaning."""
        rows = self._lead("estimates", quantity).set_index("condition")
        return rows[~rows.index.isin(words.without(self.tables["verdicts"], quantity))]

    def contrasts(self, quantity: str) -> pd.DataFrame:
        rows = self._lead("contrasts", quantity)
        meaningless = words.without(self.tables["verdicts"], quantity)
        return rows[~rows[["first", "second"]].isin(meaningless).any(axis=1)]

    def _lead(self, table: str, quantity: str) -> pd.DataFrame:
        rows = self.tables[table]
        return rows[(rows["model"] == self.config.lead) & (rows["quantity"] == quantity)].dropna(subset="median")

    def name(self, condition: str) -> str:
        if self.phase:
            return words.condition(self.config, condition[len(self.phase) + 1 :], within_phase=True)
        return words.condition(self.config, condition)

    def where(self, conditions: list[str]) -> str:
        """Such as " in all 4 conditions" or " in the a and b conditions"; nothing, if there is only one condition."""
        total = len(self.verdicts)
        if total == 1:
            return ""
        if len(conditions) == total:
            return " in both conditions" if total == 2 else f" in all {total} conditions"
        if len(conditions) > MOST_NAMED:
            return f" in {len(conditions)} of the {total} conditions"
        return f" in the {text.listed(map(self.name, conditions))} condition" + "s" * (len(conditions) > 1)

    def time(self, value: float) -> str:
        """A point in time, such as "trial 40" or "latency = 250"."""
        name, value = self.config.data.time, value + (self.config.data.time_origin or 0)
        whole = not name or value == round(value)
        shown = text.number(round(value) if whole else value)
        return f"{name} = {shown}" if name else f"trial {shown}"


def estimate(row: pd.Series) -> str:
    """A median and its interval, all to the decimal place that shows the interval's width."""
    if pd.isna(row["median"]):
        return text.MISSING
    middle, low, high = (row[name] for name in ("median", "hdi_low", "hdi_high"))
    return f"{to_place(middle, row)} [{to_place(low, row)}, {to_place(high, row)}]"


def in_each(found: Findings, rows: pd.DataFrame) -> str:
    """Each condition's estimate or, if they are many, their range."""
    if len(rows) > MOST_NAMED:
        return span(rows)
    is_named = len(found.verdicts) > 1
    return text.listed(estimate(row) + f" in {found.name(str(name))}" * is_named for name, row in rows.iterrows())


def ways(found: Findings, changes: pd.DataFrame) -> str:
    """Such as "fell in both conditions". A change is called where its interval excludes zero."""
    clear = changes[differs(changes)]
    moved = {"fell": clear[clear["median"] < 0], "rose": clear[clear["median"] > 0]}
    said = [word + found.where(list(rows.index)) for word, rows in moved.items() if len(rows)]
    return text.listed(said) or "shows no clear change"


def estimates(rows: pd.DataFrame) -> pd.Series:
    """`estimate` of each row, as cells of a table."""
    return pd.Series([text.unbroken(estimate(row)) for _, row in rows.iterrows()], rows.index, object)


def to_place(value: float, row: pd.Series) -> str:
    """`value`, as precisely as the estimate in `row` deserves."""
    width = row["hdi_high"] - row["hdi_low"]
    if not 1e-6 < width < 1e9:
        return beside(value, width)
    width = min(width, 5 * row["hdi_low"]) if "half_life" in str(row.get("quantity")) else width
    return text.fixed(value, max(1 - int(f"{width:e}".partition("e")[2]), 0))


def span(rows: pd.DataFrame) -> str:
    """The range of some estimates, such as "12" or "between 12 and 30"."""
    ends = rows.sort_values("median").iloc[[0, -1]]
    low, high = (to_place(row["median"], row) for _, row in ends.iterrows())
    return low if low == high else f"between {low} and {high}"


def differs(pairs: pd.DataFrame, null: float = 0) -> pd.Series:
    return (pairs["hdi_low"] > null) | (pairs["hdi_high"] < null)
