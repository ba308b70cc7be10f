"""What `--profile slurm` stands for."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from asymreg.errors import ConfigError
from asymreg.paths import bundled

CHOICES = {"SBATCH_ACCOUNT": "slurm_account", "SBATCH_PARTITION": "slurm_partition"}
"""Slurm's own variables, and the resources by which Snakemake's plugin knows them. It would override the variables."""


def with_profile(options: Sequence[str], directory: Path) -> list[str]:
    """Snakemake's options, with our Slurm profile and the user's account and partition if they name `slurm`."""
    options = list(options)
    place = next((i for i in range(1, len(options)) if options[i - 1 : i + 1] == ["--profile", "slurm"]), None)
    if place is None:
        return options
    options[place] = str(bundled("workflow", "profiles", "slurm"))
    for folder in (directory.resolve(), bundled()):
        _refuse_unquotable(str(folder))
    if not shutil.which("sbatch"):
        raise ConfigError("--profile slurm needs Slurm, and there is no sbatch here. Run this on a login node.")
    if not _keeps_accounts() and "--slurm-status-command" not in options:
        options += ["--slurm-status-command", "squeue"]  # The plugin would wait for ever on sacct.
    if chosen := [f"{resource}={os.environ[name]!r}" for name, resource in CHOICES.items() if os.environ.get(name)]:
        if "--default-resources" not in options:
            options.append("--default-resources")
        place = options.index("--default-resources") + 1
        options[place:place] = chosen
    return options


def _refuse_unquotable(path: str) -> None:
    """Snakemake quotes a job's paths as Python would, and a shell reads some of those otherwise."""
    quoted = repr(path)
    if quoted[1:-1] != path or (quoted[0] == '"' and {"$", "`"} & set(path)):
        raise ConfigError(
            f"Snakemake cannot pass the folder {quoted} to a cluster job. Use one whose path has no backslash, "
            'and no apostrophe together with $, ` or ".'
        )


def _keeps_accounts() -> bool:
    asked = ["sacct", "--noheader", "--allocations", "--starttime", "now"]
    return bool(shutil.which("sacct")) and subprocess.run(asked, capture_output=True).returncode == 0
