import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference results beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real data are not in ../shared")
    return folder


@pytest.fixture
def start():
    """Start a command in a process group of its own, which is ended after the test."""
    started = []

    def start(*command, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        # A suite that was started in the background would otherwise hand down its deafness to Ctrl-C.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        started.append(subprocess.Popen(command, start_new_session=True, **pipes, **options))
        signal.signal(signal.SIGINT, before)
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        with process:
            pass


@pytest.fixture
def wait_for():
    def wait_for(path):
        for _ in range(6000):
            if path.exists():
                return
            time.sleep(0.01)
        pytest.fail(f"{path} never appeared")

    return wait_for
