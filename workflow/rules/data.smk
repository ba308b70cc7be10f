"""Needs a config and its data files. Makes the resolved analysis.yaml and the table of trials."""

WHERE = {"source": its("source"), "changes": its("changes"), "root": its("folder.root")}


rule validate:
    input:
        lambda wildcards: entry(wildcards).inputs or [],
    output:
        validated=HERE.validated,
    log:
        HERE.log("validate"),
    priority: 3
    localrule: True
    threads: 1
    resources:
        **READING,
    params:
        **call("asymreg.stages.validate:validate", watch=[its("settings"), its("data_hash")], **WHERE),
    shell:
        RUN


rule prepare:
    input:
        lambda wildcards: entry(wildcards).inputs or [],
    output:
        trials=HERE.trials,
    log:
        HERE.log("prepare"),
    localrule: True
    threads: 1
    resources:
        **READING,
    params:
        **call(
            "asymreg.stages.prepare:prepare",
            watch=[its("settings.data"), its("config.support"), its("data_hash")],
            **WHERE,
        ),
    shell:
        RUN
