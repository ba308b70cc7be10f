"""What fit, form, run, init and setup do."""

import shlex
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from asymreg.cli import launch, summary
from asymreg.config.analysis import Analysis
from asymreg.config.files import load, record, save, validate
from asymreg.config.resolved import resolve
from asymreg.errors import ConfigError
from asymreg.folder import Folder
from asymreg.paths import write_text
from asymreg.reading.locate import find_files
from asymreg.stages.validate import checked
from asymreg.workflow import ownership


def fit(arguments: Namespace) -> None:
    values: dict[str, Any] = {"task": arguments.name}
    for name, value in vars(arguments).items():
        section, is_key, key = name.partition(".")
        if is_key:
            (values.setdefault(section, {}) if section else values)[key] = value
    options = ["--cores", str(arguments.cores)] if arguments.cores else []
    analyse(validate(Analysis, values), Path(), Folder(arguments.out), options)


form = fit


def run(arguments: Namespace) -> None:
    config, base = load(arguments.config), arguments.config.parent
    analyse(config, base, Folder(arguments.out or base / Path(config.out).expanduser()), arguments.snakemake)


def analyse(config: Analysis, base: Path, folder: Folder, options: Sequence[str]) -> None:
    """Refuse what cannot work before anything is written, then run the workflow in `folder`."""
    ownership.refuse_foreign(folder)
    if config.task == "form" and any(folder.fit("any").parent.glob("*.nc")):
        raise ConfigError(
            f"{folder.root} holds multilevel fits, which would be lost. Name another folder with --out, or add curve "
            f"form beside them with: asymreg run {shlex.quote(str(folder.config))} form"
        )
    resolved, files = resolve(config, base, folder)
    proof = checked(resolved, files, folder)
    ownership.mark(folder)
    with launch.sole_use(folder.root) as lock:
        save(resolved, folder.requested)
        write_text(folder.checked, proof)
        if acting := not launch.only_asks(options):
            ownership.recover(folder)
            record(resolved, folder.config)
        launch.snakemake(folder.root, lock, options, {"analysis": folder.requested.name})
    if acting:
        print(summary.closing(folder))


def init(arguments: Namespace) -> None:
    from asymreg.reading.guess import draft_config

    target = arguments.config
    if target.exists():
        raise ConfigError(f"{target} exists, and was left as it is. Move it, or name another file with --config.")
    text = draft_config(find_files(arguments.files, Path()), target.absolute().parent)
    write_text(target, text)
    print(f"Wrote {target}. Check its guesses, then: asymreg run {shlex.quote(str(target))}")


def setup(arguments: Namespace) -> None:
    from asymreg.toolchain import setup

    setup.setup(arguments.portable)
