"""Needs the trials. Makes curve_form.csv and its report: one participant at a time, by least squares."""


rule form_examine:
    input:
        HERE.validated,
        trials=HERE.trials,
    output:
        listing=HERE.listing("form_tables"),
    log:
        HERE.log("form_examine"),
    threads: lambda wildcards: local_cores() or 1
    resources:
        **needs(mem_mb=2000, mem_per_mb=200, minutes=20, minutes_per_mb=30),
    params:
        **call(
            "asymreg.stages.form:examine",
            form=its("config.form"),
            start=its("config.model.start"),
            seed=its("config.seed"),
        ),
    shell:
        RUN


rule form_report:
    input:
        rules.form_examine.output.listing,
        trials=HERE.trials,
    output:
        listing=HERE.listing("form_figures"),
        target=HERE.report if FORM_ONLY else HERE.form_report,
    log:
        HERE.log("form_report"),
    localrule: True
    threads: 1
    resources:
        **needs(mem_per_mb=100),
    params:
        **call("asymreg.stages.form_report:report", **WHOLE),
    shell:
        RUN
