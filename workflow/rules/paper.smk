"""Needs the examples. Makes results/paper/: the simulations, the report, and a target for each item of the paper."""

from asymreg.paper.items import TARGETS

SERIES = studies.series(SIZE)


rule paper:
    input:
        "results/paper/report.html",
        "results/paper/report.pdf",


for target, files in TARGETS.items():

    rule:
        name:
            target
        input:
            files,


rule supplement:
    input:
        [TARGETS[example] for example in ("simulations", "emg", "capture")],
        [entry.tables for name, entry in STUDIES["paper"].analyses.items() if name == "emg_drug"],


rule fit_series:
    input:
        COMPILED,
        data=lambda wildcards: f"data/simulated/{studies.table_of(SERIES[wildcards.series])}.csv",
    output:
        folder=directory("results/paper/series/{series}"),
    wildcard_constraints:
        series="|".join(SERIES),
    log:
        "results/paper/logs/fit_{series}.log",
    threads: 1
    resources:
        **needs(minutes=30),
    params:
        **call("asymreg.paper.small_fits:series", config=lambda wildcards: SERIES[wildcards.series]),
    shell:
        RUN


rule show_curve:
    output:
        files_of("curve"),
    log:
        "results/paper/logs/show_curve.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **call("asymreg.paper.exhibits:curve", root="results/paper"),
    shell:
        RUN


rule show_simulations:
    input:
        expand(rules.fit_series.output.folder, series=SERIES),
        published="config/published.yaml",
    output:
        files_of("simulations"),
    log:
        "results/paper/logs/show_simulations.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **call("asymreg.paper.exhibits:simulations", root="results/paper", truth=TRUTH.series),
    shell:
        RUN


rule paper_report:
    input:
        reported("paper"),
        rules.show_curve.output,
        rules.show_simulations.output,
        published="config/published.yaml",
    output:
        targets=["results/paper/report.html", "results/paper/report.pdf"],
        recovered="results/paper/tables/recovery.csv",
    log:
        "results/paper/logs/report.log",
    localrule: True
    threads: 1
    resources:
        **needs(mem_mb=1500),
    params:
        **call("asymreg.paper.report:paper", series=SERIES, truth=TRUTH, size=SIZE, **described("paper")),
    shell:
        RUN
