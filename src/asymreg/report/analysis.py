"""The report of an analysis. Its prose is in reports/analysis.qmd, and its numbers come from the tables."""

from pathlib import Path
from typing import Any

import pandas as pd

from asymreg.config.analysis import Analysis
from asymreg.definitions.families import FAMILIES
from asymreg.figures.analysis import notes as figure_notes
from asymreg.figures.estimates import MOST_SETTLING
from asymreg.figures.parts import MOST_CONDITIONS
from asymreg.inference import gate
from asymreg.report.answer import answer
from asymreg.report.cautions import cautions
from asymreg.report.exhibits import MOST_PAIRS, exhibits, headline_frame
from asymreg.report.findings import Findings, estimate
from asymreg.report.precision import given
from asymreg.report.render import render
from asymreg.summaries import practice, words
from asymreg.summaries.intervals import NARROW, WIDE
from asymreg.tables import Tables


def write(tables: Tables, config: Analysis, figures: Path, target: Path) -> None:
    """One HTML file that needs no other, or a PDF if `target` ends in .pdf."""
    render("analysis", gather(tables, config, figures), target, figures)


def gather(tables: Tables, config: Analysis, figures: Path) -> dict[str, Any]:
    """The values that the report's source uses."""
    found, rows = Findings(tables, config), tables["exclusions"]
    priors, estimates = (tables[name][tables[name]["model"] == config.lead] for name in ("priors", "estimates"))
    subject = config.data.outcome if found.of_location else found.subject
    own = {
        name: model.own_curves[model.curve] for name, model in config.models.items() if model.curve in model.own_curves
    }
    return {
        "title": config.title or f"How {subject} changes with {config.data.time or 'practice'}",
        "config": config,
        "data": config.data,
        "settings": found.settings,
        "family": FAMILIES[found.settings.family],
        "found": found,
        "about": found.about.to_dict(),
        "time_unit": words.time_unit(config),
        "own_curves": own,
        "scales": {name: words.scale(found.settings, name) for name in found.settings.changing},
        "groupings": tables["groupings"].to_dict("records"),
        "wide": WIDE,
        "narrow": NARROW,
        "done": practice.DONE,
        "gate": gate,
        "given": given,
        "most_conditions": MOST_CONDITIONS,
        "most_settling": MOST_SETTLING,
        "most_pairs": MOST_PAIRS,
        "answer": answer(found),
        "cautions": cautions(found),
        "exhibit": exhibits(found),
        "headline": list(headline_frame(found).columns),
        "figures": {path.stem for path in figures.glob("*.png")},
        "verdicts": set(found.verdicts),
        "conditions": len(found.verdicts),
        "pairs": len(found.contrasts(found.level)),
        "withheld_half_life": bool(words.without(tables["verdicts"], "half_life", False)),
        "unsupported": not all(tables["verdicts"].get("supported", ())),
        "unequal_windows": tables["contrasts"]["note"].str.contains("unequal windows").any(),
        "fluctuation": {name: found.estimates(name) for name in ("fluctuation", "fluctuation_time")},
        "estimate": estimate,
        "flat": _flat(tables["conditions"], estimates),
        "shown_cut": words.shown_cut(tables["forecast"]),
        "withheld_start": estimates["note"].str.contains("time 0").any(),
        "participants_shown": tables["participant_curves"]["participant"].nunique(),
        "misfits": list(tables["misfit"].query("misfit")["condition"]) if found.informative else [],
        "ranking": _ranking(tables["comparison"]),
        "settling": _settling(found),
        "lead": tables["diagnostics"].set_index("model").loc[config.lead].to_dict(),
        "priors": dict(zip(priors["parameter"], priors["prior"], strict=True)),
        "versions": dict(zip(tables["versions"]["name"], tables["versions"]["version"], strict=True)),
        "notes": [*tables["notes"]["note"], *figure_notes(tables, config)],
        "excluded": rows[rows["status"] == "excluded"].to_dict("records"),
        "rows_read": rows["rows"].sum(),
        "has_accuracy": (tables["over_time"]["kind"] == "accuracy").any(),
    }


def _flat(conditions: pd.DataFrame, estimates: pd.DataFrame) -> list[str]:
    names = estimates.loc[estimates["note"] == "withheld: the phase is flat", "condition"]
    return list(conditions.loc[conditions["condition"].isin(names), "phase"].unique()) if len(names) else []


def _ranking(comparison: pd.DataFrame) -> dict[str, Any] | None:
    scored = words.ranking(comparison).dropna(subset="gap")
    if len(scored) < 2:
        return None
    others, worse, by_periods = scored.index[1:], scored["is_worse"].iloc[1:], "periods" in comparison
    return {
        **{"best": scored.index[0], "worse": list(others[worse]), "close": list(others[~worse])},
        **{"gap": scored["gap"].iloc[1], "se": scored["se"].iloc[1], "by_periods": by_periods},
        "high_k": not by_periods and comparison.dropna(subset="elpd")["high_k"].max(),
    }


def _settling(found: Findings) -> dict[str, Any]:
    """The cut-offs that could not be fitted, and the first from which every asymptote agrees with the final one."""
    table = found.tables["settling"]
    failed = list(table.loc[table["note"].astype(str).str.contains("gate|too few|crashed"), "until"].unique())
    rows = table[(table["quantity"] == "asymptote") & table["condition"].isin(found.estimates("asymptote").index)]
    cuts = rows.dropna(subset="median").groupby("until").agg({"agrees": "all", "width_ratio": "max"}).iloc[:-1]
    steady = cuts[cuts["agrees"][::-1].astype(bool).cummin()[::-1]]
    first = {"until": steady.index[0], "width": steady["width_ratio"].iloc[0]} if len(steady) else None
    return {"failed": failed, "first": first}
