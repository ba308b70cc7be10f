"""What is recorded of every fit, so that none that fails goes uncounted."""

from asymreg.inference.fit import Fit


def effort(fit: Fit) -> dict[str, object]:
    return {"passed_gate": fit.passed, "attempts": fit.effort.attempts, "nodes": fit.effort.nodes, "note": fit.advice}
