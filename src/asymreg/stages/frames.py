"""Tables that pass from one stage to the next."""

from pathlib import Path

import pandas as pd

from asymreg.paths import replacing


def save(frame: pd.DataFrame, path: Path, **about: bool) -> None:
    """`pd.read_parquet` gives `about` back as the frame's `attrs`."""
    frame = frame.copy(deep=False)
    frame.attrs = {**about}
    with replacing(path) as scratch:
        frame.to_parquet(scratch, index=False)
