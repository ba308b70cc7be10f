"""A finished analysis, as Python sees it."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from asymreg import limits, provenance
from asymreg.config import files
from asymreg.config.analysis import Analysis
from asymreg.errors import ConfigError, DataError, suggest
from asymreg.figures import analysis as figures
from asymreg.folder import Folder
from asymreg.inference import storage
from asymreg.inference.fit import Fit
from asymreg.model.draws import count, thinned
from asymreg.model.other_rows import outcomes
from asymreg.planner import plan
from asymreg.planning.files import withdraw_stale
from asymreg.planning.result import Plan
from asymreg.reading.other_rows import rows_like
from asymreg.report import analysis as reports
from asymreg.report import notebook
from asymreg.report.findings import Findings
from asymreg.stancode.plain import save_programs
from asymreg.summaries import files as table_files
from asymreg.summaries import predictions
from asymreg.summaries.weighted import weighted_contrast
from asymreg.terminal import say
from asymreg.workflow import ownership


def _table(name: str, about: str) -> Any:
    """A copy, so that an edit in a notebook cannot reach the report."""
    return property(lambda result: result.tables[name].copy(), doc=about)


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """What `asymreg.fit` and `asymreg.load` return. Printed, or shown in a notebook, it gives the answer in words."""

    config: Analysis
    """Every setting, defaults included. `config.lead` names the model that verdicts and headline numbers come from."""
    fits: dict[str, Fit]
    """Each model's fit, by name."""
    tables: dict[str, pd.DataFrame]
    """Every table by name, including those behind the figures."""

    estimates = _table("estimates", "Each model's start, asymptote, half-life and parameters, by condition.")
    verdicts = _table("verdicts", "Whether each condition settled, with the evidence and the reason.")
    contrasts = _table("contrasts", "The differences between each pair of conditions.")
    comparison = _table("comparison", "The models by leave-one-out score, best first.")
    participants = _table("participants", "Each participant's start, asymptote and half-life in each condition.")
    groups = _table("groups", "The same for each level of a further grouping, such as each lab.")
    correlations = _table("correlations", "How participants' starts, rates and asymptotes go together.")
    forecast = _table("forecast", "How well refits to the early data forecast each participant's last quarter.")
    exclusions = _table("exclusions", "What became of every row.")
    trials_needed = _table("trials_needed", "The time by which 90% of the change is over.")
    diagnostics = _table("diagnostics", "Whether each model converged, and if not, what to change.")

    def predict(
        self,
        times: ArrayLike | None = None,
        conditions: str | Sequence[str] | None = None,
        *,
        who: Literal["typical", "population", "new"] = "typical",
        participant: object = None,
        covariates: Mapping[str, float] | None = None,
        parameter: str | None = None,
        phase: object = None,
        session: object = None,
        model: str | None = None,
    ) -> pd.DataFrame:
        """The curve at any times, in its own units. It is the curve's uncertainty, without trial-to-trial noise.

        Args:
            times: In the time column's units, as they would stand in it. By default, 50 that span the data.
            conditions: Names such as "self:match". By default, all.
            who: `typical` is a participant whose effects are all zero; `population` is the mean over participants and
                trials; `new` is one participant who is yet to be tested, from a new level of each group.
            participant: One who took part, in place of `who`.
            covariates: Values for covariates. By default, their means.
            parameter: Any of the family's, such as mu (in the outcome's units) or tau. By default, the first that is
                changing.
            phase: Just this phase's conditions. Time restarts in each phase.
            session: Just this session, in which time then restarts. By default, time runs on through the sessions.
            model: By default, the lead model.

        Returns:
            A row for each condition and time: `median`, and central 53% and 97% bands. `statistic` says whether the
            curve is of the outcome's median, mean or probability, or else names the parameter.
        """
        fit, origin = self._counted(model), self.config.data.time_origin or 0
        since = None if times is None else predictions.since(times, origin)
        names = None if conditions is None else [conditions] if isinstance(conditions, str) else [*map(str, conditions)]
        if phase is not None:
            phases = fit.model.conditions.iloc[:, 0] if self.config.data.phase else pd.Series(dtype=str)
            predictions.check_names("phase", [str(phase)], list(phases.unique()))
            within = list(phases.index[phases == str(phase)])
            names = within if names is None else [name if name in within else f"{phase}:{name}" for name in names]
        person, day = (None if each is None else str(each) for each in (participant, session))
        table = predictions.predict(fit, since, names, who, person, dict(covariates or {}), parameter, day)
        return table.assign(time=table["time"] + origin)

    def simulate(
        self, frame: Any, *, draws: int | None = None, seed: int | None = None, model: str | None = None
    ) -> np.ndarray:
        """Outcomes for any rows, with trial-to-trial noise, in the outcome's units. No deadline is applied.

        Someone who took part keeps their own curve, and any fluctuation carries on past their data. Any other
        participant, item or group is drawn from the population.

        Args:
            frame: Rows laid out like the data. They need no outcome, and each counts as a trial. If the analysis has
                no `time` column, time is the order of a participant's rows, so give their earlier trials too. If it has
                no `participant` column, call that column "participant".
            draws: At most so many draws. By default, all.
            seed: By default, the analysis's.
            model: By default, the lead model.

        Returns:
            An array with a row for each draw, and a column for each row of the frame.
        """
        fit = self._counted(model)
        rows, chosen = rows_like(frame, self.config.data, fit.model.rows), thinned(fit.draws, max(draws or 10**9, 1))
        remedy = "Ask for fewer `draws`, or simulate some participants at a time."
        limits.within(len(rows) * count(chosen), limits.MOST_SIMULATED, "values", remedy, "The simulation")
        rng = np.random.default_rng([self.config.seed if seed is None else seed, 4])
        return np.vstack([part.T for part in outcomes(fit.model, chosen, rows, rng)])

    def contrast(
        self, weights: Mapping[Any, float], quantity: str = "asymptote", *, model: str | None = None
    ) -> pd.Series:
        """Any weighted sum of conditions, such as a main effect or an interaction, for the typical participant.

        Args:
            weights: A weight for each condition that takes part: `{"a:x": 1, "a:y": -1, "b:x": -1, "b:y": 1}` is the
                interaction in a two-by-two design. A key may name its own quantity:
                `{("retest", "start"): 1, ("training", "last"): -1}` is one phase's start less another's end.
            quantity: asymptote, start, change, half_life or last (the value where the data end); or, on the link
                scale, a, b, r or a line's slope; or a parameter in the estimates, such as tau_last.
            model: By default, the lead model.

        Returns:
            The `mean`, `median`, `sd`, 97% `hdi_low` and `hdi_high`, and `p_positive`, the probability that the sum is
            above zero.
        """
        return weighted_contrast(self._counted(model), weights, quantity)

    def plot(self, name: str = "curves") -> Figure:
        """One of the report's figures, as a Matplotlib figure to show, edit or save.

        Args:
            name: curves, changing, estimates, participants, settling, models, forecast, residuals, predictive,
                priors or exclusions.
        """
        if name not in figures.FIGURES:
            raise ConfigError(f"There is no figure called '{name}'. {suggest(name, figures.FIGURES)}")
        if (page := figures.make(name, self.tables, self.config)) is None:
            raise DataError(f"The {name} figure has nothing to show for this analysis.")
        self._mention_fonts()
        return figures.for_notebook(page)

    def to_arviz(self, model: str | None = None) -> xr.DataTree:
        """A model's posterior, sampler statistics and data, for ArviZ. By default, the lead model's."""
        return storage.to_arviz(self._fit(model))

    def plan(self, **settings: Any) -> Plan:
        """How many participants and trials the next study needs, with this one as the pilot. See `asymreg.plan`."""
        return plan(self, **settings)

    def report(self, path: str | Path = "report.html") -> Path:
        """Write the report as one HTML file that opens offline or, if `path` ends in .pdf, as a PDF. Returns `path`."""
        target = Path(path).expanduser()
        if target.suffix not in (".html", ".pdf"):
            raise ConfigError(f"A report's name must end in .html or .pdf, and {target.name} does not.")
        with tempfile.TemporaryDirectory(prefix="asymreg-") as name:
            figures.draw(self.tables, self.config, Path(name), formats=("png",))
            reports.write(self.tables, self.config, Path(name), target)
        self._mention_fonts()
        return target

    def save(self, folder: str | Path) -> Path:
        """Write the report, tables, figures, fits and config as `asymreg fit` lays them out. Returns `folder`.

        Args:
            folder: A new or empty folder, or one that `save` wrote before, whose files are then replaced. A folder
                with anything else in it, the command line's results included, is refused.
        """
        target = Folder(Path(folder).expanduser())
        listing = target.listing("saved")
        taken = target.root.is_file() or any(path.is_file() for path in target.root.rglob("[!.]*"))
        if taken and not listing.is_file():
            raise ConfigError(f"{target.root} holds files that save did not write. Name a new or empty folder.")
        # The data are in the fits. The files that they came from would not be found from here.
        data = self.config.data.model_copy(update={"files": []})
        listing.parent.mkdir(parents=True, exist_ok=True)
        with ownership.listed(listing) as scratch:
            files.save(self.config.model_copy(update={"data": data, "out": "."}), scratch.config)
            for name, fit in self.fits.items():
                storage.save(fit, scratch.fit(name))
            save_programs({name: fit.model for name, fit in self.fits.items()}, self.config.lead, scratch)
            table_files.save(self.tables, scratch, provenance.describe(self.config, scratch))
            figures.draw(self.tables, self.config, scratch.figures)
            reports.write(self.tables, self.config, scratch.figures, scratch.report)
            ownership.discard([listing])
        withdraw_stale(target.root)
        self._mention_fonts()
        return target.root

    def __repr__(self) -> str:
        return notebook.as_text(Findings(self.tables, self.config))

    def _repr_html_(self) -> str:
        return notebook.as_html(Findings(self.tables, self.config))

    def _mention_fonts(self) -> None:
        for note in figures.notes(self.tables, self.config):
            say(note)

    def _fit(self, model: str | None) -> Fit:
        if (name := model or self.config.lead) not in self.fits:
            raise ConfigError(f"No model called '{name}' was fitted. {suggest(name, self.fits)}")
        return self.fits[name]

    def _counted(self, model: str | None) -> Fit:
        if not (fit := self._fit(model)).counts:
            raise DataError(f"There are no numbers to give. {fit.advice}")
        return fit
