"""Needs nothing. Makes results/form_study/: simulations of how well the tests of curve form work."""


rule form_study:
    input:
        "results/form_study/report.html",


rule form_study_simulate:
    output:
        folder=directory("results/form_study/tables"),
    log:
        "results/form_study/logs/simulate.log",
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10 + 50 * SIZE),
    params:
        **call("asymreg.studies.form:run", seed=1, size=SIZE),
    shell:
        RUN


rule form_study_draw:
    input:
        tables_folder=rules.form_study_simulate.output.folder,
    output:
        figures_folder=directory("results/form_study/figures"),
    log:
        "results/form_study/logs/draw.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **call("asymreg.figures.form_study:draw"),
    shell:
        RUN


rule form_study_report:
    input:
        tables_folder=rules.form_study_simulate.output.folder,
        figures_folder=rules.form_study_draw.output.figures_folder,
    output:
        target="results/form_study/report.html",
    log:
        "results/form_study/logs/report.log",
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **call("asymreg.report.form_study:write"),
    shell:
        RUN
