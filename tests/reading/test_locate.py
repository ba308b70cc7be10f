import pytest

from asymreg.errors import DataError
from asymreg.reading.locate import find_files


@pytest.fixture
def base(tmp_path):
    folder = tmp_path / "study [2]"
    (folder / "raw").mkdir(parents=True)
    for name in ["p10.csv", "p2.csv", "p[2].csv", "p2.log", ".hidden.csv", "~$p2.xlsx"]:
        (folder / "raw" / name).touch()
    return folder


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (["raw"], ["p2.csv", "p10.csv", "p[2].csv"]),
        (["**/p1*.csv"], ["p10.csv"]),
        (["raw/p[2].csv"], ["p[2].csv"]),
        (["raw/p[12].csv"], ["p2.csv"]),
        (["raw/p10.csv", "raw/../raw/*.csv"], ["p10.csv", "p2.csv", "p[2].csv"]),
    ],
)
def test_files_folders_and_patterns(base, patterns, names):
    assert find_files(patterns, base) == [base / "raw" / name for name in names]


@pytest.mark.parametrize(
    ("patterns", "message"),
    [(["raw/p10.cvs"], "Did you mean 'p10.csv'"), (["."], "holds no data file"), ([], "No data"), (["a\0"], "'a")],
)
def test_nothing_found(base, patterns, message):
    with pytest.raises(DataError, match=message):
        find_files(patterns, base)
