"""Typed configs, and reading and writing them."""
