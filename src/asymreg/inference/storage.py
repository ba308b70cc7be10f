"""Fits as ArviZ netCDF files. A file holds its data and its model as arrays and JSON, so opening it runs no code."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import TypeAdapter

from asymreg.config.files import check_format, validate
from asymreg.config.model import Model as Settings
from asymreg.config.model import as_first_released
from asymreg.config.sampling import Sampling
from asymreg.errors import DataError
from asymreg.inference import format_1
from asymreg.inference.fit import Effort, Fit
from asymreg.inference.gate import Convergence
from asymreg.model.draws import LINKS, typical_values
from asymreg.model.fluctuation import SLOW
from asymreg.model.model import Model
from asymreg.model.specification import Parameter, Specification
from asymreg.paths import replacing

FORMAT = 2
_SPECIFICATION = TypeAdapter(Specification)


def to_arviz(fit: Fit) -> xr.DataTree:
    """Beside the draws, the posterior holds the typical participant's parameters by condition, on the link scale."""
    model, chains = fit.model, fit.sampling.chains
    spec = model.spec
    coords: dict[str, Sequence[str]] = {name: each.levels for name, each in spec.groupings.items()}
    coords |= {"condition": list(spec.conditions), "covariate": spec.trial_covariates}
    dims: dict[str, tuple[str, ...]] = {"slope": ("covariate",)} | {
        f"{name}_effect": (name,) for name in spec.trial_groupings
    }
    coords |= dict.fromkeys(linked := ("participant_term", "participant_other_term"), spec.correlated)
    dims |= {LINKS: linked, SLOW: ("participant", "slow_stretch")}
    for name, parameter in spec.parameters.items():
        coords[f"{name}_column"] = parameter.population.labels
        dims |= {f"{name}_coefficient": (f"{name}_column",), _link_name(parameter): ("condition",)}
    for each in spec.effects:
        term, other = f"{each.name}_term", f"{each.name}_other_term"
        coords |= dict.fromkeys((term, other), each.design.labels)
        dims |= {f"{each.name}_sd": (term,), f"{each.name}_correlation": (term, other)}
        dims[f"{each.name}_effect"] = (each.grouping, term)

    def by_chain(arrays: dict[str, np.ndarray]) -> xr.Dataset:
        variables = {
            name: (("chain", "draw", *dims.get(name, ())), values.reshape(chains, -1, *values.shape[1:]))
            for name, values in arrays.items()
        }
        data = xr.Dataset(variables)
        return data.assign_coords({dim: list(coords.get(str(dim), range(size))) for dim, size in data.sizes.items()})

    values = typical_values(model, fit.draws)
    typical = {_link_name(each): values[name].T for name, each in spec.parameters.items()}
    tree = xr.DataTree.from_dict(
        {
            "posterior": by_chain(typical | fit.draws),
            "sample_stats": by_chain(fit.statistics),
            "observed_data": xr.Dataset({"y": ("row", model.columns["y"])}),
            "constant_data": _rows_dataset(model.rows.drop(columns="y")),
        }
    )
    about = {"config": model.settings.model_dump(), "sampling": fit.sampling.model_dump(), "versions": fit.versions}
    about["specification"] = _SPECIFICATION.dump_python(spec, mode="json")
    about |= {"convergence": asdict(fit.convergence), "effort": asdict(fit.effort)}
    tree.attrs = {"format": FORMAT, "name": fit.name, "seed": str(fit.seed)} | {
        key: json.dumps(value) for key, value in about.items()
    }
    return tree


def _link_name(parameter: Parameter) -> str:
    return parameter.name if parameter.link == "identity" else f"{parameter.link}_{parameter.name}"


def _rows_dataset(rows: pd.DataFrame) -> xr.Dataset:
    """Users' column names go in attributes, since netCDF restricts the names of variables."""
    variables = {}
    for place, (name, column) in enumerate(rows.items()):
        is_factor = isinstance(column.dtype, pd.CategoricalDtype)
        about = {"column": name, "levels": list(column.cat.categories) if is_factor else None}
        values = (column.cat.codes if is_factor else column).to_numpy()
        variables[name if str(name).isidentifier() else f"column_{place}"] = (
            "row",
            values,
            {"about": json.dumps(about)},
        )
    return xr.Dataset(variables, {"row": rows.index.to_numpy()})


def save(fit: Fit, path: Path) -> None:
    # HDF5 reports a full disk badly, so Python does the writing.
    with replacing(path) as scratch:
        scratch.write_bytes(to_arviz(fit).to_netcdf(engine="h5netcdf"))


def load(path: Path) -> Fit:
    try:
        with xr.open_datatree(path, engine="h5netcdf") as tree:
            if str(tree.attrs["format"]) != "1":
                check_format(tree.attrs["format"], FORMAT, path.name)
            return _from_arviz(tree, path.name)
    except (OSError, KeyError, ValueError, TypeError) as error:
        why = "does not exist" if not path.exists() else "is damaged, or is not an asymreg fit"
        raise DataError(f"{path} {why}. Delete any such file, and run the analysis again.") from error


def _from_arviz(tree: xr.DataTree, source: str) -> Fit:
    about = {key: json.loads(tree.attrs[key]) for key in ("config", "sampling", "versions", "convergence", "effort")}
    constants = tree["constant_data"].to_dataset()
    columns = {"y": tree["observed_data"]["y"].to_numpy()}
    for variable in constants.values():
        column = json.loads(variable.attrs["about"])
        values = variable.to_numpy()
        columns[column["column"]] = (
            values if column["levels"] is None else pd.Categorical.from_codes(values, column["levels"])
        )
    rows, settings = (
        pd.DataFrame(columns, index=constants["row"].to_numpy()),
        validate(Settings, as_first_released(about["config"]), source),
    )
    if str(tree.attrs["format"]) == "1":
        spec = format_1.specification(rows, settings)
    else:
        spec = _SPECIFICATION.validate_json(tree.attrs["specification"])
    model = Model.of(spec, settings, rows)

    def flat(group: str) -> dict[str, np.ndarray]:
        return {str(name): data.to_numpy().reshape(-1, *data.shape[2:]) for name, data in tree[group].data_vars.items()}

    derived = set(map(_link_name, model.parameters.values()))
    return Fit(
        str(tree.attrs["name"]),
        model,
        validate(Sampling, about["sampling"], source),
        int(tree.attrs["seed"]),
        {name: values for name, values in flat("posterior").items() if name not in derived},
        flat("sample_stats"),
        Convergence(**about["convergence"]),
        Effort(**about["effort"]),
        about["versions"],
    )
