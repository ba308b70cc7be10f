"""Figures, in one shared theme. They draw results and compute no statistics."""
