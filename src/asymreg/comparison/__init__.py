"""Comparing models by leave-one-out cross-validation."""
