"""`./run [TARGET] [Snakemake options]`: the project's own analyses, in the current folder."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from asymreg.cli import launch, politely


def run(options: Sequence[str]) -> None:
    with launch.sole_use(Path()) as lock:
        launch.snakemake(Path(), lock, options, {}, logs="results")
    if not launch.only_asks(options):
        for report in sorted([*Path("results").glob("*/report.html"), *Path("results").glob("*/*/report.html")]):
            print(f"Report: {report}")


if __name__ == "__main__":
    sys.exit(politely(partial(run, sys.argv[1:])))
