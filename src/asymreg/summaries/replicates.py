"""The data beside studies simulated from the fit, on the scale on which trials are averaged."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from asymreg.definitions.families import LOCATION
from asymreg.inference.fit import Fit
from asymreg.model import likelihood
from asymreg.model.draws import count, thinned
from asymreg.model.model import Model
from asymreg.summaries.bins import averaging_scale, bin_of, outcome, study_time
from asymreg.summaries.pseudo_observations import pseudo_observations

LEAST_STUDIES, MOST_STUDIES, MOST_VALUES, CHUNK = 40, 200, 20_000_000, 1_000_000


@dataclass(frozen=True)
class Replicates:
    model: Model
    observed: np.ndarray
    fitted: np.ndarray
    """What the model expects of each row."""
    noise: np.ndarray
    """[study, row]: a simulated outcome, less what the draw that made it expects."""
    drift: np.ndarray
    """[study, row]: what that draw expects, less `fitted`."""
    parameter: str = LOCATION
    """What the rows are readings of."""

    @classmethod
    def of(cls, fit: Fit, deadline: float | None = None) -> Self:
        model, rng = fit.model, np.random.default_rng([fit.seed, 1])
        size = len(model.rows)
        draws = thinned(fit.draws, int(np.clip(MOST_VALUES // size, LEAST_STUDIES, MOST_STUDIES)))
        attempts = 1.0 if model.family.is_continuous else model.columns["attempts"][:, None]
        observed = averaging_scale(model, outcome(model.rows))
        noise, drift = np.empty((2, count(draws), size), np.float32)
        step = max(CHUNK // size, 1)
        for some in (slice(first, first + step) for first in range(0, count(draws), step)):
            part = {name: values[some] for name, values in draws.items()}
            centre = averaging_scale(model, model.family.inverse(likelihood.row_points(model, part)))
            simulated = likelihood.simulate(model, part, rng).clip(max=deadline)
            noise[some] = (averaging_scale(model, simulated / attempts) - centre).T
            drift[some] = centre.T - observed.mean()
        middle = drift.mean(0)
        drift -= middle
        if deadline is not None or not model.family.has_fixed_transform:  # Only then does the noise not average zero.
            middle += (bias := noise.mean(0))
            noise -= bias
        return cls(model, observed, observed.mean() + middle.astype(float), noise, drift)

    @classmethod
    def of_pseudo_observations(cls, fit: Fit) -> Self:
        """For a lead that is not the location. They are only ever averaged, so normal noise stands for theirs."""
        values, fitted, sd = pseudo_observations(fit)
        studies = int(np.clip(MOST_VALUES // len(values), LEAST_STUDIES, MOST_STUDIES))
        noise = np.random.default_rng([fit.seed, 1]).standard_normal((studies, len(values)), np.float32)
        noise *= sd
        return cls(fit.model, values, fitted, noise, np.broadcast_to(0.0, noise.shape), fit.model.lead)

    @cached_property
    def residuals(self) -> np.ndarray:
        return self.observed - self.fitted

    @cached_property
    def bins(self) -> np.ndarray:
        return bin_of(study_time(self.model), len(self.model.conditions))
