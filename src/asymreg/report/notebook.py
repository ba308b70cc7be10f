"""The report's first screen, for a terminal or a notebook."""

import html
import textwrap

from asymreg.report.answer import answer
from asymreg.report.cautions import cautions
from asymreg.report.exhibits import headline_frame
from asymreg.report.findings import Findings
from asymreg.terminal import printable

WIDTH, MOST_ROWS = 100, 40
MORE = "See .estimates, .contrasts, .verdicts, .comparison, .predict(), .plot() and .report()."


def as_text(found: Findings) -> str:
    said = [f"{finding} {detail}" for finding, detail in _answer(found)]
    said += [f"Caution: {finding} {detail}" for finding, detail in cautions(found)]
    parts = [textwrap.fill(paragraph.strip(), WIDTH, break_on_hyphens=False) for paragraph in said]
    if len(table := headline_frame(found)):
        parts += [table.to_string(index=False, max_rows=MOST_ROWS), textwrap.fill(found.shown, WIDTH)]
    whole = "\n\n".join([*parts, MORE])
    return "\n".join(map(printable, whole.split("\n")))


def as_html(found: Findings) -> str:
    parts = [_box(_answer(found), "#0072b2"), _box(cautions(found), "#b34d00")]
    if len(table := headline_frame(found)):
        parts += [table.to_html(index=False, max_rows=MOST_ROWS, border=0), f"<p>{html.escape(found.shown)}</p>"]
    # These classes keep a notebook from reading a user's dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}<p>{MORE}</p></div>'


def _answer(found: Findings) -> list[tuple[str, str]]:
    return [("These data are simulated.", "")] * found.config.simulated + answer(found)


def _box(paragraphs: list[tuple[str, str]], colour: str) -> str:
    said = "".join(f"<p><b>{html.escape(finding)}</b> {html.escape(detail)}</p>" for finding, detail in paragraphs)
    return f'<div style="border-left: 4px solid {colour}; padding-left: 1em">{said}</div>' if said else ""
