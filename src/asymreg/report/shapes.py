"""What the report says of the curves that have more to tell than a start, a half-life and an asymptote."""

from collections.abc import Iterator

from asymreg.report.findings import Findings, Paragraph, in_each
from asymreg.summaries import words

WITHIN = 0.98
"""A turn is within the data if its interval ends before this share of them."""


def shapes(found: Findings) -> list[Paragraph]:
    return [*_two_rates(found), *_turn(found)]


def _two_rates(found: Findings) -> Iterator[Paragraph]:
    if found.of_model("two_rate", "last").empty:
        return
    fast, slow, share = (
        found.of_model("two_rate", name) for name in ("half_life_fast", "half_life_slow", "fast_share")
    )
    if len(fast):
        yield (
            f"The change has a fast and a slow part{found.where(list(fast.index))}.",
            f"The fast half-life is {in_each(found, fast)}, and the slow one {in_each(found, slow)}, in "
            f"{words.time_unit(found.config)}. The fast part's share of the change is {in_each(found, share)}. One "
            "process with a long tail can look the same.",
        )
    if rest := list(found.of_model("two_rate", "half_life").index.difference(fast.index, sort=False)):
        yield f"Two rates cannot be told apart{found.where(rest)}.", "Their half-lives and shares are withheld."


def _turn(found: Findings) -> Iterator[Paragraph]:
    time, best = (found.of_model("fatigue", name) for name in ("best_time", "best"))
    ends = found.tables["conditions"].set_index("condition")["last_time"].reindex(time.index)
    turns = (time["hdi_high"] < WITHIN * ends) & time.index.isin(found.judged("non_monotonic"))
    origin = found.config.data.time_origin or 0
    time = time.assign(**{name: time[name] + origin for name in ("median", "hdi_low", "hdi_high")})
    if turns.any():
        yield (
            f"{found.opening()} was at its best and then declined{found.where(list(time.index[turns]))}.",
            f"The fatigue curve turns at {found.config.data.time or 'trial'} {in_each(found, time[turns])}, at a level "
            f"of {in_each(found, best[turns])}.",
        )
    if not turns.all():
        yield (
            f"The data show no sure decline{found.where(list(time.index[~turns]))}.",
            "The fatigue curve always has one, so its best time and level mean little here.",
        )
