"""Curve form by least squares, one series at a time, after Heathcote and Brown."""
