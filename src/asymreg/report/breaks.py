"""What the report says of phases, of sessions, and of steps that the model was not told of."""

from collections.abc import Iterator

import pandas as pd

from asymreg import text
from asymreg.report.findings import Findings, Paragraph, differs, in_each, span, ways
from asymreg.summaries import words


def step(found: Findings) -> list[Paragraph]:
    """In place of the verdicts, if one step is most of the change."""
    rows = found.tables["steps"].query("is_most")
    rows = rows[rows["within"] == found.phase] if found.phase else rows
    if rows.empty or found.settings.as_published or (found.verdicts == "no_change").all():
        return []
    finding, remedy = _said(found, rows.iloc[0])
    return [(finding, f"That is most of its change, so it is not called learning. {remedy}")]


def lesser_steps(found: Findings) -> Iterator[Paragraph]:
    for _, row in found.tables["steps"].iterrows():
        if not row["is_most"] or found.settings.as_published or not found.settles:
            finding, remedy = _said(found, row)
            yield finding, f"The curve cannot follow that. {remedy}"


def _said(found: Findings, row: pd.Series) -> Paragraph:
    data, time = found.config.data, row["time"]
    if data.session:
        time += found.tables["breaks"].set_index("name")["opens"][row["within"]]
    place = found.time(time) + ", counted through the whole study" * bool(data.block or data.session)
    place += f" of {words.level_of(data.phase, row['within'])}" if data.phase else ""
    size = f"{'up' if row['size'] > 0 else 'down'} by about {text.number(abs(row['size']), 2)}"
    remedy = (
        "If a new session began there, give the column that marks it to session (--session); if the task changed, to "
        "phase (--phase)."
    )
    return f"{found.opening()} steps {size} at {place}.", remedy


def jump(found: Findings) -> str:
    """Of one phase."""
    if (jumps := found.estimates("jump")).empty:
        return ""
    if not differs(jumps).any():
        return "It began with no clear jump from the end of the phase before."
    return f"It began with a jump of {in_each(found, jumps)} from the end of the phase before."


def within_sessions(found: Findings, verdict: str, names: list[str]) -> str:
    moved, half = (rows[rows.index.isin(names)] for rows in map(found.estimates, ("within_sessions", "half_life")))
    took = f", with a half-life of {span(half)} {words.time_unit(found.config)}" if verdict == "reached" else ""
    return f"Over all the sessions, that comes to {in_each(found, moved)}{took}."


def sessions(found: Findings) -> Iterator[Paragraph]:
    if (steps := found.estimates("between_sessions")).empty:
        return
    breaks, warm_up = len(found.tables["breaks"]) - 1, found.estimates("warm_up")
    detail = f"At the break it moved by {in_each(found, steps)}."
    if breaks > 1:
        total = in_each(found, found.estimates("between_sessions_total"))
        detail = f"Over the {breaks} breaks it moved by {total}. A table below gives each."
    if differs(warm_up).any():
        detail += f" Later sessions also opened with a warm-up of {in_each(found, warm_up)}, which faded."
    yield f"Between sessions, {found.subject} {ways(found, steps)}.", detail
