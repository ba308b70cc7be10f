"""The pinned environment: whole for a checkout, or the tools alone for an installed asymreg.

An environment counts once its receipt is written, which comes last. Anything less is cleared and put together
again from the downloads, which are kept, so an interrupted set-up resumes and is never taken for a finished one.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Optional, Union

from asymreg.errors import ToolError
from asymreg.paths import bundled, write_text
from asymreg.terminal import say
from asymreg.toolchain import pins
from asymreg.toolchain.cache import cache_home, digest, locked

CONDA = Path(__file__).with_name("conda.py")
PIP_INSTALL = ("-m", "pip", "install", "--no-user", "--no-input", "--prefer-binary", "--progress-bar=off")
# Python's own bytecode is stale once installed. Where it cannot be written later, each job would start a third slower.
BYTE_COMPILE = (
    "import compileall, re, sysconfig; "
    "compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2, rx=re.compile('/(site-packages|test|idlelib)/'))"
)
# Files whose loss or change of size marks an environment as damaged.
VITAL = ("bin/python", "bin/asymreg", "bin/c++", "bin/quarto", "bin/deno", "bin/pandoc", "bin/cmdstan/bin/stanc")
SECONDS_BETWEEN_NEWS = 10
# conda packages write their own path, unquoted, into scripts and into fields of 255 bytes.
_PLAIN_PATH = re.compile(r"[\w./+@-]+")
_LONGEST_PATH = 200


def tools_environment() -> Path:
    """The prefix of CmdStan, the compiler and Quarto in the user's cache, installed first if need be."""
    wanted = {name: version for name, version in pins.wanted().items() if name not in ("python", "pip")}
    folder = cache_home() / "tools" / digest(wanted, pins.constraints(), _platform())
    return _Environment(folder, wanted).ready()


def checkout_environment(checkout: Path) -> Path:
    """The prefix of the whole environment, installed first if need be: in the checkout, if that can hold it."""
    folder = checkout / ".environment"
    if not (_is_plain(folder) and (os.access(checkout, os.W_OK) or (folder / "receipt").exists())):
        folder = cache_home() / "environments" / digest(str(checkout), _platform())
    return _Environment(folder, pins.wanted(), checkout).ready()


def isolated(prefix: Path) -> dict[str, str]:
    """This process's variables, with the environment's programs first and no other Python's libraries in reach."""
    kept = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")}
    return {**kept, "PATH": search_path(prefix), "PYTHONNOUSERSITE": "1", "PIP_REQUIRE_VIRTUALENV": "0"}


def search_path(prefix: Path) -> str:
    """A PATH that starts in the environment and has the system's own programs, which its scripts call."""
    folders = [str(prefix / "bin"), *os.get_exec_path(), *os.defpath.split(os.pathsep)]
    return os.pathsep.join(dict.fromkeys(filter(None, folders)))


def _platform() -> tuple[str, str]:
    return sys.platform, os.uname().machine if os.name == "posix" else ""


def _is_plain(folder: Path) -> bool:
    return bool(_PLAIN_PATH.fullmatch(folder.as_posix())) and len(bytes(folder)) <= _LONGEST_PATH


class _Environment:
    """A folder of conda/ (the prefix), downloads/, a log and a receipt."""

    def __init__(self, folder: Path, wanted: dict[str, str], checkout: Optional[Path] = None) -> None:
        self.folder, self.wanted, self.checkout = folder, wanted, checkout
        self.prefix, self.downloads, self.receipt = folder / "conda", folder / "downloads", folder / "receipt"
        libraries = (str(checkout), pins.read("requirements.txt")) if checkout else None
        self.key = digest(str(folder), wanted, pins.constraints(), libraries)
        self.lock = -1

    def ready(self) -> Path:
        """The prefix. A finished one takes no lock, so it may be read-only."""
        if self._recorded() != self._state():
            with locked(self.prefix) as self.lock:
                if self._recorded() != self._state():
                    self._build()
        return self.prefix

    def _state(self) -> list[str]:
        files = (self.prefix / name for name in VITAL)
        return [self.key, digest([file.stat().st_size if file.exists() else None for file in files])]

    def _recorded(self) -> list[str]:
        with suppress(OSError):
            return self.receipt.read_text(errors="replace").split()
        return []

    def _build(self) -> None:
        if not _is_plain(self.folder):
            raise ToolError(
                f"The compiler and Quarto cannot be installed in {self.folder}: they need a short path with no "
                "spaces, quotes or brackets. Set ASYMREG_CACHE to such a folder. Your data may stay where they are."
            )
        say(f"Setting up in {self.folder} (once; a few minutes, and up to 4 GB). It is safe to stop and start again.")
        if self.key in self._recorded():  # Damaged, and the downloads are hard links to the same files.
            shutil.rmtree(self.downloads, ignore_errors=True)
        self.receipt.unlink(missing_ok=True)
        shutil.rmtree(self.prefix)
        arguments = (self.prefix, self.downloads, json.dumps(self.wanted), json.dumps(pins.constraints()))
        variables = {**os.environ, "PYTHONPATH": str(self._installer())} if self._needs_installer() else os.environ
        self._step(f"Installing {', '.join(self.wanted)}", [sys.executable, CONDA, *arguments], variables)
        if self.checkout:
            python, variables = self.prefix / "bin/python", isolated(self.prefix)
            pip = (python, *PIP_INSTALL)
            self._step("Preparing Python", [python, "-c", BYTE_COMPILE], variables)
            self._step("Installing the Python libraries", [*pip, "-r", bundled("envs/requirements.txt")], variables)
            self._step("Installing asymreg", [*pip, "--no-deps", "--no-build-isolation", "-e", bundled()], variables)
        write_text(self.receipt, "\n".join(self._state()))
        say("Set-up is done.")

    def _needs_installer(self) -> bool:
        """An installed asymreg has py-rattler as a dependency. Whichever Python starts `./run` seldom does."""
        from importlib.metadata import distributions

        present = {("py-rattler", found.version) for found in distributions(name="py-rattler")}
        return bool(self.checkout) and not present.intersection(pins.read("installer.txt"))

    def _installer(self) -> Path:
        """A folder that holds py-rattler for this Python."""
        folder, python = self.folder / "installer", Path(sys.executable)
        shutil.rmtree(folder, ignore_errors=True)
        variables = {**os.environ, "PIP_REQUIRE_VIRTUALENV": "0"}
        if not find_spec("pip"):
            self._step("Getting pip, which this Python lacks", [python, "-m", "venv", folder / "venv"], variables)
            python = folder / "venv/bin/python"
        command = (python, *PIP_INSTALL, "--target", folder, "-r", bundled("envs/installer.txt"))
        self._step("Getting the installer", command, variables)
        return folder

    def _step(self, doing: str, command: Sequence[Union[str, Path]], variables: Mapping[str, str]) -> None:
        """Run a command with news of its progress. It shares the lock, lest it outlive us and meet the next run."""
        say(f"{doing} ...")
        log, started = self.folder / "setup.log", time.monotonic()
        with log.open("w") as output:
            process = subprocess.Popen(
                command, env=variables, stdin=subprocess.DEVNULL, stdout=output, stderr=output, pass_fds=[self.lock]
            )
        try:
            while process.returncode is None:
                try:
                    process.wait(SECONDS_BETWEEN_NEWS)
                except subprocess.TimeoutExpired:
                    say(f"  {time.monotonic() - started:3.0f} s: {_last_lines(log, 1)[:70]}")
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            raise ToolError(
                f"{doing} failed:\n{_last_lines(log, 6)[-800:]}\n"
                "Set-up needs a network and 4 GB of space; on a cluster, run `asymreg setup` on a login node. "
                f"The same command carries on from here. The log is {log}."
            )


def _last_lines(log: Path, count: int) -> str:
    return "\n".join(log.read_text(errors="replace").strip().splitlines()[-count:]).strip()
