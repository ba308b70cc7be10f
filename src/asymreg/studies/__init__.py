"""Seeded simulation studies that show how well the methods work."""
