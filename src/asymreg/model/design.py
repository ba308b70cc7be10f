"""Design matrices that treat all levels alike, so that the order of levels changes no prior."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import PlainSerializer, PlainValidator

from asymreg.model.formula import Product
from asymreg.trials import COVARIATE, FACTOR

Matrix = Annotated[np.ndarray, PlainValidator(lambda rows: np.array(rows, float)), PlainSerializer(np.ndarray.tolist)]


@dataclass(frozen=True)
class Design:
    """Columns that are each a function of the condition, times a product of standardised covariates."""

    by_condition: Matrix
    """[condition, column]"""
    covariates: tuple[tuple[str, ...], ...]
    labels: tuple[str, ...]
    by_part: Matrix | None = None
    """[part, column]: a further factor, if columns apply only in some sessions, or only after another phase."""

    @property
    def is_slope(self) -> np.ndarray:
        return np.array([bool(names) for names in self.covariates], bool)

    @property
    def is_by_cell(self) -> bool:
        """Whether each coefficient that is no slope is the value in some cell, and not a weight on a basis."""
        return bool(np.isin(self.by_condition[:, ~self.is_slope], (0, 1)).all())

    @property
    def constant(self) -> np.ndarray:
        """The coefficients that give every series the value 1."""
        if self.is_by_cell:
            return 1.0 * ~self.is_slope
        return np.linalg.lstsq(self.by_condition * ~self.is_slope, self.by_condition.any(1) * 1.0)[0] * ~self.is_slope

    def matrix(self, series: pd.DataFrame) -> np.ndarray:
        """[series, column], for a table with `condition` codes and standardised covariates."""
        columns = self.by_condition[series["condition"].to_numpy()]
        for place, names in enumerate(self.covariates):
            for name in names:
                columns[:, place] *= series[COVARIATE + name].to_numpy()
        return columns if self.by_part is None else columns * self.by_part[series["part"].to_numpy(int)]

    def confined(self, parts: Mapping[str, np.ndarray], conditions: np.ndarray, series: pd.DataFrame) -> Design:
        """A copy of the columns for each set of parts, in just these conditions. Unused ones are left out."""
        whole = Design(
            np.tile(self.by_condition * conditions[:, None], len(parts)),
            self.covariates * len(parts),
            tuple(" × ".join(filter(None, (label, name))) for name in parts for label in self.labels),
            np.repeat(np.transpose(list(parts.values())), len(self.labels), axis=1) * 1.0,
        )
        assert whole.by_part is not None
        (used,) = np.nonzero(whole.matrix(series).any(0))
        covariates, labels = tuple(whole.covariates[at] for at in used), tuple(whole.labels[at] for at in used)
        return Design(whole.by_condition[:, used], covariates, labels, whole.by_part[:, used])


def population_design(terms: Sequence[Product], conditions: pd.DataFrame) -> Design:
    """One column for each cell where the terms allow every cell its own value, and otherwise an orthogonal basis."""
    blocks = {}
    for covariates, products in _by_covariates(terms, conditions).items():
        columns, labels = _cells(conditions, frozenset().union(*products))
        span = np.hstack([_cells(conditions, product)[0] for product in products])
        if (rank := np.linalg.matrix_rank(span)) < len(labels):
            columns = columns @ _basis(columns.T @ span > 0) * np.sqrt(len(labels) / rank)
            labels = [f"basis {place + 1}" for place in range(rank)]
        blocks[covariates] = columns, labels
    return _joined(blocks, len(conditions))


def effects_design(
    terms: Sequence[Product], conditions: pd.DataFrame, series: pd.DataFrame, grouping: str, departures: bool = False
) -> Design:
    """For what varies within a grouping's levels: one for each cell, or an intercept and centred differences.

    As `departures` from a shared effect, the cells of crossed two-level factors give way to their contrasts, which
    unlike the cells have no part in common with it.
    """
    levels = series[grouping].to_numpy()
    values = pd.concat(
        [conditions.iloc[series["condition"]].reset_index(drop=True), series.filter(like=COVARIATE)], axis=1
    )
    spread = values.groupby(levels).nunique().max()
    within = {str(name).partition(":")[2] for name in spread.index[spread > 1]}
    terms = [term & within for term in terms] if levels.max() > 0 else []
    blocks = {}
    for covariates, products in _by_covariates(terms, conditions).items():
        whole = frozenset().union(*products)
        cells, products = _cells(conditions, whole), [frozenset(), *products]
        levels = [conditions[column].nunique() for column in _columns(conditions, whole)]
        is_factorial = len(cells[1]) == 2 ** len(whole) and set(levels) == {2}
        if whole in products and not (departures and is_factorial and not covariates):
            blocks[covariates] = cells
        else:
            if whole in products:
                choices = (itertools.combinations(sorted(whole), size + 1) for size in range(len(whole)))
                products = list(map(frozenset, itertools.chain(*choices)))
            parts = [_differences(conditions, product) for product in dict.fromkeys(products)]
            blocks[covariates] = np.hstack([part[0] for part in parts]), [name for part in parts for name in part[1]]
    return _joined(blocks, len(conditions))


def _by_covariates(terms: Sequence[Product], conditions: pd.DataFrame) -> dict[tuple[str, ...], list[Product]]:
    groups: dict[tuple[str, ...], list[Product]] = {}
    for term in terms:
        factors = frozenset(name for name in term if FACTOR + name in conditions)
        groups.setdefault(tuple(sorted(term - factors)), []).append(factors)
    return groups


def _columns(conditions: pd.DataFrame, factors: Product) -> list[str]:
    return [column for column in conditions if str(column).removeprefix(FACTOR) in factors]


def _cells(conditions: pd.DataFrame, factors: Product) -> tuple[np.ndarray, list[str]]:
    """Indicators of the combinations of these factors' levels that occur."""
    cells = [tuple(row) for row in conditions[_columns(conditions, factors)].to_numpy()]
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    return np.eye(len(places))[[places[cell] for cell in cells]], [":".join(cell) or "all" for cell in places]


def _differences(conditions: pd.DataFrame, factors: Product) -> tuple[np.ndarray, list[str]]:
    """Products of centred indicators. Of a factor's two levels, one is enough."""
    choices = []
    for column in _columns(conditions, factors):
        indicators, levels = _cells(conditions, frozenset([column.removeprefix(FACTOR)]))
        centred = list(zip((indicators - 1 / len(levels)).T, levels, strict=True))
        choices.append(centred[1:] if len(levels) == 2 else centred)
    combinations = list(itertools.product(*choices))
    columns = [
        np.prod([np.ones(len(conditions)), *(values for values, _ in picked)], axis=0) for picked in combinations
    ]
    return np.array(columns).T, [":".join(level for _, level in picked) or "all" for picked in combinations]


def _basis(span: np.ndarray) -> np.ndarray:
    """Gram-Schmidt, which unlike an SVD gives one answer on every machine, so stored coefficients keep their sense."""
    basis = np.empty((len(span), 0))
    for column in span.T.astype(float):
        left = column - basis @ (basis.T @ column)
        if (size := np.linalg.norm(left)) > 1e-6:
            basis = np.c_[basis, left / size]
    return basis


def _joined(blocks: dict[tuple[str, ...], tuple[np.ndarray, list[str]]], conditions: int) -> Design:
    named = [(names, " × ".join((label, *names))) for names, (_, labels) in blocks.items() for label in labels]
    columns = np.hstack([np.empty((conditions, 0)), *(columns for columns, _ in blocks.values())])
    return Design(columns, tuple(names for names, _ in named), tuple(label for _, label in named))
