"""Errors that a user can act on. The command line prints their text with no traceback."""

import difflib
from collections.abc import Iterable

MOST_LISTED = 12


class AsymregError(Exception):
    """A fault whose message names its cause and a remedy."""


class ConfigError(AsymregError):
    """A config, an option or a formula cannot be used."""


class DataError(AsymregError):
    """The data cannot be analysed as asked."""


class ToolError(AsymregError):
    """A download, the compiler, the sampler or Quarto failed."""


def suggest(word: str, valid: Iterable[object]) -> str:
    """A sentence that names the valid word nearest to a wrong one or, failing that, lists them."""
    names = [str(name) for name in valid]
    folded = {name.casefold(): name for name in names}
    if nearest := difflib.get_close_matches(word.casefold(), folded, n=1):
        return f"Did you mean '{folded[nearest[0]]}'?"
    more = f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    return f"Choose from: {', '.join(names[:MOST_LISTED])}{more}."


def explain(error: BaseException) -> str:
    """The message for one of our errors, or for a fault of the machine."""
    if isinstance(error, MemoryError):
        return "Memory ran out. Close other programs, or use fewer --cores."
    if isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        return f"{error.strerror or error}{place}. Check free space and permissions, then run the same command again."
    return str(error)
