"""Are the posteriors right, and do the intervals cover?

Studies are made by `generators` and `cases`, fitted by `ranks` and `fits`, and judged by `uniformity`, `intervals`
and `coverage`. `results` writes the tables.
"""
