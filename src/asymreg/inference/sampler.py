"""Sample one model: warm up, choose the pseudo-trials, draw, and retry a bounded number of times."""

import logging
import math
from typing import Any

import numpy as np

from asymreg.config.sampling import Sampling
from asymreg.definitions.families import LOCATION
from asymreg.inference import gate, laplace, nodes, preconditioner, slow_input, stan_input
from asymreg.inference.autocorrelation import of_fluctuation
from asymreg.inference.chains import Chains, Output
from asymreg.inference.fit import Effort
from asymreg.inference.mixing import convergence_of
from asymreg.inference.quadratic import OnPseudoTrials, quadratic_of
from asymreg.inference.steps import draws_from
from asymreg.model.draws import Draws, thinned
from asymreg.model.model import Model
from asymreg.stancode.tuned import Structure

log = logging.getLogger("asymreg")
TARGETS = (0.8, 0.92, 0.98, 0.995, 0.999)
"""The step size's target acceptance rate, at first and after each attempt that diverges."""
BOLD, MANY_EFFECTS = 0.6, 200
"""The first target for a model with this many effects. Their number limits its step, far short of divergence."""
CHECKED_DRAWS = 200
WARM_UP, SETTLING, TUNING, MOST_WARM_UPS = 100, 20, 50, 5
WELL_TUNED = 3
"""Warm-up ends when no scale of the population's coordinates was wrong by this factor."""
MOST_GROWTH = 10
"""Retries may lengthen the chains by this factor, so that a hopeless fit fails in bounded time."""
STUCK = 1.3
"""Chains whose R-hat is still over this at the third attempt are in different modes, and more draws will not help."""


class Sampler:
    """The chains of one fit, and the likelihood that they use."""

    def __init__(self, model: Model, sampling: Sampling, rng: np.random.Generator, cores: int) -> None:
        self.model, self.sampling, self.rng, self.cores = model, sampling, rng, cores
        self.structure, self.quadratic = Structure.of(model), quadratic_of(model)
        self.is_exact = sampling.likelihood == "exact" or self.structure.frame != "pseudo_trials"
        self.rule: nodes.PseudoTrials | None = None
        """The pseudo-trials, if the program takes them. An exact rule has one for each distinct time."""
        if isinstance(self.quadratic, OnPseudoTrials) and self.structure.frame == "pseudo_trials":
            self.quadrature = self.quadratic.quadrature
            self.rule = self.quadrature.exact() if self.is_exact else self.quadratic.rule
        self.output: Output = {}
        effects = sum(each.size * model.levels(each.grouping) for each in model.spec.effects)
        effects += sum(map(model.levels, model.spec.trial_groupings))
        self.targets = (BOLD, *TARGETS[1:]) if effects >= MANY_EFFECTS else TARGETS
        self.start(laplace.approximate(self.quadratic))

    def start(self, estimate: laplace.Laplace) -> None:
        """New chains, each from a random point of the normal that this estimate implies."""
        self.estimate = estimate
        self._data = stan_input.shared_by_all(self.model, self.structure) | preconditioner.precondition(
            self.quadratic, estimate, self.structure.components
        )
        data = self._with_likelihood()
        sizes = {"z_population": data["H"], "z_effect": data["effect_count"]}
        sizes |= {"z_slow": len(data["slow_response"])} if self.model.spec.stretches else {}
        sizes |= {} if self.rule else {"z_slope": data["V"], "log_shift_sd": data["G"], "z_shift": data["I"]}
        position = {
            name: self.rng.normal(size=(self.sampling.chains, size)).clip(-2, 2) for name, size in sizes.items()
        }
        variances = {}
        if not self.rule:
            shift_sd = 0.3 * self.quadratic.spread if self.model.family.is_continuous else 0.5
            position["log_shift_sd"] = math.log(shift_sd) + 0.3 * position["log_shift_sd"]
            variances["log_shift_sd"] = np.full(data["G"], 0.05)
        self.chains = Chains(self.structure, data, position, self.rng, self.cores, self._digits(), variances=variances)

    def _with_likelihood(self) -> dict[str, Any]:
        if not (self.rule and isinstance(self.quadratic, OnPseudoTrials)):
            return (
                self._data
                | preconditioner.at_nodes(self.quadratic, self.estimate)
                | stan_input.trial_by_trial(self.quadratic)
                | slow_input.of_trials(self.quadratic, self.estimate)
            )
        curves = preconditioner.at_nodes(self.quadratic.on(self.rule), self.estimate)
        slow = slow_input.of_nodes(self.quadratic, self.estimate, self.rule, curves)
        return self._data | curves | slow | stan_input.pseudo_trials(self.rule, curves["weight"][0])

    def _digits(self) -> int:
        """Enough that rounding in Stan's output is far below the noise, however far the outcome lies from zero."""
        level = self.estimate.values[self.model.spec.linear(LOCATION)[0]]
        return min(6 + int(math.log10(max(np.abs(level).max() / self.quadratic.spread / 5, 1)) + 0.999), 17)

    def choose(self, rule: nodes.PseudoTrials | None) -> None:
        """Take the likelihood from these pseudo-trials or, with none, exactly. The chains stay where they are."""
        self.rule, self.is_exact = rule or self.quadrature.exact(), rule is None
        self.chains.data = self._with_likelihood()

    def draws(self) -> Draws:
        return draws_from(
            self.model, {name: values.reshape(-1, values.shape[2]) for name, values in self.output.items()}
        )

    def explore(self, length: int, target: float, depth: int) -> None:
        self.output = {name: z[:, SETTLING:] for name, z in self.chains.tune(length, target, depth).items()}

    def warm_up(self) -> None:
        """A first look improves the estimate and sets the pseudo-trials. Short stretches then fit the coordinates."""
        self.explore(WARM_UP, self.targets[0], depth=5)
        draws = self.draws()
        if not self.is_exact:
            found = nodes.smallest_rule(self.quadrature, thinned(draws, 60), nodes.TOLERANCE / 2)
            self.choose(found and found[0])
        self.recentre(draws)

    def recentre(self, draws: Draws) -> None:
        """New chains, in coordinates that suit these draws."""
        if self.model.fluctuates:
            own = {name: draws[f"{name}_coefficient"] for name in self.quadratic.serial.estimates}
            estimates = {name: (values.mean(), values.std() + 1e-3) for name, values in own.items()}
            self.quadratic.serial = of_fluctuation(self.model, estimates)
        self.start(laplace.refined(self.estimate, self.model, draws))
        for _ in range(MOST_WARM_UPS):
            self.explore(WARM_UP, self.targets[0], depth=7)
            if self.chains.retune(self.output) < WELL_TUNED:
                break

    def prove(self, draws: Draws) -> float | None:
        """The error of the pseudo-trials. If it is too great, change them, and return infinity."""
        if self.is_exact or not self.rule:
            return None
        size = self.rule.size
        found = nodes.smallest_rule(self.quadrature, thinned(draws, CHECKED_DRAWS), nodes.TOLERANCE, least=size)
        if found and found[0].size == size:
            return found[1]
        self.choose(found and found[0])
        return math.inf

    def lengthen(self, length: int) -> None:
        """Draw until each chain has this many."""
        parts = [self.output] if self.output else []
        parts += self.chains.draw(length - sum(part["lp__"].shape[1] for part in parts))
        self.output = {name: np.concatenate([part.pop(name) for part in parts], axis=1) for name in list(parts[0])}

    def sample(self, name: str) -> tuple[Draws, gate.Convergence, Effort]:
        retries = 0 if self.model.settings.demonstration else self.sampling.retries
        care, length, attempts, carry_on = 0, self.sampling.draws, 0, False
        longest = MOST_GROWTH * length
        while True:
            if not carry_on:
                self.output = {}
                self.chains.tune(TUNING * (1 + care), self.targets[care], gradients=False)
            self.lengthen(length)
            draws, carry_on = self.draws(), False
            if (error := self.prove(draws)) == math.inf:
                log.info("%s: too few pseudo-trials; sampling again with a finer likelihood", name)
                continue
            attempts += 1
            divergences, energy = int(self.output["divergent__"].sum()), self.output["energy__"][..., 0]
            state = convergence_of(self.model, draws, self.sampling.chains, divergences, energy)
            size = None if self.is_exact or not self.rule else self.rule.t.shape[1]
            effort = Effort(attempts, size, error, self.targets[care])
            log.debug("%s, %s, step %.3f, %d gradients", state, effort, self.chains.step_size, self.chains.gradients)
            stuck = attempts > 2 and state.r_hat > STUCK
            if not state.faults or attempts > retries or length == longest or stuck:
                return draws, state, effort
            log.info("%s: %s; sampling again", name, "; ".join(state.faults))
            if state.divergences:
                care = min(care + 1, len(TARGETS) - 1)
                self.chains.retune(self.chains.tune(3 * WARM_UP, self.targets[care]))
            elif state.energy_creeps:  # A fault of the coordinates, which more draws would leave as it is.
                self.recentre(draws)
            else:
                carry_on = True
            shortfall = 1.25 * gate.LEAST_ESS / max(min(state.ess_bulk, state.ess_tail), 1)
            length = min(int(length * np.clip(shortfall, 1.5 if carry_on else 1, 2.5)), longest)
