"""Clarke and Hunt's examples: their raw data, stand-ins, tables, figures and reports."""
