"""Compile one Stan program into the user's cache."""

from pathlib import Path

from asymreg.paths import bundled
from asymreg.toolchain.compiler import compiled


def compile_program(program: str, done: Path) -> None:
    compiled(bundled("stan", f"{program}.stan"))
    done.touch()
