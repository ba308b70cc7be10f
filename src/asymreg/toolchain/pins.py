"""The versions that envs/ asks for."""

import platform
import re
import sys

from asymreg.paths import bundled

_PIN = re.compile(r"^[ -]*([\w.-]+)==([^\s;]+)", re.MULTILINE)


def read(name: str) -> list[tuple[str, str]]:
    """The package and version of each pin in a file of envs/."""
    return _PIN.findall(bundled("envs", name).read_text(encoding="utf-8"))


def wanted() -> dict[str, str]:
    """The conda packages that we ask for."""
    return dict(read("environment.yaml"))


def constraints() -> dict[str, str]:
    """The versions of the conda packages that those bring with them, where we have a list for this platform."""
    name = f"{sys.platform}-{platform.machine()}.txt"
    return dict(read(name)) if bundled("envs", name).exists() else {}
