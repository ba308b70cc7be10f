"""The tutorial's commands, as they stand in it, on the real study."""

import re
import shlex
import subprocess
import sys

import pytest
import yaml

import asymreg
from asymreg.paths import bundled

FILE = "Haciahmet_2023_Psy_Exp1_Clean.csv"


@pytest.mark.slow
def test_the_tutorial_reaches_its_conclusion(shared, tmp_path):
    page = bundled("docs", "tutorial.md").read_text(encoding="utf-8")
    url = yaml.safe_load(bundled("config", "sources", "open_data.yaml").read_text())["self_reference"]["url"]
    # In place of the download, the pinned address gives the copy in ../shared.
    prelude = f"""
        curl() {{ test "$4" = {url}/{FILE} && cp {shlex.quote(str(shared / "data/self-reference" / FILE))} "$3"; }}
        asymreg() {{ {shlex.quote(sys.executable)} -m asymreg.cli "$@"; }}
    """
    said = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        command = {"sh": ["bash", "-ec", prelude + code], "python": [sys.executable, "-c", code]}[language]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=1800)
        assert done.returncode == 0, done.stderr
        said += done.stdout

    result = asymreg.load(tmp_path / "matching")
    found = result.estimates.query("model == 'asymptotic'").set_index(["condition", "quantity"])
    rows = re.findall(r"^\| (\S+) \| (\w+) \| (\d+) .*? \| (\d+) .*? \| (\d+) .*\|$", page, re.MULTILINE)
    assert [list(row[:2]) for row in rows] == result.verdicts[["condition", "verdict"]].to_numpy().tolist()
    for condition, _, *printed in rows:
        for quantity, value in zip(("start", "asymptote", "half_life"), printed, strict=True):
            own = found.loc[condition, quantity]
            assert own["median"] == pytest.approx(float(value), abs=0.5 + 0.3 * own["sd"])
    stated = float(re.search(r"advantage was about (\d+) ms", page)[1])
    assert float(re.search(r"^median +(\S+)", said, re.MULTILINE)[1]) == pytest.approx(stated, abs=6)
    assert re.search(r"^p_positive +1\.0", said, re.MULTILINE)
    report = (tmp_path / "matching" / "report.html").read_text(encoding="utf-8")
    assert "Accuracy changes with time" in report
    assert not any(word in re.sub(r'"data:[^"]*"', "", report) for word in ("Handedness", "Gender", str(tmp_path)))
