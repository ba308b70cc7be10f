"""A user's one analysis, whose folder is the working directory, and its targets."""

from asymreg.workflow.analyses import Entry

ANALYSES[""] = mine = Entry(Path(config["analysis"]), Folder(Path()))


# Each target names all that it keeps, since Snakemake would not notice the loss of a file on the way to it.
rule fits:
    input:
        mine.fits.values(),
        mine.comparison,


rule tables:
    input:
        rules.fits.input,
        mine.tables,


rule form:
    input:
        mine.folder.listing("form_tables"),
        mine.folder.listing("form_figures"),
        mine.report if mine.config.task == "form" else mine.folder.form_report,


DEFAULT = rules.form.input if mine.config.task == "form" else [*rules.tables.input, mine.folder.listing("figures"), mine.report]
