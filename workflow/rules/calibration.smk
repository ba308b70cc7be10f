"""Needs nothing. Makes results/calibration/: whether posteriors are right and intervals cover, in simulated studies."""

from asymreg.studies.batches import batches
from asymreg.studies.calibration import cases as calibration_cases, generators as calibration_generators

RANK_BATCHES = batches(calibration_generators.COUNTS, SIZE, most=50)
CASE_BATCHES = batches(calibration_cases.COUNTS, SIZE, most=40)
CALIBRATION_SEED = int(config.get("calibration_seed", 1))


rule calibration:
    input:
        "results/calibration/report.html",


rule calibration_rank:
    input:
        compiled=COMPILED,
    output:
        target="results/calibration/batches/ranks_{batch}.csv",
    log:
        "results/calibration/logs/rank_{batch}.log",
    threads: 1
    resources:
        **needs(mem_mb=1500, minutes=20),
    params:
        **call(
            "asymreg.studies.calibration.ranks:run",
            replicates=lambda wildcards: RANK_BATCHES[wildcards.batch],
            seed=CALIBRATION_SEED,
        ),
    shell:
        RUN


rule calibration_fit:
    input:
        compiled=COMPILED,
    output:
        fits_folder=directory("results/calibration/fits/{batch}"),
    log:
        "results/calibration/logs/fit_{batch}.log",
    threads: 1
    resources:
        **needs(mem_mb=1500, minutes=30),
    params:
        **call(
            "asymreg.studies.calibration.fits:run",
            replicates=lambda wildcards: CASE_BATCHES[wildcards.batch],
            seed=CALIBRATION_SEED,
        ),
    shell:
        RUN


rule calibration_intervals:
    input:
        fits_folder=rules.calibration_fit.output.fits_folder,
    output:
        target="results/calibration/batches/intervals_{batch}.csv",
    log:
        "results/calibration/logs/intervals_{batch}.log",
    threads: 1
    resources:
        **needs(),
    params:
        **call("asymreg.studies.calibration.intervals:run", replicates=lambda wildcards: CASE_BATCHES[wildcards.batch]),
    shell:
        RUN


rule calibration_tables:
    input:
        rank_files=expand(rules.calibration_rank.output.target, batch=RANK_BATCHES),
        interval_files=expand(rules.calibration_intervals.output.target, batch=CASE_BATCHES),
    output:
        folder=directory("results/calibration/tables"),
    log:
        "results/calibration/logs/tables.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **call("asymreg.studies.calibration.results:run", seed=CALIBRATION_SEED),
    shell:
        RUN


rule calibration_draw:
    input:
        tables_folder=rules.calibration_tables.output.folder,
    output:
        figures_folder=directory("results/calibration/figures"),
    log:
        "results/calibration/logs/draw.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **call("asymreg.figures.calibration:draw"),
    shell:
        RUN


rule calibration_report:
    input:
        tables_folder=rules.calibration_tables.output.folder,
        figures_folder=rules.calibration_draw.output.figures_folder,
    output:
        target="results/calibration/report.html",
    log:
        "results/calibration/logs/report.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **call("asymreg.report.calibration:write"),
    shell:
        RUN
