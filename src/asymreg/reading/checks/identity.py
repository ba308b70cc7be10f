"""Refuse a participant's number that seems to stand for two people."""

import pandas as pd

from asymreg.config.data import Data
from asymreg.errors import DataError
from asymreg.reading.dates import date_in
from asymreg.reading.names import CONDITION, COUNTER, GROUP, STAGE, matching, quoted
from asymreg.reading.numbers import roughly
from asymreg.reading.origin import place, runs
from asymreg.reading.raw import Raw


def check_identity(codes: pd.DataFrame, raw: Raw, data: Data, notes: list[str]) -> None:
    """Nobody is in two groups. And one whose trials start afresh elsewhere, in another condition, may be two people."""
    if not raw.participant or data.numbered_within or data.row_order:
        return
    person = codes["participant"]
    by = [raw.spelling[name] for name in data.by]
    for name in dict.fromkeys([*matching(GROUP, raw.context), *by, *matching(CONDITION, raw.context)]):
        level = raw.context[name][(raw.context[name] != "") & (person >= 0)].str.lower()
        if name == raw.spelling.get(data.run or "") or STAGE.fullmatch(name) or level.empty:
            continue
        who, is_group = person[level.index], bool(GROUP.fullmatch(name))
        opens = level != level.groupby(who).shift()
        again = opens & who.duplicated()
        if not again.any() or opens.sum() > len(pd.concat([who, level], axis=1).drop_duplicates()):
            continue
        again &= _starts_afresh(raw, who, data) & (is_group or _is_elsewhere(raw, who))
        if not again.any():
            continue
        index = again.idxmax()
        fault = (
            f"Participant {quoted(raw.origin.at[index, 'owner'])} starts again at {place(raw.origin, index)}, with "
            f"another '{name}'. If participants are numbered afresh in each, give `--numbered-within {name}`."
        )
        if is_group or not (data.time or data.run):
            raise DataError(
                f"One number seems to stand for two people. {fault} If it is one person, give `--block {name}` to "
                "restart the curve, or `--row-order` for time to run on."
            )
        notes.append(f"{fault} They were taken for one person.")


def _starts_afresh(raw: Raw, who: pd.Series, data: Data) -> pd.Series:
    """Rows at which no counter carries on, and no session or date moves on, from that participant's last row.

    One whose trial numbers never recur was only sorted.
    """
    afresh, stages = pd.Series(True, who.index), matching(STAGE, raw.context)
    for name in [*matching(COUNTER, raw.context), *([raw.spelling[data.time]] if data.time else [])]:
        afresh &= ~(roughly(raw.context[name][who.index]).groupby(who).diff() > 0)
        numbers = pd.concat([who, raw.context.loc[who.index, [*stages, name]]], axis=1, ignore_index=True)
        afresh &= numbers.duplicated().groupby(who).transform("any")
    for name in stages:
        text = raw.context[name][who.index]
        afresh &= ~(roughly(text).groupby(who).diff() > 0) & (
            text.str.match("[0-9]") | text.eq(text.groupby(who).shift())
        )
    return afresh


def _is_elsewhere(raw: Raw, who: pd.Series) -> pd.Series:
    """Rows in another file with no date to order it, or after other participants' rows."""
    source = raw.origin["source"][who.index]
    is_dated = source.map({place: date_in(path.name) is not None for place, path in enumerate(raw.paths)})
    stretch = runs(source, who)
    return (stretch.groupby(who).diff() > 0) & ~is_dated & (stretch.max() <= len(who) / 3)
