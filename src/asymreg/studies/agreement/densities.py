"""The two programs' log densities at the same parameters.

If the tuned program maps its coordinates u to what the plain one calls v, then up to a constant

    tuned(u) = plain(v) + log |det dv/du|

The derivatives come from central differences of the tuned program's output, and owe nothing to its own Jacobian.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from asymreg.config.sampling import Sampling
from asymreg.inference.sampler import Sampler
from asymreg.inference.steps import draws_from
from asymreg.inference.units import Units
from asymreg.model.draws import LINKS, Draws, with_overall_mixed
from asymreg.model.fluctuation import SLOW, Process
from asymreg.model.model import Model
from asymreg.model.priors import partial_correlations
from asymreg.stancode import tuned
from asymreg.stancode.plain import Plain
from asymreg.studies.agreement.programs import Data, executable, run, variable

POINTS, STEP, TOLERANCE = 4, 1e-5, 1e-6
_OUTPUT = ("coefficient", "log_sd", "effect", "correlation_root", "slope", "log_shift_sd", "shift_effect")


@dataclass(frozen=True)
class Tuned:
    """The tuned program with its data, and the exact likelihood."""

    model: Model
    structure: tuned.Structure
    data: Data
    position: dict[str, np.ndarray]
    """Its coordinates, as [point, element]. The points are scattered about the posterior as chains' starts are."""

    @classmethod
    def of(cls, model: Model, seed: int = 1) -> Self:
        sampling = Sampling(chains=POINTS, likelihood="exact")
        sampler = Sampler(Units.of(model).standardised(model), sampling, np.random.default_rng(seed), cores=1)
        return cls(model, sampler.structure, sampler.chains.data, sampler.chains.position)

    @property
    def points(self) -> np.ndarray:
        return np.hstack(list(self.position.values()))

    def log_density(self) -> np.ndarray:
        arguments = ["log_prob", "unconstrained_params=at.json"]
        files = {"at.json": {"params_r": self.points}}
        return run(tuned.executable(self.structure), arguments, self.data, files)["lp__"].to_numpy()

    def draws(self, points: np.ndarray) -> Draws:
        """The parameters at these coordinates. Each is the start of a chain that does not move."""
        edges = np.cumsum([z.shape[1] for z in self.position.values()])[:-1]
        starts = {
            f"at_{chain}.json": dict(zip(self.position, np.split(point, edges), strict=True))
            for chain, point in enumerate(points, 1)
        }
        arguments = ["sample", "num_warmup=0", "num_samples=1", "algorithm=fixed_param", f"num_chains={len(points)}"]
        table = run(tuned.executable(self.structure), [*arguments, "init=at.json"], self.data, starts)
        output = {name: variable(table, name) for name in (*_OUTPUT, SLOW)}
        return Units.of(self.model).restored(self.model, draws_from(self.model, output, np.float64))


@dataclass(frozen=True)
class Densities:
    """At each point."""

    tuned: np.ndarray
    plain: np.ndarray
    derivatives: np.ndarray
    """[point, the tuned program's coordinate, the plain one's]"""

    @classmethod
    def of(cls, program: Tuned) -> Self:
        model, points = program.model, program.points
        steps, centres, derivatives = STEP * np.eye(points.shape[1]), [], []
        for point in points:
            mapped = unconstrained(model, program.draws(np.vstack([point, point + steps, point - steps])))
            ahead, behind = np.split(mapped[1:], 2)
            centres.append(mapped[0])
            derivatives.append((ahead - behind) / (2 * STEP))
        plain, files = Plain(model), {"at.json": {"params_r": centres}}
        table = run(executable(plain), ["log_prob", "unconstrained_params=at.json"], plain.data, files)
        return cls(program.log_density(), table["lp__"].to_numpy(), np.array(derivatives))

    @property
    def log_jacobian(self) -> np.ndarray:
        return np.linalg.slogdet(self.derivatives)[1]

    @property
    def gap(self) -> float:
        """How far the difference between the two sides is from constant."""
        return float(np.ptp(self.tuned - self.plain - self.log_jacobian))


def unconstrained(model: Model, draws: Draws) -> np.ndarray:
    """[draw, coordinate] of the plain program, in the order of its parameters block."""
    parts, links = [], []
    if model.spec.linked:
        links.append(np.arctanh([partial_correlations(matrix) for matrix in draws[LINKS]]))
        draws = with_overall_mixed(model, draws, np.linalg.inv(np.linalg.cholesky(draws[LINKS])))
    for name, parameter in model.parameters.items():
        parts.append(draws[f"{name}_coefficient"])
        for each in parameter.effects:
            sd, correlation, effect = (draws[f"{each.name}_{part}"] for part in ("sd", "correlation", "effect"))
            z = np.linalg.solve(sd[:, :, None] * np.linalg.cholesky(correlation), effect.swapaxes(1, 2))
            partial = np.array([partial_correlations(matrix) for matrix in correlation])
            parts += [np.log(sd), np.arctanh(partial), z.swapaxes(1, 2).reshape(len(z), -1)]
    parts += links
    parts += [draws["slope"]] if model.spec.trial_covariates else []
    for name in model.spec.trial_groupings:
        sd = draws[f"{name}_sd"][:, None]
        parts += [np.log(sd), draws[f"{name}_effect"] / sd]
    if model.spec.stretches:
        (size, steps), slow = Process.of(model, draws), draws[SLOW].T
        later = (slow[1:] - np.exp(-steps) * slow[:-1]) / np.sqrt(-np.expm1(-2 * steps))
        parts.append((np.concatenate([slow[:1], later]) / size).reshape(-1, len(size)).T)
    return np.hstack(parts)
