"""The stand-ins as another laboratory might have saved them: other names, other levels, and milliseconds."""

import pandas as pd

from asymreg.paper.stand_ins import simulate
from asymreg.paper.truth import Truth
from asymreg.paths import bundled

TRUTH = Truth.load(bundled("config/sources/simulated.yaml"))
LAYOUTS = {
    "emg": {
        "columns": {"participant": "Sub", "drug": "Group", "trial": "Epoch", "emotion": "Morph", "time": "ms"}
        | {"muscle": "Channel", "emg": "µV"},
        "levels": {"muscle": {"corr": "CS", "zygo": "ZM"}, "drug": {"PLA": "placebo"}},
    },
    "self_reference": {
        "columns": {"participant": "observer", "trial": None, "match": "Same", "label": "cue", "rt": "RT_ms"}
        | {"correct": "outcome"},
        "levels": {
            "match": {"Y": "match", "N": "nomatch"},
            "label": {"SELF": "you", "OTHER": "stranger"},
            "correct": {"hit": "1", "miss": "0"},
        },
    },
    "search": {
        "columns": {"participant": "ID", "block": "run", "trial": "n", "duration": "limit", "difficulty": "var"}
        | {"target": "targ", "rt": "key.rt", "correct": "acc"},
        "levels": {
            "duration": {"60": "long", "0.2": "short"},
            "difficulty": {"30": "easy", "120": "hard"},
            "target": {"TA": "absent", "TP": "present"},
        },
    },
    "capture": {"columns": {"participant": "pp", "trial": "k", "latency": "SRT", "on_target": "hit"}, "levels": {}},
}


def stand_in(name, size=0.1):
    return simulate(name, TRUTH.stand_ins[name], TRUTH.seed, size)


def foreign(name, size=0.1):
    """The table, and the keys of config/sources/paper.yaml that describe it."""
    ours, layout, theirs = stand_in(name, size), LAYOUTS[name], {}
    for column, new in layout["columns"].items():
        values = ours[column] * 1000 if column in ("rt", "latency", "time") else ours[column]
        if levels := layout["levels"].get(column):
            values = values.astype(str).replace({our: their for their, our in levels.items()})
        if new:
            theirs[new] = values
    return pd.DataFrame(theirs).iloc[:, ::-1], layout | {"seconds": 0.001}
