"""One analysis from the command line: run once under awkward conditions, then copied, changed and interrupted."""

import html
import os
import re
import shutil
import signal
from types import SimpleNamespace

import psutil
import pytest
import yaml
from runs import ASYMREG, ages, all_end, frozen_sampler, run, study

from asymreg.cli import main
from asymreg.config.files import load
from asymreg.folder import Folder
from asymreg.tables import read_csv
from asymreg.toolchain.cache import cache_home
from asymreg.workflow import ownership

OUT = "résultats 'a' \"b\" $(touch ran) {x} 結果"
FILE = "essais; `touch ran` 试验.csv"
OUTCOME = "RT $ms$ <b>{{< env HOME >}}"
LEVELS = {"a": "=1+1", "b": "<script>自己</script> $(touch ran) {x}"}
FIT = ("fit", FILE, "--outcome", OUTCOME, "--participant", "id", "--by", "task", "--simulated", "--out", OUT)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A whole run on one core, with a home that cannot be written."""
    base = tmp_path_factory.mktemp("first")
    frame = study().replace({"task": LEVELS}).rename(columns={"rt": OUTCOME}).assign(surname="Unpublishable")
    frame.to_csv(base / FILE, index=False)
    no_home = {"HOME": "/proc", "XDG_CACHE_HOME": "", "ASYMREG_CACHE": str(cache_home())}
    data = {"files": FILE, "outcome": OUTCOME, "participant": "id", "by": "task"}
    config = {"data": data, "model": {"curves": ["stationary", "asymptotic"]}, "truncate": [20], "simulated": True}
    (base / "mine.yaml").write_text(yaml.safe_dump(config))
    done = run(*ASYMREG, "run", "mine.yaml", "--out", OUT, "--cores", "1", cwd=base, **no_home)
    return SimpleNamespace(base=base, out=base / OUT, stdout=done.stdout, stderr=done.stderr)


@pytest.fixture
def out(first, tmp_path):
    """The results, in a copy of the study's folder."""
    return shutil.copytree(first.base, tmp_path / "copy") / OUT


def test_the_user_sees_plain_lines_and_a_summary(first):
    assert "] fit asymptotic\n" in first.stderr and "\x1b" not in first.stderr
    assert "jobid" not in first.stdout + first.stderr
    assert "jobid" in (first.out / "logs/snakemake.log").read_text()
    heading, *verdicts, report = first.stdout.splitlines()
    assert {line.removesuffix("reached").strip() for line in verdicts} == set(LEVELS.values())
    assert (heading, report) == ("Did behaviour settle?", f"Report: {first.out / 'report.html'}")


def test_the_truth_is_found(first):
    estimates = read_csv(first.out / "estimates.csv").query("model == 'asymptotic' and quantity == 'half_life'")
    assert (estimates["hdi_low"] < 6 * 0.693).all() and (estimates["hdi_high"] > 6 * 0.693).all()
    assert list(read_csv(first.out / "comparison.csv")["model"]) == ["asymptotic", "stationary"]


def test_names_stay_text_and_nothing_private_is_shown(first):
    page = (first.out / "report.html").read_text()
    shown = html.unescape(page).replace("\N{WORD JOINER}", "")
    assert all(name in shown for name in (OUTCOME, *LEVELS.values()))
    assert not any(text in page for text in ("<script>自己", "<b>{{", str(first.base), "surname", "Unpublishable"))
    assert "'=1+1" in (first.out / "verdicts.csv").read_text()
    assert not list(first.base.rglob("ran"))


def test_a_second_run_does_nothing_whatever_the_cores_and_dates(out):
    before = ages(out)
    (out.parent / FILE).touch()
    assert "Nothing to do" in run(*ASYMREG, "run", "analysis.yaml", "--cores", "16", cwd=out).stderr
    assert ages(out) == before


def test_a_lost_result_is_missed_though_the_report_is_there(out):
    (out / "figures/curves.png").unlink()
    ownership.recover(Folder(out))
    said = run(*ASYMREG, "run", "analysis.yaml", "--dry-run", cwd=out).stdout
    assert set(re.findall(r"rule (\w+):", said)) == {"draw", "report", "all"}


def test_runs_that_are_stopped_or_killed_leave_nothing_running_and_resume(first, out, start):
    command = (*ASYMREG, "run", "analysis.yaml", "fits", "--cores", "16")
    (out / "fits/stationary.nc").unlink()
    kept = ages(out, "fits/asymptotic.nc")

    for how in ("Ctrl-C", "kill", "power cut"):
        process = start(*command, cwd=out)
        frozen_sampler(process)
        family = psutil.Process(process.pid).children(recursive=True)
        if how == "Ctrl-C":
            rival = run(*command, cwd=out, status=2)
            assert "Another run is using" in rival.stderr
            os.killpg(process.pid, signal.SIGINT)
            assert process.wait(60) == 130 and "The same command carries on" in process.stderr.read()
        elif how == "kill":
            process.kill()
        else:
            os.killpg(os.getpgid(family[0].pid), signal.SIGKILL)
            process.kill()
        assert all_end(family), how
        assert not (out / "fits/stationary.nc").exists()

    assert any((out / ".snakemake/locks").iterdir())
    for name in ("fits/.partial-1-stationary.nc", "fits/stationary.nc", "work/scores/stationary.parquet"):
        (out / name).write_text("as if cut off while writing")
    run(*command, cwd=out)
    assert sorted(path.name for path in (out / "fits").iterdir()) == ["asymptotic.nc", "stationary.nc"]
    assert ages(out, "fits/asymptotic.nc") == kept
    assert "threads: 2" in (out / "logs/snakemake.log").read_text()
    for name in ("work/scores/stationary.parquet", "work/comparison.parquet"):
        assert (out / name).read_bytes() == (first.out / name).read_bytes()


def test_nothing_of_an_earlier_config_lingers_and_nothing_else_goes(out):
    text = (out / "analysis.yaml").read_text().replace("  - stationary\n", "").replace(":\n- 20.0", ": []")
    (out / "analysis.yaml").write_text(text := f"# My note\n{text}")
    mine = {"notes.txt", "figures/mine.png", "fits/mine.nc"}
    for name in mine:
        (out / name).touch()
    kept = ages(out, "fits/asymptotic.nc")
    done = run(*ASYMREG, "run", "analysis.yaml", "fits", cwd=out)
    assert {name for name in ages(out) if not name.startswith("work/")} == {"analysis.yaml", *kept, *mine}
    assert not list(out.glob("work/truncated/*")) and ages(out, "fits/asymptotic.nc") == kept
    assert (out / "analysis.yaml").read_text() == text and "Report" not in done.stdout


def test_changed_data_withdraw_every_result_even_if_the_run_goes_no_further(out, start):
    data = out.parent / FILE
    date = data.stat().st_mtime_ns
    data.write_text(data.read_text().replace("\n4,", "\n5,"))
    os.utime(data, ns=(date, date))
    process = start(*ASYMREG, "run", "analysis.yaml", "--cores", "1", cwd=out)
    assert process.stderr.readline().startswith("[1/")
    process.terminate()
    assert process.wait(60) == 130
    assert [name for name in ages(out) if not name.startswith("work/")] == ["analysis.yaml"]


def test_a_full_disk_is_named(out):
    (out / "logs/snakemake.log").unlink()
    (out / "logs/snakemake.log").symlink_to("/dev/full")
    before = ages(out)
    assert "No space left on device" in run(*ASYMREG, "run", "analysis.yaml", cwd=out, status=1).stderr
    assert ages(out) == before


@pytest.mark.parametrize("words, message", [(("--by", "tsak"), "Did you mean 'task'"), ((), "would be lost")])
def test_a_mistake_costs_no_earlier_result(out, words, message, monkeypatch, capsys):
    monkeypatch.chdir(out.parent)
    before, config = ages(out), load(out / "analysis.yaml")
    assert main([*FIT, *words] if words else ["form", *FIT[1:]]) == 2
    assert message in capsys.readouterr().err
    assert ages(out) == before and load(out / "analysis.yaml") == config
