"""`./run [TARGET] [Snakemake options]`: the project's own analyses, in the current folder."""

import sys
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path

from asymreg.cli import launch, politely
from asymreg.folder import Folder
from asymreg.workflow import ownership

RESULTS = Path("results")


def run(options: Sequence[str]) -> None:
    with launch.sole_use(Path()) as lock:
        if acting := not launch.only_asks(options):
            ownership.clear_partial(RESULTS)
        launch.snakemake(Path(), lock, options, {}, logs=RESULTS.name)
    if acting:
        targets = list(takewhile(lambda option: not option.startswith("-"), options)) or ["paper"]
        reports = [Folder(RESULTS / target).report for target in targets]
        print("\n".join(f"Report: {report}" for report in reports if report.is_file()) or f"Results: {RESULTS}")


if __name__ == "__main__":
    sys.exit(politely(partial(run, sys.argv[1:])))
