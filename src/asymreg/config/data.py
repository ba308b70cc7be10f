"""The `data` section: which files to read, what their columns mean and which rows count."""

from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from asymreg.config.section import Section, Text, Texts
from asymreg.errors import suggest


class Data(Section):
    """The files, their columns, and the rows to analyse."""

    files: Texts = []
    """Trial files, folders of them or patterns such as `raw/*.csv`, relative to the config."""
    outcome: Text
    """The column to model."""
    time: Text | None = None
    """The column that counts time. By default, the order of a participant's trials, from 1, before exclusions."""
    time_origin: float | None = None
    """The value of `time` at which the curve starts. By default, 0."""
    participant: Text | None = None
    """The column that names participants. By default, as the experiment program logs them, or one for each file."""
    numbered_within: Text | None = None
    """A column, such as the group, in each of whose levels participants are numbered afresh."""
    row_order: bool = False
    """Take the files and rows as given, as the order of each participant's trials, whatever a counter or date says."""
    by: Texts = []
    """Columns whose levels make the conditions."""
    covariates: Texts = []
    """Numeric columns to adjust for."""
    block: Text | None = None
    """Time restarts in each consecutive run of one value of this column."""
    phase: Text | None = None
    """The column of phases that follow one another, such as baseline, rotation and washout. Time restarts in each."""
    session: Text | None = None
    """The column of sessions, such as days, across which learning runs on."""
    trial: Text | None = None
    """The column that names the trial, when time runs within trials, as in EMG."""
    item: Text | None = None
    """The column that names the stimulus, for crossed item effects."""
    group: Texts = []
    """Columns that name further groupings, such as the lab or the school, nested or crossed."""
    trials: dict[Text, Texts] = {}
    """Which rows are trials, as column: values. By default, as the experiment program logs them.

    In a plain table, they are the rows with an outcome, or with a condition, an accuracy, a time or a trial number.
    """
    keep: dict[Text, Texts] = {}
    """Exclude trials that do not have one of these values, as column: values. They still advance time."""
    range: tuple[float | None, float | None] | None = None
    """Exclude trials whose outcome is below the first number or above the second."""
    excluded_by: Text | None = None
    """A column that is empty for a trial to keep, and otherwise gives the reason to exclude it."""
    success: Text | None = None
    """The outcome's value that counts as 1, for the Bernoulli family."""
    out_of: Text | None = None
    """The column that holds the number of attempts, for the binomial family."""
    missed: Texts = []
    """The outcome's codes for no response, such as -999."""
    deadline: float | None = None
    """Keep missed trials, and responses at or past this outcome, as censored here."""
    accuracy: Text | None = None
    """A column that marks correct trials, to plot against time. By default, a column with a name such as `ACC`."""
    levels: dict[Text, dict[Text, Text]] = {}
    """New names for the levels of `by` columns, as column: {level: name}, in the order to show them."""
    sheet: Text | None = None
    """The sheet of a workbook, or the table in an R or MATLAB file. By default, the only one that has the outcome."""
    columns: Texts = []
    """Names for the columns of files with no header. By default, they are called 1, 2, 3 and so on."""
    wide: Literal["trials", "participants"] | None = None
    """What the columns of a wide table stand for. By default, as names such as `trial1` or `p1` show."""
    encoding: Text | None = None
    """The encoding of text files, such as `gbk` or `shift_jis`. By default, Unicode or else Windows-1252."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for numbers such as 1,234 that can be read in two ways. By default, as the column shows."""

    @field_validator("columns", mode="before")
    @classmethod
    def _split(cls, names: Any) -> Any:
        return [name.strip() for name in names.split(",")] if isinstance(names, str) else names

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.range and None not in self.range and self.range[0] >= self.range[1]:  # type: ignore[operator]
            raise ValueError("range needs its lower limit first.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except LookupError:
                raise ValueError(f"encoding '{self.encoding}' is not known. Try utf-8, cp1250 or gbk.") from None
        if self.trial and not self.time:
            raise ValueError("trial needs time: name the column that counts time within a trial.")
        if len(given := [key for key in ("block", "phase", "session") if getattr(self, key)]) > 1:
            raise ValueError(f"{given[0]} and {given[1]} cannot be combined. Name each stretch in one phase column.")
        for key in {"phase", "session"}.intersection(given):
            if self.trial:
                raise ValueError(f"{key} needs time that runs across trials. With trial, give the column to by.")
            if self.run in [self.outcome, self.time, self.participant, *self.by, *self.covariates, *self.group]:
                raise ValueError(f"'{self.run}' is the {key}, so it cannot have another role too, such as by.")
        if self.row_order and self.time:
            raise ValueError("row_order and time each say what time is. Give one of them.")
        if self.outcome in [self.time, self.participant, *self.by, *self.covariates]:
            raise ValueError(f"'{self.outcome}' is the outcome: it cannot be time, participant, by or a covariate too.")
        for key, names in {"by": self.by, "covariates": self.covariates, "group": self.group}.items():
            if len(set(names)) < len(names):
                raise ValueError(f"{key} names a column twice.")
        for column in {*self.group} & {self.outcome, self.participant, self.item, *self.by}:
            raise ValueError(f"'{column}' cannot be a group as well as the outcome, participant, item or a by column.")
        for column in self.levels.keys() - set(self.by):
            hint = suggest(column, self.by) if self.by else "Add it to by."
            raise ValueError(f"levels names '{column}', which is not a by column. {hint}")
        for column, values in [*self.trials.items(), *self.keep.items()]:
            if not values:
                raise ValueError(f"No values are given for '{column}'.")
        return self

    @property
    def run(self) -> str | None:
        """The column that splits a participant's trials into blocks, phases or sessions."""
        return self.block or self.phase or self.session

    @property
    def factors(self) -> list[str]:
        """The columns whose levels make the conditions."""
        return [self.phase, *self.by] if self.phase else self.by

    @property
    def named(self) -> list[str]:
        """Every column that the section names, once each, with the outcome first."""
        single = [self.outcome, self.time, self.participant, self.numbered_within, self.run, self.trial, self.item]
        rest = [
            *self.by,
            *self.covariates,
            *self.group,
            *self.trials,
            *self.keep,
            self.excluded_by,
            self.out_of,
            self.accuracy,
        ]
        return list(dict.fromkeys(name for name in single + rest if name))
