import pytest
import yaml

from asymreg.config.analysis import Analysis
from asymreg.reading.drafting.draft import draft_config
from asymreg.reading.drafting.guess import guess
from asymreg.reading.locate import find_files
from asymreg.reading.prepare import read_trials


def run_draft(paths, base):
    config = yaml.safe_load(draft_config(guess(paths, {}), paths, base))
    assert set(config) == {"format", "out", "data", "model"}
    config = Analysis(**config)
    return config.data, read_trials(find_files(config.data.files, base), config)


@pytest.mark.parametrize(
    ("pattern", "outcome", "participants", "rows"),
    [
        ("accuracy", "acc", 4, 1000),
        ("capture", "rt", 66, 31216),
        ("emg/binned.csv", "log_ratio", 36, 10656),
        ("exports/psychopy*", "Rec_resp.rt", 3, 504),
        ("exports/eprime.txt", "Crave.RT", 1, 8),
        ("flat-rt", "RT", 44, 25920),
        ("search", "RT", 15, 1136),
        ("self-reference", "RT_ms", 40, 10560),
    ],
)
def test_the_guesses_run_on_real_studies(pattern, outcome, participants, rows, shared, tmp_path):
    data, trials = run_draft(find_files([pattern], shared / "data"), tmp_path)
    assert (data.outcome, trials.kept["participant"].nunique(), len(trials.table)) == (outcome, participants, rows)


def test_names_stay_text(study, tmp_path):
    path = tmp_path / "a: [1] #\n'b'.csv"
    names = {"rt": 'rt: "{x}" # \\', "cue": "cond\nout: /", "block": "\x07\u2028out: 1"}
    study.rename(columns=names).to_csv(path, index=False)
    data, trials = run_draft([path], tmp_path)
    assert (data.outcome, data.by) == (names["rt"], ["cond out: /"])
    assert trials.table["y"].tolist() == study["rt"].tolist()


@pytest.mark.parametrize(
    ("file", "key", "column"),
    [("adaptation/clamp.csv", "phase", "phase"), ("diffusion/lexical.csv", "session", "session")],
)
def test_phases_and_sessions_are_proposed(shared, tmp_path, file, key, column):
    data, _ = run_draft([shared / "data" / file], tmp_path)
    assert getattr(data, key) == column
