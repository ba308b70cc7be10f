"""Which settings and fits a folder's results were made from. Its analysis.yaml may have been edited since."""

import ast
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from asymreg.config import files
from asymreg.config.analysis import FORMAT, Analysis
from asymreg.config.model import as_first_released
from asymreg.errors import ConfigError
from asymreg.folder import Folder
from asymreg.originals import original
from asymreg.terminal import say
from asymreg.workflow.fingerprint import content_hash

RECORD = "made_from.json"
"""It lies among the tables' originals, so the two are written together or not at all."""


def describe(config: Analysis, folder: Folder) -> dict[str, str]:
    """The record of tables that are made under `config` from the fits in `folder`, as name: text."""
    fits = {name: content_hash([folder.fit(name)]) for name in config.models}
    return {RECORD: json.dumps({"config": config.model_dump(mode="json"), "fits": fits}, indent=2)}


def record(folder: Folder) -> dict[str, Any] | None:
    """There is none until the tables are made, nor in the results of release 0.1.1 and earlier."""
    content = original(folder.originals, RECORD)
    return json.loads(content) if content else None


def own_settings(folder: Folder) -> Analysis:
    """Those of the record; failing that, those that the workflow last validated; failing that, analysis.yaml's."""
    stated = _stated(folder)
    latest = _validated(folder) or stated
    if not (recorded := record(folder)):
        return latest
    values = dict(recorded["config"])
    files.check_format(values["format"], FORMAT, folder.originals.name)
    values |= {"out": latest.out, "data": values["data"] | {"files": latest.data.files}}
    return files.validate(Analysis, _as_recorded(values, folder), folder.originals.name)


def _stated(folder: Folder) -> Analysis:
    """What analysis.yaml said to the release that made the results."""
    values = files.read_yaml(folder.config)
    values = _as_recorded(values, folder) if record(folder) else _as_first_released(values)
    return files.validate(Analysis, values, folder.config.name)


def _was_independent(folder: Folder) -> bool:
    """Whether `errors: auto` gave these results independent errors, and would now give fluctuating ones."""
    if not (recorded := record(folder)):
        return False
    model, data = (recorded["config"][section] for section in ("model", "data"))
    if "course" in model or model["errors"] != "auto" or data["trial"] or model["as_published"]:
        return False
    priors = original(folder.originals, folder.table("priors").name) or b""
    return f"\n{next(iter(recorded['fits']))},fluctuation,".encode() not in priors


def _as_recorded(values: dict[str, Any], folder: Folder) -> dict[str, Any]:
    model = values.get("model") or {}
    is_open = isinstance(model, dict) and model.get("errors", "auto") == "auto"
    return values | {"model": model | {"errors": "independent"}} if is_open and _was_independent(folder) else values


def _as_first_released(values: dict[str, Any]) -> dict[str, Any]:
    model = values.get("model", {})
    return values | {"model": as_first_released(model)} if isinstance(model, dict) else values


def mention_new_defaults(config: Analysis, folder: Folder) -> None:
    """Tell the user if a config that an earlier release saved or ran is about to give another model than it did."""
    given = config.model.model_fields_set
    has_old_results = folder.table("estimates").is_file() and not record(folder)
    if config.task == "fit" and "as_published" not in given and (has_old_results or "demonstration" in given):
        say(
            "This config now takes the new default model, with slow fluctuation, correlated effects and, where the "
            "family has one, a sigma for each participant and condition.\n"
            "For that of asymreg 0.1, put `as_published: true` and `carry_over: true` under "
            "`model`."
        )
    elif _was_independent(folder) and config.errors == "fluctuating":
        say("This config now takes slow fluctuation by default. To leave it out, set `errors: independent` in `model`.")


def mention_edits(folder: Folder) -> None:
    """Tell the user of any setting in analysis.yaml that the results do not have."""
    own, stated = own_settings(folder).model_dump(), _stated(folder).model_dump()
    if edited := [key for key in differences(own, stated) if key not in ("out", "data.files")]:
        say(
            f"{folder.config} was changed after these results were made ({', '.join(edited)}). They keep their own "
            f"settings. For results under the new ones, {folder.how_to_remake}"
        )


def differences(first: dict[str, Any], second: dict[str, Any], within: Iterable[str] = ()) -> Iterator[str]:
    """The keys whose values differ, such as `model.family`."""
    for key in first | second:
        one, other = first.get(key), second.get(key)
        if isinstance(one, dict) and isinstance(other, dict):
            yield from differences(one, other, [*within, key])
        elif one != other:
            yield ".".join([*within, key])


def _validated(folder: Folder) -> Analysis | None:
    """The proof of validation ends with the config. A run deletes every table before it writes a new one."""
    with suppress(OSError, IndexError, SyntaxError, ValueError, ConfigError):
        values = ast.literal_eval(folder.validated.read_text().splitlines()[-1])
        return files.validate(Analysis, _as_first_released(values))
    return None
