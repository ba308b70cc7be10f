"""The tables that the report prints, with headings in words."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from asymreg import text
from asymreg.definitions import names
from asymreg.definitions.own_curves import reported_as
from asymreg.report.findings import Findings, differs, estimate, estimates, to_place
from asymreg.summaries import words
from asymreg.summaries.checks import FAR

MOST_PAIRS = 28
CHECKS = {
    "spread": "Residual SD, early over late",
    "skew": "Skew of the residuals",
    "outliers": f"Share of residuals beyond {FAR} SDs",
    "autocorrelation": "Correlation of neighbouring residuals",
    "level": "Mean residual, early less late, in SDs",
}


def exhibits(found: Findings) -> dict[str, text.Markdown | None]:
    """Each table, or None if it has nothing to show."""
    makers = (headline, reasons, contrasts, means, practice, variation, comparison, checks, sensitivity, priors)
    return {
        make.__name__: make(found)
        for make in (
            *makers,
            own_parameters,
            others,
            sessions,
            groupings,
            forecast,
            correlations,
            exclusions,
            conditions,
            diagnostics,
        )
    }


def _shown(
    found: Findings, frame: pd.DataFrame, formats: dict[str, str | Callable] | None = None, most: int = 100
) -> text.Markdown | None:
    """Leave out columns that are empty, and the condition's name if there is only one."""
    frame = frame.dropna(axis=1, how="all").drop(
        columns=[] if found.config.data.factors else "Condition", errors="ignore"
    )
    return None if frame.empty else text.table(frame, {"Condition": found.name} | (formats or {}), most)


def headline_frame(found: Findings) -> pd.DataFrame:
    """The verdicts and main estimates as plain text. It has no rows if the fit failed the gate."""
    if not found.about["counts"]:
        return pd.DataFrame()
    table = pd.DataFrame({"Verdict": found.verdicts.map(words.VERDICTS)})
    for name in words.QUANTITIES:
        if len(rows := found.estimates(name)):
            table[_heading(found, name)] = rows.apply(estimate, axis=1).reindex(table.index).fillna(text.MISSING)
    table = table if found.informative and found.settles else table.drop(columns="Verdict")
    return table.rename_axis("Condition").reset_index(drop=not found.config.data.factors)


def _heading(found: Findings, quantity: str) -> str:
    return "Level" if (found.settings.curve, quantity) == ("stationary", "asymptote") else words.QUANTITIES[quantity]


def headline(found: Findings) -> text.Markdown | None:
    table = headline_frame(found)
    return _shown(found, table, {name: text.unbroken for name in table.columns if name != "Condition"})


def own_parameters(found: Findings) -> text.Markdown | None:
    """Those of a user's curve. Like a half-life, they mean nothing without a change."""
    settings, conditions = found.settings, found.verdicts.index
    if settings.curve not in settings.own_curves:
        return None
    table = pd.DataFrame(index=conditions.drop(words.without(found.tables["verdicts"], "half_life")))
    for name in settings.definition(settings.curve).parameters:
        rows = found.estimates(reported_as(names.prefix(found.lead) + name))
        rows = rows.iloc[[0] * len(conditions)].set_axis(conditions) if list(rows.index) == ["all"] else rows
        table[f"{name}\u200b"] = estimates(rows)  # The name may be "Condition".
    return _shown(found, table.rename_axis("Condition").reset_index())


def others(found: Findings) -> text.Markdown | None:
    """The changing parameters but the first."""
    headings = {"b": "Start", "last": "End of the data", "observed_change": "First to last", "half_life": "Half-life"}
    rows = []
    for name in found.settings.changing[1:]:
        parts = {heading: found.estimates(f"{name}_{suffix}") for suffix, heading in headings.items()}
        for condition, is_clear in differs(parts["First to last"]).items():
            own = {heading: part[part.index.isin([condition, "all"])] for heading, part in parts.items()}
            cells = {heading: estimates(part).iloc[0] for heading, part in own.items() if len(part)}
            rows.append({"Parameter": name, "Condition": condition} | cells | ({} if is_clear else {"Half-life": None}))
    return _shown(found, pd.DataFrame(rows, dtype=object))


def sessions(found: Findings) -> text.Markdown | None:
    """The change within each session, and at the break before it."""
    tables = []
    for name in found.tables["breaks"]["name"] if found.settings.course == "sessions" else ():
        parts = {"At the break before": f"between_sessions {name}", "Within it": f"within_session {name}"}
        table = pd.DataFrame({heading: estimates(found.estimates(key)) for heading, key in parts.items()})
        tables.append(table.assign(Session=name)[["Session", *parts]].rename_axis("Condition").reset_index())
    return _shown(found, pd.concat(tables, ignore_index=True)) if tables else None


def groupings(found: Findings) -> text.Markdown | None:
    """Each further grouping's SDs, beside those among participants."""
    tables = []
    for row in found.tables["groupings"].to_dict("records"):
        for name in row["varying"].split() or [""]:
            among = found.estimates(f"sd_{name}_{row['name']}" if name else f"sd_{row['name']}")
            labels = {"Grouping": row["grouping"], "Parameter": name or "mu", "Term": among.index}
            table = pd.DataFrame(labels | {"SD among its levels": estimates(among)})
            tables.append(table.assign(**{"SD among participants": estimates(found.estimates(f"sd_{name}"))}))
    return _shown(found, pd.concat(tables, ignore_index=True)) if tables else None


def forecast(found: Findings) -> text.Markdown | None:
    headings = {"until": "Fitted up to", "coverage": "Intervals that held", "error": "Error of the forecast"}
    headings |= {"plain_mean_error": "Of the plain mean", "recent_mean_error": "Of the last trials"}
    formats: dict[str, str | Callable] = dict.fromkeys(list(headings.values())[2:], partial(text.number, digits=3))
    formats |= {headings["until"]: found.time, headings["coverage"]: text.percent}
    return _shown(found, found.tables["forecast"][list(headings)].rename(columns=headings), formats)


def correlations(found: Findings) -> text.Markdown | None:
    """Without those of a quantity that is left out in some condition."""
    rows, judged = found.tables["correlations"].dropna(subset="median"), found.tables["verdicts"]
    doubted = [
        name for name, key in {"asymptote": "asymptote", "rate": "half_life"}.items() if words.without(judged, key)
    ]
    rows = rows[~rows[["first", "second"]].isin(doubted).any(axis=1)]
    return _shown(found, pd.DataFrame({"Of": rows["first"], "With": rows["second"], "Correlation": estimates(rows)}))


def reasons(found: Findings) -> text.Markdown | None:
    table = found.tables["verdicts"]
    columns = {"Condition": table["condition"], "Verdict": table["verdict"].map(words.VERDICTS), "Why": table["reason"]}
    return _shown(found, pd.DataFrame(columns))


def contrasts(found: Findings) -> text.Markdown | None:
    """A row for each pair; if they are many, for those that differ most surely."""
    others = ["asymptote"] if found.level == "last" else ["start"]
    headings = {name: _heading(found, name) for name in (found.level, *others)} | {"half_life_ratio": "Half-life ratio"}
    parts = {name: found.contrasts(name).set_index(["first", "second"]) for name in headings}
    pairs = parts[found.level]
    if "phase" in (conditions := found.tables["conditions"]) and found.config.data.by:
        phase, track = conditions.set_index("condition")["phase"], words.without_phase(conditions)
        timed = parts["half_life_ratio"].index
        pairs = pairs[[phase[a] == phase[b] or (track[a] == track[b] and (a, b) in timed) for a, b in pairs.index]]
    if len(pairs) > MOST_PAIRS:
        pairs = pairs.iloc[(-(pairs["median"] / pairs["sd"]).abs()).argsort(kind="stable")].head(MOST_PAIRS)
    table = pd.DataFrame(
        {"First less second": [" − ".join(map(found.name, pair)) for pair in pairs.index]}, pairs.index
    )
    for place, (name, rows) in enumerate(parts.items()):
        rows = rows[rows.index.isin(pairs.index)]
        cells = zip(estimates(rows), differs(rows, name.endswith("ratio")), strict=True)
        marked = [text.Markdown(f"**{cell}**") if bold else cell for cell, bold in cells]
        table[headings[name]] = pd.Series(marked, rows.index, object)
        table["P" + "\u200b" * place] = rows["p_smaller"]  # Columns need different names.
    chances = [name for name in table.columns if name.startswith("P")]
    return _shown(found, table, dict.fromkeys(chances, lambda value: text.unbroken(text.probability(value))))


def means(found: Findings) -> text.Markdown | None:
    asymptotes = found.estimates("asymptote")
    rows = found.tables["plain_means"].set_index("condition").dropna(subset="bias")
    if (rows := rows[rows.index.isin(asymptotes.index)]).empty:
        return None
    headings = {"plain_mean": "Plain mean", "comparable_mean": "Geometric mean", "asymptote": "Asymptote"}
    if not found.of_location:
        headings = {"comparable_mean": "Over all trials", "asymptote": "Asymptote"}
    elif found.about["average"] != "geometric mean":
        del headings["comparable_mean"]
    table = pd.DataFrame(
        {
            heading: [to_place(value, asymptotes.loc[condition]) for condition, value in rows[name].items()]
            for name, heading in headings.items()
        },
        rows.index,
    )
    table["Cost of ignoring time"] = estimates(rows.rename(columns={"bias": "median"}))
    return _with_verdicts(found, table)


def _with_verdicts(found: Findings, table: pd.DataFrame) -> text.Markdown | None:
    """For a table by condition of what rests on the asymptote. The verdicts are shown if any puts that in doubt."""
    if found.judged("not_reached", "unclear"):
        table = table.assign(Verdict=found.verdicts.map(words.VERDICTS).reindex(table.index))
    return _shown(found, table.rename_axis("Condition").reset_index())


def practice(found: Findings) -> text.Markdown | None:
    rows = found.tables["trials_needed"].dropna(subset="median").set_index("condition").assign(quantity="half_life")
    rows = rows[rows.index.isin(found.estimates("half_life").index)]
    typical, most = (rows[rows["who"] == who] for who in ("typical", "most"))
    table = pd.DataFrame({"Typical participant" if found.is_group else "Time": estimates(typical)})
    table["Nine in ten participants"] = estimates(most)
    return _with_verdicts(found, table)


def variation(found: Findings) -> text.Markdown | None:
    rows = found.tables["estimates"].dropna(subset="median")
    rows = rows[
        (rows["model"] == found.config.lead) & ~rows["quantity"].isin([*words.QUANTITIES, "change", "observed_change"])
    ]
    for name in ("reset", *words.EXTRAPOLATED):
        rows = rows[
            ~((rows["quantity"] == name) & rows["condition"].isin(words.without(found.tables["verdicts"], name)))
        ]
    rows = rows[~rows["quantity"].str.startswith(("within_session", "between_sessions"))]
    columns = {"Parameter": rows["quantity"], "Term": rows["condition"], "Estimate": estimates(rows)}
    return _shown(found, pd.DataFrame(columns), most=200)


def comparison(found: Findings) -> text.Markdown | None:
    table = found.tables["comparison"]
    table = table.set_index("model").loc[words.ranking(table).index].reset_index()
    if "periods" in table:
        scores = {"period_diff": "Periods: elpd less the best", "period_diff_se": "Periods: SE"}
        scores |= {"elpd_diff": "Trials: elpd less the best", "diff_se": "Trials: SE"}
        doubts = {"period_high_k": "Periods unreliable", "high_k": "Trials unreliable"}
    else:
        scores = {"elpd_diff": "elpd less the best", "diff_se": "SE", "elpd": "elpd"}
        doubts = {"refitted": "Points refitted", "high_k": "Points still unreliable"}
    headings = {"model": "Model", **scores, "weight": "Weight", **doubts}
    formats: dict[str, str | Callable] = dict.fromkeys(scores.values(), partial(text.fixed, places=1))
    return _shown(found, table[list(headings)].rename(columns=headings), formats | {"Weight": "fixed"})


def checks(found: Findings) -> text.Markdown | None:
    rows = [
        (
            CHECKS[row["name"]],
            shown(row["observed"]),
            f"{shown(row['low_97'])} to {shown(row['high_97'])}",
            row["misfit"],
        )
        for row in found.tables["checks"].to_dict("records")
        for shown in [partial(text.percent, places=1) if row["name"] == "outliers" else text.fixed]
    ]
    return _shown(found, pd.DataFrame(rows, columns=["Check", "Observed", "Simulated", "Misses by enough to matter"]))


def sensitivity(found: Findings) -> text.Markdown | None:
    """The worst condition for each quantity."""
    table = found.tables["sensitivity"]
    if len(table):
        table = table[[row["condition"] in found.estimates(row["quantity"]).index for _, row in table.iterrows()]]
    if table.empty:
        return None
    worst = table.loc[table["shift"].abs().groupby(table["quantity"], sort=False).idxmax()]
    headings = {"quantity": "Quantity", "condition": "Condition", "shift": "Shift, in posterior SDs"}
    headings |= {"parameter": "Mostly from the prior on", "sd_ratio": "Posterior SD over prior SD"}
    worst = worst.assign(quantity=worst["quantity"].map(words.QUANTITIES))[list(headings)].rename(columns=headings)
    return _shown(found, worst, dict.fromkeys((headings["shift"], headings["sd_ratio"]), "fixed"))


def priors(found: Findings) -> text.Markdown | None:
    rows = found.tables["priors"].groupby(["parameter", "prior"], sort=False)["model"].agg(", ".join).reset_index()
    rows["model"] = rows["model"].replace(", ".join(found.config.models), "all")
    return _shown(found, rows.set_axis(["Parameter", "Prior", "Models"], axis=1))


def exclusions(found: Findings) -> text.Markdown | None:
    rows = found.tables["exclusions"]
    fate = rows["status"].str.capitalize() + (": " + rows["reason"]).where(rows["reason"] != "", "")
    table = pd.DataFrame({"What became of them": fate, "Rows": rows["rows"], "Share of trials": rows["share"]})
    return _shown(found, table, {"Share of trials": partial(text.percent, places=1)}, most=200)


def conditions(found: Findings) -> text.Markdown | None:
    headings = {"condition": "Condition", "participants": "Participants", "rows": "Rows analysed"}
    headings |= {"median_rows": "Median per participant", "least_rows": "Fewest"}
    table = found.tables["conditions"][list(headings)].rename(columns=headings)
    return _shown(found, table, {headings["median_rows"]: "{:,g}".format})


def diagnostics(found: Findings) -> text.Markdown | None:
    headings = {"model": "Model", "passed_gate": "Passed", "draws": "Draws", "divergences": "Divergences"}
    headings |= {"r_hat": "R-hat", "ess_bulk": "Bulk ESS", "ess_tail": "Tail ESS", "e_bfmi": "E-BFMI"}
    headings |= {"attempts": "Attempts", "nodes": "Pseudo-trials", "likelihood_error": "Their error"}
    formats: dict[str, str | Callable] = dict.fromkeys(
        ("Bulk ESS", "Tail ESS", "Pseudo-trials"), partial(text.fixed, places=0)
    )
    formats |= {"R-hat": partial(text.fixed, places=3), "Their error": partial(text.fixed, places=4)}
    table = found.tables["diagnostics"].reindex(columns=list(headings))
    return _shown(found, table.rename(columns=headings), formats | {"E-BFMI": "fixed"})
