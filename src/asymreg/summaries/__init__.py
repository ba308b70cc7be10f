"""Tidy tables from fits."""
