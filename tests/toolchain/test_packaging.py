"""The pins, the wheel and the real tools."""

import subprocess
import sys
import tomllib
import zipfile

import yaml
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from asymreg.paths import bundled
from asymreg.toolchain import pins, tools


def test_the_pins_meet_every_declared_dependency():
    pinned = {canonicalize_name(name): version for name, version in pins.read("requirements.txt")}
    declared = tomllib.loads(bundled("pyproject.toml").read_text())["project"]["dependencies"]
    for needed in map(Requirement, declared):
        assert pinned[canonicalize_name(needed.name)] in needed.specifier, needed


def test_conda_and_run_read_the_same_pins():
    *packages, _ = yaml.safe_load(bundled("envs/environment.yaml").read_text())["dependencies"]
    assert packages == [f"{name}=={version}" for name, version in pins.wanted().items()]
    assert set(pins.wanted().items()) <= set(pins.read("linux-x86_64.txt"))
    assert not any("://" in file.read_text() for file in bundled("envs").iterdir())


def test_the_wheel_holds_the_workflow_and_finds_it(tmp_path):
    (wheel,) = WheelBuilder(str(bundled())).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    code = "from asymreg.paths import bundled; print(bundled())"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip()
    assert found == str(tmp_path / "asymreg/bundled")
    for part in ("Snakefile", "workflow/**/*.*", "stan/**/*.stan", "reports/*.*", "envs/*.*"):
        files = [file.relative_to(bundled()) for file in bundled().glob(part) if file.suffix != ".pyc"]
        assert files and all((tmp_path / "asymreg/bundled" / file).exists() for file in files), part


def test_the_real_tools_run_with_a_bare_path(monkeypatch):
    monkeypatch.setenv("PATH", "")
    variables = tools.tool_environment()

    def version(program):
        return subprocess.check_output([program, "--version"], env=variables, text=True)

    assert version(tools.quarto()).strip() == tools.package_version("quarto")
    assert tools.cmdstan_version() in version(tools.cmdstan_home() / "bin/stanc")
    assert "conda" in version(variables["CXX"]) or sys.platform == "darwin"
