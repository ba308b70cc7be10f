"""What the rules of an analysis share: its folder, its entry among the analyses, and the size of its jobs."""

import re
from operator import attrgetter

from asymreg.planning.files import withdraw_stale
from asymreg.workflow import ownership

HERE = Folder(Path() if OWN else Path("results/{analysis}"))
FORM_ONLY = OWN and ANALYSES[""].config.task == "form"


def entry(wildcards):
    return ANALYSES[wildcards.get("analysis", "")]


def its(part):
    """A function of the wildcards that gives a part of their analysis's entry, such as `config.seed`."""
    return lambda wildcards: attrgetter(part)(entry(wildcards))


def local_cores():
    """None on a cluster."""
    return workflow.cores if workflow.local_exec and workflow.is_main_process else None


def threads_for(one):
    return ANALYSES.threads(one, local_cores())


def fit_threads(wildcards):
    return threads_for(entry(wildcards))


# trials.parquet takes about a megabyte for each 100,000 trials.
FITTING = needs(mem_mb=1500, mem_per_mb=200, minutes=20, minutes_per_mb=10)
READING = needs(mem_mb=1500, mem_per_mb=20, minutes=10, minutes_per_mb=0.02)


wildcard_constraints:
    analysis="|".join(map(re.escape, ANALYSES)) or "(?!)",


onstart:
    if OWN:
        ownership.refuse_foreign(HERE)
        ownership.mark(HERE)
    # Were this run to stop early, no old result would be left beside the new ones.
    stale = [path for job in workflow.dag.needrun_jobs() for path in job.output]
    ownership.discard(path for path in stale if OWN or "plan" in config or path.startswith("results/"))
    for one in ANALYSES.values():
        withdraw_stale(one.folder.root)
