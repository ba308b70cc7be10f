"""Child processes that a test may stop at a chosen moment."""

import os
import signal
import subprocess
import time
from contextlib import suppress

import pytest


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
