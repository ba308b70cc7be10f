"""The statistical model in NumPy: curves, families, designs and priors. Nothing here samples."""
