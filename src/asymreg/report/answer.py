"""The answer in plain words: did behaviour settle, and do the conditions differ once it has?"""

from collections.abc import Iterator

import pandas as pd

from asymreg import text
from asymreg.report import breaks, shapes
from asymreg.report.findings import MOST_NAMED, Findings, Paragraph, differs, estimate, in_each, span, to_place, ways
from asymreg.report.precision import beside
from asymreg.summaries import words
from asymreg.summaries.intervals import WIDE
from asymreg.summaries.words import CHANGE

PHRASES = {
    "reached": "{subject} changed and then settled.",
    "not_reached": "{subject} was still changing when the data ended.",
    "no_change": "{average} stayed about the same.",
    "non_monotonic": "{subject} both rose and fell, so no asymptote describes it.",
    "unclear": "the data cannot tell whether {subject} settled.",
}
CHANGED = {
    "not_reached": "and was still changing when the data ended",
    "unclear": "but the data cannot tell whether it settled",
}
NEAR_BOUND = 0.03
"""A probability this near its floor or ceiling has all but stopped."""
COMPARED = {"asymptote": "in their asymptotes", "last": "at the end of the data", "end": "at the end of the data"}


def answer(found: Findings) -> list[Paragraph]:
    if not found.about["counts"]:
        advice = found.tables["diagnostics"].set_index("model")["note"][found.config.lead]
        return [("There is no answer, because the model could not be fitted reliably.", advice)]
    if found.settings.prior_only:
        return [("These results come from the priors alone.", "They show what the model expects before it sees data.")]
    if not found.settles:
        curve = found.settings.curve
        what = "behaviour" if found.of_location else found.subject
        advice = f"The {curve} curve cannot show whether {what} settled. Add the asymptotic curve to find out."
        unjudged = "No curve that levels off was fitted.", advice
        rest = [*_slope(found), *breaks.sessions(found), *_attrition(found), *_difference(found)]
        return [unjudged, *rest, *_others(found)]
    if "phase" in found.tables["conditions"]:
        phases = [_of_a_phase(found.of_phase(phase)) for phase in found.tables["breaks"]["name"]]
        return [*phases, *shapes.shapes(found), *_attrition(found), *_others(found)]
    opening = breaks.step(found) or list(_settling(found))
    opening += [*breaks.sessions(found), *shapes.shapes(found)]
    return [*opening, *_attrition(found), *_difference(found), *_practice(found), *_others(found)]


def _of_a_phase(found: Findings) -> Paragraph:
    name, details = words.level_of(str(found.config.data.phase), str(found.phase)), [breaks.jump(found)]
    said = breaks.step(found) or [(finding, "") for finding, _ in _settling(found)]
    if (found.verdicts == "no_change").all():
        said = [(f"{found.opening()} was flat.", "")]
    if len(last := found.estimates("last")):
        details.append(f"It ended at {in_each(found, last)}.")
    half = found.estimates("half_life")
    if len(half := half[half.index.isin(found.judged("reached"))]):
        details.append(f"Its half-life was {in_each(found, half)}, in {words.time_unit(found.config)}.")
    if len(pairs := found.contrasts("last")):
        clear = pairs[differs(pairs)]
        gap = f"At its end, {found.subject} {_gap(found, _largest(clear))}" if len(clear) else ""
        details.append(gap or "The conditions do not clearly differ at its end.")
    findings, remedies = zip(*said, strict=True)
    return f"{name}: {' '.join(findings)}", " ".join(filter(None, [*remedies, *details]))


def _settling(found: Findings) -> Iterator[Paragraph]:
    for verdict, phrase in PHRASES.items():
        for names in _by_direction(found, verdict):
            where = found.where(names).replace(" in", "In", 1)
            where = f"Within sessions{found.where(names)}" if found.settings.course == "sessions" else where
            average = f"the average {found.outcome}" if found.of_location else found.subject
            finding = _clear_change(found, verdict, names) or phrase
            starts_with_subject = finding.startswith("{subject}")
            finding = finding.format(subject=found.subject, average=average)
            if not (where or (found.of_location and starts_with_subject)):
                finding = finding[0].upper() + finding[1:]
            yield f"{where}, {finding}" if where else finding, _detail(found, verdict, names)


def _direction(found: Findings) -> pd.Series:
    """By condition, "fell" or "rose" where the fitted curve surely moves, and otherwise nothing."""
    table = found.tables["verdicts"].set_index("condition")
    return table["change_in_sds"].gt(0).map({True: "rose", False: "fell"}).where(table["p_change"] >= CHANGE, "")


def _by_direction(found: Findings, verdict: str) -> list[list[str]]:
    """The conditions with this verdict. Where settling is in doubt, those that surely changed come first."""
    names, moves = found.judged(verdict), _direction(found)
    if verdict not in CHANGED:
        return [names] * bool(names)
    return [own for way in ("fell", "rose", "") if (own := [name for name in names if moves[name] == way])]


def _clear_change(found: Findings, verdict: str, names: list[str]) -> str:
    way = _direction(found)[names[0]]
    return f"{{subject}} {way}, {CHANGED[verdict]}." if way and verdict in CHANGED else ""


def _long_tail(found: Findings, names: list[str]) -> str:
    """How far the asymptote could lie under the rival."""
    table = found.tables["estimates"].dropna(subset="median")
    rows = table[(table["model"] == found.config.rival) & (table["quantity"] == "asymptote")].set_index("condition")
    if not len(rows := rows[rows.index.isin(names)]) or len(rows) > MOST_NAMED:
        return ""
    return f" If the change has a long tail, the asymptote is {in_each(found, rows)}."


def _slope(found: Findings) -> Iterator[Paragraph]:
    if len(slopes := found.estimates("slope")):
        per = f"unit of {found.config.data.time}" if found.config.data.time else "trial"
        sizes = in_each(found, slopes)
        scale = f", {found.scale}," * bool(found.scale)
        yield f"{found.opening()} {ways(found, slopes)}.", f"For each {per}{scale} the line moves by {sizes}."


def _attrition(found: Findings) -> Iterator[Paragraph]:
    about = found.about
    if "attrition" not in about:
        return
    left = f"The others typically stop at {found.time(about['left_at'])}, and add nothing to the curve after that."
    if about["leavers_differed"]:
        levels = about["leavers_level"], about["stayers_level"]
        theirs, others = (beside(level, levels[0] - levels[1]) for level in levels)
        detail = (
            f"Just before, their {found.outcome} averaged {theirs}, against {others} at the same times in those who "
            "stayed. So the numbers here should not be taken to describe everyone who began."
        )
    else:
        detail = "The model takes it that they would have gone on as the rest did, which the data cannot show."
    yield about["attrition"], f"{left} {detail}"


def _detail(found: Findings, verdict: str, names: list[str]) -> str:
    if verdict == "non_monotonic":
        if found.settings.definition(found.settings.curve).turns:
            return "The fitted curve allows for that."
        return (
            "Read its course from the figure. If it improved and then declined, fit the fatigue curve; if the task "
            "changed along the way, give the column that marks the change to phase."
        )
    if found.settings.course == "sessions":
        return breaks.within_sessions(found, verdict, names)
    change, level, half, moved = (
        rows[rows.index.isin(names)]
        for rows in map(found.estimates, ("change", "asymptote", "half_life", "observed_change"))
    )
    if verdict == "reached":
        settled = f"It settled at {estimate(level.iloc[0])}. " if len(names) == 1 else ""
        took = f"{span(half)} {words.time_unit(found.config)}"
        moves = f"From its start it {_moves(change)}" if len(change) == len(names) else f"It {_moves(moved)}"
        return f"{settled}{moves}, with a half-life of {took}.{_long_tail(found, names)}"
    if verdict == "not_reached":
        last = found.estimates("last")["median"][names]
        is_probability = found.of_location and found.scale == "in log odds"
        if is_probability and not last.between(found.settings.chance + NEAR_BOUND, 1 - NEAR_BOUND).any():
            return f"It {_moves(moved)}, and has little room left: what change remains is large only in log odds."
        return f"So far it {_moves(moved)}. The asymptote is an extrapolation, which only a longer study can check."
    sizes = _sizes(found, moved)
    if verdict == "unclear":
        return f"{sizes}The verdicts below say what is in doubt."
    loses = f"{'A plain mean' if found.of_location else 'A constant value'} loses little here"
    return sizes + loses + (", though individuals may change." if found.is_group else ".")


def _sizes(found: Findings, moved: pd.DataFrame) -> str:
    return f"From first to last, the curve moves by {in_each(found, moved)}. " if len(moved) <= MOST_NAMED else ""


def _others(found: Findings) -> Iterator[Paragraph]:
    """The other changing parameters, which get no verdict."""
    for name in found.settings.changing[1:]:
        if (moved := found.estimates(f"{name}_observed_change")).empty:
            continue
        detail = _sizes(found, moved)
        if len(pairs := found.contrasts(f"{name}_last")):
            if differs(pairs).any():
                gap = _gap(found, _largest(pairs[differs(pairs)]))
                detail += f"At the end of the data it {gap}" + (" No clear difference is larger." * (len(pairs) > 1))
            else:
                detail += "The conditions do not clearly differ in it at the end of the data."
        yield f"{found.opening(name)} {ways(found, moved)}.", detail.strip()


def _moves(changes: pd.DataFrame) -> str:
    parts = {"fell": changes[changes["median"] < 0], "rose": changes[changes["median"] >= 0]}
    return " or ".join(
        f"{word} by {span(part.assign(median=part['median'].abs()))}" for word, part in parts.items() if len(part)
    )


def _difference(found: Findings) -> Iterator[Paragraph]:
    if (pairs := found.contrasts(found.level)).empty:
        if len(found.verdicts) > 1 and found.judged("non_monotonic"):
            yield "The conditions are not compared.", "That needs two whose curves move one way."
        return
    what = "in their level" if found.settings.curve == "stationary" else COMPARED[found.level]
    if not found.of_location:
        what = f"in {found.lead} {what}" if what.startswith("at") else f"{what} of {found.lead}"
    clear = pairs[differs(pairs)]
    top = _largest(clear if len(clear) else pairs)
    gap = f"{found.opening() if len(pairs) == 1 else found.subject} {_gap(found, top)}"
    if clear.empty:
        finding = f"The conditions do not clearly differ {what}."
        most = to_place(pairs[["hdi_low", "hdi_high"]].abs().max(axis=None), top)
        detail = "" if len(pairs) == 1 else f"Every {WIDE:.0%} interval includes zero. At most, "
        detail += f"{gap} That is no proof that they are equal: a difference as large as {most} is possible."
    elif len(pairs) == 1:
        finding, detail = f"The conditions differ {what}.", gap
    else:
        finding = f"The conditions differ {what}."
        if len(clear) <= 2 * (1 - WIDE) * len(pairs):
            finding = f"Few conditions differ {what}, and with so many pairs those may be chance."
        counted = f"The {WIDE:.0%} interval excludes zero for {len(clear):,} of {len(pairs):,} pairs."
        detail = f"{_odd_one_out(found, pairs, clear) or counted} At most, {gap}"
    if found.level == "last" and found.judged("not_reached", "unclear"):
        detail += (
            " Asymptotes that may not have been reached are extrapolations, so they are not what is compared here."
        )
    if left_out := found.judged("non_monotonic"):
        detail += f" This leaves out the curves that rise and fall{found.where(left_out)}."
    yield finding, detail


def _gap(found: Findings, pair: pd.Series) -> str:
    sure, high, low = text.probability(1 - pair["p_smaller"]), found.name(pair["first"]), found.name(pair["second"])
    return f"is higher in {high} than in {low} by {estimate(pair)} (probability {sure})."


def _largest(pairs: pd.DataFrame) -> pd.Series:
    """The pair that differs most, with the higher condition first."""
    top = pairs.iloc[int(pairs["median"].abs().argmax())].copy()
    if top["median"] < 0:
        top[["first", "second"]] = top["second"], top["first"]
        top[["median", "hdi_low", "hdi_high"]] = -top["median"], -top["hdi_high"], -top["hdi_low"]
        top["p_smaller"] = 1 - top["p_smaller"]
    return top


def _odd_one_out(found: Findings, pairs: pd.DataFrame, clear: pd.DataFrame) -> str:
    """A sentence, if one condition lies clearly below all the rest, or above them."""
    others = len({*pairs["first"], *pairs["second"]}) - 1
    falls = clear["median"] < 0
    ends = {
        "lower": clear["first"].where(falls, clear["second"]),
        "higher": clear["second"].where(falls, clear["first"]),
    }
    for word, names in ends.items():
        if (counts := names.value_counts()).iloc[0] == others:
            more, pairs_left = len(clear) - others, text.count(len(pairs) - others, "pair")
            rest = f", which differ in {more:,} of their {pairs_left}" if more else ", which do not clearly differ"
            return f"{found.name(str(counts.index[0]))} is {word} than each of the other {others}{rest}."
    return ""


def _practice(found: Findings) -> Iterator[Paragraph]:
    needed = found.tables["trials_needed"].dropna(subset="median").assign(quantity="half_life")
    needed = needed[needed["condition"].isin(found.judged("reached"))]
    if needed.empty or found.config.data.trial or found.config.data.session:
        return
    slowest = needed.sort_values("median").groupby("who").last()
    typical = slowest.loc["typical"]
    whose = " the typical participant's" if found.is_group else " the"
    scope = " in the slowest condition" * (len(found.verdicts) > 1)
    scope += " that settled" * (len(found.judged("reached")) < len(found.verdicts))
    took = f"{estimate(typical)} {words.time_unit(found.config)}" + " in one block" * found.settings.reset
    detail = f"It takes {took} for {text.percent(typical['share_done'])} of{whose} change to be over{scope}."
    if "most" in slowest.index:
        most = slowest["median"]["most"]
        when = f"by {found.time(most)}" if most <= found.about["last_time"] else "only after the data end"
        detail += f" Nine participants in ten get there {when}."
    if found.config.data.time or not found.of_location or found.judged("not_reached", "non_monotonic", "unclear"):
        yield f"The change was nearly over by {found.time(typical['median'])}.", detail
    else:
        yield f"About {text.count(max(round(typical['median']), 1), 'practice trial')} would have been enough.", detail
