"""Wall time and peak memory of whole commands, from file to report. `sizes` and `features` use simulated data."""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from cases import SELF_REFERENCE
from scipy.special import expit

from asymreg.figures import theme

ASYMREG = [sys.executable, "-m", "asymreg.cli"]
COLUMNS = ["--participant", "id", "--simulated"]
SECONDS = (20, 30, 60, 120, 300, 600)
RT = {"outcome": "rt", "family": "lognormal"}
FEATURES = {
    "lognormal": RT,
    "power": RT | {"curve": "power"},
    "apex": RT | {"curve": "apex"},
    "weibull": RT | {"curve": "weibull"},
    "sigma curve": RT | {"sigma_curve": True},
    "reset": RT | {"block": "block", "reset": True},
    "bernoulli": {"outcome": "correct", "family": "bernoulli", "chance": 0.25},
    "binomial": {"outcome": "hits", "family": "binomial", "out_of": "attempts"},
    "ar1": {"outcome": "signal", "trial": "sweep", "time": "sample"},
    "student_t": RT | {"family": "student_t"},
    "shifted_lognormal": RT | {"family": "shifted_lognormal"},
    "ex_gaussian": RT | {"family": "ex_gaussian"},
    "deadline": RT | {"deadline": 1200},
    "items and a covariate": RT | {"item": "word", "covariate": "length"},
}
EVERY = [*FEATURES, "form", "plan"]
PLAN = {"studies": 100, "refits": 0}


def study(participants: int, trials: int) -> pd.DataFrame:
    """Two tasks, learnt with a half-life of about a tenth of the trials, with an outcome of each kind."""
    rng, shape = np.random.default_rng([participants, trials]), (participants, trials)
    level, gain, pace = rng.normal(size=(3, participants, 1))
    place = np.broadcast_to(np.arange(trials), shape)
    task, word = rng.integers(2, size=shape), rng.integers(40, size=shape)
    left = (1 + 0.3 * gain) * 0.5 ** ((place + 1) / (0.1 * trials * np.exp(0.3 * pace)))
    p = expit(1 + 0.4 * level - 1.5 * left - 0.3 * task)
    noise = np.cumsum(rng.normal(0, 0.1, (participants, trials // 10, 10)), axis=2).reshape(shape)
    columns = {
        "id": np.broadcast_to(np.arange(participants)[:, None], shape),
        "task": np.array(["easy", "hard"])[task],
        "block": 2 * place // trials,
        "word": word,
        "length": rng.integers(3, 9, size=shape),
        "rt": 150 + rng.lognormal(6 + 0.15 * level + 0.1 * task + 0.4 * left + 0.002 * word, 0.3).round(),
        "correct": rng.binomial(1, 0.25 + 0.75 * p),
        "hits": rng.binomial(8, p),
        "attempts": np.full(shape, 8),
        "sweep": place // 10,
        "sample": place % 10 + 1,
        "signal": (1 + 0.3 * level) * (1 - 0.6 ** (place % 10 + 1)) + noise,
    }
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()})


def measure(name: str, command: list, folder: Path, status: int = 0) -> float:
    """Print and give the seconds. Memory is the most that all the command's processes held at once."""
    began, peak = time.perf_counter(), 0
    with (folder / "said").open("w") as said:
        process = psutil.Popen(command, cwd=folder, stdout=said, stderr=said)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.5)
    seconds = time.perf_counter() - began
    if process.returncode != status:
        sys.exit(f"{name} failed:\n{(folder / 'said').read_text()}")
    unsound = " (a fit failed the gate)" * ("did not converge" in (folder / "said").read_text())
    print(f"{name}: {seconds:.2f} s, {peak / 1e9:.1f} GB{unsound}", flush=True)
    return seconds


def flags(options: dict) -> list[str]:
    pairs = [("--" + key.replace("_", "-"), value) for key, value in options.items()]
    return [word for flag, value in pairs for word in ([flag] if value is True else [flag, str(value)])]


def written(size: str, folder: Path) -> str:
    study(*map(int, size.split("x"))).to_csv(folder / f"{size}.csv", index=False)
    return f"{size}.csv"


def targets(options: argparse.Namespace, folder: Path) -> None:
    file = options.data.resolve() / SELF_REFERENCE
    real = [file, *flags(RT | {"outcome": "RT_ms", "participant": "Subject", "by": "Label", "keep": "ACC=1"})]
    real += ["--by", "Matching", "--range", "100", "inf"]
    measure("--help", [*ASYMREG, "--help"], folder)
    measure("refusal", [*ASYMREG, "fit", file, "--outcome", "Label", "--participant", "Subject"], folder, status=2)
    for name in ("self-reference", "nothing to do"):
        measure(name, [*ASYMREG, "fit", *real, "--out", "real"], folder)
    measure("form", [*ASYMREG, "form", *real], folder)
    measure("plan", [*ASYMREG, "plan", "real"], folder)


def sizes(options: argparse.Namespace, folder: Path) -> None:
    seconds = {}
    for size in options.sizes:
        command = [*ASYMREG, "fit", written(size, folder), *COLUMNS, *flags(RT), "--by", "task", "--out", size]
        seconds[size] = measure(size, command, folder)
    if options.plot:
        plot(seconds, options.plot)


@theme.style()
def plot(seconds: dict[str, float], target: Path) -> None:
    page = theme.figure(5, 3)
    axes = page.subplots()
    table = pd.DataFrame([(*map(int, size.split("x")), taken) for size, taken in seconds.items()])
    for (participants, own), colour in zip(table.groupby(0), theme.colours(table[0].nunique()), strict=True):
        axes.loglog(participants * own[1], own[2], "o-", color=colour, label=f"{participants:,}")
    axes.set(xlabel="Rows in the file", ylabel="Seconds from file to report")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_yticks(SECONDS, map(str, SECONDS))
    axes.minorticks_off()
    axes.legend(title="Participants")
    theme.mark_simulated(page)
    theme.save(page, target.with_suffix(""), ["png"])


def features(options: argparse.Namespace, folder: Path) -> None:
    """From Python, one model and its tables. The command runs the workflow, with three refits and the report too."""

    def both(name: str, call: str, command: list) -> None:
        measure(f"{name}, Python", [sys.executable, "-c", f"import asymreg, pandas; print(asymreg.{call})"], folder)
        measure(f"{name}, command", [*ASYMREG, *command], folder)

    for size in options.sizes:
        file = written(size, folder)
        frame = f"pandas.read_csv('{file}'), participant='id'"
        for name in (name for name in FEATURES if name in options.only):
            chosen = {"curve": "asymptotic"} | FEATURES[name] | ({} if name == "ar1" else {"by": "task"})
            command = ["fit", file, *COLUMNS, *flags(chosen), "--out", f"{size} {name}"]
            both(f"{name}, {size}", f"fit({frame}, truncate=[], **{chosen})", command)
        if "form" in options.only:
            chosen = RT | {"by": "task"}
            both(f"form, {size}", f"form({frame}, **{chosen})", ["form", file, *COLUMNS, *flags(chosen)])
        if {"plan", "lognormal"} <= set(options.only):
            pilot = f"{size} lognormal"
            both(f"plan, {size}", f"plan('{pilot}', **{PLAN})", ["plan", pilot, *flags(PLAN)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the results")
    kinds = parser.add_subparsers(required=True)
    parsers = {function: kinds.add_parser(function.__name__) for function in (targets, sizes, features)}
    for function, each in parsers.items():
        each.set_defaults(function=function)
    parsers[targets].add_argument("data", type=Path, help="a folder laid out like ASYMREG_DATA_MIRROR")
    for function in (sizes, features):
        parsers[function].add_argument("sizes", nargs="+", help="participants and trials, such as 30x300")
    parsers[sizes].add_argument("--plot", type=Path, help="a PNG file for time against size")
    parsers[features].add_argument("--only", nargs="+", choices=EVERY, default=EVERY, help="plan needs lognormal")
    options = parser.parse_args()
    subprocess.run([*ASYMREG, "setup"], check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(exist_ok=not options.keep)
        options.function(options, folder)


if __name__ == "__main__":
    main()
