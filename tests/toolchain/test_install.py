"""`./run` and the tools' installer, in a copy of the checkout whose conda step makes shell scripts."""

import os
import shutil
import signal
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from asymreg.errors import ToolError
from asymreg.paths import bundled
from asymreg.toolchain import install, tools

CONDA = r"""
import os, pathlib, sys, time
control, prefix, downloads = map(pathlib.Path, [os.environ["CONTROL"], *sys.argv[1:3]])
assert not prefix.exists()
downloads.mkdir(exist_ok=True)
(downloads / str(len(list(downloads.iterdir())))).touch()
(prefix / "bin").mkdir(parents=True)
for name in ("python", "ruff", "quarto"):
    (prefix / "bin" / name).write_text('#!/bin/sh\nprintf "%s\\n" "$0" "$(pwd -P)" "$PYTHONPATH" "$@"\nexit $STATUS')
    (prefix / "bin" / name).chmod(0o755)
with (control / "builds").open("a") as builds:
    print(sys.argv[3], file=builds)
while (control / "hold").exists():
    time.sleep(0.02)
if (control / "offline").exists():
    sys.exit("no route to the channel")
"""


class Checkout:
    def __init__(self, folder, start):
        self.control, self.root, self._start = folder, folder / "checkout", start
        for part in ("envs", "src/asymreg/toolchain"):
            shutil.copytree(bundled(part), self.root / part, ignore=shutil.ignore_patterns("__pycache__"))
        for part in ("run", *(f"src/asymreg/{name}.py" for name in ("errors", "paths", "terminal"))):
            shutil.copy(bundled(part), self.root / part)
        (self.root / "src/asymreg/toolchain/conda.py").write_text(CONDA)
        # With the installer's own pin met, nothing is fetched.
        (self.root / "envs/installer.txt").write_text(f"py-rattler=={version('py-rattler')}")

    def start(self, *arguments, **variables):
        variables = {**os.environ, "PATH": "", **variables}
        return self._start(sys.executable, self.root / "run", *arguments, env=variables, cwd=self.control)

    def run(self, *arguments, **variables):
        process = self.start(*arguments, **variables)
        shown, said = process.communicate(timeout=60)
        assert process.returncode == 0, said
        return shown.splitlines()

    def move(self, name):
        self.root = self.root.rename(self.control / name)

    def builds(self):
        return (self.control / "builds").read_text().splitlines()

    def downloads(self):
        return len(list((self.root / ".environment/downloads").iterdir()))


@pytest.fixture
def checkout(tmp_path, monkeypatch, start):
    monkeypatch.setenv("CONTROL", str(tmp_path))
    monkeypatch.setenv("ASYMREG_CACHE", str(tmp_path / "cache"))
    return Checkout(tmp_path, start)


def test_one_build_serves_every_command(checkout):
    root, here, programs = str(checkout.root), str(checkout.control), checkout.root / ".environment/conda/bin"
    python = str(programs / "python")
    assert checkout.run() == [python, root, "", "-m", "asymreg.cli.project"]
    assert checkout.run("--profile", "a b")[3:] == ["-m", "asymreg.cli.project", "--profile", "a b"]
    assert checkout.run("test", "-x") == [python, root, "", "-m", "pytest", "-x"]
    assert checkout.run("ruff", "it's", PYTHONPATH="/other") == [str(programs / "ruff"), here, "", "it's"]
    assert checkout.start("python", STATUS="3").wait(60) == 3
    assert len(checkout.builds()) == 1


def test_new_pins_a_move_and_damage_each_rebuild(checkout):
    checkout.run()
    for name in ("requirements.txt", "environment.yaml"):
        with (checkout.root / "envs" / name).open("a") as file:
            file.write("another==1.0\n")
        checkout.run()
    checkout.move("moved")
    checkout.run()
    assert len(checkout.builds()) == checkout.downloads() == 4 and '"another": "1.0"' in checkout.builds()[-1]
    (checkout.root / ".environment/conda/bin/python").write_text("#!/bin")
    checkout.run()
    assert len(checkout.builds()) == 5 and checkout.downloads() == 1


def test_an_awkward_checkout_keeps_its_environment_in_the_cache(checkout):
    checkout.move("it's my 自己")
    python, folder, *_ = checkout.run()
    assert Path(python).is_relative_to(checkout.control / "cache") and folder == str(checkout.root)
    refused = checkout.start(ASYMREG_CACHE=str(checkout.root))
    assert "Set ASYMREG_CACHE" in refused.communicate(timeout=60)[1] and refused.returncode == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_setup_resumes_with_its_downloads(checkout, wait_for, stop):
    (checkout.control / "hold").touch()
    process = checkout.start()
    wait_for(checkout.control / "builds")
    os.killpg(process.pid, stop)
    assert "Traceback" not in process.communicate(timeout=60)[1] and process.returncode
    (checkout.control / "hold").unlink()
    checkout.run()
    assert checkout.downloads() == 2


@pytest.mark.parametrize(("orphaned", "builds"), [(False, 1), (True, 2)])
def test_a_second_run_waits_for_the_first_or_for_its_orphan(checkout, wait_for, orphaned, builds):
    (checkout.control / "hold").touch()
    first = checkout.start()
    wait_for(checkout.control / "builds")
    if orphaned:
        first.kill()
        first.wait()
    second = checkout.start()
    said = second.stderr.readline()
    (checkout.control / "hold").unlink()
    assert "Waiting for another run" in said
    assert second.wait(60) == 0 and len(checkout.builds()) == builds


def test_a_failure_gives_its_cause_and_is_not_taken_for_success(checkout):
    (checkout.control / "offline").touch()
    said = checkout.start().communicate(timeout=60)[1]
    assert "no route to the channel" in said and "needs a network" in said and "Traceback" not in said
    (checkout.control / "offline").unlink()
    checkout.run()
    assert len(checkout.builds()) == 2


@pytest.fixture
def plain_python(checkout, monkeypatch):
    """As if asymreg were installed beside an old CmdStan and no Quarto."""
    (checkout.control / "conda-meta").mkdir()
    (checkout.control / "conda-meta/cmdstan-2.30.1-0.json").touch()
    for name in ("prefix", "base_prefix"):
        monkeypatch.setattr(sys, name, str(checkout.control))
    monkeypatch.setattr(install, "CONDA", checkout.root / "src/asymreg/toolchain/conda.py")


def test_a_plain_python_gets_the_tools_once_and_then_needs_no_network(checkout, plain_python):
    (checkout.control / "offline").touch()
    with pytest.raises(ToolError, match="on a login node"):
        tools.prefix()
    (checkout.control / "offline").unlink()
    quarto = tools.quarto()
    (checkout.control / "offline").touch()
    assert tools.quarto() == quarto and quarto.is_relative_to(checkout.control / "cache") and quarto.exists()
    assert "cmdstan" in checkout.builds()[-1] and "python" not in checkout.builds()[-1]


def test_a_read_only_checkout_keeps_its_environment_in_the_cache(checkout, plain_python, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # Permissions do not stop root.
    monkeypatch.setattr(install._Environment, "_needs_installer", lambda self: False)
    assert install.checkout_environment(checkout.root).is_relative_to(checkout.control / "cache")
    assert not (checkout.root / ".environment").exists()
