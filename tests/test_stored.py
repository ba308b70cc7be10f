"""Analyses that each release stored, from simulated data, still open whole. Never rewrite one."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import yaml

import asymreg
from asymreg.config import files
from asymreg.config.plan import Planning
from asymreg.inference import storage
from asymreg.summaries.estimates import estimates

STORED = Path(__file__).with_name("stored")
FOLDERS = sorted(STORED.glob("format_*"))


def holds(now, then):
    return all(holds(now[key], then[key]) for key in then) if isinstance(then, dict) else now == then


def test_todays_format_is_among_them():
    assert FOLDERS[-1].name == f"format_{storage.FORMAT}" == f"format_{files.FORMAT}"


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_analysis_opens_whole(folder):
    result = asymreg.load(folder)
    assert holds(result.config.model_dump(mode="json"), yaml.safe_load((folder / "analysis.yaml").read_text()))
    plan = files.validate(Planning, files.read_yaml(folder / "plan/plan.yaml"))
    assert holds(plan.model_dump(mode="json"), yaml.safe_load((folder / "plan/plan.yaml").read_text()))

    fit, raw = result.fits["asymptotic"], pd.read_csv(STORED / "simulated.csv")
    assert list(fit.model.rows["y"]) == list(raw["rt"][raw["rt"] <= 1100])
    then, now = (table.set_index(["quantity", "condition"]) for table in (result.estimates, estimates(fit)))
    assert np.allclose(now.loc[then.index, ["mean", "sd"]], then[["mean", "sd"]], rtol=1e-4, equal_nan=True)
    far = result.predict([1e9], "easy")["median"].item()
    assert far == pytest.approx(then.loc[("asymptote", "easy"), "median"], rel=1e-3)


def test_a_newer_fit_is_refused(tmp_path):
    shutil.copytree(FOLDERS[-1], tmp_path, dirs_exist_ok=True)
    with h5py.File(tmp_path / "fits/asymptotic.nc", "r+") as stored:
        stored.attrs["format"] = storage.FORMAT + 1
    with pytest.raises(asymreg.AsymregError, match=r"asymptotic\.nc has format .* upgrade asymreg"):
        asymreg.load(tmp_path)


def test_a_fit_cut_short_is_refused(tmp_path):
    (tmp_path / "fit.nc").write_bytes((FOLDERS[-1] / "fits/asymptotic.nc").read_bytes()[:50_000])
    with pytest.raises(asymreg.AsymregError, match="is damaged"):
        storage.load(tmp_path / "fit.nc")
