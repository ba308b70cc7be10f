"""Simulated studies with made-up draws about their truth, which exercise summaries and reports without sampling."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from asymreg.comparison.scoring import with_periods
from asymreg.comparison.weights import compare
from asymreg.config.analysis import Analysis
from asymreg.inference.fit import Effort, Fit
from asymreg.inference.gate import Convergence
from asymreg.model import likelihood, simulation
from asymreg.model.model import build
from asymreg.reading.files import from_frame
from asymreg.reading.prepare import prepare
from asymreg.summaries import settling, tables
from asymreg.trials import Trials

T_S, HALF_LIFE = 10.0, 8.0
PASSED, FAILED = Convergence(0, 1.0, 900, 900, 1.0, "r_coefficient"), Convergence(7, 1.3, 9, 20, 1.1, "r_coefficient")
VERSIONS = dict.fromkeys(("asymreg", "cmdstan", "cmdstanpy", "arviz-stats", "numpy"), "0.0")
TRUTH = {"a": 1.0, "b": 2.0, "r": simulation.r_for(HALF_LIFE, T_S), "sigma": np.log(0.3), "sigma_b": np.log(0.4)}
TRUTH |= {
    "sigma_r": 0,
    "sigma_shape": 0,
    "tau_shape": 0,
    "nu_shape": 0,
    "shape": 0,
    "reset": 0,
    "phi": 0.5,
    "nu": 2,
    "tau": -1.5,
    "shift": -3,
    "slope": 0.1,
}
TRUTH |= {
    "tau_b": -0.5,
    "tau_r": 0,
    "fluctuation": -2,
    "fluctuation_time": 2,
    **{"rate_gap": 2, "fast_odds": 0, "log_decline": -1, "log_delay": 1},
    "middle": np.log(12),
    "steepness": np.log(2),
}
SDS = {"a": 0.2, "b": 0.1, "r": 0.3, "item": 0.1, "a_lab": 0.4, "room": 0.3}


@dataclass
class Study:
    config: Analysis
    frame: pd.DataFrame
    trials: Trials
    fits: dict[str, Fit]

    @property
    def lead(self):
        return self.fits[self.config.lead]

    def tables(self):
        scores = {name: _score(fit) for name, fit in self.fits.items()}
        comparison = compare(scores, {name: fit.counts for name, fit in self.fits.items()})
        half = self.lead.model.rows["time"].median()
        early = replace(self.lead, model=self.lead.model.only(self.lead.model.columns["time"] <= half))
        return tables.summarise(self.trials, self.config, self.fits, comparison, [settling.at_cut_off(early, half)])


def design(participants=10, trials=60, levels=("x", "y")):
    """A column for every role. `sample` and `epoch` are time within trials, and those trials."""
    rng, trial = np.random.default_rng(0), np.tile(np.arange(trials), participants)
    person = np.repeat(np.arange(participants), trials)
    columns = {"who": person + 1, "trial": trial + 1, "task": np.array(levels)[(trial + person) % len(levels)]}
    columns |= {"half": trial * 2 // trials, "epoch": trial // 20, "sample": trial % 20 + 1, "word": trial % 7}
    columns |= {"age": 20.0 + person, "load": rng.normal(size=len(trial)), "tries": 5, "y": 1.0}
    return pd.DataFrame(columns | {"lab": person // 3, "room": trial % 5})


def study(frame=None, data=None, model=None, truth=None, draws=200, failed=(), **top):
    """Outcomes are simulated from the lead model, and every model gets draws that scatter a little about `truth`."""
    frame = design() if frame is None else frame.copy()
    data = {"outcome": "y", "participant": "who", "by": "task"} | (data or {})
    sections = {"data": data, "model": {"t_s": T_S} | (model or {}), "sampling": {"draws": draws // 2}}
    config, truth = Analysis.model_validate(sections | {"simulated": True} | top), TRUTH | (truth or {})
    outcome, lead = config.data.outcome, config.models[config.lead]

    def read():
        return prepare(from_frame(frame, config.data), config.data, config.support)

    frame[outcome] = 1.0 - np.arange(len(frame)) % 2 if config.support in ("binary", "count") else 1.0 + frame.index % 3
    kept = read().kept
    rows, _ = simulation.study(kept, lead, truth, SDS, np.random.default_rng(1))
    frame.loc[kept["row"].to_numpy() - 1, outcome] = rows["y"].to_numpy()
    trials = read()
    fits = {
        name: _fit(name, build(trials.kept, settings), config, truth, FAILED if name in failed else PASSED)
        for name, settings in config.models.items()
    }
    return Study(config, frame, trials, fits)


def _fit(name, model, config, truth, convergence):
    rng, size = np.random.default_rng(2), config.sampling.chains * config.sampling.draws
    draws = {}
    for key, values in simulation.stated(model, truth, SDS, np.random.default_rng(1)).items():
        noise = rng.normal(0, 0.01, (size, *values.shape[1:]))
        if key.endswith("_correlation"):
            draws[key] = values.repeat(size, 0)
        elif values.size:
            draws[key] = np.abs(values + noise) if key.endswith("_sd") else values + noise
    return Fit(name, model, config.sampling, 1, draws, {}, convergence, Effort(1, None, None, 0.8), VERSIONS)


def _score(fit):
    """Points are scored in-sample, from one draw."""
    elpd = np.concatenate(list(likelihood.pointwise(fit.model, {key: v[:2] for key, v in fit.draws.items()})))[:, 0]
    points = pd.DataFrame({"point": fit.model.rows.index, "elpd": elpd, "refitted": False, "high_k": False})
    return with_periods(points, fit)
