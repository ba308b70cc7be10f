"""The commands and their options."""

import argparse
import importlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from asymreg import __version__
from asymreg.errors import suggest

FAMILIES = "normal (default), lognormal, bernoulli, binomial, student_t, shifted_lognormal or ex_gaussian"
CURVES = (
    "stationary, linear, asymptotic, long_tailed (by default, these four), power, apex, weibull, two_rate, fatigue or "
    "delayed"
)
FILES = "trial files, folders of them, or patterns"
EXAMPLE = "example: asymreg fit trials.csv --outcome rt --participant subject --by task --family lognormal"


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """The arguments, with the function that takes them as `command`."""
    parser = argparse.ArgumentParser(
        prog="asymreg", description="Did behaviour settle, and do conditions differ once it has?", epilog=EXAMPLE
    )
    parser.add_argument("--version", action="version", version=f"asymreg {__version__}")
    commands = parser.add_subparsers(dest="name", metavar="COMMAND", required=True)

    def add(name: str, about: str, module: str = "commands", function: str = "") -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=about, description=f"{about.capitalize()}.", allow_abbrev=False)
        command.set_defaults(command=_late(module, function or name))
        return command

    _fit_options(add("fit", "fit multilevel curves to trial files, and write a report"))
    check = add("check", "read trial files or a config's, say what was read, and fit nothing", "reading")
    _reading_options(check, "trial files, folders of them or patterns; or one config")
    check.add_argument("--out", type=Path, metavar="FILE.csv", help="write the trials, as they were read")
    init = add("init", "look at trial files, and write a commented config", "reading")
    _reading_options(init, FILES)
    init.add_argument("--config", type=Path, default=Path("analysis.yaml"), metavar="FILE", help="(analysis.yaml)")
    run = add("run", "run the analysis in a config")
    run.add_argument("config", type=Path, help="such as analysis.yaml")
    run.add_argument("--out", type=Path, metavar="DIR", help="the folder for the results, in place of the config's")
    run.epilog = (
        "After the config come targets (fits, tables, form) and Snakemake's options, such as --cores 4, --dry-run "
        "or --profile slurm."
    )
    _form_options(add("form", "fit and test each participant's curve form by least squares"))
    plan = add("plan", "find how many participants and trials the next study needs", "plan", "run")
    if "plan" in argv[:1]:
        importlib.import_module("asymreg.cli.plan").add_arguments(plan)
    setup = add("setup", "install the tools and compile the models now, as on a login node")
    setup.add_argument(
        "config", type=Path, nargs="?", help="compile what this analysis needs, in place of the defaults"
    )
    setup.add_argument("--cores", type=count, default=1, metavar="N", help="programs to compile at once, in 4 GB each")
    setup.add_argument("--portable", action="store_true", help="compile for older CPUs too")

    if argv and not argv[0].startswith("-") and argv[0] not in commands.choices:
        parser.error(f"there is no command '{argv[0]}'. {suggest(argv[0], commands.choices)}")
    words = ["inf" if word == "-inf" else word for word in argv]  # argparse would take it for an option.
    arguments, rest = parser.parse_known_args(words or ["--help"])
    if arguments.name == "run":
        arguments.snakemake = rest
    elif rest:
        command = commands.choices[arguments.name]
        hint = suggest(rest[0], command._option_string_actions) if rest[0].startswith("-") else _LOOSE_WORD
        command.exit(2, f"{command.prog}: '{rest[0]}' is not an option. {hint}\n")
    return arguments


_LOOSE_WORD = "Name the files first, repeat an option for each value (--by a --by b), and quote names with spaces."


def _late(module: str, function: str) -> Callable[[argparse.Namespace], object]:
    return lambda arguments: getattr(importlib.import_module(f"asymreg.cli.{module}"), function)(arguments)


def _adder(parser: argparse.ArgumentParser, title: str, section: str) -> Callable[..., None]:
    """Adds options that each set a key of the config, which is their `dest`."""
    group = parser.add_argument_group(title)

    def add(flag: str, shown: Any, about: str, key: str = "", **more: Any) -> None:
        dest = f"{section}.{key or flag.removeprefix('--').replace('-', '_')}"
        more |= {"metavar": shown} if shown else {"action": "store_true"}
        group.add_argument(flag, dest=dest, help=about, default=argparse.SUPPRESS, **more)

    return add


def sections(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, laid out as in a config."""
    values: dict[str, Any] = {}
    for name, value in vars(arguments).items():
        section, is_key, key = name.partition(".")
        if is_key:
            (values.setdefault(section, {}) if section else values)[key] = value
    return values


def _data_options(parser: argparse.ArgumentParser, files: str = FILES, needs_outcome: bool = True) -> None:
    parser.add_argument("data.files", nargs="+", metavar="FILE", help=files)
    add = _adder(parser, "columns", "data")
    add("--outcome", "COL", "what was measured", required=needs_outcome)
    add("--time", "COL", "time; by default, the order of a participant's trials")
    add("--time-origin", "T", "the time at which the curve starts (0)", type=float)
    add("--participant", "COL", "who took part; by default, as the program logs it, or one for each file")
    add("--numbered-within", "COL", "participants are numbered afresh in each level of this")
    add("--by", "COL", "its levels make the conditions; may be repeated", action="append")
    add("--covariate", "COL", "a number to adjust for; may be repeated", "covariates", action="append")
    add("--block", "COL", "time restarts whenever this changes")
    add("--phase", "COL", "phases that follow one another, each starting where the last one ended")
    add("--session", "COL", "sessions, across which learning runs on")
    add("--trial", "COL", "the trial, when time runs within trials, as in EMG")
    add("--item", "COL", "the stimulus, for crossed item effects")
    add("--group", "COL", "a further grouping, such as the lab, nested or crossed; may be repeated", action="append")
    add("--accuracy", "COL", "marks correct trials, to plot against time")
    add("--success", "VALUE", "the outcome that counts as 1, in the bernoulli family")
    add("--out-of", "COL", "the number of attempts, in the binomial family")
    add = _adder(parser, "rows", "data")
    add("--trials", "COL=VALUE", "which rows are trials at all; may be repeated", action=_Pairs)
    add("--keep", "COL=VALUE", "exclude other trials, which still advance time; may be repeated", action=_Pairs)
    add("--range", ("LOW", "HIGH"), "exclude outcomes outside this range; inf is no limit", nargs=2, type=limit)
    add("--missed", "VALUE", "the outcome's code for no response; may be repeated", action="append")
    add("--deadline", "VALUE", "keep missed and later responses, as censored here", type=float)
    add("--row-order", None, "files and rows are in the order of trials, whatever a counter or a date says")
    add = _adder(parser, "files, where they cannot speak for themselves", "data")
    add("--sheet", "NAME", "the sheet of a workbook, or the table in an R or MATLAB file")
    add("--columns", "A,B,C", "names for the columns of files with no header")
    add("--wide", "KIND", "a wide table's columns are trials, or participants", choices=("trials", "participants"))
    add("--encoding", "NAME", "the encoding of text, such as gbk")
    add("--decimal", "MARK", "the decimal mark, a point or a comma", choices=".,")


def _reading_options(parser: argparse.ArgumentParser, files: str) -> None:
    _data_options(parser, files, needs_outcome=False)
    _adder(parser, "model", "model")("--family", "NAME", FAMILIES)


def _fit_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLE
    _data_options(parser)
    add = _adder(parser, "model", "model")
    add("--family", "NAME", FAMILIES)
    add("--curve", "NAME", f"{CURVES}; may be repeated", "curves", action="append")
    add("--changing", "NAME", "a parameter of the family that follows the curve (mu); may be repeated", action="append")
    add("--sigma-curve", None, "add a model in which the spread settles too")
    add("--start", "VALUE", "fix the curve at time 0, in the outcome's units", type=float)
    add("--chance", "P", "the probability of success by guessing", type=float)
    add("--reset", None, "estimate how much of the curve restarts at each --block")
    add("--errors", "KIND", "`independent` leaves out slow fluctuation: quicker, with intervals that are too narrow")
    add("--as-published", None, "Clarke and Hunt's model: independent errors, one sigma, and a, b and r apart")
    _running_options(parser, "asymreg-results")


def _form_options(parser: argparse.ArgumentParser) -> None:
    _data_options(parser)
    add = _adder(parser, "curves", "model")
    add("--start", "VALUE", "fix the exponential at time 0, and skip power and APEX", type=float)
    add("--family", "NAME", "read the outcome as `fit` would in this family; the fits are least squares all the same")
    add = _adder(parser, "tests", "form")
    add("--average", "N", "fit the means of N consecutive trials", type=int)
    add("--samples", "N", "wild bootstrap samples (5000)", type=int)
    add("--show", "NAME", "a participant to draw; may be repeated", action="append")
    _running_options(parser, "asymreg-form")


def _running_options(parser: argparse.ArgumentParser, out: str) -> None:
    group = parser.add_argument_group("running")
    group.add_argument("--out", type=Path, default=Path(out), metavar="DIR", help=f"the folder for the results ({out})")
    group.add_argument("--cores", type=count, metavar="N", help="how many cores to use (all); it changes no number")
    add = _adder(parser, "report", "")
    add("--title", "TEXT", "the report's title")
    add("--simulated", None, "label the figures and the report as made from simulated data")
    add("--seed", "N", "one seed gives the same numbers on one machine (1)", type=int)


def limit(text: str) -> float | None:
    return None if abs(value := float(text)) == float("inf") else value


def count(text: str) -> int:
    if (value := int(text)) < 1:
        raise ValueError(text)
    return value


class _Pairs(argparse.Action):
    """Gathers COL=VALUE as {column: values}."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: Any, text: Any, flag: str | None = None) -> None:
        column, equals, value = text.partition("=")
        if not (column and equals):
            parser.exit(2, f"{parser.prog}: {flag} needs COL=VALUE, such as {flag} correct=1, not '{text}'.\n")
        vars(namespace).setdefault(self.dest, {}).setdefault(column, []).append(value)
