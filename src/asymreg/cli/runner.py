"""Snakemake as `launch` starts it: at the head of a process group, all of which stops when standard input closes."""

import os
import signal
import threading
import time

from asymreg.cli.launch import SECONDS_TO_STOP


def main() -> None:
    lifeline, stopping = os.dup(0), threading.Event()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Background jobs start with it ignored. asyncio would replace Python's own handler, and can lose the signal.
    signal.signal(signal.SIGINT, lambda *arguments: signal.default_int_handler(*arguments))

    def watch() -> None:
        os.read(lifeline, 1)
        stopping.set()
        for stream in (1, 2):  # No one may be reading, and a broken pipe would keep cluster jobs from being cancelled.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        os.killpg(0, signal.SIGINT)
        time.sleep(1)  # Its handler for the next signal needs a lock, which the interrupt must first release.
        os.kill(os.getpid(), signal.SIGTERM)  # Snakemake can swallow the interrupt. After this it starts no more jobs.
        time.sleep(SECONDS_TO_STOP)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
    try:
        from snakemake import cli

        cli.main()
    finally:
        if stopping.is_set():
            os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
