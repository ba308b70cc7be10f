"""What each table of an analysis holds. Only validation imports pandera, so reading tables stays quick."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from pandera import pandas as pandera


@dataclass(frozen=True)
class Column:
    dtype: str
    low: float = -np.inf
    high: float = np.inf
    finite: bool = False
    nullable: bool = False
    """Text never is: an empty cell is ""."""
    values: tuple[str, ...] = ()
    required: bool = True
    loose: bool = False
    """Its cells are Python's own numbers or None, so their types are checked in place of the column's."""

    def to_pandera(self) -> pandera.Column:
        from pandera import pandas as pandera

        checks = [pandera.Check.isin(self.values)] if self.values else []
        if self.loose:
            checks.append(pandera.Check(_are_numbers, error="holds numbers"))
        if self.finite:
            checks.append(pandera.Check(np.isfinite, error="is finite"))
        if (self.low, self.high) != (-np.inf, np.inf):
            checks.append(pandera.Check.in_range(self.low, self.high))
        dtype = None if self.loose else pd.api.types.pandas_dtype(self.dtype)
        return pandera.Column(dtype, checks, nullable=self.nullable, required=self.required)


class Schema:
    """A table's columns, in order. One key may name several, with spaces between them.

    No two rows share a `key`. In each row the `rising` columns are in order, and the `withheld` ones are empty if the
    note says so. A `filled` table has rows in every analysis. A stored analysis may lack an `optional` one.
    """

    def __init__(
        self,
        description: str,
        columns: dict[str, Column],
        *,
        key: str = "",
        rising: str = "",
        withheld: str = "",
        filled: bool = False,
        optional: bool = False,
    ) -> None:
        self.description, self.filled, self.optional = description, filled, optional
        self.columns = {name: column for names, column in columns.items() for name in names.split()}
        self.key, self.rising, self.withheld = key.split(), rising.split(), withheld.split()

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    @property
    def text(self) -> list[str]:
        return [name for name, column in self.columns.items() if column.dtype == "str"]

    def empty(self) -> pd.DataFrame:
        return pd.DataFrame({name: pd.Series(dtype=column.dtype) for name, column in self.columns.items()})

    def to_pandera(self) -> pandera.DataFrameSchema:
        from pandera import pandas as pandera

        rules = {
            "has rows": (self.filled, lambda table: len(table) > 0),
            " <= ".join(self.rising): (self.rising, self._is_in_order),
            "withheld numbers are empty": (self.withheld, self._withholds),
        }
        return pandera.DataFrameSchema(
            {name: column.to_pandera() for name, column in self.columns.items()},
            [pandera.Check(rule, error=words, ignore_na=False) for words, (applies, rule) in rules.items() if applies],
            strict=True,
            ordered=True,
            unique=self.key or None,
            description=self.description,
        )

    def _is_in_order(self, table: pd.DataFrame) -> bool:
        """Within rounding, since ends that nearly meet may have been through a link function."""
        pairs = pairwise(table[self.rising].to_numpy().T)
        return all(np.allclose(low[low > high], high[low > high], rtol=1e-12, atol=0) for low, high in pairs)

    def _withholds(self, table: pd.DataFrame) -> bool:
        return bool(table.loc[table["note"].str.startswith("withheld"), self.withheld].isna().all(axis=None))


def _are_numbers(cells: pd.Series) -> bool:
    return pd.api.types.infer_dtype(cells) in ("integer", "floating", "mixed-integer-float", "empty")


def _one_of(*values: str) -> Column:
    return Column("str", values=values)


def _optional(columns: dict[str, Column]) -> dict[str, Column]:
    return {names: replace(column, required=False) for names, column in columns.items()}


TEXT, FLAG = Column("str"), Column("bool")
COUNT, AT_LEAST_ONE = Column("int64", low=0), Column("int64", low=1)
FINITE = Column("float64", finite=True)
NUMBER = Column("float64", nullable=True)
"""May be empty or infinite: it can be withheld, the data may not define it, and draws from a prior can overflow."""
SIZE, SHARE = replace(NUMBER, low=0), replace(NUMBER, low=0, high=1)
MEASURE = replace(SIZE, loose=True)
"""A field of a fit's record, which is None where it does not apply."""
VERDICT = _one_of("reached", "not_reached", "no_change", "non_monotonic", "unclear")
OF_TRIALS = _one_of("excluded", "accuracy")

HDI = "hdi_low hdi_high"
SUMMARY = {"mean median": NUMBER, "sd": SIZE, HDI: NUMBER}
SUMMARISED = " ".join(SUMMARY)
BANDS, NESTED = "median low_53 high_53 low_97 high_97", "low_97 low_53 median high_53 high_97"

# fmt: off
SCHEMAS = {
    "estimates": Schema(
        "Each model's quantities for the typical participant, its SDs and its slopes.",
        {"model quantity condition": TEXT, **SUMMARY, "ess_bulk r_hat": SIZE, "note": TEXT},
        key="model quantity condition", rising=HDI, withheld=SUMMARISED, filled=True,
    ),
    "comparison": Schema(
        "The models by leave-one-out score, best first.",
        {"model": TEXT, "n": AT_LEAST_ONE, "elpd": NUMBER, "elpd_se": SIZE, "elpd_diff": replace(NUMBER, high=0),
         "diff_se": SIZE, "weight": SHARE, "refitted high_k": COUNT, "passed_gate": FLAG,
         "period_elpd": replace(NUMBER, required=False), "period_elpd_se": replace(SIZE, required=False),
         "period_diff": replace(NUMBER, high=0, required=False), "period_diff_se": replace(SIZE, required=False),
         "periods period_high_k": replace(COUNT, required=False)},
        key="model", filled=True,
    ),
    "verdicts": Schema(
        "Whether each condition settled, with the evidence and the reason.",
        {"condition": TEXT, "verdict": VERDICT, "last_time": NUMBER, "residual_sd": SIZE, "change_in_sds": NUMBER,
         "p_change p_equivalent": SHARE, "share_done": replace(NUMBER, high=1), "p_reached": SHARE,
         "rise_in_sds": SIZE, "rise_p": SHARE, "fall_in_sds": SIZE, "fall_p": SHARE,
         "late_trend_in_sds": NUMBER, "late_trend_p": SHARE, "late_misfit_in_sds": NUMBER, "late_misfit_p": SHARE,
         "reason": TEXT, **_optional({"rival_p_reached": SHARE, "supported": FLAG})},
        key="condition", filled=True,
    ),
    "contrasts": Schema(
        "Each model's differences, or ratios, between pairs of conditions.",
        {"model quantity first second": TEXT, **SUMMARY, "p_smaller": SHARE, "note": TEXT},
        key="model quantity first second", rising=HDI, withheld=f"{SUMMARISED} p_smaller",
    ),
    "participants": Schema(
        "Each participant's quantities in each condition that they took part in.",
        {"model participant condition": TEXT, "trials": AT_LEAST_ONE, "quantity": TEXT, **SUMMARY, "note": TEXT},
        key="participant condition quantity", rising=HDI, withheld=SUMMARISED, filled=True,
    ),
    "exclusions": Schema(
        "What became of every row of the files.",
        {"status": _one_of("analysed", "excluded", "not a trial"), "reason": TEXT, "rows": COUNT, "share": SHARE},
        key="status reason", filled=True,
    ),
    "trials_needed": Schema(
        "The time by which most of the change is over.",
        {"condition": TEXT, "who": _one_of("typical", "most"), "share_done": replace(SHARE, nullable=False),
         f"median {HDI}": SIZE, "p_within_data": SHARE, "note": TEXT},
        key="condition who", rising=HDI, withheld=f"median {HDI} p_within_data",
    ),
    "about": Schema(
        "One row on the lead model and its data, and on who left if many did.",
        {"model": TEXT, "counts": FLAG, "participants": AT_LEAST_ONE, "items": COUNT, "rows trials": AT_LEAST_ONE,
         "least": FINITE, "zeros censored errors_kept": COUNT, "first_time last_time": FINITE, "average varying": TEXT,
         **_optional({"attrition": TEXT, "stayed": COUNT, "left_at": FINITE, "leavers_level stayers_level": NUMBER,
                      "leavers_differed": FLAG, "subject mostly_excluded wild": TEXT})},
        key="model", rising="first_time last_time", filled=True,
    ),
    "notes": Schema("What was noticed in reading the files.", {"note": TEXT}),
    "versions": Schema("The software that fitted the lead model.", {"name version": TEXT}, key="name"),
    "diagnostics": Schema(
        "Each model's convergence, and the effort that it took.",
        {"model": TEXT, "passed_gate": FLAG, "rows draws": AT_LEAST_ONE, "t_s": replace(FINITE, low=0),
         "divergences": COUNT, "r_hat ess_bulk ess_tail effect_r_hat": MEASURE, "slowest": TEXT, "e_bfmi": MEASURE,
         "attempts": COUNT, "nodes likelihood_error": MEASURE, "adapt_delta": replace(MEASURE, high=1), "note": TEXT},
        key="model", filled=True,
    ),
    "conditions": Schema(
        "How much data each condition has, in the order in which conditions are shown.",
        {"condition": TEXT, "participants rows least_rows": AT_LEAST_ONE, "median_rows": replace(FINITE, low=1),
         "times": AT_LEAST_ONE, "first_time last_time": FINITE, **_optional({"phase": TEXT})},
        key="condition", rising="first_time last_time", filled=True,
    ),
    "over_time": Schema(
        "The shares of trials excluded and correct in each stretch of time.",
        {"kind": OF_TRIALS, "reason": TEXT, "time": FINITE, "trials": COUNT, "share": SHARE},
    ),
    "early_and_late": Schema(
        "The shares of trials excluded and correct in the first and last tenth.",
        {"kind": OF_TRIALS, "reason": TEXT, "early late": SHARE, "matters": FLAG},
        key="kind reason",
    ),
    "curves": Schema(
        "Each model's typical curve, and the lead's other curves, with central bands.",
        {"model condition who statistic": TEXT, "time": FINITE, BANDS: NUMBER},
        rising=NESTED,
    ),
    "smooth": Schema(
        "Each condition's curve as a spline, with a pointwise interval.",
        {"condition": TEXT, "time": FINITE, "median low high": NUMBER},
        rising="low median high",
    ),
    "binned": Schema(
        "The data by condition and stretch of time, and the lead's curve there if it has one.",
        {"condition": TEXT, "bin": COUNT, "trials": AT_LEAST_ONE, "time observed": FINITE, "residual": NUMBER,
         **_optional({"curve": NUMBER}), "se": SIZE, "adjusted low high": NUMBER},
        key="condition bin", rising="low adjusted high", filled=True,
    ),
    "participant_curves": Schema(
        "The averaged data and fitted curves of the participants who are drawn.",
        {"participant condition": TEXT, "time": FINITE, "value": NUMBER, "kind": _one_of("data", "curve")},
        filled=True,
    ),
    "plain_means": Schema(
        "Each condition's mean with time ignored, and its bias as a measure of the asymptote.",
        {"condition": TEXT, "plain_mean comparable_mean": NUMBER, f"asymptote bias {HDI}": NUMBER},
        key="condition", rising=HDI, filled=True,
    ),
    "settling": Schema(
        "Estimates from the data up to each cut-off, beside those from all of them.",
        {"until": FINITE, "rows": COUNT, "passed_gate": FLAG, "quantity condition versus": TEXT,
         f"median {HDI}": NUMBER, "p_smaller": SHARE, "note": TEXT, "agrees": FLAG, "width_ratio": SIZE},
        key="until quantity condition versus", rising=HDI, withheld=f"median {HDI} p_smaller", filled=True,
    ),
    "misfit": Schema(
        "Whether, when and how far each condition's mean residuals stray from zero.",
        {"condition": TEXT, "p": SHARE, "gap": SIZE, "worst_time": FINITE, "worst_gap": SIZE, "worst_miss": NUMBER,
         "misfit": FLAG},
        key="condition",
    ),
    "checks": Schema(
        "Statistics of the residuals, beside their range in simulated studies.",
        {"name": TEXT, "observed median low_97 high_97": NUMBER, "misfit": FLAG},
        key="name", rising="low_97 median high_97",
    ),
    "distribution": Schema(
        "The share of trials in each stretch of the outcome, observed and simulated.",
        {"value": NUMBER, f"observed {BANDS}": replace(SHARE, nullable=False)},
        rising=NESTED,
    ),
    "spread": Schema(
        "The residuals' SD in each stretch of time, observed and simulated.",
        {"time": FINITE, f"observed {BANDS}": SIZE},
        rising=NESTED,
    ),
    "priors": Schema("Each model's priors, as text.", {"model parameter prior": TEXT}, key="model parameter"),
    "densities": Schema(
        "The densities of the main quantities, before and after the data.",
        {"quantity": TEXT, "kind": _one_of("prior", "posterior"), "condition": TEXT, "log": FLAG, "value": NUMBER,
         "density": SIZE},
    ),
    "sensitivity": Schema(
        "How much each main estimate leans on the priors.",
        {"quantity condition": TEXT, "shift": NUMBER, "parameter": TEXT, "sd_ratio": SIZE, "matters": FLAG},
        key="quantity condition",
    ),
    "forecast": Schema(
        "How well the refit to the data up to each cut-off forecast each participant's last quarter.",
        {"until": FINITE, "forecasts": AT_LEAST_ONE, "coverage": SHARE,
         "error plain_mean_error recent_mean_error": SIZE},
        key="until", optional=True,
    ),
    "forecasts": Schema(
        "Those forecasts and what happened: for each participant, and for everyone in each stretch of time.",
        {"until": FINITE, "kind": _one_of("participant", "time"), "participant condition": TEXT, "time": FINITE,
         "trials": AT_LEAST_ONE, "observed median low high plain_mean recent_mean": NUMBER},
        rising="low median high", optional=True,
    ),
    "correlations": Schema(
        "How participants' overall starts, rates and asymptotes go together.",
        {"model first second": TEXT, **SUMMARY, "note": TEXT},
        key="model first second", rising=HDI, withheld=SUMMARISED, optional=True,
    ),
    "other_curves": Schema(
        "The typical participant's course in each changing parameter but the first, with central bands.",
        {"parameter condition": TEXT, "time": FINITE, BANDS: NUMBER},
        rising=NESTED, optional=True,
    ),
    "breaks": Schema(
        "Where each phase or session lies on the study's own axis of time.",
        {"name": TEXT, "opens closes": FINITE},
        key="name", rising="opens closes", optional=True,
    ),
    "steps": Schema(
        "Jumps that the model was not told of: in the whole study, or within a phase or session.",
        {"within": TEXT, "time size size_in_sds z": FINITE, "is_most": FLAG},
        key="within", optional=True,
    ),
    "groupings": Schema(
        "Each further grouping, its name among the parameters, and what it has effects on.",
        {"grouping name": TEXT, "levels": AT_LEAST_ONE, "nested": FLAG, "varying": TEXT},
        key="grouping", optional=True,
    ),
    "groups": Schema(
        "The quantities of each level of a further grouping.",
        {"model grouping level condition": TEXT, "participants trials": AT_LEAST_ONE, "quantity": TEXT, **SUMMARY,
         "note": TEXT},
        key="grouping level condition quantity", rising=HDI, withheld=SUMMARISED, optional=True,
    ),
}
"""Every analysis has them all, so that none can linger from an earlier one."""
# fmt: on


def validate(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """The table itself, never coerced. One that breaks its schema is our own fault, so pandera's error is raised."""
    from pandera.config import ValidationDepth, config_context
    from pandera.errors import SchemaError, SchemaErrors

    try:
        # A variable that was set for some other project could otherwise turn the checks off.
        with config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
            SCHEMAS[name].to_pandera().validate(table, inplace=True)
    except (SchemaError, SchemaErrors) as error:
        error.add_note(f"The table '{name}' breaks its schema. This is a fault in asymreg, not in your data.")
        raise
    return table
