"""Fill a source in reports/ with values, and have Quarto make one file of it.

A source is a Jinja template of Quarto Markdown. Its header needs only `title: "{{ title }}"`; reports/format.yml
has the rest. Every `{{ value }}` is escaped, so it belongs in prose, not in backticks or mathematics. A figure is
`![Caption](figures/{{ name }}.png)`. Comments are `{## ... ##}`, which leaves `{#fig-name}` to Quarto.
"""

import html
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import jinja2

from asymreg.errors import ToolError
from asymreg.paths import bundled, replacing
from asymreg.text import FILTERS, escape
from asymreg.toolchain.tools import quarto, tool_environment

SECONDS_ALLOWED = 600
_FIGURE = re.compile(r"\]\(figures/([^)\s]+)\)")


def fill(source: str, values: dict[str, Any]) -> str:
    """The Markdown of reports/`source`.qmd."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("reports")),
        undefined=jinja2.StrictUndefined,
        finalize=escape,
        comment_start_string="{##",
        comment_end_string="##}",
        keep_trailing_newline=True,
    )
    environment.filters.update(FILTERS)
    return environment.get_template(f"{source}.qmd").render(values)


def render(source: str, values: dict[str, Any], target: Path, figures: Path | None = None) -> None:
    """Write `target`: a PDF if it ends in .pdf, and otherwise HTML that needs no other file and no network."""
    markdown = fill(source, values)
    to, made = ("typst", "report.pdf") if target.suffix == ".pdf" else ("html", "report.html")
    with tempfile.TemporaryDirectory(prefix="asymreg-report-") as name:  # Renders that share a folder collide.
        folder = Path(name)
        (folder / "report.qmd").write_text(markdown, encoding="utf-8")
        shutil.copyfile(bundled("reports", "format.yml"), folder / "_quarto.yml")
        shutil.copyfile(bundled("reports", "style.css"), folder / "style.css")
        for figure in map(html.unescape, _FIGURE.findall(markdown)):
            if figures is None or not (figures / figure).is_file():
                raise ToolError(f"The report needs the figure {figure}, which is missing. Draw the figures again.")
            (folder / "figures" / figure).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(figures / figure, folder / "figures" / figure)
        _run_quarto(folder, to, target.name)
        with replacing(target) as scratch:
            shutil.copyfile(folder / made, scratch)


def _run_quarto(folder: Path, to: str, name: str) -> None:
    command = [str(quarto()), "render", "report.qmd", "--to", to, "--no-execute"]
    # Quarto's own folders are private too, so that it runs with a read-only home.
    private = dict.fromkeys(("XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"), str(folder / ".state"))
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env={**tool_environment(), **private, "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=SECONDS_ALLOWED,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ToolError(f"Quarto could not make {name}: {error}. Run `asymreg setup`, then try again.") from error
    if done.returncode:
        said = re.split("(?i)stack trace", done.stderr)[0].strip()[-1000:]
        raise ToolError(f"Quarto could not make {name}. The tables and figures are unharmed. It said:\n{said}")
