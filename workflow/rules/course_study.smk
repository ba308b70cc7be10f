"""Needs nothing. Makes results/course_study/: how phases, sessions, steps and rarer curves fare, in simulation."""

from asymreg.studies.batches import batches
from asymreg.studies.course_cases import CASES as COURSE_CASES

COURSE_BATCHES = batches(dict.fromkeys(COURSE_CASES, 40), SIZE, most=5)


rule course_study:
    input:
        "results/course_study/simulated.csv",


rule course_study_fit:
    input:
        compiled=COMPILED,
    output:
        target="results/course_study/batches/{batch}.csv",
    log:
        "results/course_study/logs/fit_{batch}.log",
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=30),
    params:
        **call(
            "asymreg.studies.course_fits:run",
            replicates=lambda wildcards: COURSE_BATCHES[wildcards.batch],
            seed=config.get("seed", 1),
        ),
    shell:
        RUN


rule course_study_table:
    input:
        files=expand(rules.course_study_fit.output.target, batch=COURSE_BATCHES),
    output:
        target="results/course_study/simulated.csv",
    log:
        "results/course_study/logs/table.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **call("asymreg.studies.course_fits:gather"),
    shell:
        RUN
