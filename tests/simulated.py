"""Small simulated studies for the engine's tests. Outcomes are drawn here, with SciPy and none of the model's code."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import signal, special, stats

from asymreg.config.model import Model as Settings
from asymreg.model.model import build
from asymreg.model.simulation import design

T_S, SIGMA, PHI, SLOPE, ITEM_SD, RESET = 8, 0.15, 0.6, 0.1, 0.2, 0.4
SD_R, SD_B, LAB_SD = 0.4, 0.2, 0.3
FLUCTUATION, MEMORY = 0.5, 40
HILL = {
    "own_curves": {"hill": "1 / (1 + (t / middle)^steepness)"},
    "priors": {"middle": "lognormal(2, 1)", "steepness": "lognormal(0, 1)"},
}
SHARES = {
    "stationary": lambda t, rate, last: 0 * t,
    "linear": lambda t, rate, last: 1 - t / last,
    "asymptotic": lambda t, rate, last: np.exp(-rate * t / T_S),
    "power": lambda t, rate, last: (1 + t) ** (-rate / np.log(1 + T_S)),
    "apex": lambda t, rate, last: np.exp(-rate / 2 * t / T_S) * (1 + t) ** (-rate / 2 / np.log(1 + T_S)),
    "weibull": lambda t, rate, last: np.exp(-rate * (t / T_S) ** 1.5),
    "long_tailed": lambda t, rate, last: (1 + (2**0.5 - 1) * t / T_S * rate / np.log(2)) ** -2,
    "two_rate": lambda t, rate, last: (np.exp(-3 * rate * t / T_S) + np.exp(-rate * t / T_S / 3)) / 2,
    "fatigue": lambda t, rate, last: np.exp(-rate * t / T_S) + 0.4 * (t / last) ** 2,
    "delayed": lambda t, rate, last: 7 / (6 + 8 ** (rate / np.log(2) * t / T_S)),
    "hill": lambda t, rate, last: 1 / (1 + (t / T_S * rate / np.log(2)) ** 2),
}
NOISES = {
    "normal": lambda mu, sigma, chance: stats.norm(mu, sigma),
    "lognormal": lambda mu, sigma, chance: stats.lognorm(sigma, scale=np.exp(mu)),
    "bernoulli": lambda mu, sigma, chance: stats.bernoulli(chance + (1 - chance) * special.expit(mu)),
    "binomial": lambda mu, sigma, chance: stats.binom(10, chance + (1 - chance) * special.expit(mu)),
    "student_t": lambda mu, sigma, chance: stats.t(4, mu, sigma),
    "shifted_lognormal": lambda mu, sigma, chance: stats.lognorm(3 * sigma, 1, np.exp(mu)),
    "ex_gaussian": lambda mu, sigma, chance: stats.exponnorm(2, mu - 2 * sigma, sigma),
}


@dataclass
class Study:
    """Two conditions with asymptotes 0 and 0.5, a start of 2 and a half-life of T_S. People differ in level.

    With the extra `varied`, they differ in rate and in change too, about those same typical values.
    """

    curve: str = "asymptotic"
    family: str = "normal"
    participants: int = 6
    trials: object = 60
    extras: tuple = ()
    settings: dict = field(default_factory=dict)
    seed: int = 1

    def model(self):
        errors = "ar1" if "ar1" in self.extras else "independent"
        chosen = {"curves": [self.curve], "family": self.family, "t_s": T_S, "errors": errors}
        chosen |= {"as_published": True, "carry_over": True}
        return build(self.rows(), Settings(**chosen | (HILL if self.curve == "hill" else {}) | self.settings))

    def rows(self):
        rng = np.random.default_rng(self.seed)
        rows = design(self.participants, self.trials, 2, rng)
        person = rows["participant"].cat.codes.to_numpy()
        if "between" in self.extras:
            rows["condition"] = rows["factor:condition"] = pd.Categorical.from_codes(person % 2, ["c1", "c2"])
        if "ar1" in self.extras:  # Trials of 20 samples.
            rows["trial"], rows["time"] = rows.index // 20, rows.index % 20 * 2.0 + 1
            rows["condition"] = rows["factor:condition"] = pd.Categorical.from_codes(rows["trial"] % 2, ["c1", "c2"])
        t, a = rows["time"].to_numpy(), 0.5 * rows["condition"].cat.codes.to_numpy()
        rate, start = np.log(2), 2
        if "varied" in self.extras:
            r, b = (
                own - own.mean() for own in np.random.default_rng([self.seed, 1]).normal(size=(2, self.participants))
            )
            rate, start = np.logaddexp(0, SD_R * r)[person], 2 + SD_B * b[person]
        share = SHARES[self.curve](t, rate, t.max())
        if "blocks" in self.extras:
            rows["elapsed"] = (t - 1) // 20 * 20
            rows["time"] -= rows["elapsed"]
            share = (1 - RESET) * share + RESET * SHARES[self.curve](rows["time"].to_numpy(), rate, 20)
        levels = rng.normal(0, 0.05, self.participants)
        mu = a + (start - a) * share + (levels - levels.mean())[person]
        if "age" in self.extras:
            rows["covariate:age"] = (age := np.linspace(-5, 5, self.participants)[person]) + 30
            mu = mu + SLOPE * age
        if "length" in self.extras:
            rows["covariate:length"] = (length := rng.normal(0, 2, len(rows))) + 5
            mu = mu + SLOPE * length
        if "items" in self.extras:
            item = rng.integers(30, size=len(rows))
            rows["item"] = pd.Categorical.from_codes(item, [f"i{place}" for place in range(30)])
            mu = mu + ITEM_SD * stats.norm.ppf((item + 0.5) / 30)
        if "labs" in self.extras:  # Of three participants each.
            labs = self.participants // 3
            rows["group:lab"] = pd.Categorical.from_codes(person % labs, [f"l{place}" for place in range(labs)])
            mu = mu + LAB_SD * stats.norm.ppf((person % labs + 0.5) / labs)
        sigma = SIGMA * 3 ** (0.5 ** (t / T_S)) if self.settings.get("sigma_curve") else SIGMA
        y = NOISES[self.family](mu, sigma, self.settings.get("chance", 0)).rvs(random_state=rng).astype(float)
        if "tau" in self.settings.get("changing", ()):  # The tail falls to a third.
            tau = 2 * SIGMA * 3 ** (0.5 ** (t / T_S))
            y = stats.exponnorm(tau / SIGMA, mu - tau, SIGMA).rvs(random_state=rng)
        if "ar1" in self.extras:
            noise = rng.normal(0, SIGMA, (len(y) // 20, 120))
            y = mu + signal.lfilter([1], [1, -PHI], noise)[:, -20:].ravel()
        if "fluctuation" in self.extras:  # An Ornstein-Uhlenbeck process, which changes at every trial.
            decay = np.exp(-1 / MEMORY)
            shocks = rng.normal(0, FLUCTUATION * SIGMA * np.sqrt(1 - decay**2), (self.participants, 300 + int(t.max())))
            slow = signal.lfilter([1], [1, -decay], shocks)[person, 299 + t.astype(int)]
            y = y * np.exp(slow) if self.family == "lognormal" else y + slow
        if "deadline" in self.extras:
            deadline = np.quantile(y, 0.85)
            rows["censored"], y = y >= deadline, np.minimum(y, deadline)
        return rows.assign(y=y, **({"out_of": 10.0} if self.family == "binomial" else {}))


def with_outcomes(model, y):
    return replace(model, rows=model.rows.assign(y=y))
