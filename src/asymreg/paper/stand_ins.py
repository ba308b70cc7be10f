"""Simulated raw data with the paper's designs, faults and all. They share no code with the model that is fitted."""

import itertools
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from asymreg.paper.truth import Curve, Series, StandIn
from asymreg.paths import replacing

FEWEST_PEOPLE, FEWEST_EMG_TRIALS = 8, 16
EMG_TIMES = np.r_[-0.375, -0.125, np.arange(0.25, 5, 0.5)]
SEARCH_TIME_OUT = 60.0


def emg(truth: StandIn, size: float, rng: Generator) -> pd.DataFrame:
    """Two baseline samples and ten more in each trial, with AR(1) errors, bursts of movement and no drug effect."""
    count = max(FEWEST_EMG_TRIALS, 2 * round(truth.trials * size / 2))
    trials = _trials(_people(truth, size), count, {"emotion": ["angry to happy", "happy to angry"]}, rng)
    series = trials.rename(columns={"group": "drug"}).merge(pd.DataFrame({"muscle": ["CS", "ZM"]}), how="cross")
    rows = series.merge(pd.DataFrame({"time": EMG_TIMES}), how="cross")
    shape, time = (len(series), len(EMG_TIMES)), rows["time"].clip(lower=0)
    mu = _curves(truth, rows["participant"], rows["muscle"] + ":" + rows["emotion"], time, rng)
    noise = rng.normal(size=shape)
    for step in range(1, shape[1]):
        noise[:, step] = truth.phi * noise[:, step - 1] + np.sqrt(1 - truth.phi**2) * noise[:, step]
    log_ratio = (mu + _sigma(truth, rows["participant"], time, rng) * noise.ravel()).reshape(shape)
    log_ratio[:, :2] = np.log1p(rng.uniform(-0.1, 0.1, (shape[0], 1)) * [1, -1])
    bursts = rng.random(shape) < 0.005
    level = rng.normal(1, 0.5, rows["participant"].max() + 1)[series["participant"]] + rng.normal(0, 0.1, shape[0])
    return rows.assign(emg=np.exp(level[:, None] + log_ratio + 1.5 * bursts).ravel().round(4))


def self_reference(truth: StandIn, size: float, rng: Generator) -> pd.DataFrame:
    factors = {"match": ["match", "nomatch"], "label": ["you", "stranger"]}
    rows = _trials(_people(truth, size), truth.trials, factors, rng).drop(columns="group")
    mu = _curves(truth, rows["participant"], rows["match"] + ":" + rows["label"], rows["trial"], rng)
    rt = np.exp(rng.normal(mu, _sigma(truth, rows["participant"], rows["trial"], rng)))
    return rows.assign(rt=_spoilt(rt, 0.09, 10, 30, rng), correct=(rng.random(len(rows)) > 0.06).astype(int))


def search(truth: StandIn, size: float, rng: Generator) -> pd.DataFrame:
    """The first participant often guesses, the next two are slow throughout, and the fourth is slow to find targets."""
    people = _people(truth, size, FEWEST_PEOPLE // 2 + 1)
    people["group"] = rng.permutation(people["group"])
    factors = {"difficulty": ["easy", "hard"], "target": ["absent", "present"]}
    rows = _trials(people.merge(pd.DataFrame({"block": [1, 2]}), how="cross"), truth.trials, factors, rng)
    order, second, person = rows.pop("group").str.split("-", expand=True), rows["block"] == 2, rows["participant"]
    rows.insert(3, "duration", order[1].where(second, order[0]))
    experience = ("long after " + order[0]).where(second, "long first")
    mu = _curves(truth, person, experience + ":" + rows["target"], rows["trial"], rng, effects_by=rows["target"])
    short, hard, present = rows["duration"] == "short", rows["difficulty"] == "hard", rows["target"] == "present"
    mu = np.where(short, -0.3, mu + 0.7 * hard) + 2.8 * person.isin([2, 3]) + 1.7 * ((person == 4) & present)
    rt = _spoilt(np.exp(rng.normal(mu, _sigma(truth, person, rows["trial"], rng))), 0.15, 20, 70, rng)
    accuracy = np.select([person == 1, short & hard, hard], [0.5, 0.6, 0.92], 0.98)
    answered = rt < SEARCH_TIME_OUT
    return rows.assign(rt=np.where(answered, rt, np.nan), correct=((rng.random(len(rows)) < accuracy) & answered) * 1)


def capture(truth: StandIn, size: float, rng: Generator) -> pd.DataFrame:
    """Each participant has latencies of their own. The curve starts at 80 ms."""
    rows = _trials(_people(truth, size), truth.trials, {}, rng).drop(columns="group")
    own = rng.normal(np.log(0.14), 0.2, rows["participant"].max() + 1)[rows["participant"]]
    delay = pd.Series(np.exp(rng.normal(own, 0.6)))
    log_odds = _curves(truth, rows["participant"], pd.Series("all", rows.index), delay, rng)
    latency = _spoilt(0.08 + delay.to_numpy(), 0.07, 1.1, 2, rng)
    on_target = pd.Series(rng.logistic(size=len(rows)) < log_odds, dtype="Int64").mask(np.isnan(latency))
    return rows.assign(latency=latency, on_target=on_target)


def series(truth: Series, rng: Generator) -> pd.DataFrame:
    t = truth.step * np.arange(1, truth.points + 1)
    return pd.DataFrame({"t": t, "y": rng.normal(expected(truth, t), truth.sd)})


def expected(truth: Series, t: np.ndarray) -> np.ndarray:
    return on_curve(truth.curve, t) if truth.curve else truth.start + truth.slope * t


def on_curve(curve: Curve, t: np.ndarray) -> np.ndarray:
    return curve.a + (curve.b - curve.a) * np.exp2(-t / curve.half_life)


def _people(truth: StandIn, size: float, fewest: int = FEWEST_PEOPLE) -> pd.DataFrame:
    groups = [group for group, count in truth.groups.items() for _ in range(max(round(count * size), fewest))]
    return pd.DataFrame({"participant": np.arange(1, len(groups) + 1), "group": groups})


def _trials(runs: pd.DataFrame, count: int, factors: dict[str, list[str]], rng: Generator) -> pd.DataFrame:
    """`count` trials for each run, with the factors' cells equally often and in random order."""
    cells = pd.DataFrame(itertools.product(*factors.values()), columns=list(factors))
    order = rng.permuted(np.tile(np.arange(count) % len(cells), (len(runs), 1)), axis=1)
    rows = runs.merge(pd.DataFrame({"trial": np.arange(1, count + 1)}), how="cross")
    return rows.join(cells.iloc[order.ravel()].reset_index(drop=True))


def _curves(
    truth: StandIn,
    person: pd.Series,
    condition: pd.Series,
    t: pd.Series,
    rng: Generator,
    effects_by: pd.Series | None = None,
) -> np.ndarray:
    """Each row's point on its participant's own curve."""
    typical = pd.DataFrame({name: dict(curve) for name, curve in truth.conditions.items()}).T.loc[condition]
    cell, cells = pd.factorize(condition if effects_by is None else effects_by, sort=True)

    def effects(sd: float) -> np.ndarray:
        shared, own = rng.normal(size=(person.max() + 1, 1)), rng.normal(size=(person.max() + 1, len(cells)))
        return sd * (np.sqrt(truth.correlation) * shared + np.sqrt(1 - truth.correlation) * own)[person, cell]

    a, b = typical["a"].to_numpy() + effects(truth.sd_a), typical["b"].to_numpy() + effects(truth.sd_b)
    half_life = typical["half_life"].to_numpy() * np.exp(effects(truth.sd_log_half_life))
    return a + (b - a) * np.exp2(-t.to_numpy() / half_life)


def _sigma(truth: StandIn, person: pd.Series, t: pd.Series, rng: Generator) -> np.ndarray:
    assert truth.log_sigma
    return np.exp(on_curve(truth.log_sigma, t.to_numpy()) + rng.normal(0, truth.sd_log_sigma, person.max() + 1)[person])


def _spoilt(seconds: np.ndarray, early: float, late: float, latest: float, rng: Generator) -> np.ndarray:
    """With a few anticipations, lapses and trials that have no response."""
    luck, count = rng.random(len(seconds)), len(seconds)
    faults = [rng.uniform(0.01, early, count), rng.uniform(late, latest, count), np.full(count, np.nan)]
    return np.select([luck < 0.005, luck < 0.01, luck < 0.012], faults, seconds).round(4)


SIMULATORS = {function.__name__: function for function in (emg, self_reference, search, capture)}


def simulate(name: str, truth: StandIn | Series, seed: int, size: float = 1) -> pd.DataFrame:
    """Below a `size` of 1, a stand-in has fewer participants."""
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    return series(truth, rng) if isinstance(truth, Series) else SIMULATORS[name](truth, size, rng)


def write(name: str, truth: StandIn | Series, seed: int, size: float, target: Path) -> None:
    with replacing(target) as scratch:
        simulate(name, truth, seed, size).to_csv(scratch, index=False)
