"""A small simulated study, and the command line as a user starts it."""

import os
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest

from asymreg.paths import bundled

ASYMREG = (sys.executable, "-m", "asymreg.cli")
SAMPLERS = {program.stem for program in bundled("stan").glob("*.stan")}


def study(participants=5, trials=32):
    rng, trial = np.random.default_rng(1), np.tile(np.arange(1, trials + 1), participants)
    person = np.repeat(np.arange(participants), trials)
    rt = 500 + rng.normal(0, 30, participants)[person] + 200 * np.exp(-trial / 6) + rng.normal(0, 20, len(trial))
    return pd.DataFrame({"id": person, "task": np.where((trial + person) % 2, "a", "b"), "rt": rt.round(1)})


def run(*command, cwd, status=0, **variables):
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True, timeout=900)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def ages(folder, pattern="**/*"):
    """When each file was last written, leaving out logs and the workflow's own state."""
    files = {path.relative_to(folder): path for path in folder.glob(pattern) if path.is_file()}
    return {
        str(name): path.stat().st_mtime_ns
        for name, path in files.items()
        if not any(part.startswith(".") or part in ("logs", "checked") for part in name.parts)
    }


def frozen_sampler(process, belongs=lambda job: True):
    """Wait for a chain to start under `process`, and hold it still. `belongs` picks by the job's command line."""
    while process.poll() is None:
        try:
            for child in psutil.Process(process.pid).children(recursive=True):
                is_chain = child.name() in SAMPLERS and "method=sample" in child.cmdline()
                if is_chain and belongs(" ".join(child.parent().cmdline())):
                    child.suspend()
                    time.sleep(0.02)
                    if child.status() == psutil.STATUS_STOPPED:
                        return child
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.02)
    pytest.fail(f"No chain started: {process.stderr.read()}")


def all_end(processes):
    """Whether they are dead soon. An orphan may stay a zombie where no one reaps it."""

    def alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(600):
        if not any(map(alive, processes)):
            return True
        time.sleep(0.05)
    return False
