"""Which instructions this machine may be given."""

import platform
from functools import cache
from pathlib import Path

FAST = "x86-64-v3"
# The features that make up that level, under the names that Linux gives them.
FAST_FEATURES = {"avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "abm", "movbe", "xsave", "sse4_2", "popcnt"}


def baseline_level() -> str:
    """The level that every CPU of this architecture has."""
    return platform.machine()


@cache
def cpu_level(cpuinfo: Path = Path("/proc/cpuinfo")) -> str:
    """The fastest level that this CPU is known to run."""
    features = set(cpuinfo.read_text().split()) if cpuinfo.exists() else set()
    return FAST if features >= FAST_FEATURES else baseline_level()
