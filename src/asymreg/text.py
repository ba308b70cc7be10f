"""How values are worded. The functions in `FILTERS` are the filters of every source in reports/."""

import math
import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd

MISSING = "–"
_SPECIAL = re.compile(r"[!-/:-@\[-`{-~]")
_BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


class Markdown(str):
    """Our own markup, which goes into a report as it is. Never wrap a user's text in it without `escape`."""


def escape(value: object) -> Markdown:
    """Text that Markdown, YAML and Quarto all leave alone: one line, with punctuation as character references."""
    if isinstance(value, Markdown):
        return value
    line = _BLANK.sub(" ", "" if value is None else str(value)).strip()
    # Quarto looks for shortcodes again in a caption's decoded text, and Typst reads -- as a dash and -? as a soft
    # hyphen. An invisible word joiner breaks them all.
    line = line.replace("{", "{\u2060").replace("}", "\u2060}") if "{{" in line else line
    line = re.sub(r"-(?=[-?])", "-\u2060", line)
    return Markdown(_SPECIAL.sub(lambda found: f"&#{ord(found[0])};", line))


def unbroken(value: object) -> Markdown:
    """Text that stays on one line."""
    return Markdown(escape(value).replace(" ", "&#160;"))


def number(value: Any, digits: int = 3) -> str:
    """At least `digits` significant figures, and an exponent only at the extremes. Integers are exact."""
    if pd.isna(value):
        return MISSING
    if isinstance(value, numbers.Integral) or value == 0:
        text = f"{int(value):,}"
    elif math.isinf(value):
        text = "∞" if value > 0 else "-∞"
    elif 1e-4 <= abs(value) < 1e9:
        size = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
        text = f"{value:,.{max(digits - 1 - size, 0)}f}"
    else:
        text = f"{value:.{digits - 1}e}"
    return text.replace("-", "−")


def fixed(value: Any, places: int = 2) -> str:
    return MISSING if pd.isna(value) else f"{value:z,.{places}f}".replace("-", "−")


def probability(value: Any, places: int = 2) -> str:
    """Never rounded to a certainty: .97, < .01 or > .99."""
    if pd.isna(value):
        return MISSING
    step = 10.0**-places
    sign = "< " if value < step else "> " if value > 1 - step else ""
    return sign + f"{min(max(value, step), 1 - step):.{places}f}".removeprefix("0")


def percent(share: Any, places: int = 0) -> str:
    return MISSING if pd.isna(share) else f"{fixed(100 * share, places)}%"


def interval(low: Any, high: Any, digits: int = 3) -> str:
    return MISSING if pd.isna(low) and pd.isna(high) else f"[{number(low, digits)}, {number(high, digits)}]"


def count(amount: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 trial" or "4,079 trials"."""
    return f"{int(amount):,} {noun if amount == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], last: str = "and") -> str:
    """Such as "a, b and c"."""
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def table(frame: pd.DataFrame, formats: Mapping[str, str | Callable] | None = None, most: int = 200) -> Markdown:
    """A table of the first `most` rows. `formats` gives a column a filter, or its name, in place of `number`."""

    def cell(value: Any, name: str) -> str:
        if chosen := (formats or {}).get(name):
            return escape((FILTERS[chosen] if isinstance(chosen, str) else chosen)(value))
        if pd.api.types.is_bool(value):
            return "yes" if value else "no"
        return escape(number(value) if isinstance(value, numbers.Real) or pd.isna(value) else value)

    columns = [[escape(name), *(cell(value, str(name)) for value in cells)] for name, cells in frame.head(most).items()]
    # Pandoc shares out the page's width in proportion to the dashes.
    rules = [
        "-" * _width(column) + (":" if pd.api.types.is_any_real_numeric_dtype(kind) else "-")
        for column, kind in zip(columns, frame.dtypes, strict=True)
    ]
    header, *rows = zip(*columns, strict=True)
    lines = ["| " + " | ".join(row) + " |" for row in (header, rules, *rows)]
    if len(frame) > most:
        lines.append(f"| … and {len(frame) - most:,} more |")
    return Markdown("\n".join(lines))


def _width(column: list[str]) -> int:
    """Room for the longest cell, within reason, and for the heading's longest word."""
    heading, *cells = (re.sub(r"&#\d+;", ".", text) for text in column)
    return min(max(map(len, [*heading.split(), *cells, ""])), 36) + 3


FILTERS: dict[str, Callable] = {
    function.__name__: function for function in (number, fixed, probability, percent, interval, count, listed, table)
}
