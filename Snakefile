"""The asymreg workflow. With `--config analysis=FILE` it runs that one analysis, and otherwise the project's."""

from pathlib import Path

from asymreg.folder import Folder
from asymreg.workflow.analyses import Analyses
from asymreg.workflow.rules import RUN, RUN_ALOUD, call, needs

SIZE = float(config.get("size", 1))
COMPILED = ".snakemake/compiled/defaults"
ANALYSES = Analyses()
OWN = "analysis" in config


if OWN:

    include: "workflow/rules/own.smk"

elif "plan" in config:

    include: "workflow/rules/plan.smk"

    DEFAULT = PLAN_FOLDER.report

else:
    DEFAULT = ["results/paper/report.html", "results/paper/report.pdf"]

    # The project's targets, which register their analyses.

    include: "workflow/rules/form_study.smk"
    include: "workflow/rules/verdict_study.smk"
    include: "workflow/rules/calibration.smk"
    include: "workflow/rules/agreement.smk"
    include: "workflow/rules/fluctuation_study.smk"
    include: "workflow/rules/forecast_study.smk"
    include: "workflow/rules/course_study.smk"

    if Path("config/sources").is_dir():

        include: "workflow/rules/paper_data.smk"
        include: "workflow/rules/paper_examples.smk"
        include: "workflow/rules/paper.smk"
        include: "workflow/rules/open_data.smk"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/form.smk"


# Snakemake ignores a default target in an included file.
rule all:
    input:
        DEFAULT,
    default_target: True
