"""Runs CmdStan's NUTS. Stan tunes the step size; the metric is ours, pooled over chains and shrunk to the guide's."""

import logging
import math
import tempfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from cmdstanpy import CmdStanModel
from cmdstanpy.utils import get_logger

from asymreg.errors import ToolError
from asymreg.paths import bundled
from asymreg.toolchain.compiler import compiled

Output = dict[str, np.ndarray]
"""Stan's variables and the sampler's statistics, each as [chain, draw, element]."""


@cache
def program(name: str) -> CmdStanModel:
    get_logger().setLevel(logging.CRITICAL)
    return CmdStanModel(exe_file=compiled(bundled("stan", f"{name}.stan")))


@dataclass
class Chains:
    """Chains that can be run in stretches, and retuned between them."""

    program: str
    data: dict[str, Any]
    position: dict[str, np.ndarray]
    """The sampler's coordinates as [chain, element], in the order of Stan's parameters block."""
    rng: np.random.Generator
    cores: int
    digits: int = 6
    step_size: float = 0.2
    variances: dict[str, np.ndarray] = field(default_factory=dict)
    gradients: int = 0

    def run(self, tuning: int, draws: int, target: float, depth: int = 10) -> Output:
        """`tuning` iterations that adapt the step size, then `draws`. With no draws, the tuning iterations are kept."""
        count = len(self.position["z_population"])
        metric = np.concatenate([self.variances.get(name, np.ones(z.shape[1])) for name, z in self.position.items()])
        adaptation = {"adapt_delta": target, "adapt_init_phase": 0, "adapt_metric_window": 0, "adapt_step_size": tuning}
        with tempfile.TemporaryDirectory(prefix="asymreg-chains-") as folder:
            try:
                result = program(self.program).sample(
                    self.data,
                    chains=count,
                    parallel_chains=min(self.cores, count),
                    seed=int(self.rng.integers(2**31)),
                    inits=[{name: z[chain] for name, z in self.position.items()} for chain in range(count)],
                    iter_warmup=tuning,
                    iter_sampling=max(draws, 2),  # CmdStanPy cannot read fewer.
                    save_warmup=not draws,
                    max_treedepth=depth,
                    inv_metric=metric,
                    step_size=self.step_size,
                    adapt_engaged=tuning > 0,
                    **(adaptation if tuning else {}),
                    sig_figs=self.digits,
                    refresh=20,  # A sampler whose parent is killed dies when it next prints.
                    output_dir=folder,
                    show_progress=False,
                )
                table = result.draws(inc_warmup=not draws).swapaxes(0, 1)
            except (RuntimeError, ValueError, OSError) as error:
                raise ToolError(_crash_report(Path(folder), error)) from error
        variables = result.metadata.stan_vars | result.metadata.method_vars
        output = {name: table[:, :, variable.start_idx : variable.end_idx] for name, variable in variables.items()}
        self.position = {name: output[name][:, -1].copy() if z.size else z for name, z in self.position.items()}
        self.step_size = float(np.exp(np.log(output["stepsize__"][:, -1]).mean()))
        self.gradients += int(output["n_leapfrog__"].sum())
        return output

    def retune(self, output: Output) -> float:
        """Fit the coordinates to these draws. Returns the largest factor by which a population scale was wrong."""
        factor = 1.0
        for name in (name for name, z in self.position.items() if z.size):
            z = output[name].reshape(-1, output[name].shape[2])
            worth = len(z) / 3  # Successive draws' squares are far from independent.
            ratio = 0.5 * np.log(z.var(0) / self.variances.get(name, 1) + 1e-8)
            noise = 0.5 / worth
            signal = np.maximum(np.var(ratio) - noise, ratio**2 - 4 * noise).clip(0)
            change = np.exp(ratio.mean() + (ratio - ratio.mean()) * signal / (signal + noise))
            if name == "z_population":
                self._remix(z, change, worth)
            else:
                self.variances[name] = self.variances.get(name, 1) * change**2
            if name not in ("z_effect", "z_item"):
                factor = max(factor, math.exp(np.abs(np.log(change)).max()))
        return factor

    def _remix(self, z: np.ndarray, scale: np.ndarray, worth: float) -> None:
        """Take out the population's scales, and those of its correlations that stand clear of noise."""
        standard = (z - z.mean(0)) / (z.std(0) + 1e-12)
        correlation = standard.T @ standard / len(z)
        correlation *= (1 - 4 / (worth * correlation**2 + 1e-12)).clip(0)
        np.fill_diagonal(correlation, 1)
        variances, axes = np.linalg.eigh(correlation)
        root = scale[:, None] * (axes * np.sqrt(variances.clip(0.05))) @ axes.T
        self.data["population_mixing"] = self.data["population_mixing"] @ root
        self.position["z_population"] = np.linalg.solve(root, self.position["z_population"].T).T


def _crash_report(folder: Path, error: Exception) -> str:
    said = [line for log in sorted(folder.glob("*.txt")) for line in log.read_text(errors="replace").splitlines()[-3:]]
    detail = "\n".join(dict.fromkeys(filter(str.strip, said))) or str(error).partition("\n")[0]
    return f"A chain crashed. Check free memory and disk space, then try another seed or narrower priors. Stan said:\n{detail}"
