"""The analyses from Python. They run the workflow's own stages, one after another, with no Snakemake."""

import math
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from asymreg import consistency, provenance
from asymreg.config import files
from asymreg.config.analysis import Analysis
from asymreg.config.data import Data
from asymreg.config.form import Form
from asymreg.config.model import Model
from asymreg.config.sampling import Comparison, Sampling
from asymreg.cores import cores_to_use
from asymreg.errors import ConfigError, DataError, suggest
from asymreg.folder import Folder
from asymreg.least_squares.analysis import analyse
from asymreg.least_squares.result import SETTINGS, FormResult
from asymreg.reading.prepare import frame_trials
from asymreg.result import Result
from asymreg.stages.check import check_models
from asymreg.stages.compare import compare
from asymreg.stages.fit import fit_and_drop, fit_one
from asymreg.stages.summarise import summarise
from asymreg.stages.truncate import truncate
from asymreg.summaries import files as table_files
from asymreg.terminal import say

# Each option's section of the config; "" is the top level.
_DATA = {key: "data" for key in Data.model_fields if key not in ("files", "sheet", "encoding", "columns")}
_FIT = {
    **_DATA,
    **dict.fromkeys(Model.model_fields, "model"),
    **dict.fromkeys(Sampling.model_fields, "sampling"),
    **dict.fromkeys(Comparison.model_fields, "comparison"),
    **dict.fromkeys(("title", "credit", "simulated", "seed", "extra_models", "truncate"), ""),
}
_FORM = {**_DATA, **dict.fromkeys(Form.model_fields, "form"), "start": "model", "family": "model", "seed": ""}
_SINGULAR = {"curve": "curves", "covariate": "covariates"}
"""The command line's names for options that it repeats."""


def fit(
    frame: Any,
    outcome: str,
    *,
    time: str | None = None,
    participant: str | None = None,
    by: str | Sequence[str] = (),
    family: str | None = None,
    cores: int | None = None,
    quiet: bool = False,
    **options: Any,
) -> Result:
    """Fit multilevel curves to a table of trials, compare them, and judge whether behaviour settled.

    This is `asymreg fit` for a data frame, and with one seed it gives the same numbers. The frame is left unchanged.

    Args:
        frame: A pandas or Polars frame, with one row for each trial. Without `time`, each participant's rows must be in
            the order of their trials, errors and missed trials included.
        outcome: The column to model.
        time: The column that counts time. By default, the order of a participant's trials, from 1.
        participant: The column that names participants. By default, all rows are one participant's.
        by: The column, or columns, whose levels make the conditions.
        family: normal (the default), lognormal, bernoulli, binomial, student_t, shifted_lognormal or ex_gaussian.
        cores: How many cores to use; by default, all. It changes no number.
        quiet: Print no progress.
        **options: Any other option of `asymreg fit`, with `_` for `-`, such as `keep={"correct": 1}`,
            `range=(100, None)`, `curves=["asymptotic", "power"]` or `seed=2`. Any key of a config's `data`, `model`,
            `sampling` or `comparison` section is taken too, such as `priors={"r": "normal(0, 1)"}` or `draws=2000`.
            So are `as_published`, `errors`, `own_curves`, `group`, `phase` and `session`.
            `truncate=[]` skips the refits to the early data.

    Returns:
        The answer, the tables and the fits. Nothing is left on the disk until you call its `save` or `report`.

    Raises:
        AsymregError: The options or the data cannot be used. The message names the cause and a remedy.
    """
    named = {"outcome": outcome, "time": time, "participant": participant, "by": by}
    named |= {} if family is None else {"family": family}
    config = _config(named | options, _FIT)
    cores, trials = cores_to_use(cores), frame_trials(frame, config)
    check_models(trials, config)
    with tempfile.TemporaryDirectory(prefix="asymreg-") as name:
        folder = Folder(Path(name))
        trials.save(folder.trials)
        steps = list(_steps(config, folder, cores))
        for place, (doing, step) in enumerate(steps, 1):
            if not quiet:
                say(f"[{place}/{len(steps)}] {doing}")
            step()
        return _result(config, folder)


def form(frame: Any, outcome: str, *, cores: int | None = None, **options: Any) -> FormResult:
    """Fit exponential, power and APEX curves to each participant by least squares, and test which form holds.

    This is `asymreg form` for a data frame. It needs no Stan. The frame is left unchanged.

    Args:
        frame: One row for each trial, as for `fit`.
        outcome: The column to model.
        cores: How many cores to use; by default, all. It changes no number.
        **options: The data options of `fit`, such as `time`, `participant`, `by` and `keep`; `start`, `family` and
            `seed`; and any key of a config's `form` section, such as `average=10` or `tests=False`.

    Returns:
        The tables, which its `save` writes as the command does.
    """
    config = _config({"outcome": outcome} | options, _FORM)
    return analyse(frame_trials(frame, config), config.form, config.model.start, config.seed, cores_to_use(cores))


def load(folder: str | Path) -> Result:
    """Open the results of `asymreg fit`, `asymreg run` or `Result.save`. Nothing is refitted, and no stored code runs.

    The result has the settings and tables that it was made with, even if `analysis.yaml` or a table was edited since.

    Args:
        folder: The folder that holds `analysis.yaml` and `fits/`.
    """
    found = Folder(Path(folder).expanduser())
    config = provenance.own_settings(found) if found.config.is_file() else None
    if config and config.task == "fit":
        result = _result(config, found)
        provenance.mention_edits(found)
        return result
    if (found.root / SETTINGS).is_file():
        raise DataError(f"{folder} holds an analysis of curve form. Open it with asymreg.FormResult.load.")
    raise DataError(f"{folder} holds no analysis. Name a folder that `asymreg fit` or `Result.save` wrote.")


def _config(options: dict[str, Any], sections: dict[str, str]) -> Analysis:
    values: dict[str, Any] = {}
    for given, value in options.items():
        if (key := _SINGULAR.get(given, given)) not in sections:
            raise ConfigError(f"There is no option called '{given}'. {suggest(given, sections)}")
        if key != given and key in options:
            raise ConfigError(f"Give {given} or {key}, not both.")
        value = _plain(value)
        if key == "range" and isinstance(value, list):
            value = [None if limit in (-math.inf, math.inf) else limit for limit in value]
        (values.setdefault(sections[key], {}) if sections[key] else values)[key] = value
    return files.validate(Analysis, values)


def _plain(value: Any) -> Any:
    """NumPy's and pandas' numbers and arrays as Python's own."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, np.generic):
        return value.item()
    return [_plain(each) for each in value] if pd.api.types.is_list_like(value) else value


def _steps(config: Analysis, folder: Folder, cores: int) -> Iterator[tuple[str, Callable[[], None]]]:
    """The workflow's jobs, from the trials to the tables, in order."""
    places = folder.trials, folder.root
    shared: dict[str, Any] = {"sampling": config.sampling, "comparison": config.comparison}
    shared |= {"seed": config.seed, "cores": cores}
    if config.comparison.high_k == "drop":
        yield "Fitting, and dropping influential points", partial(fit_and_drop, *places, config.models, **shared)
    else:
        for name, model in config.models.items():
            yield f"Fitting the {name} model", partial(fit_one, *places, name, model, **shared)
    yield "Comparing the models", partial(compare, list(map(folder.score, config.models)), folder.comparison)
    for place in range(config.truncations):
        yield (
            "Refitting to the early data",
            partial(truncate, folder.trials, config, place, folder.truncated(place), folder.forecasts(place), cores),
        )
    inputs = (folder.trials, list(map(folder.fit, config.models)), folder.comparison)
    yield "Summarising", partial(summarise, *inputs, config, folder.root, folder.listing("tables"))


def _result(config: Analysis, folder: Folder) -> Result:
    fits = {name: consistency.checked_fit(folder, config, name) for name in config.models}
    tables = table_files.load(folder)
    consistency.check_tables(folder, config, fits, tables)
    return Result(config, fits, tables)
