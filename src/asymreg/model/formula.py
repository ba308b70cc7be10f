"""Formulas such as `task * load + age + (task | participant)`. They are parsed, and never evaluated."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from asymreg.errors import ConfigError, suggest

CONDITION, PARTICIPANT = "condition", "participant"
MOST_CHARACTERS, MOST_CROSSINGS = 500, 10
Product = frozenset[str]
"""The variables that one term multiplies. The intercept has none."""


@dataclass(frozen=True)
class Formula:
    population: tuple[Product, ...]
    participant: tuple[Product, ...] = ()

    @property
    def variables(self) -> set[str]:
        return set().union(*self.population, *self.participant)


def parse(text: str, factors: Collection[str], covariates: Collection[str]) -> Formula:
    """`condition` stands for all the factors crossed, unless a column has that name."""
    from formulae import model_description

    def refuse(why: str) -> ConfigError:
        return ConfigError(f"Cannot use the formula '{text[:MOST_CHARACTERS]}'. {why}")

    known = {name.casefold(): {name} for name in (*factors, *covariates)}
    known.setdefault(CONDITION, set(factors))

    def product(term: Any) -> Product:
        names: set[str] = set()
        for part in getattr(term, "components", ()):
            if type(part).__name__ != "Variable":
                raise refuse("A formula holds column names, not functions. Add the column to your data.")
            if (name := str(part.name).casefold()) not in known:
                raise refuse(f"'{part.name}' is not a `by` column or a covariate. {suggest(name, known)}")
            names |= known[name]
        return frozenset(names)

    if len(text) > MOST_CHARACTERS or text.count("*") > MOST_CROSSINGS or "**" in text:
        raise refuse(f"The limits are {MOST_CHARACTERS} characters and {MOST_CROSSINGS} uses of *, with no powers.")
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = model_description(text.strip().removeprefix("~"))
        common, grouped, response = parsed.common_terms, parsed.group_terms, parsed.response
    except Exception:  # formulae has no one class for its errors.
        raise refuse("Write it as in `task * load + (task | participant)`, with odd names in backticks.") from None
    if response:
        raise refuse("Give only the part after ~.")
    for term in grouped:
        if [str(part.name).casefold() for part in getattr(term.factor, "components", ())] != [PARTICIPANT]:
            raise refuse("Effects vary by `participant`, whatever that column is called. For items, set data.item.")
    return Formula((frozenset(), *map(product, common)), tuple(product(term.expr) for term in grouped))
