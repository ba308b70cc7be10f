"""The models in which Stan is held to NumPy. Run as a script, this compiles all the programs that the tests use."""

import os
from concurrent.futures import ThreadPoolExecutor

import plain_cases
from plain_cases import FLUCTUATING
from simulated import Study

from asymreg.definitions.curves import COMMON, CURVES
from asymreg.definitions.families import FAMILIES
from asymreg.stages.compile import compile_all
from asymreg.stancode.tuned import DEFAULTS, Structure
from asymreg.studies.agreement.programs import compile_both

PLAIN = {f"{curve}-{family}": Study(curve, family, 3, 16) for curve in COMMON for family in FAMILIES}
PLAIN |= {f"{curve}-normal": Study(curve, "normal", 3, 16) for curve in CURVES}
SPECIAL = {
    "sigma curve": Study(trials=20, settings={"sigma_curve": True}),
    "chance": Study(family="bernoulli", trials=20, settings={"chance": 0.25}),
    "fixed start": Study(trials=20, settings={"start": 2}),
    "apart": Study(trials=20, settings={"carry_over": False}),
    "reset": Study(extras=("blocks",), settings={"reset": True}),
    "covariates and items": Study(extras=("age", "length", "items", "between")),
    "ar1": Study(extras=("ar1",)),
    "ar1 with a sigma curve": Study(extras=("ar1",), settings={"sigma_curve": True}),
    "labs": Study(extras=("labs",)),
    "items in the binomial": Study(family="binomial", extras=("items", "length"), settings={"chance": 0.25}),
    "own curve": Study("hill"),
    "sigma alone": Study(settings={"changing": ["sigma"]}),
    "changing tail": Study(family="ex_gaussian", extras=("deadline",), settings={"changing": ["mu", "tau"]}),
    "fluctuating": Study(trials=[90, 40, 40, 7, 2, 1], settings=FLUCTUATING),
    "fluctuating in blocks": Study(extras=("blocks",), settings=FLUCTUATING),
    "fluctuating with a sigma curve": Study(settings=FLUCTUATING | {"sigma_curve": True}),
    "fluctuating with items": Study(extras=("length", "items"), settings=FLUCTUATING),
    "fluctuating successes": Study(family="bernoulli", trials=[90, 40, 40, 7, 2, 1], settings=FLUCTUATING),
    "fluctuating Student-t": Study(family="student_t", extras=("items",), settings=FLUCTUATING),
    "fluctuating and censored": Study(family="lognormal", extras=("deadline",), settings=FLUCTUATING),
    "lone": Study(participants=1, trials=20),
} | {f"censored {name}": Study(family=name, extras=("deadline",)) for name in FAMILIES if FAMILIES[name].censors}

if __name__ == "__main__":
    cores = min(os.cpu_count(), 4)
    compile_all([*DEFAULTS, *(Structure.of(study.model()) for study in (PLAIN | SPECIAL).values())], cores)
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(compile_both, plain_cases.models()))
