"""The order of one participant's files. Names sort February before January, and post before pre."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np

from asymreg.config.data import Data
from asymreg.reading.dates import date_in
from asymreg.reading.names import COUNTER, SESSION, STAGE, listed, matching
from asymreg.reading.numbers import roughly
from asymreg.reading.raw import Raw

_EARLY, _LATE = (
    re.compile(rf"(?<![a-z])({words})(?![a-z])", re.IGNORECASE)
    for words in ("pre(test)?|prac(tice)?|baseline|before", "post(test)?|retention|follow-?up|after")
)

type Span = tuple | None
"""The least and the greatest value of something, in one participant's rows of one file."""


def in_order(raw: Raw, data: Data) -> Raw:
    """Each participant's files by their dates, their sessions, their trial numbers or their names, or else as given."""
    if len(raw.paths) == 1 or (data.time and not data.run):
        return raw
    piece = raw.origin.groupby(["owner", "source"], sort=False).ngroup().to_numpy()
    firsts = raw.origin.iloc[np.unique(piece, return_index=True)[1]]
    owned, names = defaultdict(list), [raw.paths[source].name for source in firsts["source"]]
    for number, owner in enumerate(firsts["owner"]):
        owned[owner].append(number)
    if not (several := {owner: own for owner, own in owned.items() if owner and len(own) > 1}):
        return raw
    keys = {} if data.row_order else _keys(raw, piece, names)
    ranks, notes = np.arange(len(names)), dict[str, str]()
    for owner, own in several.items():
        basis = next((name for name, spans in keys.items() if _tells_apart([spans[each] for each in own])), "")
        order = sorted(own, key=lambda each: keys[basis][each] or ()) if basis else own
        ranks[order] = own
        if basis not in notes:
            notes[basis] = (
                f"Time runs on from one file to the next, in the order {f'of {basis}' if basis else 'given'}: for "
                f"participant {listed([owner])}, {listed((names[each] for each in order), 4)}."
            )
    if (ranks != np.arange(len(ranks))).any():
        raw = raw.rows(raw.cells.index[ranks[piece].argsort(kind="stable")])
    return raw.noting(*notes.values())


def _keys(raw: Raw, piece: np.ndarray, names: list[str]) -> dict[str, list[Span]]:
    """For each thing that may order the files, its span in each piece."""
    started = raw.program.started
    stamps = raw.context[started].groupby(piece).first() if started in raw.context else [""] * len(names)
    dates = (date_in(name) or date_in(stamp) for name, stamp in zip(names, stamps, strict=True))
    keys: dict[str, list[Span]] = {"their dates": [date and (date, date) for date in dates]}
    for name in [name for kind in (SESSION, COUNTER, STAGE) for name in matching(kind, raw.context)]:
        ends = roughly(raw.context[name]).groupby(piece).agg(["min", "max"]).to_numpy()
        keys[f"'{name}'"] = [(low, high) if low <= high else None for low, high in ends]
    words = (bool(_LATE.search(name)) - bool(_EARLY.search(name)) for name in names)
    return keys | {"the words in their names": [(rank, rank) for rank in words]}


def _tells_apart(spans: list[Span]) -> bool:
    known = sorted(filter(None, spans))
    return len(known) == len(spans) and all(one[1] < other[0] for one, other in pairwise(known))
