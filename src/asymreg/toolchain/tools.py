"""Where CmdStan, the C++ compiler and Quarto are, and the variables that they need."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

ACTIVATE = """
for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done >/dev/null
exec "$0" -I -S -c 'import json, os; print(json.dumps(dict(os.environ)))'
"""


def prefix() -> Path:
    """The conda environment that holds the tools."""
    return Path(sys.prefix)


def package_version(name: str) -> str:
    """The installed version of a conda package, or an empty string."""
    records = (path.name.rsplit("-", 2) for path in (prefix() / "conda-meta").glob(f"{name}-*.json"))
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
    path = os.pathsep.join([str(root / "bin"), os.environ.get("PATH", os.defpath)])
    return {**os.environ, **_activation(root), "PATH": path}


@cache
def _activation(root: Path) -> dict[str, str]:
    bare = {"CONDA_PREFIX": str(root), "PATH": f"{root / 'bin'}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", ACTIVATE, sys.executable], env=bare, capture_output=True, check=True)
    return {k: v for k, v in json.loads(done.stdout).items() if k not in {"PWD", "SHLVL", "_", "LC_CTYPE"}}
