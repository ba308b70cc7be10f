import numpy as np
import pandas as pd
import pytest
from foreign import LAYOUTS, foreign, stand_in

from asymreg.errors import ConfigError, DataError
from asymreg.paper import downloads
from asymreg.paper.schemas import SCHEMAS
from asymreg.paper.sources import OpenSources, Sources
from asymreg.paper.tidying import tidy
from asymreg.paths import bundled

SOURCES = Sources.load(bundled("config/sources/paper.yaml")).named
PUBLIC = OpenSources.load(bundled("config/sources/open_data.yaml"))


@pytest.fixture
def tidied(tmp_path):
    def run(name, rows, **keys):
        rows.to_csv(tmp_path / "raw.csv", index=False)
        source = type(SOURCES[name])(**SOURCES[name].model_dump() | keys)
        return tidy(name, [tmp_path / "raw.csv"], source)

    return run


@pytest.mark.parametrize("name", SCHEMAS)
def test_a_template_has_the_columns_of_its_schema_and_passes_it(name):
    path = bundled("data", "templates", f"{name}.csv")
    assert list(pd.read_csv(path)) == list(SCHEMAS[name].columns)
    assert (tidy(name, [path], SOURCES[name])[0]["excluded_by"] == "").any()


@pytest.mark.parametrize("name", LAYOUTS)
def test_other_names_levels_and_units_give_the_same_table(tidied, name):
    ours, account = tidied(name, stand_in(name))
    rows, keys = foreign(name)
    assert not set(rows) & set(SCHEMAS[name].columns)
    pd.testing.assert_frame_equal(tidied(name, rows, **keys)[0], ours)
    assert len(ours) + sum(account["left_out"].values()) == len(rows)
    assert 0 < (ours["excluded_by"] != "").mean() < 1


def test_every_fault_is_reported_at_once_under_the_files_own_names(tidied):
    rows, keys = foreign("search")
    rows = rows.astype(object)
    rows.loc[0, "key.rt"], rows.loc[1, "targ"], rows.loc[2, "n"], rows.loc[3, "acc"] = "slow", "??", 2.5, 7
    rows.loc[4, "ID"], rows.loc[5, "key.rt"], rows.loc[7, "n"] = None, -1, rows.loc[6, "n"]
    with pytest.raises(DataError) as caught:
        tidied("search", rows, **keys)
    reports = {block.splitlines()[0]: block for block in str(caught.value).split("Column ")[1:]}
    faults = [
        "'key.rt' is not a finite",
        "'targ' is not absent or present",
        "'n' is not a whole",
        "'acc' is not 0 or 1",
    ]
    faults += ["'ID' is empty", "'key.rt' is negative", "'n' repeats"]
    for fault, row in zip(faults, [2, 3, 4, 5, 6, 7, 9], strict=True):
        (block,) = (text for head, text in reports.items() if head.startswith(fault))
        assert f"raw.csv, row {row}:" in block


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"seconds": 1}, DataError, "milliseconds"),
        ({"levels": {}}, DataError, "map your levels to ours"),
        ({"columns": {"observer": "participant"}}, ConfigError, "not one of our columns"),
        ({"columns": LAYOUTS["self_reference"]["columns"] | {"rt": None}}, ConfigError, "'rt' is needed"),
        ({"columns": LAYOUTS["self_reference"]["columns"] | {"label": "cues"}}, DataError, "Did you mean 'cue'"),
    ],
)
def test_a_wrong_mapping_is_refused_with_a_remedy(tidied, change, error, words):
    rows, keys = foreign("self_reference")
    with pytest.raises(error, match=words):
        tidied("self_reference", rows, **keys | change)


def test_a_trial_is_excluded_for_the_first_reason_that_applies(tidied):
    rows = pd.DataFrame({"rt": [0.1, 0.099, 9, 9.01, 0, None, 1, 1], "correct": [1, 0, 1, 1, 0, 0, 0, 1]})
    rows = rows.assign(participant=1, trial=range(8), match="match", label="you")
    table, _ = tidied("self_reference", rows)
    expected = ["", "RT under 0.1 s", "", "RT over 9 s", "no response", "no response", "error", ""]
    assert list(table["excluded_by"]) == expected
    assert list(table["trial"]) == list(range(1, 9))


def test_search_loses_the_four_planted_participants_and_restarts_time_in_each_block(tidied):
    rows = stand_in("search", 1)
    table, _ = tidied("search", rows.assign(trial=rows["trial"] + 96 * (rows["block"] - 1)))
    assert list(table["trial"]) == list(rows["trial"])
    people = table[table["excluded_by"].str.startswith("participant")].groupby("participant")["excluded_by"].first()
    assert people.to_dict() == {
        "1": "participant under 75% correct",
        "2": "participant's median RT over 10 s",
        "3": "participant's median RT over 10 s",
        "4": "participant's target-present median over 2.5 s",
    }
    kept = table[table["excluded_by"] == ""]
    assert set(zip(kept["duration"], kept["difficulty"], kept["correct"], strict=True)) == {("long", "easy", 1)}
    first = rows[rows["block"] == 1].groupby("participant")["duration"].first()
    expected = ("long after " + kept["participant"].astype(int).map(first)).where(kept["block"] == 2, "long first")
    assert list(kept["experience"]) == list(expected)


def test_emg_is_the_log_ratio_to_the_baseline_without_outlying_trials(tidied):
    signal = np.tile([2.0, 2.0, 3.0, 5.0, 6.0, 6.0], (30, 1))
    signal[0] *= 10
    signal[1, 2:] *= 5
    signal[2, 4:] = [0.0, 24.0]
    rows = pd.DataFrame({"trial": np.arange(30).repeat(6), "time": np.tile([-0.3, -0.1, 0.1, 0.3, 0.6, 0.8], 30)})
    rows = rows.assign(participant=1, drug="placebo", emotion="happy", muscle="ZM", emg=signal.ravel())
    table, account = tidied("emg", rows)
    reasons = table.groupby("trial")["excluded_by"].first()
    assert reasons[reasons != ""].to_dict() == {0: "outlying baseline", 1: "outlying mean", 2: "outlying peak"}
    last = table[table["trial"] == 29]
    np.testing.assert_allclose(last[["time (s)", "log ratio to baseline"]], [[0.2, np.log(2)], [0.7, np.log(3)]])
    assert account["left_out"] == {"baseline sample": 60, "averaged with another sample of its bin": 60}


def test_epochs_of_real_recordings_match_an_independent_binning(shared, tmp_path):
    paths = sorted((shared / "data/emg/raw").iterdir())[::8]
    downloads.write_epochs(paths, PUBLIC.emg, tmp_path / "epochs.parquet")
    ours, _ = tidy("emg", [tmp_path / "epochs.parquet"], PUBLIC.emg)
    ours = ours.assign(participant=ours["participant"].astype(int), bin_end_s=(ours["time (s)"] + 0.25).round(3))
    theirs = pd.read_csv(shared / "data/emg/binned.csv")
    theirs = theirs[theirs["participant"].isin(ours["participant"])]
    both = ours.merge(theirs, on=["participant", "trial", "emotion", "muscle", "bin_end_s"])
    assert len(both) == len(ours) == len(theirs) > 500
    np.testing.assert_allclose(both["log ratio to baseline"], both["log_ratio"], atol=1e-3)


def test_the_real_self_reference_file_passes_its_checksum_and_loses_no_row(shared, tmp_path, monkeypatch):
    source = PUBLIC.self_reference
    monkeypatch.setenv("ASYMREG_DATA_MIRROR", str(shared / "data"))
    downloads.download(source.url, source.checksums, tmp_path)
    (path,) = tmp_path.glob("*/*.csv")
    table, raw = tidy("self_reference", [path], source)[0], pd.read_csv(path)
    assert list(table["excluded_by"] == "") == list((raw["ACC"] == 1) & (raw["RT_ms"] >= 100))
    assert list(table["trial"]) == list(range(1, 265)) * 40
