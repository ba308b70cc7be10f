import numpy as np
import pandas as pd
import pytest

from asymreg.errors import DataError
from asymreg.trials import Trials


def test_missed_and_excluded_trials_advance_time(trials_of):
    rows = [("", None, None), ("a", 500, 1), ("a", None, 0), ("a", 50, 0), ("a", 600, 0), ("", 700, 1), ("a", 400, 1)]
    frame = pd.DataFrame(rows, columns=["cue", "rt", "acc"])
    trials = trials_of(frame, participant=None, keep={"acc": True}, range=(100, None))
    assert trials.table["time"].tolist() == [1, 2, 3, 4, 5, 6]
    assert trials.table["excluded"].tolist() == ["", "no response", "rt below 100", "acc is not True", "no cue", ""]
    assert trials.not_trials == {"no rt and no condition": 1}


@pytest.mark.parametrize(("sign", "times"), [("trial", [1, 3]), ("acc", [1, 3]), ("trial_index", [1, 2])])
def test_with_no_conditions_a_missed_trial_is_known_by_its_number_or_accuracy(sign, times, trials_of):
    frame = pd.DataFrame({"rt": [None, 2, None, 1], sign: [None, 1, 0, 1]})
    assert trials_of(frame, participant=None, by=[]).kept["time"].tolist() == times


def test_a_deadline_keeps_missed_trials_even_if_they_are_errors(trials_of):
    frame = pd.DataFrame({"cue": "a", "rt": [1, None, 2, 5, 1.5], "acc": [1, 0, 1, 1, 0]})
    kept = trials_of(frame, participant=None, deadline=2, keep={"acc": 1}).kept
    assert kept["y"].tolist() == [1, 2, 2, 2]
    assert kept["censored"].tolist() == [False, True, True, True]


@pytest.mark.parametrize(("marks", "reasons"), [(["", "blink", None], ["", "blink", ""]), ([0, 1, 0], ["", "bad", ""])])
def test_excluded_by(marks, reasons, trials_of):
    frame = pd.DataFrame({"cue": "a", "rt": [1, 2, 3], "bad": marks})
    assert trials_of(frame, participant=None, excluded_by="bad").table["excluded"].tolist() == reasons


def test_a_block_is_a_run(trials_of):
    frame = pd.DataFrame({"cue": "a", "rt": range(1, 8), "block": [1, 1, 1, 2, 2, 1, 1], "n": [1, 2, 3, 1, 2, 1, 2]})
    for options in [{}, {"time": "n"}]:
        table = trials_of(frame, participant=None, block="block", **options).table
        assert table["time"].tolist() == [1, 2, 3, 1, 2, 1, 2]
        assert table["block"].tolist() == [1, 1, 1, 2, 2, 3, 3]
        assert table["elapsed"].tolist() == [0, 0, 0, 3, 3, 5, 5]


def test_a_counter_that_runs_through_blocks_restarts_in_each(study, trials_of):
    table = trials_of(study, time="trial", block="block").table
    assert table["time"].tolist() == list(range(1, 21)) * 6
    assert (table["time"] + table["elapsed"]).tolist() == study["trial"].tolist()


@pytest.mark.parametrize(
    "options",
    [
        {"time": "trial"},
        {"time": "trial", "block": "block"},
        {"time": "within", "block": "block"},
        {"time": "within", "trial": "block"},
        {"time": "latency"},
        {"time": "block"},
    ],
)
def test_shuffled_rows_give_the_same_table(options, study, trials_of):
    study["within"] = (study["trial"] - 1) % 20 + 1
    study["latency"] = np.random.default_rng(2).integers(10, 40, 120) * 10
    first, second = (trials_of(rows, **options).kept for rows in (study, study.sample(frac=1, random_state=1)))
    pd.testing.assert_frame_equal(first.drop(columns="row"), second.drop(columns="row"))


def test_levels_sort_naturally_unless_named(study, trials_of):
    study["cue"] = ["10", "2.0", "None", "2"] * 30
    table = trials_of(study, by=["block", "cue"]).table
    assert list(table["participant"].cat.categories) == ["s1", "s2", "s10"]
    assert list(table["condition"].cat.categories) == ["1:2", "1:10", "1:None", "2:2", "2:10", "2:None"]
    table = trials_of(study, levels={"cue": {"none": "absent", 10: "many"}}).table
    assert list(table["factor:cue"].cat.categories) == ["absent", "many", "2"]


def test_levels_that_differ_in_case_stay_apart_if_named(study, trials_of):
    study["cue"] = ["a", "A", "a", "NA"] * 30
    assert trials_of(study).kept["condition"].value_counts().to_dict() == {"a": 90}
    table = trials_of(study, levels={"cue": {"a": "small", "A": "capital", "NA": "NA"}}).table
    assert table["condition"].value_counts().to_dict() == {"small": 60, "capital": 30, "NA": 30}


def test_binary_and_count_outcomes(study, trials_of):
    expected = study["acc"].tolist()
    assert trials_of(study.astype({"acc": bool}), "binary", outcome="acc").table["y"].tolist() == expected
    keys = study.assign(acc=study["acc"].map({1: "left", 0: "right"}))
    assert trials_of(keys, "binary", outcome="acc", success="Left").table["y"].tolist() == expected
    with pytest.raises(DataError, match="exceeds 'block' in 117 rows"):
        trials_of(study, "count", outcome="trial", out_of="block")


def test_every_column_survives_saving(study, trials_of, tmp_path):
    options = {"block": "block", "item": "trial", "covariates": "trial", "deadline": 1.5, "keep": {"subject": "s1"}}
    trials = trials_of(study, **options)
    trials.save(tmp_path / "trials.parquet")
    loaded = Trials.load(tmp_path / "trials.parquet")
    pd.testing.assert_frame_equal(loaded.table, trials.table)
    assert list(loaded.table["participant"].cat.categories) == ["s1"]
    assert loaded.notes == ["No trial was kept for participants 's2', 's10'."]


def test_all_faults_are_reported_at_once(study, trials_of):
    frame = study.astype(object)
    faults = {(0, "rt"): "slow", (1, "rt"): np.inf, (2, "rt"): 0, (3, "rt"): "[1, 2]", (4, "trial"): "x"}
    for (row, column), value in (faults | {(5, "subject"): None}).items():
        frame.loc[row, column] = value
    with pytest.raises(DataError) as error:
        trials_of(frame, time="trial")
    for row, shown in enumerate(["slow", "inf", "0", "[1, 2]", "x", ""], 1):
        assert f"data frame, row {row}: '{shown}'" in str(error.value)


def again(frame, rows):
    return pd.concat([frame, frame[rows]]).sort_index()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (None, {"participant": None}, "--participant subject"),
        (None, {"keep": {"cue": "grun"}}, "Did you mean 'grün'"),
        (None, {"levels": {"cue": {"tres": "very"}}}, "Did you mean 'très'"),
        (None, {"range": (100, 2000)}, "Every trial is excluded"),
        (None, {"by": "trial", "participant": "block", "covariates": "subject"}, "not a finite number"),
        (None, {"by": ["trial", "subject"]}, "numeric column given to `by`"),
        (lambda d: again(d, slice(4, 5)), {"time": "trial"}, "Duplicate trials.*row 6.*row 5"),
        (lambda d: again(d, slice(4, 5)), {}, "Duplicate trials.*row 6"),
        (lambda d: pd.concat([d, d[:40]]), {}, "Duplicate trials.*row 121.*row 1 "),
        (lambda d: d.assign(n=(d["trial"] - 1) % 20), {"time": "n"}, "'n' restarts"),
        (lambda d: d.assign(n=d["trial"] % 10), {"time": "n", "trial": "block"}, "Duplicate samples"),
        (lambda d: d.assign(n=1.7e9 + d["trial"] * 2.1), {"time": "n"}, "looks like a clock"),
        (lambda d: d.assign(n="12:30:01"), {"time": "n"}, "clock time or a date"),
        (lambda d: d.assign(n=pd.Timestamp("2024-01-01")), {"time": "n"}, "clock time or a date"),
        (lambda d: d.assign(n=3), {"time": "n"}, "Time never varies"),
        (lambda d: d.assign(n=3), {"covariates": "n"}, "'n' never varies"),
        (lambda d: d.assign(rt=3), {}, "'rt' never varies"),
        (lambda d: d.assign(rt=d["rt"].where(d["cue"] == "très")), {}, "Empty condition.*grün"),
        (lambda d: d.assign(acc=d["cue"] == "très"), {"keep": {"acc": 1}}, "Empty condition.*grün"),
        (lambda d: d.assign(acc=d["acc"] + 1), {"outcome": "acc", "support": "binary"}, "`success`"),
        (lambda d: d.assign(subject=np.repeat(["1", "01", "2"], 40)), {}, "both '01' and '1'"),
        (lambda d: d[["subject"]].assign(rt=d["rt"].shift()), {"by": [], "deadline": 2}, "may be missed trials"),
    ],
)
def test_the_cause_is_named(change, options, message, study, trials_of):
    with pytest.raises(DataError, match=message):
        trials_of(change(study) if change else study, **options)
