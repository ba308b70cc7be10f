"""A script that fills a folder with conda packages: conda.py PREFIX DOWNLOADS WANTED CONSTRAINTS, the last two as JSON.

It has a process of its own, so that it can be stopped at any moment and never meets a notebook's event loop.
"""

import asyncio
import json
import os
import sys
from pathlib import Path


async def install(prefix: Path, downloads: Path, wanted: dict[str, str], constraints: dict[str, str]) -> None:
    import rattler

    print("reading the list of packages", flush=True)
    records = await rattler.solve(
        ["conda-forge"],
        [f"{name} =={version}" for name, version in wanted.items()],
        constraints=[f"{name} =={version}" for name, version in constraints.items()],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) // 10**6
    print(f"fetching and unpacking {len(records)} packages ({megabytes} MB)", flush=True)
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2]), *map(json.loads, sys.argv[3:])))
    except Exception as error:
        print(error, flush=True)
        os._exit(1)
    os._exit(0)  # rattler's threads can crash an interpreter that shuts down in the ordinary way.
