"""Data flow one way through the library."""

import ast

import pytest

from asymreg.paths import bundled

SOURCE = bundled("src", "asymreg")
FLOW = [
    *("toolchain", "reading", "workflow", "model", "inference", "comparison", "summaries", "least_squares"),
    *("studies", "planning", "figures", "report", "paper", "stages", "cli"),
]


def imports(part):
    """The libraries, and the parts of ours, that a part imports anywhere in its files."""
    for file in (SOURCE / part).rglob("*.py") if (SOURCE / part).is_dir() else [SOURCE / part]:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    name = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                    yield name.removeprefix("asymreg.").partition(".")[0]


def test_only_the_command_line_imports_snakemake():
    parts = [path.name for path in SOURCE.iterdir() if path.name != "__pycache__"]
    assert [part for part in parts if any(name.startswith("snakemake") for name in imports(part))] == ["cli"]


def test_every_part_has_a_place():
    assert {file.parent.name for file in SOURCE.glob("*/__init__.py")} == {"config", *FLOW}


@pytest.mark.parametrize("part", FLOW[:-1])
def test_no_part_imports_a_later_one(part):
    assert not set(imports(part)) & set(FLOW[FLOW.index(part) + 1 :])


@pytest.mark.parametrize("part", [*FLOW[: FLOW.index("figures")], "config"])
def test_fitting_imports_no_figures(part):
    assert not set(imports(part)) & {"matplotlib", "figures", "report", "paper"}
