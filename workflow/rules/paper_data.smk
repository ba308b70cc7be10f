"""Needs config/sources/. Makes data/tidy/: each example's table, from simulated, supplied or downloaded raw data."""

from asymreg.paper import studies
from asymreg.paper.truth import Truth

TRUTH = Truth.load(Path("config/sources/simulated.yaml"))
STUDIES = {"paper": studies.paper(ANALYSES, SIZE), "open_data": studies.open_data(ANALYSES)}


def raw(wildcards):
    return STUDIES[wildcards.study].raw[wildcards.table]


wildcard_constraints:
    study="|".join(STUDIES),


rule simulate_raw:
    output:
        target="data/simulated/{table}.csv",
    log:
        "results/paper/logs/simulate_{table}.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **call(
            "asymreg.paper.stand_ins:write",
            name=lambda wildcards: wildcards.table,
            truth=lambda wildcards: (TRUTH.stand_ins | TRUTH.series)[wildcards.table],
            seed=TRUTH.seed,
            size=SIZE,
        ),
    shell:
        RUN


for name, public in STUDIES["open_data"].raw.items():
    if public.source.url:

        rule:
            name:
                f"download_{name}"
            output:
                studies.downloads(public.source),
            log:
                f"results/open_data/logs/download_{name}.log",
            localrule: True
            threads: 1
            resources:
                **needs(),
            params:
                **call(
                    "asymreg.paper.downloads:download",
                    url=public.source.url,
                    checksums=public.source.checksums,
                    folder=studies.DOWNLOADED,
                ),
            shell:
                RUN


rule cut_epochs:
    input:
        paths=rules.download_emg.output,
    output:
        target=studies.EPOCHS,
    log:
        "results/open_data/logs/cut_epochs.log",
    localrule: True
    threads: 1
    resources:
        **needs(mem_mb=1500),
    params:
        **call("asymreg.paper.downloads:write_epochs", source=STUDIES["open_data"].raw["emg"].source),
    shell:
        RUN


rule tidy:
    input:
        lambda wildcards: raw(wildcards).inputs,
    output:
        target="data/tidy/{study}/{table}.parquet",
        account="data/tidy/{study}/{table}.json",
    log:
        "results/{study}/logs/tidy_{table}.log",
    localrule: True
    threads: 1
    resources:
        **needs(mem_mb=2000),
    params:
        **call(
            "asymreg.paper.tidying:write",
            watch=lambda wildcards: raw(wildcards).fingerprint,
            name=lambda wildcards: wildcards.table,
            patterns=lambda wildcards: raw(wildcards).patterns,
            source=lambda wildcards: raw(wildcards).source,
        ),
    shell:
        RUN
