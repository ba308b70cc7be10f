"""A user's one analysis, whose folder is the working directory, and its targets."""

from asymreg.workflow.analyses import Entry

ANALYSES[""] = mine = Entry(Path(config["analysis"]), Folder(Path()))


rule fits:
    input:
        mine.comparison,


rule tables:
    input:
        mine.tables,


rule form:
    input:
        mine.folder.listing("form_figures"),
