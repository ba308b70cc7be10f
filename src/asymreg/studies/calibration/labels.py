"""What the calibration study's figures and report call things."""

from asymreg.studies.calibration import cases
from asymreg.studies.calibration.generators import CHECKS
from asymreg.studies.calibration.intervals import CONTRASTS, OURS, PLAIN
from asymreg.studies.calibration.results import EVERY
from asymreg.summaries import words

CASES = {kind: case.label for kind, case in cases.CASES.items()} | {EVERY: "All together"}
KINDS = {kind: check.label for kind, check in CHECKS.items()} | CASES
METHODS = {OURS: "Fitted asymptote", PLAIN: "Plain mean"}
QUANTITIES = {name: words.QUANTITIES[name] for name in CONTRASTS} | {
    contrast: words.QUANTITIES[name] + contrast.removeprefix(name).replace("_", ": ")
    for name, contrast in CONTRASTS.items()
}
