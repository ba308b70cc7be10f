"""Where CmdStan, the C++ compiler and Quarto are, and the variables that they need."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from asymreg.errors import ToolError
from asymreg.toolchain import install, pins

ACTIVATE = """
for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done >/dev/null
exec "$0" -I -S -c 'import json, os; print(json.dumps(dict(os.environ)))'
"""


def prefix() -> Path:
    """The conda environment that holds the tools: Python's own if it has them, or else one in the user's cache."""
    beside = (Path(root) for root in (sys.prefix, sys.base_prefix))
    return next(filter(_has_tools, beside), None) or install.tools_environment()


@cache
def _has_tools(root: Path) -> bool:
    """Whether the pinned releases are there, at any patch level. CmdStan's package brings a compiler with it."""
    wanted = pins.wanted()
    return all(_version(root, name).split(".")[:2] == wanted[name].split(".")[:2] for name in ("cmdstan", "quarto"))


def package_version(name: str) -> str:
    """The installed version of a conda package, or an empty string."""
    return _version(prefix(), name)


def _version(root: Path, name: str) -> str:
    records = (path.name.rsplit("-", 2) for path in (root / "conda-meta").glob(f"{name}-*.json"))
    return next((version for found, version, _ in records if found == name), "")


def cmdstan_home() -> Path:
    return prefix() / "bin" / "cmdstan"


def cmdstan_version() -> str:
    return package_version("cmdstan")


def quarto() -> Path:
    """Quarto's executable. Run it with `tool_environment()`."""
    return prefix() / "bin" / "quarto"


def tool_environment() -> dict[str, str]:
    """This process's variables, as they would be with the tools' environment activated."""
    root = prefix()
    return {**os.environ, **_activation(root), "PATH": install.search_path(root)}


@cache
def _activation(root: Path) -> dict[str, str]:
    bare = {"CONDA_PREFIX": str(root), "PATH": install.search_path(root)}
    try:
        done = subprocess.run(["bash", "-c", ACTIVATE, sys.executable], env=bare, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise ToolError(f"The tools in {root} cannot be activated. They need bash; or install them again.") from error
    return {k: v for k, v in json.loads(done.stdout).items() if k not in {"PWD", "SHLVL", "_", "LC_CTYPE"}}
