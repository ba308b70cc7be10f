"""From a model to its posterior: pseudo-trials, a pilot estimate, Stan, and the convergence gate."""
