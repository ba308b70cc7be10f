from dataclasses import asdict

import pandas as pd

from asymreg.errors import ToolError
from asymreg.figures.verdict_study import draw
from asymreg.report.render import fill
from asymreg.report.verdict_study import gather
from asymreg.studies import verdict_fits, verdict_rates
from asymreg.studies.batches import Replicate, batches
from asymreg.studies.verdict_cases import SHAPES
from asymreg.summaries.evidence import Evidence
from asymreg.tables import read_csv, read_folder

SEED = 101
CLEAR = [
    Replicate("reached", 5),
    Replicate("not_reached", 20),
    Replicate("non_monotonic", 5),
    Replicate("no_change", 2),
]


def test_batches_hold_each_replicate_once_and_a_small_run_starts_a_full_one():
    full, small = ([one for batch in batches({"a": 50, "b": 100}, size).values() for one in batch] for size in (1, 0.1))
    assert len(set(full)) == len(full) == 150
    assert len(small) == 15
    assert set(small) < set(full)


def test_a_clear_case_of_each_kind_gets_its_verdict(tmp_path):
    verdict_fits.run(CLEAR, SEED, tmp_path / "batch.csv")
    verdict_rates.run([tmp_path / "batch.csv"], tmp_path / "tables")
    studies = read_folder(tmp_path / "tables")["studies"]
    assert studies["clear"].all()
    assert list(studies["verdict"]) == list(studies["kind"]) == sorted(SHAPES)
    draw(tmp_path / "tables", tmp_path)
    assert (tmp_path / "verdict_study.png").is_file()
    assert "data are simulated" in fill("verdict_study", gather(tmp_path / "tables"))


def test_a_fit_that_crashes_is_counted(tmp_path, monkeypatch):
    def crash(*_, **__):
        raise ToolError("Stan stopped.")

    monkeypatch.setattr(verdict_fits.fitting, "fit", crash)
    verdict_fits.run(CLEAR[:1], SEED, tmp_path / "batch.csv")
    assert list(verdict_rates.judged(read_csv(tmp_path / "batch.csv"))["outcome"]) == ["failed"]


def test_a_study_is_as_bad_as_its_worst_condition():
    flat = asdict(Evidence(100, 1, 0, 0.5, 1, 1, 0.5, 0, 1, 0, 1, 0, 0.5, 0, 0.5)) | {"note": ""}
    moves = flat | {"change_in_sds": 1, "p_change": 1}
    pairs = [(flat, flat), (moves, flat), (moves | {"p_reached": 1}, moves), (flat, flat | {"note": "Diverged."})]
    rows = [row | {"number": number} for number, pair in enumerate(pairs) for row in pair]
    each = verdict_rates.studies(verdict_rates.judged(pd.DataFrame(rows).assign(kind="no_change", clear=True)))
    assert list(each["outcome"]) == ["right", "unclear", "wrong", "failed"]
    rates = verdict_rates.rates(each).query("kind == 'no_change'")
    assert list(rates["share"]) == [0.25, 0.25, 0.5]
    assert not rates["met"].any()
