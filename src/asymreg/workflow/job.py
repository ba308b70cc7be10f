"""One job of the workflow: python -m asymreg.workflow.job CALL FILES CORES, as `asymreg.workflow.rules` writes them."""

import atexit
import gc
import importlib
import inspect
import json
import logging
import os
import shutil
import signal
import sys
import tempfile
from typing import Any, get_type_hints

from asymreg.errors import AsymregError, explain

MATRIX_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
FAULT = "Error: "
"""In a log, this starts the message for the user."""


def limit_threads(cores: int) -> None:
    """Call this before NumPy is imported. Matrix sums get one thread, since their rounding depends on the number."""
    os.environ.update(dict.fromkeys(MATRIX_THREADS, "1"), POLARS_MAX_THREADS=str(cores))


def run(name: str, arguments: dict[str, Any], offered: dict[str, Any]) -> None:
    """Call `module:function` with `arguments`, and with those of `offered` that it has parameters for."""
    from pydantic import TypeAdapter

    module, _, attribute = name.partition(":")
    gc.disable()  # Imports leave little to collect, and looking for it takes a fifth of their time.
    function = getattr(importlib.import_module(module), attribute)
    gc.freeze()
    gc.enable()
    parameters, types = inspect.signature(function).parameters, get_type_hints(function)
    values = {key: value for key, value in offered.items() if key in parameters} | arguments
    function(**{key: TypeAdapter(types.get(key, Any)).validate_python(value) for key, value in values.items()})


def main(call: str, files: str, cores: str) -> None:
    limit_threads(int(cores))
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("asymreg").setLevel(logging.DEBUG)
    settings = json.loads(call)
    try:
        tempfile.tempdir = scratch = tempfile.mkdtemp(prefix="asymreg-job-")
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)  # After libraries have cleared their own files.
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, lambda *_: _stop(scratch))
        run(settings["function"], settings["arguments"], json.loads(files) | {"cores": int(cores)})
    except (AsymregError, OSError, MemoryError) as error:
        sys.exit(FAULT + explain(error))
    logging.getLogger("asymreg").info("Done, in %.1f s of CPU time.", sum(os.times()[:4]))


def _stop(scratch: str) -> None:
    """Leave at once. An exception would have CmdStanPy start the chains that were waiting, and wait for them."""
    shutil.rmtree(scratch, ignore_errors=True)
    os.write(2, f"{FAULT}The job was stopped.\n".encode())
    os._exit(130)


if __name__ == "__main__":
    main(*sys.argv[1:])
