"""Reports: each module gathers the values for one Quarto source in reports/."""
