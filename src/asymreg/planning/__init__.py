"""How many participants and trials the next study needs, by simulating it."""

from typing import Any

__all__ = ["plan"]


def __getattr__(name: str) -> Any:
    if name != "plan":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from asymreg.planning.api import plan

    return plan
