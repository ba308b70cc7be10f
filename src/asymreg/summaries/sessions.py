"""What the typical participant learnt within sessions, and what changed between them, in the lead's own units."""

import numpy as np

from asymreg.definitions import names
from asymreg.inference.fit import Fit
from asymreg.model import prediction
from asymreg.model.draws import condition_table, series_values
from asymreg.summaries import ends

OVERALL = ("within_sessions", "between_sessions", "between_sessions_total", "warm_up")


def by_session(fit: Fit) -> dict[str, np.ndarray]:
    """As [condition, draw]. `within_session 2` is of that session, and `between_sessions 2` of the break before it.

    Both leave the warm-up out, so together they add up to the change from first to last. `warm_up` is how far a later
    session's first trial lies from its curve.
    """
    model, table = fit.model, condition_table(fit.model)
    opened = list(model.spec.sessions.values())
    closed = [*opened[1:], max(ends.last_time(model.rows), opened[-1])]
    moments = []
    for part, (start, end) in enumerate(zip(opened, closed, strict=True)):
        values = series_values(model, fit.draws, table.assign(part=part), effects=False)
        settled = values | {names.prefix(name) + "warm_up": np.zeros(()) for name in model.settings.followed}
        pairs = (settled, start), (settled, end), (values, start)
        moments.append(
            [prediction.in_own_units(model, prediction.point(model, own, np.array(t), start)) for own, t in pairs]
        )
    first, last, warm = np.swapaxes(moments, 0, 1)
    within, between = last - first, first[1:] - last[:-1]
    overall = within.sum(0), between.mean(0), between.sum(0), (warm - first)[1:].mean(0)
    labels = list(model.spec.sessions)
    return (
        dict(zip(OVERALL, overall, strict=True))
        | {f"within_session {label}": each for label, each in zip(labels, within, strict=True)}
        | {f"between_sessions {label}": each for label, each in zip(labels[1:], between, strict=True)}
    )
