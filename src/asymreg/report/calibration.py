"""The values of the report on the calibration study."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from asymreg import text
from asymreg.report.render import render
from asymreg.studies.calibration import cases, generators, labels, results
from asymreg.studies.calibration.coverage import LEAST_COVERAGE
from asymreg.studies.calibration.intervals import OURS, PLAIN
from asymreg.studies.calibration.ranks import KEPT
from asymreg.studies.shares import CONFIDENCE
from asymreg.summaries import words
from asymreg.summaries.intervals import WIDE
from asymreg.tables import read_folder


def write(tables_folder: Path, figures_folder: Path, target: Path) -> None:
    render("calibration", gather(tables_folder), target, figures_folder)


def gather(folder: Path) -> dict[str, Any]:
    tables = read_folder(folder)
    ours = tables["coverage"][tables["coverage"]["method"] == OURS]
    sound = ours[ours["among"] == "sound"]
    worst = tables["uniformity"].sort_values("p").groupby("kind").first()
    failed = tables["fits"][~tables["fits"]["passed_gate"]]
    gate = tables["gate"].set_index("kind").to_dict("index")[results.EVERY]
    nulls = _of(tables["false_positives"], "asymptote_difference", "method", kind=results.EVERY)
    return {
        "seed": tables["settings"]["seed"].item(),
        **{"generators": generators, "cases": cases, "results": results, "labels": labels},
        **{"kept": KEPT, "nominal": WIDE, "least": LEAST_COVERAGE, "confidence": CONFIDENCE},
        "right": worst["passed"].drop(generators.WRONG).rename(labels.KINDS),
        "caught": ~worst["passed"][generators.WRONG],
        "gate": gate,
        "failing": _spread(gate),
        "pooled": sound[sound["kind"] == results.EVERY].dropna(subset="share").to_dict("records"),
        "faults": _shortfalls(sound),
        "flagged": _shortfalls(ours[ours["among"] == "all"]),
        "nulls": {method: _spread(row) for method, row in nulls.iterrows()},
        "biases": _of(tables["coverage"], "asymptote", ["method", "kind"], among="all")["bias"].to_dict(),
        "ours": OURS,
        "plain": PLAIN,
        "tables": {
            "checks": _checks(worst, tables["uniformity"]["kind"].value_counts()),
            "cases": _cases(tables["verdicts"]),
            "coverage": {name: _coverage(ours, quantity) for quantity, name in labels.QUANTITIES.items()},
            "verdicts": _by_verdict(tables["coverage_by_verdict"]),
            "nulls": _nulls(tables["false_positives"]),
            "means": _means(tables["coverage"]),
            "gate": _gate(tables["gate"]),
            "failed": len(failed) and text.table(failed[["kind", "number", "note"]].rename(columns=str.capitalize)),
        },
    }


def _of(table: pd.DataFrame, quantity: str, index: str | list[str] = "kind", **equal: str) -> pd.DataFrame:
    equal |= {"quantity": quantity}
    return table[(table[list(equal)] == pd.Series(equal)).all(axis=1)].set_index(index)


def _cells(rows: pd.DataFrame, word: Callable[[Any], str]) -> pd.Series:
    """Each on one line."""
    cells = [text.unbroken(word(row)) for _, row in rows.iterrows()]
    return pd.Series(cells, rows.index, object)


def _spread(row: Any) -> str:
    return "{} [{}, {}]".format(*(text.percent(row[name], 1) for name in ("share", "low", "high")))


def _shortfalls(rows: pd.DataFrame) -> str:
    return "; ".join(
        f"{labels.QUANTITIES[row['quantity']]} ({labels.CASES[row['kind']]}), {_spread(row)}".lower()
        for row in rows[rows["short"]].to_dict("records")
    )


def _share(row: pd.Series) -> str:
    if not row["of"]:
        return text.MISSING
    return f"{text.percent(row['share'])} [{100 * row['low']:.0f}, {100 * row['high']:.0f}] of {row['of']:,.0f}"


def _bias(row: pd.Series, places: int = 0) -> str:
    return f"{text.fixed(row['bias'], places)} ± {text.fixed(row['bias_se'], places)}" if row["of"] else text.MISSING


def _table(columns: dict[str, Any], heading: str, names: dict[str, str] = labels.KINDS) -> text.Markdown:
    """Rows take the order and the words of `names`."""
    table = pd.DataFrame(columns)
    table = table.loc[[key for key in names if key in table.index]].rename(names)
    return text.table(table.rename_axis(heading).reset_index())


def _checks(worst: pd.DataFrame, quantities: pd.Series) -> text.Markdown:
    columns = {"Studies": worst["studies"], "Quantities": quantities, "Least uniform": worst["quantity"]}
    chance = worst["p_adjusted"].map(lambda p: text.probability(p, 3))
    return _table(columns | {"Adjusted p": chance, "Passes": worst["passed"]}, "Model")


def _cases(verdicts: pd.DataFrame) -> text.Markdown:
    def joined(pair: tuple[float, float], word: str = ", ") -> str:
        return word.join(dict.fromkeys(text.MISSING if pd.isna(value) else f"{value:g}" for value in pair))

    designs = {
        kind: {"People": case.participants, "Trials": joined(case.trials, " to ")}
        | {words.QUANTITIES[name]: joined(pair) for name, pair in case.truths.items()}
        for kind, case in cases.CASES.items()
    }
    said = verdicts["count"].astype(str) + " " + verdicts["verdict"].map(words.VERDICTS)
    columns = dict(pd.DataFrame.from_dict(designs, orient="index").items())
    return _table(columns | {"Verdicts": said.groupby(verdicts["kind"]).agg(", ".join)}, "Case")


def _coverage(ours: pd.DataFrame, quantity: str) -> text.Markdown:
    places, columns = 2 * quantity.startswith("half_life"), {}
    for among in ("all", "sound"):
        rows = _of(ours, quantity, among=among)
        columns[f"Coverage, {among}"] = _cells(rows, _share)
        columns[f"Bias, {among}"] = _cells(rows, lambda row: _bias(row, places))
    return _table(columns | {"Width, sound": rows["width"]}, "Case")


def _by_verdict(table: pd.DataFrame) -> text.Markdown:
    columns = {words.QUANTITIES[str(name)]: _of(table, str(name), "verdict") for name in table["quantity"].unique()}
    return _table({name: _cells(rows, _share) for name, rows in columns.items()}, "Verdict", words.VERDICTS)


def _nulls(table: pd.DataFrame) -> text.Markdown:
    columns = {"Plain mean": _of(table, "asymptote_difference", method=PLAIN)}
    columns |= {name: _of(table, quantity, method=OURS) for quantity, name in labels.QUANTITIES.items()}
    return _table({name: _cells(rows, _share) for name, rows in columns.items() if len(rows)}, "Case")


def _means(coverage: pd.DataFrame) -> text.Markdown:
    columns: dict[str, pd.Series] = {}
    for method, name in ((PLAIN, "Mean"), (OURS, "Fit")):
        rows = _of(coverage, "asymptote", method=method, among="all").drop(results.EVERY)
        columns |= {f"{name}: bias": _cells(rows, _bias), f"{name}: RMSE": rows["rmse"]}
        columns |= {f"{name}: coverage": _cells(rows, _share)}
    return _table(columns, "Case")


def _gate(gate: pd.DataFrame) -> text.Markdown:
    headings = {"of": "Fits", "pseudo_trials": "On pseudo-trials", "retried": "Retried", "count": "Failed"}
    return _table({heading: gate.set_index("kind")[name] for name, heading in headings.items()}, "Model or case")
