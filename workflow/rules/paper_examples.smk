"""Needs the examples' fits. Makes their figures and tables, for the paper and for the open data alike."""

from asymreg.paper.items import files_of


def example(name, part):
    """A function of the wildcards that gives a part of an example's entry."""
    return lambda wildcards: part(STUDIES[wildcards.study].analyses[name])


def shown(function, name, **more):
    kind = lambda wildcards: STUDIES[wildcards.study].kinds[name]
    root = lambda wildcards: f"results/{wildcards.study}"
    return call(f"asymreg.paper.exhibits:{function}", root=root, kind=kind, **more)


rule show_emg:
    input:
        [example(name, lambda entry: entry.tables) for name in ("emg", "emg_ar1")],
    output:
        files_of("emg", "results/{study}"),
    log:
        "results/{study}/logs/show_emg.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **shown("emg", "emg"),
    shell:
        RUN


rule show_self_reference:
    input:
        example("self_reference", lambda entry: entry.tables),
        published="config/published.yaml",
    output:
        files_of("self_reference", "results/{study}"),
    log:
        "results/{study}/logs/show_self_reference.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **shown("self_reference", "self_reference"),
    shell:
        RUN


rule show_search:
    input:
        fit=example("search", lambda entry: entry.fits["asymptotic"]),
    output:
        files_of("search", "results/{study}"),
    log:
        "results/{study}/logs/show_search.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **shown("search", "search"),
    shell:
        RUN


rule fit_each_participant:
    input:
        COMPILED,
        trials=example("capture", lambda entry: entry.trials),
    output:
        folder=directory("results/{study}/individuals"),
    log:
        "results/{study}/logs/fit_each_participant.log",
    priority: 1
    threads: 1
    resources:
        **needs(minutes=30),
    params:
        **call("asymreg.paper.small_fits:individuals", config=example("capture", lambda entry: entry.lead_settings)),
    shell:
        RUN


rule show_capture:
    input:
        trials=example("capture", lambda entry: entry.trials),
        individuals=rules.fit_each_participant.output.folder,
    output:
        files_of("capture", "results/{study}"),
    log:
        "results/{study}/logs/show_capture.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **shown("capture", "capture", origin=example("capture", lambda entry: entry.config.data.time_origin or 0)),
    shell:
        RUN


def reported(name):
    """What a study's report reads of its examples. The paper fits capture one participant at a time only."""
    study = STUDIES[name]
    tables = [entry.tables for key, entry in study.analyses.items() if (name, key) != ("paper", "capture")]
    shown = [file for key in study.analyses for file in files_of(key, f"results/{name}")]
    return [*tables, *shown, *expand("data/tidy/{study}/{table}.json", study=name, table=study.raw)]


def described(name):
    study = STUDIES[name]
    configs = {key: entry.config for key, entry in study.analyses.items()}
    return {"root": f"results/{name}", "configs": configs, "kinds": study.kinds, "skipped": study.skipped}
