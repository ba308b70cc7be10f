"""Whether a folder's settings, fits and tables are all of one run. Without a record, the fits are the witness."""

from collections.abc import Iterable, Iterator
from itertools import combinations, groupby

import numpy as np
import pandas as pd

from asymreg import provenance
from asymreg.config.analysis import Analysis
from asymreg.config.data import Data
from asymreg.errors import DataError
from asymreg.folder import Folder
from asymreg.inference import storage
from asymreg.inference.fit import Fit
from asymreg.model import defaults
from asymreg.tables import Tables, saved_again
from asymreg.trials import COVARIATE, FACTOR, GROUP, Trials, named
from asymreg.workflow.fingerprint import content_hash

_BY_CONDITION = ("a", "asymptote", "start", "change", "half_life", "last")


def checked_fit(folder: Folder, config: Analysis, name: str) -> Fit:
    """One model's fit, unless it is not the one that `config` and the tables describe."""
    path = folder.fit(name)
    if not path.is_file():
        raise DataError(
            f"{folder.config} asks for the {name} model, and {path} does not exist. Undo any edit, or "
            f"{folder.how_to_remake}"
        )
    fit = storage.load(path)
    if recorded := provenance.record(folder):
        if recorded["fits"][name] != content_hash([path]):
            raise _mixed(folder, name)
    elif keys := [*_other_settings(fit, config), *_other_data(fit.model.rows, config.data)]:
        raise DataError(
            f"{folder.config} does not describe {path}: they differ in {', '.join(keys)}. Undo the edit, or "
            f"{folder.how_to_remake}"
        )
    elif folder.trials.is_file() and not _is_among(fit.model.rows, Trials.load(folder.trials).kept):
        raise _mixed(folder, name)
    return fit


def check_tables(folder: Folder, config: Analysis, fits: dict[str, Fit], tables: Tables) -> None:
    """With no record, refuse tables of other models or other fits, and those whose rows were sorted or deleted."""
    if provenance.record(folder):
        return
    diagnostics = tables["diagnostics"]
    if set(diagnostics["model"]) != fits.keys() or list(tables["about"]["model"]) != [config.lead]:
        raise DataError(
            f"{folder.config} asks for other models than {folder.tables} describes. Undo any edit, or "
            f"{folder.how_to_remake}"
        )
    for name, ess in zip(diagnostics["model"], diagnostics["ess_bulk"], strict=True):
        if not np.isclose(ess, fits[name].convergence.ess_bulk, equal_nan=True):
            raise _mixed(folder, name)
    for name in _rearranged(tables, fits, fits[config.lead]):
        raise saved_again(folder.table(name), folder.how_to_remake)


def _mixed(folder: Folder, name: str) -> DataError:
    return DataError(
        f"{folder.fit(name)} is from another run than the other results of {folder.config.name}. Put back their own "
        f"fit, or delete this one and {folder.how_to_remake}"
    )


def _other_settings(fit: Fit, config: Analysis) -> Iterator[str]:
    """A fit holds t_s and its priors filled in. Where rows were dropped, their defaults cannot be worked out again."""
    wanted, held = config.models[fit.name], fit.model.settings
    if config.comparison.high_k == "drop":
        t_s, priors = wanted.t_s or held.t_s, held.priors | wanted.priors
    elif wanted.family == held.family:
        filled, chosen = defaults.scaled(fit.model.rows, wanted)
        t_s, priors = filled.t_s, {key: str(prior) for key, prior in chosen.items()}
    else:
        t_s, priors = held.t_s, held.priors
    model = wanted.model_dump() | {"t_s": t_s, "priors": {key: priors.get(key) for key in held.priors}}
    return provenance.differences(
        {"seed": config.seed, "model": model, "sampling": config.sampling.model_dump()},
        {"seed": fit.seed, "model": held.model_dump(), "sampling": fit.sampling.model_dump()},
    )


def _other_data(rows: pd.DataFrame, data: Data) -> list[str]:
    """The keys of the `data` section that a fit's rows contradict. They do not hold the names of most columns."""
    late = rows["censored"] if "censored" in rows else pd.Series(False, rows.index)
    y, (low, high) = rows["y"][~late], data.range or (None, None)
    agrees = {key: (getattr(data, key) is not None) == (key in rows) for key in ("session", "trial", "item", "out_of")}
    agrees["block"] = bool(data.block or data.phase) == ("block" in rows)
    agrees |= {"by": named(rows, FACTOR) == data.factors, "covariates": named(rows, COVARIATE) == data.covariates}
    agrees["group"] = named(rows, GROUP) == data.group
    agrees["range"] = y.between(-np.inf if low is None else low, np.inf if high is None else high).all()
    agrees["deadline"] = (data.deadline is not None) == ("censored" in rows) and (
        data.deadline is None or ((rows["y"][late] == data.deadline).all() and (y < data.deadline).all())
    )
    agrees["levels"] = not agrees["by"] or not any(
        old in set(rows[FACTOR + column].cat.categories) - set(names.values())
        for column, names in data.levels.items()
        for old in names
    )
    return [f"data.{key}" for key, holds in agrees.items() if not holds]


def _is_among(rows: pd.DataFrame, trials: pd.DataFrame) -> bool:
    columns = ["participant", "condition", "time", "y"]
    return bool((trials[columns].reindex(rows.index).to_numpy() == rows[columns].to_numpy()).all())


def _rearranged(tables: Tables, fits: dict[str, Fit], lead: Fit) -> Iterator[str]:
    """The main tables that do not list the fits' models, conditions or participants whole and in their order."""
    conditions = list(lead.model.conditions.index)
    for name in ("verdicts", "conditions"):
        if list(tables[name]["condition"]) != conditions:
            yield name
    comparison = tables["comparison"]
    if set(comparison["model"]) != fits.keys() or not comparison["elpd"].dropna().is_monotonic_decreasing:
        yield "comparison"
    trials = tables["exclusions"].query("status != 'not a trial'")
    if list(trials["status"][:1]) != ["analysed"] or not np.allclose(
        trials["share"], trials["rows"] / trials["rows"].sum(), 1e-9
    ):
        yield "exclusions"

    estimates = _blocks(tables["estimates"], ["condition"])
    if any(labels != [*zip(conditions)] for quantity, labels in estimates if quantity in _BY_CONDITION):
        yield "estimates"
    pairs = list(combinations(conditions, 2))  # Those that a formula makes equal have no row.
    contrasts = _blocks(tables["contrasts"], ["first", "second"])
    if any(labels != [*filter(set(labels).__contains__, pairs)] for _, labels in contrasts):
        yield "contrasts"
    series = list(lead.model.rows.groupby(["participant", "condition"], observed=True).size().index)
    if any(labels != series for _, labels in _blocks(tables["participants"], ["participant", "condition"])):
        yield "participants"


def _blocks(table: pd.DataFrame, labels: Iterable[str]) -> list[tuple[str, list[tuple]]]:
    """Each run of rows of one model and quantity, as that quantity and the rows' labels."""
    rows = table.reindex(columns=["model", "quantity", *labels]).itertuples(index=False)
    return [(key[1], [row[2:] for row in run]) for key, run in groupby(rows, lambda row: row[:2])]
