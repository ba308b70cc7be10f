import csv

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from asymreg.tables import read_csv, write_csv

NAMES = st.text(st.characters(codec="utf-8", exclude_characters="\0")) | st.sampled_from(["01", "NA", "'", "=1", "-1"])


def test_formulas_stay_text_and_numbers_are_untouched(tmp_path):
    cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-1", "自己"]
    write_csv(pd.DataFrame({"=x": pd.Categorical(cells), "y": -1.5}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=x", "y"]
    assert [row[0] for row in rows] == [f"'{cell}" for cell in cells[:6]] + cells[6:]
    assert {row[1] for row in rows} == {"-1.5"}


@given(rows=st.lists(st.tuples(NAMES, NAMES, st.floats(), st.integers(-9, 9), st.booleans()), min_size=1))
def test_reading_undoes_writing(tmp_path_factory, rows):
    frame = pd.DataFrame(rows, columns=["participant", "=own", "mean", "n", "ok"])
    path = tmp_path_factory.getbasetemp() / "round.csv"
    write_csv(frame, path)
    pd.testing.assert_frame_equal(read_csv(path, text=["=own"]), frame, check_exact=True)


def test_an_empty_column_of_numbers_stays_numeric(tmp_path):
    write_csv(pd.DataFrame({"condition": ["1"], "p": [np.nan]}), tmp_path / "t.csv")
    frame = read_csv(tmp_path / "t.csv")
    assert frame["condition"].tolist() == ["1"]
    assert frame["p"].dtype == float
