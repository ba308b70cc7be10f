"""Needs the examples. Makes results/open_data/: an analysis folder for each public data set, and an overview."""

from functools import cache

OPEN = STUDIES["open_data"]


@cache
def say_what_is_skipped():
    for name, reason in OPEN.skipped.items():
        logger.warning(f"Skipping {name}: {reason}.")
    return []


rule open_data:
    input:
        lambda wildcards: say_what_is_skipped(),
        "results/open_data/report.html",
        [entry.report for entry in OPEN.analyses.values()],


for name, one in OPEN.analyses.items():

    rule:
        name:
            f"open_{name}"
        input:
            one.report,
            files_of(name, "results/open_data"),


rule open_data_report:
    input:
        reported("open_data"),
    output:
        target="results/open_data/report.html",
    log:
        "results/open_data/logs/report.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **call("asymreg.paper.report:open_data", **described("open_data")),
    shell:
        RUN
