"""One of the benchmark's models, written in PyMC and sampled by nutpie with its defaults.

    python pymc_peer.py MODEL.pickle FORM

It runs in an environment of its own. It prints the seconds that it took to compile, and then answers each seed on its
input with a line of JSON, so that its runs can alternate with ours. The forms are `non_centred` and `centred`, in
which participants' asymptotes are sampled directly.
"""

import json
import pickle
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt

SPEC = pickle.loads(Path(sys.argv[1]).read_bytes())
DISTRIBUTIONS = {
    "normal": pm.Normal,
    "lognormal": pm.LogNormal,
    "half_normal": pm.HalfNormal,
    "exponential": pm.Exponential,
}


def participant_effects(name: str, term: dict[str, Any], mean: Any, centred: bool) -> Any:
    """[participant, effect], about zero."""
    shape = (SPEC["participants"], term["Z"].shape[1])
    family, arguments = term["sd_prior"]
    if shape[1] == 1:
        root = DISTRIBUTIONS[family](f"{name}_sd", *arguments, shape=1)[None]
    else:
        sd = DISTRIBUTIONS[family].dist(*arguments, shape=shape[1])
        root, _, sds = pm.LKJCholeskyCov(f"{name}_covariance", n=shape[1], eta=2, sd_dist=sd, store_in_trace=False)
        pm.Deterministic(f"{name}_sd", sds)
    if not centred:
        return pm.Normal(f"{name}_z", shape=shape) @ root.T
    mean = np.linalg.lstsq(term["Z"], term["X"])[0] @ mean
    return pm.MvNormal(f"{name}_own", mean, chol=root, shape=shape) - mean


def model(form: str) -> pm.Model:
    series, t = SPEC["series"], SPEC["time"] / SPEC["t_s"]
    with pm.Model() as built:
        value: dict[str, Any] = {}
        shift: dict[str, Any] = {}
        for name, term in SPEC["terms"].items():
            family, arguments = term["prior"]
            mean = DISTRIBUTIONS[family](f"{name}_prior", *arguments, shape=term["X"].shape[1])
            mean = pm.Deterministic(f"{name}_coefficient", mean if family == "normal" else pt.log(mean))
            value[name] = (term["X"] * mean).sum(1)
            if term["Z"].shape[1]:
                effects = participant_effects(name, term, mean, form == "centred" and name in ("a", "sigma"))
                shift[name] = (effects[SPEC["participant"]] * term["Z"]).sum(1)
                value[name] += shift[name]
        for end, start in SPEC["carries"].items():
            value[start] += shift[end]

        def curve(a: Any, b: Any, r: Any) -> Any:
            return a[series] + (b - a)[series] * pt.exp(-pt.softplus(r)[series] * t)

        mu = curve(value["a"], value.get("b", SPEC["start"]), value["r"])
        if "sigma" not in value:
            pm.Bernoulli("y", logit_p=mu, observed=SPEC["y"])
        elif "sigma_r" in value:
            pm.Normal("y", mu, pt.exp(curve(value["sigma"], value["sigma_b"], value["sigma_r"])), observed=SPEC["y"])
        else:
            pm.Normal("y", mu, built["sigma_prior"][0], observed=SPEC["y"])
    return built


began = time.perf_counter()
program = nutpie.compile_pymc_model(model(sys.argv[2]))
print(time.perf_counter() - began, flush=True)

for seed in sys.stdin:
    began = time.perf_counter()
    trace = nutpie.sample(program, chains=2, cores=2, draws=1000, seed=int(seed), progress_bar=False)
    seconds = time.perf_counter() - began
    kept = [name for name in trace.posterior.data_vars if name.endswith(("_coefficient", "_sd"))]
    answer = {
        "seconds": seconds,
        "divergences": int(trace.sample_stats["diverging"].sum()),
        "draws": {name: trace.posterior[name].to_numpy().tolist() for name in kept},
    }
    print(json.dumps(answer), flush=True)
