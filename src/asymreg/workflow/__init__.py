"""What the Snakefile and its rules call on. It lives here so that it can be tested, and never imports Snakemake."""
