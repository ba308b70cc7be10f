"""Needs nothing. Makes results/verdict_study/: how often simulated studies get the right verdict."""

from asymreg.studies.batches import batches

VERDICT_BATCHES = batches({"reached": 50, "not_reached": 50, "non_monotonic": 50, "no_change": 100}, SIZE)


rule verdict_study:
    input:
        "results/verdict_study/report.html",


rule verdict_study_fit:
    input:
        compiled=COMPILED,
    output:
        target="results/verdict_study/batches/{batch}.csv",
    log:
        "results/verdict_study/logs/fit_{batch}.log",
    threads: 1
    resources:
        **needs(mem_mb=1500, minutes=20),
    params:
        **call(
            "asymreg.studies.verdict_fits:run",
            replicates=lambda wildcards: VERDICT_BATCHES[wildcards.batch],
            seed=config.get("seed", 1),
        ),
    shell:
        RUN


rule verdict_study_count:
    input:
        batches=expand(rules.verdict_study_fit.output.target, batch=VERDICT_BATCHES),
    output:
        tables_folder=directory("results/verdict_study/tables"),
    log:
        "results/verdict_study/logs/count.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **call("asymreg.studies.verdict_rates:run"),
    shell:
        RUN


rule verdict_study_draw:
    input:
        tables_folder=rules.verdict_study_count.output.tables_folder,
    output:
        figures_folder=directory("results/verdict_study/figures"),
    log:
        "results/verdict_study/logs/draw.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **call("asymreg.figures.verdict_study:draw"),
    shell:
        RUN


rule verdict_study_report:
    input:
        tables_folder=rules.verdict_study_count.output.tables_folder,
        figures_folder=rules.verdict_study_draw.output.figures_folder,
    output:
        target="results/verdict_study/report.html",
    log:
        "results/verdict_study/logs/report.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **call("asymreg.report.verdict_study:write"),
    shell:
        RUN
