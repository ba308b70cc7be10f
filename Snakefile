"""The asymreg workflow."""
