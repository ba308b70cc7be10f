"""The asymreg workflow. With `--config analysis=FILE` it runs that one analysis, and otherwise the project's."""

from pathlib import Path

from asymreg.paths import bundled
from asymreg.workflow.analyses import Analyses
from asymreg.workflow.rules import RUN, call, needs

SIZE = float(config.get("size", 1))
COMPILED = expand(".snakemake/compiled/{program}", program=[file.stem for file in bundled("stan").glob("*.stan")])
ANALYSES = Analyses()


# Rule files that register analyses, or that a user's own analysis never needs.
if "analysis" not in config:

    include: "workflow/rules/form_study.smk"
