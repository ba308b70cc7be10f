"""Bayesian multilevel asymptotic regression."""

__version__ = "0.1.0"
