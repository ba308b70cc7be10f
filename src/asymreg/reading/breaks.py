"""Phases and sessions. Until here, either has been read as a block, with its labels in the column `run`."""

import pandas as pd

from asymreg import limits
from asymreg.config.data import Data
from asymreg.errors import DataError
from asymreg.reading.names import listed
from asymreg.reading.typed import conditions_of
from asymreg.trials import FACTOR, named


def with_breaks(table: pd.DataFrame, data: Data, notes: list[str]) -> pd.DataFrame:
    """A phase becomes the first factor. Through sessions, time runs on."""
    if not (data.phase or data.session):
        return table
    labels, kind = table.pop("run"), "phase" if data.phase else "session"
    runs = table[["participant", "block"]].assign(label=labels).dropna().drop_duplicates(["participant", "block"])
    if runs.empty:
        raise DataError(f"No trial has a {kind} in '{data.run}'. Check that it names the right column.")
    remedy = "If its levels are mixed from trial to trial, give it to by; if they are many blocks, to block."
    limits.within(int(table["block"].max()), limits.MOST_BREAKS, f"{kind}s in a row", remedy, f"Column '{data.run}'")
    runs = runs.sort_values(["participant", "block"])
    turn = runs.groupby(["participant", "label"], observed=True).cumcount()
    if data.session and turn.any():
        who, label = runs.loc[turn.idxmax(), ["participant", "label"]]
        raise DataError(
            f"Participant {who} returns to session '{label}' of '{data.run}' after another. Put the rows in order, or "
            "give the column to phase."
        )
    names = runs["label"].astype(str).where(turn == 0, runs["label"].astype(str) + " (" + (turn + 1).astype(str) + ")")
    if turn.any():
        notes.append(f"A phase that comes again is numbered, as in {listed(names[turn > 0].unique()[:1])}.")
    place = runs.groupby("participant", observed=True)["block"].rank()
    order = list(place.groupby(names).mean().sort_values(kind="stable").index)
    keys = pd.MultiIndex.from_frame(table[["participant", "block"]])
    own = names.set_axis(pd.MultiIndex.from_frame(runs[["participant", "block"]])).reindex(keys).to_numpy()
    labels = pd.Series(pd.Categorical(own, pd.Index(order, dtype="str")), table.index).where(labels.notna())
    return _of_phases(table, labels, data.phase) if data.phase else _of_sessions(table, labels)


def _of_phases(table: pd.DataFrame, phases: pd.Series, column: str) -> pd.DataFrame:
    table.insert(1, FACTOR + column, phases)
    return table.assign(condition=conditions_of(table[[FACTOR + name for name in named(table, FACTOR)]]))


def _of_sessions(table: pd.DataFrame, sessions: pd.Series) -> pd.DataFrame:
    time = table["time"] + table["elapsed"]
    opened = time.groupby([table["participant"], table["block"]], observed=True, dropna=False).transform("min")
    return table.drop(columns=["block", "elapsed"]).assign(time=time, session=sessions, opened=opened)
