"""The answer in plain words: did behaviour settle, and do the conditions differ once it has?"""

import math

import pandas as pd

from asymreg.report import text
from asymreg.report.findings import Findings, estimate, span, to_place
from asymreg.summaries import words
from asymreg.summaries.intervals import WIDE

PHRASES = {
    "reached": "{outcome} changed and then settled{where}.",
    "not_reached": "{outcome} was still changing when the data ended{where}.",
    "no_change": "{outcome} hardly changed, on average{where}.",
    "non_monotonic": "{outcome} both rose and fell{where}, so no asymptote describes it.",
    "unclear": "The data cannot tell whether {outcome} settled{where}.",
}


def answer(found: Findings) -> list[tuple[str, str]]:
    """Paragraphs, each a finding and its detail."""
    if not found.about["counts"]:
        advice = found.tables["diagnostics"].set_index("model")["note"][found.config.lead]
        return [("There is no answer, because the model could not be fitted reliably.", advice)]
    if found.settings.prior_only:
        return [("These results come from the priors alone.", "They show what the model expects before it sees data.")]
    if found.estimates("half_life").empty and "r" not in set(found.tables["priors"]["parameter"]):
        curve = found.settings.curve
        advice = f"The {curve} curve cannot show whether behaviour settled. Add the asymptotic curve to find out."
        return [("No model with a rate of change was fitted.", advice), *_difference(found)]
    return [_settling(found), *_difference(found), *_practice(found)]


def _settling(found: Findings) -> tuple[str, str]:
    sentences = [
        phrase.format(outcome=found.outcome, where=found.where(names))
        for verdict, phrase in PHRASES.items()
        if (names := found.judged(verdict))
    ]
    details = []
    if reached := found.judged("reached"):
        changes, halves = (
            found.estimates(name)["median"].reindex(reached).dropna() for name in ("change", "half_life")
        )
        where = "" if len(reached) == len(found.verdicts) else "Where it settled, "
        moves = [
            f"{word} by {span(part.abs())}"
            for word, part in (("fell", changes[changes < 0]), ("rose", changes[changes > 0]))
            if len(part)
        ]
        half = f"{span(halves)} {words.time_unit(found.config)}"
        sentence = (
            f"it {' or '.join(moves)}, and half of that change took {half}." if moves else f"its half-life was {half}."
        )
        details.append(where + sentence if where else sentence[0].upper() + sentence[1:])
    if len(found.verdicts) == 1 and not reached:
        details.append(found.tables["verdicts"]["reason"].iloc[0])
    if len(found.verdicts) == 1 and found.judged("reached", "no_change"):
        details.append(f"Its asymptote is {estimate(found.estimates('asymptote').iloc[0])}.")
    return " ".join(sentences), " ".join(details)


def differs(pairs: pd.DataFrame, null: float = 0) -> pd.Series:
    return (pairs["hdi_low"] > null) | (pairs["hdi_high"] < null)


def _difference(found: Findings) -> list[tuple[str, str]]:
    quantity = "end" if found.settings.curve == "linear" else "asymptote"
    if (pairs := found.contrasts(quantity)).empty:
        return []
    what = {"linear": "at the last trial", "stationary": "in their level"}.get(
        found.settings.curve, "in their asymptotes"
    )
    clear = pairs[differs(pairs)]
    shown = clear if len(clear) else pairs
    top = shown.iloc[int(shown["median"].abs().argmax())].copy()
    if top["median"] < 0:
        top[["first", "second"]] = top["second"], top["first"]
        top[["median", "hdi_low", "hdi_high"]] = -top["median"], -top["hdi_high"], -top["hdi_low"]
        top["p_smaller"] = 1 - top["p_smaller"]
    sure = text.probability(1 - top["p_smaller"])
    gap = f"{top['first']} lies above {top['second']} by {estimate(top)}, with probability {sure}."
    if len(pairs) == 1:
        detail = f"In {found.outcome}, {gap}"
    elif len(clear):
        detail = (
            f"The {WIDE:.0%} interval excludes zero for {len(clear):,} of {len(pairs):,} pairs. In the largest, {gap}"
        )
    else:
        detail = f"Every {WIDE:.0%} interval includes zero. In the largest difference, {gap}"
    if not len(clear):
        largest = pairs[["hdi_low", "hdi_high"]].abs().max(axis=None)
        detail += (
            f" That is no proof that they are equal: a difference as large as {to_place(largest, top)} is possible."
        )
    if "r" in set(found.tables["priors"]["parameter"]):
        unsettled = set(found.judged("not_reached", "unclear")) & {*pairs["first"], *pairs["second"]}
        detail += " Where behaviour is not known to have settled, this compares extrapolations." * bool(unsettled)
    if len(clear) and len(clear) <= 2 * (1 - WIDE) * len(pairs):
        return [(f"Few conditions differ {what}, and with so many pairs those may be chance.", detail)]
    return [
        (f"The conditions differ {what}." if len(clear) else f"The conditions do not clearly differ {what}.", detail)
    ]


def _practice(found: Findings) -> list[tuple[str, str]]:
    needed = found.tables["trials_needed"].dropna(subset="median")
    needed = needed[needed["condition"].isin(found.judged("reached"))]
    if needed.empty or found.config.data.trial:
        return []
    slowest = needed.sort_values("median").groupby("who").last()
    typical, done = slowest.loc["typical"], text.percent(slowest["share_done"].iloc[0])
    scope = " in the slowest condition that settled" if len(found.verdicts) > 1 else ""
    who = "for the typical participant" if found.about["participants"] > 1 else ""
    detail = f"By then {done} of the change is over {who}{scope}: {estimate(typical)}.".replace("  ", " ").replace(
        " :", ":"
    )
    if "most" in slowest.index:
        detail += f" Nine participants in ten get there by {found.time(slowest['median']['most'])}."
    if found.config.data.time or found.judged("not_reached", "non_monotonic", "unclear"):
        return [(f"The change was nearly over by {found.time(typical['median'])}.", detail)]
    return [(f"About {text.count(math.ceil(typical['median']), 'practice trial')} would have been enough.", detail)]
