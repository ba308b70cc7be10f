"""What `--profile slurm` stands for."""

import os
import shutil
import subprocess
from collections.abc import Sequence

from asymreg.errors import ConfigError
from asymreg.paths import bundled

CHOICES = {"SBATCH_ACCOUNT": "slurm_account", "SBATCH_PARTITION": "slurm_partition"}
"""Slurm's own variables, and the resources by which Snakemake's plugin knows them."""


def with_profile(options: Sequence[str]) -> list[str]:
    """Snakemake's options, with our Slurm profile and the user's account and partition if they name `slurm`."""
    options = list(options)
    place = next((i for i in range(1, len(options)) if options[i - 1 : i + 1] == ["--profile", "slurm"]), None)
    if place is None:
        return options
    options[place] = str(bundled("workflow", "profiles", "slurm"))
    if not shutil.which("sbatch"):
        raise ConfigError("--profile slurm needs Slurm, and there is no sbatch here. Run this on a login node.")
    if not _keeps_accounts() and "--slurm-status-command" not in options:
        options += ["--slurm-status-command", "squeue"]  # The plugin would wait for ever on sacct.
    if not os.environ.get("SBATCH_ACCOUNT") and "--default-resources" not in options:
        options += ["--slurm-no-account"]  # The plugin would guess, and bill the account of an earlier job.
    chosen = [f"{resource}={os.environ[name]!r}" for name, resource in CHOICES.items() if os.environ.get(name)]
    if chosen and "--default-resources" not in options:
        options += ["--default-resources", *chosen]
    return options


def _keeps_accounts() -> bool:
    asked = ["sacct", "--noheader", "--allocations", "--starttime", "now"]
    return bool(shutil.which("sacct")) and subprocess.run(asked, capture_output=True).returncode == 0
