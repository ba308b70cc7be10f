"""A table flows one way through reading's stages."""

import re

import pytest

from asymreg.paths import bundled

READING = bundled("src", "asymreg", "reading")
FLOW = [
    *("names", "origin", "dates", "levels", "numbers", "codes", "locate", "programs", "sheets", "part", "raw", "files"),
    *("rows", "typed", "timing", "breaks", "other_rows", "exclusions", "checks", "prepare", "drafting"),
]


def test_every_stage_has_a_place():
    assert {path.stem for path in READING.glob("[!_]*")} == set(FLOW)


@pytest.mark.parametrize("stage", FLOW)
def test_no_stage_imports_a_later_one(stage):
    files = [*READING.glob(f"{stage}.py"), *READING.glob(f"{stage}/*.py")]
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    imported = re.findall(r"asymreg\.reading(?:\.| import )(\w+)", text)
    assert set(imported) <= set(FLOW[: FLOW.index(stage) + 1])
