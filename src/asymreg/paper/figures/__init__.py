"""The layouts of the paper's figures."""
