"""Did behaviour settle? One word for each condition's population curve, with the evidence and a reason."""

import math
from dataclasses import asdict, replace

import pandas as pd

from asymreg.inference.fit import Fit
from asymreg.summaries.evidence import BAND, DONE, Evidence, evidence, p_reached
from asymreg.summaries.words import CHANGE

SURE = 0.9
"""The probability needed for equivalence, and for the change being over or not."""
HINT = 0.95
"""The probability of its direction at which a change is mentioned."""
LIKELY = 0.5
"""The probability that the change is over, which the long-tailed curve must give too."""
LEVEL = 0.025
"""The one-sided error rate of the smooth rival's tests."""


def verdicts(fit: Fit, long_tailed: Fit | None = None) -> pd.DataFrame:
    """A row for each condition: `verdict`, the fields of `Evidence`, and `reason`. `fit` is the lead model's.

    `rival_p_reached` is `p_reached` under the long-tailed curve. `supported` is whether the data reach far enough for
    an asymptote and a half-life to mean more than the curve's form.
    """
    names = fit.model.conditions.index
    if cause := _no_verdict(fit):
        judged = [(Evidence(), "unclear", cause)] * len(names)
    else:
        judged = [(found, *decide(found)) for found in evidence(fit)]
        for code in (code for code in fit.model.spec.flat if judged[code][1] == "no_change"):
            flat = replace(judged[code][0], p_equivalent=math.nan, share_done=math.nan, p_reached=math.nan)
            judged[code] = flat, "no_change", "The phase was fitted as flat, and a smooth curve shows no change in it."
    table = pd.DataFrame(
        {"condition": name, "verdict": verdict, **asdict(found), "reason": reason}
        for name, (found, verdict, reason) in zip(names, judged, strict=True)
    )
    table["rival_p_reached"] = p_reached(long_tailed) if long_tailed and long_tailed.counts and not cause else math.nan
    if long_tailed:
        doubted = (table["verdict"] == "reached") & ~(table["rival_p_reached"] >= LIKELY)
        table.loc[doubted, "reason"] = [_doubt(row) for _, row in table[doubted].iterrows()]
        table.loc[doubted, "verdict"] = "unclear"
    table.loc[list(fit.model.spec.flat), "rival_p_reached"] = math.nan
    is_far = (table[["p_reached", "rival_p_reached"]].min(axis=1) < LIKELY) & (table["verdict"] != "reached")
    return table.assign(supported=~is_far | fit.model.settings.as_published)


def with_a_step(table: pd.DataFrame, steps: pd.DataFrame, conditions: pd.DataFrame) -> pd.DataFrame:
    """A step that is most of the change must not pass for learning."""
    where = steps.loc[steps["is_most"], "within"]
    is_stepped = conditions["phase"].isin(where).to_numpy() if "phase" in conditions else len(where) > 0
    is_stepped = is_stepped & (table["verdict"] != "no_change").to_numpy()
    reason = "Most of the change is one step, which no gradual curve describes."
    return table.assign(
        verdict=table["verdict"].mask(is_stepped, "unclear"),
        reason=table["reason"].mask(is_stepped, reason),
        supported=table["supported"] & ~is_stepped,
    )


def _doubt(row: pd.Series) -> str:
    moves = (
        f"The curve {'rises' if row['change_in_sds'] > 0 else 'falls'} by {_sds(row['change_in_sds'])} and levels off"
    )
    if math.isnan(row["rival_p_reached"]):
        return f"{moves}, but the long-tailed curve, which would check that, did not converge."
    return (
        f"{moves}, but a long-tailed curve fits too, and under it over {1 - DONE:.0%} of the change is still to come "
        f"({_chance(1 - row['rival_p_reached'])})."
    )


def _no_verdict(fit: Fit) -> str:
    if fit.model.settings.prior_only:
        return "The model was sampled from its priors alone, so it says nothing about the data."
    if not fit.model.curve.settles:
        return f"The {fit.model.settings.curve} curve has no asymptote to judge. Add the asymptotic curve."
    return "" if fit.counts else fit.advice


def decide(found: Evidence) -> tuple[str, str]:
    """The verdict and its reason."""
    if math.isnan(found.last_time):
        return "unclear", "Time hardly varies in this condition, so there is no curve to judge."
    rises, falls = found.rise_p <= LEVEL, found.fall_p <= LEVEL
    if rises and falls:
        return "non_monotonic", (
            f"A smooth curve both rises (by {_sds(found.rise_in_sds)}) and falls (by {_sds(found.fall_in_sds)}), "
            "so no curve that moves one way fits, and its asymptote would mislead."
        )
    up = found.change_in_sds > 0
    if (rises or falls) and not (changes(found, HINT) and rises == up):
        seen = f"rises by {_sds(found.rise_in_sds)}" if rises else f"falls by {_sds(found.fall_in_sds)}"
        return "unclear", (
            f"A smooth curve {seen}, but the fitted curve does not confirm that. Compare the two in the figure."
        )
    moves = f"{'rises' if up else 'falls'} by {_sds(found.change_in_sds)}"
    if changes(found):
        return _of_a_change(found, f"The curve {moves}")
    equivalent = f"under {BAND} residual SDs between the first and last tenth of the data"
    if found.p_equivalent >= SURE and not (rises or falls):
        return "no_change", f"The average curve moves by {equivalent} ({_chance(found.p_equivalent)})."
    if changes(found, HINT):
        short = f"{_chance(found.p_change)}, where {CHANGE} is needed"
        return "unclear", f"The curve probably {moves}, but the evidence falls short ({short})."
    return "unclear", (
        f"The data show neither a change that matters nor that the curve moves by {equivalent} "
        f"({_chance(found.p_equivalent)}, where {SURE} is needed)."
    )


def changes(found: Evidence, needed: float = CHANGE) -> bool:
    """Whether the fitted curve moves by enough to matter, in a direction that is sure."""
    return abs(found.change_in_sds) >= BAND and found.p_change >= needed


def _of_a_change(found: Evidence, moves: str) -> tuple[str, str]:
    """An exponential can be sure of its own tail and wrong, so the second half of the trials must bear it out."""
    if math.isnan(found.p_reached):
        return "unclear", f"{moves}, but two points in time cannot show whether it settles."
    sign = math.copysign(1, found.change_in_sds)
    onward = sign * found.late_trend_in_sds
    still_moving = found.late_trend_p <= LEVEL and onward > 0
    least = max(BAND / 2, (1 - DONE) * abs(found.change_in_sds))
    misfit = sign * found.late_misfit_in_sds if found.late_misfit_p <= LEVEL else 0.0
    over = f"{DONE:.0%} of the change is over by the end"
    if found.late_trend_p <= LEVEL and onward <= -BAND:
        return "unclear", f"{moves}, but in the second half the data seem to turn back, by {_sds(onward)}."
    if found.p_reached >= SURE:
        if still_moving and misfit >= least:
            return "unclear", f"{moves} and levels off, but in the second half the data keep moving more than it does."
        return "reached", f"{moves}, and at least {over} ({_chance(found.p_reached)})."
    if 1 - found.p_reached >= SURE:
        if onward <= 0 or (not still_moving and misfit <= -least):
            return "unclear", f"{moves} without settling, but in the second half the data are flatter than it is."
        return "not_reached", (
            f"{moves}, but under {over} ({_chance(1 - found.p_reached)}), so its asymptote is an extrapolation."
        )
    return "unclear", f"{moves}, but the data cannot tell whether {over} ({_chance(found.p_reached)})."


def _sds(size: float) -> str:
    return f"{abs(size):.2f} residual SDs"


def _chance(probability: float) -> str:
    """Rounded down, so that a near miss never reads as the threshold."""
    if probability < 0.01:
        return "probability under 0.01"
    return (
        "probability over 0.99"
        if probability > 0.99
        else f"probability {math.floor(100 * probability + 1e-9) / 100:.2f}"
    )
