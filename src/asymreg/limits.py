"""The most that one analysis takes. Each limit is well above real use, and input past it is refused at once."""

from asymreg.errors import DataError

MOST_FILES = 20_000
MOST_FILE_BYTES = 1_000_000_000
MOST_UNPACKED_BYTES = 500_000_000
"""For workbooks, once unpacked, and JSON, which are held in memory whole."""
MOST_ROWS = 10_000_000
MOST_COLUMNS = 10_000
MOST_PARTICIPANTS = 20_000
MOST_CONDITIONS = 100
MOST_BREAKS = 20
MOST_ITEMS = 20_000
MOST_EFFECTS = 75
"""Effects per participant, over all of a curve's parameters."""
MOST_GROUP_EFFECTS, MOST_GROUP_EFFECTS_MET = 3_000, 200
"""Of the further groupings that formulas name: in all, and in the series of any one participant."""
MOST_SIMULATED = 250_000_000


def within(count: int, most: int, what: str, remedy: str, where: str = "The data") -> None:
    """Refuse `count` of `what` if that is more than `most`."""
    if count > most:
        raise DataError(f"{where}: {count:,} {what} are more than the limit of {most:,}. {remedy}")


def evenly(count: int, most: int) -> list[int]:
    """The places of all `count` things or, if they are too many, of `most` evenly spaced from first to last."""
    return [round(place * (count - 1) / max(min(count, most) - 1, 1)) for place in range(min(count, most))]
