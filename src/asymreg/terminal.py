"""Words for a terminal."""

import sys


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def printable(line: str) -> str:
    """With spaces for control characters, so that a user's text cannot steer the terminal or start a new line."""
    return "".join(letter if letter.isprintable() else " " for letter in line)
