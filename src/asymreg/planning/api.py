"""Planning from Python, with no Snakemake involved."""

from pathlib import Path
from typing import Any

from asymreg.config.files import validate
from asymreg.config.plan import Planning
from asymreg.errors import ConfigError
from asymreg.planning.files import PlanFolder
from asymreg.planning.population import from_fitted, population_of
from asymreg.planning.question import resolved
from asymreg.planning.result import Plan
from asymreg.planning.studies import Simulator
from asymreg.planning.summary import checked_designs


def plan(pilot: Any = None, *, out: str | Path | None = None, cores: int | None = None, **settings: Any) -> Plan:
    """How many participants and trials the next study needs.

    `pilot` is an analysis folder, a result of `asymreg.fit` or one fit; with none, give `stated=`. `settings` are the
    keys of a plan's config, which docs/planning.md lists. With `out`, the tables, figures and report go to that folder.
    """
    if is_folder := isinstance(pilot, str | Path):
        settings["pilot"] = str(Path(pilot).expanduser())
    asked = validate(Planning, settings)
    if pilot is not None and asked.stated:
        raise ConfigError("Give a pilot or stated parameters, not both.")
    population = population_of(asked) if is_folder or pilot is None else from_fitted(pilot)
    chosen = resolved(population, asked)
    simulator = Simulator(population, chosen)
    if folder := out and PlanFolder(Path(out).expanduser()):
        folder.claim()

    studies = simulator.grid(range(chosen.studies))
    refits = simulator.refits(range(chosen.refits), checked_designs(studies, chosen), cores)
    result = Plan(chosen, simulator.about(), studies, refits)
    if folder:
        _write(result, folder, population.fingerprint)
    return result


def _write(result: Plan, folder: PlanFolder, fit: str) -> None:
    from asymreg.report.plan import write

    folder.withdraw()
    folder.record(result.settings, fit)
    result.write_tables(folder)
    write(folder.root)
