"""From simulated studies to each design's worth, the cheapest that will do, and the check against full refits."""

import numpy as np
import pandas as pd

from asymreg.config.plan import Planning

Design = tuple[int, int]
"""Participants and trials."""
DESIGN = ["participants", "trials"]
REFIT_COLUMNS = dict.fromkeys([*DESIGN, "study"], int) | dict.fromkeys(["truth", "estimate", "low", "high"], float)
REFIT_COLUMNS |= {"passed": bool}
SURE = 2
"""Monte Carlo SEs by which a design must beat the target for it to be beyond doubt."""


def judged(studies: pd.DataFrame) -> pd.DataFrame:
    """Add each study's outcome. A real effect is detected only if the interval excludes 0 on that effect's side."""
    side = (studies["low"] > 0).astype(int) - (studies["high"] < 0)
    wrong = side * studies["truth"] < 0
    return studies.assign(
        detected=(side != 0) & ~wrong,
        wrong_sign=wrong,
        covered=studies["truth"].between(studies["low"], studies["high"]),
        width=studies["high"] - studies["low"],
    )


def designs(studies: pd.DataFrame, settings: Planning) -> pd.DataFrame:
    """A row for each design. Columns that end in _se are Monte Carlo standard errors."""
    groups, count = judged(studies).groupby(DESIGN), studies["study"].nunique()
    table = pd.DataFrame({"simulated_studies": groups.size()}).reset_index()
    table["cost"] = table["participants"] * (settings.participant_cost + settings.trial_cost * table["trials"])
    # The share of widths below the true median has an SD of 0.5 / sqrt(count).
    quantiles = (groups["width"].quantile(0.5 + step / np.sqrt(count)).to_numpy() for step in (-1, 0, 1))
    below, middle, above = map(settings.natural, quantiles)
    table["width"], table["width_se"] = middle, (above - below) / 4
    for name in ("detected", "wrong_sign", "covered") if settings.has_null else ("covered",):
        successes = groups[name].sum().to_numpy()
        share = (successes + 2) / (count + 4)  # Agresti and Coull's, which gives none or all an error too.
        table[name], table[f"{name}_se"] = successes / count, np.sqrt(share * (1 - share) / (count + 4))

    for name, errors in {"meets_target": 0, "meets_surely": SURE}.items():
        table[name] = settings.has_target
        if settings.power is not None:
            table[name] &= table["detected"] - errors * table["detected_se"] >= settings.power
        if settings.width is not None:
            table[name] &= table["width"] + errors * table["width_se"] <= settings.width
    return table


def cheapest(table: pd.DataFrame, column: str = "meets_target") -> dict | None:
    """Of the designs that meet the target, the cheapest; of equally cheap ones, the most precise."""
    return next(iter(table[table[column]].sort_values(["cost", "width"]).to_dict("records")), None)


def pooled(studies: pd.DataFrame, column: str) -> tuple[float, float]:
    """A share over all designs, and its SE. The designs within one study are not independent."""
    shares = judged(studies).groupby("study")[column].mean()
    return float(shares.mean()), float(shares.std() / np.sqrt(len(shares)))


def checked_designs(studies: pd.DataFrame, settings: Planning) -> list[Design]:
    """The smallest, where an approximation is at its worst; the longest of that size; and the chosen or middle one."""
    people, trials = settings.participants, settings.trials
    middle = {"participants": people[(len(people) - 1) // 2], "trials": trials[len(trials) // 2]}
    chosen = cheapest(designs(studies, settings)) or middle
    return sorted({(people[0], trials[0]), (people[0], trials[-1]), (chosen["participants"], chosen["trials"])})


def paired(studies: pd.DataFrame, refits: pd.DataFrame) -> pd.DataFrame:
    """Each refit that passed the gate, with columns ending in _full, beside the same study's approximation."""
    full = judged(refits[refits["passed"]])
    return judged(studies).merge(full, on=[*DESIGN, "study"], suffixes=("", "_full"))


def agreement(studies: pd.DataFrame, refits: pd.DataFrame) -> pd.DataFrame:
    """For each checked design, the approximation against full refits. Half-lives are compared in logs.

    `width_ratio` is a geometric mean. `distance` is the root mean square difference of the estimates, as a share of
    the full interval's width. `same_decision` counts the studies in which both or neither detect the effect.
    """
    both = paired(studies, refits)
    both["ratio"] = np.log(both["width"] / both["width_full"])
    both["squared"] = ((both["estimate"] - both["estimate_full"]) / both["width_full"]) ** 2
    both["same"] = both["detected"] == both["detected_full"]
    groups, passed = both.groupby(DESIGN), refits.groupby(DESIGN)["passed"]
    table = pd.DataFrame({"simulated_studies": passed.size(), "converged": passed.sum()})
    table["width_ratio"] = np.exp(groups["ratio"].mean())
    table["width_ratio_se"] = table["width_ratio"] * groups["ratio"].sem()
    table["distance"] = np.sqrt(groups["squared"].mean())
    table["same_decision"] = groups["same"].sum().reindex(table.index, fill_value=0)
    return table.reset_index()
