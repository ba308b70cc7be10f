import json

import pandas as pd
import pyreadstat
import pytest

from asymreg import limits
from asymreg.config.data import Data
from asymreg.errors import DataError
from asymreg.reading.files import from_frame, read_table


def text(change=lambda content: content, encoding="utf-8", **options):
    return lambda frame, path: path.write_bytes(change(frame.to_csv(index=False, **options)).encode(encoding))


WRITERS = {
    "plain.csv": text(),
    "semicolons.csv": text(sep=";", decimal=",", encoding="cp1252", lineterminator="\r\n"),
    "quoted commas.csv": text(decimal=",", encoding="utf-8-sig"),
    "unicode.txt": text(sep="\t", encoding="utf-16"),
    "spaces.dat": text(sep=" ", lineterminator="\r"),
    "title.csv": text(lambda content: "sep=,\nStudy 1, all trials\n\n" + content.replace("\n", "\n,,\n", 3)),
    "padded.csv": text(lambda content: content.replace(",", " , ").replace("rt ", "RT ").replace("grün", "Grün", 2)),
    "total.csv": text(lambda content: content + "Total,,,,99.5,90\n"),
    "joined.csv": text(lambda content: content.replace("\ns2,", f"\n{content.split()[0]}\ns2,", 1)),
    "emoji.csv": lambda frame, path: frame.assign(note="Boë Fänî-Toçbôgä 👩‍🔧 ✅").to_csv(path),
    "psychopy.csv": lambda frame, path: frame.assign(rt=[[rt] for rt in frame["rt"]]).to_csv(path),
    "text.xls": text(sep="\t"),
    "book.xlsx": lambda frame, path: frame.to_excel(path, startrow=2, startcol=1, index=False),
    "merged.xlsx": lambda frame, path: frame.set_index(["subject", "cue", "trial"]).to_excel(path),
    "table.parquet": lambda frame, path: frame.astype({"cue": "category"}).to_parquet(path),
    "spss.sav": lambda frame, path: pyreadstat.write_sav(
        frame.assign(cue=frame["cue"].map({"grün": 1, "très": 2})),
        str(path),
        variable_value_labels={"cue": {1: "grün", 2: "très"}, "acc": {0: "miss", 1: "hit"}},
    ),
    "jspsych.json": lambda frame, path: frame.to_json(path, orient="records", indent=1),
    "jatos.txt": lambda frame, path: path.write_text(
        "\n".join(json.dumps({"trials": run.to_dict("records")}) for _, run in frame.groupby("subject"))
    ),
    "opensesame.csv": text(quoting=1),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_trials(name, study, trials_of, tmp_path):
    WRITERS[name](study, tmp_path / name)
    table = trials_of(tmp_path / name, keep={"acc": 1}).table
    assert table["y"].tolist() == study["rt"].tolist()
    assert table["time"].tolist() == study["trial"].tolist()
    assert table["participant"].tolist() == study["subject"].tolist()
    assert table["condition"].tolist() == study["cue"].tolist()
    assert (table["excluded"] == "").tolist() == (study["acc"] == 1).tolist()


def test_rows_are_numbered_as_in_an_editor_and_none_vanishes(trials_of, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text('Title\nrt,text\n1,"two\nlines"\n\n2,\nNone,hello\n[3]\n')
    trials = trials_of(path, participant=None, by=[])
    assert trials.table[["y", "row"]].to_numpy().tolist() == [[1, 3], [2, 6], [3, 8]]
    assert trials.not_trials == {"above the header": 1, "empty row": 1, "no rt": 1}


def test_an_eprime_log_gives_its_innermost_frames(trials_of, tmp_path):
    def frame(level, *lines):
        return [f"Level: {level}", "*** LogFrame Start ***", *lines, "*** LogFrame End ***"]

    lines = ["*** Header Start ***", "LevelName: Session", "Subject: 7", "*** Header End ***"]
    for cue, times in {"a": [500, 400], "b": [450, 350]}.items():
        lines += [line for rt in times for line in frame(3, f"\tStim.RT: {rt}", "\tStim.ACC: 1")]
        lines += frame(2, f"Cue: {cue}")
    path = tmp_path / "task-7-1.txt"
    path.write_text("\r\n".join(lines + frame(1, "Experiment: task")), encoding="utf-16")
    table = trials_of(path, outcome="Stim.RT").table
    assert table[["participant", "condition", "y", "correct"]].to_numpy().tolist() == [
        ["7", cue, rt, 1] for cue, rt in zip("aabb", [500, 400, 450, 350], strict=True)
    ]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1,234", "0,5"], {}, [1.234, 0.5]),
        (["1,234", "987.5"], {}, [1234, 987.5]),
        (["1.234,5", "1.234", "2 345,5"], {}, [1234.5, 1234, 2345.5]),
        (["1.234", "2"], {}, [1.234, 2]),
        (["−1", "1e3", "['2.5']"], {}, [-1, 1000, 2.5]),
        (["1,234", "987"], {"decimal": "."}, [1234, 987]),
        (["1.234", "987"], {"decimal": ","}, [1234, 987]),
        (["1,234", "987"], {}, None),
        (["1.234", "987"], {}, None),
    ],
)
def test_decimal_marks(cells, options, expected, trials_of, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("cue;rt\n" + "".join(f"a;{cell}\n" for cell in cells), encoding="utf-8")
    if expected is None:
        with pytest.raises(DataError, match=r"row 2.*decimals or thousands"):
            trials_of(path, "real", participant=None)
    else:
        assert trials_of(path, "real", participant=None, **options).table["y"].tolist() == expected


def test_a_named_encoding(study, trials_of, tmp_path):
    study["cue"] = study["cue"].map({"grün": "自己", "très": "他人"})
    study.to_csv(tmp_path / "a.csv", encoding="gbk")
    assert trials_of(tmp_path / "a.csv", encoding="gbk").table["condition"].tolist() == study["cue"].tolist()
    assert "`encoding`" in trials_of(tmp_path / "a.csv").notes[0]


@pytest.mark.parametrize("layout", ["{}.csv", "{}/data.csv"])
def test_a_file_for_each_participant(layout, study, trials_of, tmp_path):
    paths = [tmp_path / layout.format(name) for name in ["s1", "s2", "s10", "abandoned"]]
    runs = [run for _, run in study.groupby("subject", sort=False)]
    runs = [runs[0], runs[1].iloc[:, ::-1].assign(extra=1), runs[2].rename(columns=str.upper), runs[0][["trial"]]]
    for path, run in zip(paths, runs, strict=True):
        path.parent.mkdir(exist_ok=True)
        run.to_csv(path, index=False)
    trials = trials_of(paths, participant=None)
    assert trials.table[["participant", "y", "correct"]].to_numpy().tolist() == (
        study[["subject", "rt", "acc"]].to_numpy().tolist()
    )
    assert "left out" in trials.notes[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame, "b.csv has the same outcomes as a.csv"),
        (lambda frame: frame.rename(columns={"rt": "rt_s"}), "b.csv has no column 'rt'"),
        (lambda frame: frame.drop(columns="cue"), "b.csv has no column 'cue'"),
    ],
)
def test_a_second_file_that_does_not_fit(change, message, study, trials_of, tmp_path):
    study.to_csv(tmp_path / "a.csv", index=False)
    change(study).to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(DataError, match=message):
        trials_of([tmp_path / "a.csv", tmp_path / "b.csv"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"subject,cue,rt\n", "no rows"),
        (b"1\t2.5\n2\t3.5\n", "no header"),
        (b"subject,cue,rtt\n1,a,2\n", "Did you mean 'rtt'"),
        (b"subject,cue,rt,rt\n1,a,2,3\n", "could mean 2 columns"),
        (b"subject,cue,rt\n1,a,0,5\n", "row 2: there are 4 cells"),
        (b'subject,cue,rt\n1,a,1\n1,"a,2\n1,a,3\n', "row 3: a quotation mark"),
        (b'[{"rt": 1}, {"rt"', "not complete JSON"),
        (b"PK\x03\x04 and no more", "workbook"),
        (b"PAR1", "Parquet"),
        (b"$FL2", "SPSS"),
        ("subject,cue,rt\n".encode("utf-16-le"), "`encoding`"),
    ],
)
def test_a_bad_file_is_named(content, message, trials_of, tmp_path):
    (tmp_path / "bad.csv").write_bytes(content)
    with pytest.raises(DataError, match=f"bad.csv.*{message}"):
        trials_of(tmp_path / "bad.csv")


def test_sheets(study, trials_of, tmp_path):
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        study[["block"]].to_excel(book, sheet_name="notes")
        study.to_excel(book, sheet_name="all")
        study[:40].to_excel(book, sheet_name="first")
    with pytest.raises(DataError, match="'all', 'first' all have"):
        trials_of(path)
    assert len(trials_of(path, sheet="first").table) == 40


@pytest.mark.parametrize(("cell", "message"), [("1.234", "decimals or thousands"), ("#DIV/0!", "row 2: '#DIV/0!'")])
def test_text_and_errors_among_a_workbooks_numbers(cell, message, trials_of, tmp_path):
    pd.DataFrame({"rt": [cell, 987, 650]}).to_excel(tmp_path / "a.xlsx", index=False)
    with pytest.raises(DataError, match=message):
        trials_of(tmp_path / "a.xlsx", participant=None, by=[])


def test_a_frame_is_unchanged_and_only_used_columns_are_kept(study):
    frame = study.set_index("subject").assign(name="private")
    before = frame.copy()
    raw = from_frame(frame, Data(outcome="RT", participant="subject"))
    pd.testing.assert_frame_equal(frame, before)
    assert list(raw.cells) == ["RT", "subject", "acc"]
    assert raw.cells["RT"].astype(float).tolist() == study["rt"].tolist()
    assert raw.origin["row"].tolist() == list(range(1, 121))


@pytest.mark.parametrize("limit", ["MOST_FILE_BYTES", "MOST_ROWS", "MOST_COLUMNS"])
def test_limits(limit, study, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, limit, 3)
    study.to_csv(tmp_path / "a.csv")
    with pytest.raises(DataError, match="more than the limit of 3"):
        read_table([tmp_path / "a.csv"], Data(outcome="rt"))
