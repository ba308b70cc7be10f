"""Outcomes for rows that the model was not fitted to: later trials, new participants, or the same trials again."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator

from asymreg.model import likelihood
from asymreg.model.draws import Draws, count, with_new_effects
from asymreg.model.fluctuation import SLOW, Process, stretch_of
from asymreg.model.model import Model
from asymreg.model.series import as_modelled

AT_ONCE = 2_000_000
"""Values, over rows and draws."""


def outcomes(model: Model, draws: Draws, rows: pd.DataFrame, rng: Generator) -> Iterator[np.ndarray]:
    """As [row, draw], a few draws at a time. `rows` are laid out like the model's, and have only its conditions.

    Whoever the model knows keeps their effects, and their fluctuation carries on. Others are drawn from the population.
    """
    other = _of_rows(model, rows.reset_index(drop=True))
    order, step = np.argsort(other.rows.index), max(AT_ONCE // max(len(rows), len(model.rows) // 8), 1)
    for first in range(0, count(draws), step):
        own = {name: values[first : first + step] for name, values in draws.items()}
        every = with_new_effects(other, own, None, rng)
        for name in (name for name in own if name.endswith("_effect") and name != SLOW):
            every[name][:, : own[name].shape[1]] = own[name]
        slow = _fluctuation(model, own, other, rng) if model.fluctuates else None
        yield likelihood.simulate(other, every, rng, slow)[order]


def _of_rows(model: Model, rows: pd.DataFrame) -> Model:
    """Levels that are new to a grouping follow those that it has."""
    groupings, columns = {}, {"condition": pd.Categorical(rows["condition"].astype(str), model.conditions.index)}
    for name, grouping in model.spec.groupings.items():
        labels = rows[grouping.column].astype(str)
        groupings[name] = replace(grouping, levels=tuple(dict.fromkeys([*grouping.levels, *labels.unique()])))
        columns[grouping.column] = pd.Categorical(labels, groupings[name].levels)
    if model.spec.sessions:
        columns["session"] = pd.Categorical(rows["session"].astype(str), list(model.spec.sessions))
    rows = rows.assign(**columns, y=0.0)
    return Model.of(
        replace(model.spec, groupings=groupings, stretches=None), model.settings, rows.loc[as_modelled(rows).index]
    )


def _fluctuation(model: Model, draws: Draws, other: Model, rng: Generator) -> np.ndarray:
    """At the other model's rows, as [row, draw], given the model's own."""
    process, stretch, person = (
        Process.of(model, draws),
        stretch_of(model, other.rows),
        other.columns["participant codes"],
    )
    slow, is_new = np.empty((len(person), count(draws))), np.ones(len(person), bool)
    for (first, first_person), known in _so_far(model, draws, rng):
        length, people, _ = known.shape
        rows = np.arange(*np.searchsorted(person, [first_person, first_person + people]))
        place, who = stretch[rows] - first, person[rows] - first_person
        slow[rows], is_new[rows] = known[place.clip(0, length - 1), who], False
        for distance, edge in ((place - (length - 1), known[-1]), (-place, known[0])):
            beyond, which = np.unique(distance[distance > 0], return_inverse=True)
            slow[rows[distance > 0]] = process.draw(beyond, people, rng, edge)[which, who[distance > 0]]
    (stretches, which), (new, who) = (np.unique(each[is_new], return_inverse=True) for each in (stretch, person))
    slow[is_new] = process.draw(stretches, len(new), rng)[which, who]
    return slow


def _so_far(model: Model, draws: Draws, rng: Generator) -> Iterator[tuple[tuple[int, int], np.ndarray]]:
    """For a few participants at a time: the first stretch and participant, and the fluctuation over their own rows."""
    if not model.spec.stretches:
        yield from ((cells.origin, own.draw(rng)) for _, cells, own in likelihood.fluctuations(model, draws))
    elif SLOW in draws:
        yield (model.spec.stretches[0], 0), draws[SLOW].T
