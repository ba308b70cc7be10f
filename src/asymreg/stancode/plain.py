"""A model as a plain Stan program with its data: trial by trial, non-centred, and in Stan's own distributions.

It is for reviewers to read and run, and is the oracle for the tuned program, with which it shares no Stan code.
"""

import json
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json

from asymreg.config.roles import every_role
from asymreg.definitions.curves import CLOCKS
from asymreg.definitions.expressions import Expression, apply, parse
from asymreg.definitions.families import ERRORS, LOCATION
from asymreg.definitions.names import carried
from asymreg.definitions.priors import LINKS, POSITIVE, Prior
from asymreg.folder import Folder
from asymreg.model.fluctuation import SLOW, Cells, stretch_of
from asymreg.model.model import Model
from asymreg.model.specification import Effects, Parameter, Trajectory
from asymreg.paths import replacing, write_text

_BLOCKS = ("functions", "data", "parameters", "transformed parameters", "model", "generated quantities")
_MISSING = {
    "log_Phi": "real log_Phi(real x) {\n  return std_normal_lcdf(x);\n}",
    "log_plus_exp": "real log_plus_exp(real base, real x) {\n  return log(base + exp(x));\n}",
}
"""The functions of a density that Stan lacks."""
_CONSTANTS = {"t_s": "the rate's time scale", "t_end": "the last time", "least": "the least outcome"}
_CONSTANTS |= {"chance": "the probability of success by guessing"}
_AT_ROW = {"t": "t[n]", "elapsed": "elapsed[s]", "y": "y[n]", "attempts": "attempts[n]"}
_MOST_LABELS = 12


class Plain:
    """`text` is the program and `data` what it reads. Users' text stands only in comments, or within longer names."""

    def __init__(self, model: Model) -> None:
        self.model, self.spec = model, model.spec
        self.data: dict[str, Any] = {}
        self._blocks: dict[str, list[str]] = {block: [] for block in _BLOCKS}
        self._names: dict[tuple[str, ...], str] = {("family", name): name for name in self.spec.trajectories}
        self._trials()
        for parameter in self.spec.parameters.values():
            self._coefficients(parameter)
            for effects in parameter.effects:
                self._effects(effects)
        self._links()
        self._trial_shifts()
        self._series_values()
        self._phases()
        self._likelihood()
        blocks = (f"{block} {{\n{_indented(lines)}\n}}\n" for block, lines in self._blocks.items() if lines)
        self.text = self._header() + "".join(blocks)

    def name(self, *parts: str) -> str:
        """The parts joined, and lengthened if other parts have made the same word."""
        if parts not in self._names:
            word = "_".join(parts)
            while word in self._names.values():
                word += "_2"
            self._names[parts] = word
        return self._names[parts]

    def save(self, program: Path) -> None:
        """The data go beside the program, as JSON."""
        write_text(program, self.text)
        with replacing(program.with_suffix(".json")) as scratch:
            scratch.write_bytes(as_json(self.data))

    def _header(self) -> str:
        curves = ", ".join(f"{each.curve} for {name}" for name, each in self.spec.trajectories.items() if each.curve)
        return (
            f"// Family: {self.spec.family}. Curve: {curves}. Errors: {self.spec.errors}.\n"
            "// asymreg samples this posterior in faster coordinates. The data are in the JSON file of the\n"
            "// same name. Levels are numbered as in the fit, and covariates are standardised.\n"
        )

    def _add(self, block: str, *lines: str) -> None:
        self._blocks[block] += lines

    def _given(self, kind: str, name: str, value: Any, note: str = "") -> str:
        """Declare data, unless they have been. Returns their name."""
        if name not in self.data:
            self.data[name] = value
            self._add("data", f"{kind} {name};" + f"  // {note}" * bool(note))
        return name

    def _constant(self, name: str) -> str:
        value = self.spec.constants[name]
        return self._given("real", name, value, f"{_CONSTANTS.get(name, 'fixed, on the link scale')}: {value:g}")

    def _trials(self) -> None:
        model, columns = self.model, self.model.columns
        self._given("int<lower=1>", "N", len(model.rows), "trials")
        if model.family.is_continuous:
            self._given("vector[N]", "y", columns["y"], "the outcome")
        else:
            self._given("array[N] int<lower=0>", "y", columns["y"].astype(int), "the outcome")
            self._given("array[N] int<lower=0>", "attempts", columns["attempts"].astype(int))
        about = "the time since the curve's origin" + ", or 0 in a flat phase" * bool(self.spec.flat)
        self._given("vector<lower=0>[N]", "t", columns["curve time"], about)
        about = "series: sets of trials that share every parameter, such as one person's in one condition"
        self._given("int<lower=1>", "S", len(model.series), about)
        self._given("array[N] int<lower=1, upper=S>", "series", model.row_series + 1)

    def _levels(self, grouping: str, of: str, codes: np.ndarray) -> tuple[str, str]:
        """The names of a grouping's size, and of its level in each trial (`N`) or series (`S`)."""
        count = self._given("int<lower=1>", self.name("J", grouping), self.model.levels(grouping))
        return count, self._given(f"array[{of}] int<lower=1, upper={count}>", self.name(grouping, "id"), codes + 1)

    def _prior(self, variable: str, key: str, priors: Sequence[Prior], size: str | None = None) -> None:
        """With a size there is one prior for each element, all of one kind."""
        kind, arguments = priors[0].name, np.array([prior.arguments for prior in priors]).T
        shape = f"array[{len(arguments)}] {f'vector[{size}]' if size else 'real'}"
        name = self._given(shape, self.name("prior", key), arguments if size else arguments[:, 0])
        given = ["0"] * (kind == "half_normal") + [f"{name}[{place + 1}]" for place in range(len(arguments))]
        density = {"half_normal": "normal", "lkj": "lkj_corr_cholesky"}.get(kind, kind)
        shown = _listed(dict.fromkeys(map(str, priors)))
        self._add("model", f"{variable} ~ {density}({', '.join(given)});  // {shown}")

    def _coefficients(self, parameter: Parameter) -> None:
        """A prior on a positive quantity is on its own scale, so that is the scale of the parameter that has it."""
        name, priors = parameter.name, parameter.coefficient_priors
        coefficient, design = self.name(name, "coefficient"), self.model.population_designs[name]
        self._add("data", "")
        about = f"coefficients of {name}: {_quoted(parameter.population.labels)}"
        size = self._given("int<lower=1>", self.name("B", name), len(priors), about)
        self._given(f"matrix[S, {size}]", self.name("X", name), design)
        positive = [prior for prior in priors if prior.name in POSITIVE]
        if not positive:
            self._add("parameters", f"vector[{size}] {coefficient};")
            self._prior(coefficient, name, priors, size)
            return
        natural, slope = self.name(name, "natural"), self.name(name, "slope")
        value, count = f"log({natural})", size
        if slopes := priors[len(positive) :]:
            last = self._given("int<lower=1>", self.name("V", name), len(slopes), "of which the last are slopes")
            value, count = f"append_row({value}, {slope})", f"{size} - {last}"
        self._add("parameters", f"vector<lower=0>[{count}] {natural};")
        self._prior(natural, name, positive, count)
        if slopes:
            self._add("parameters", f"vector[{last}] {slope};")
            self._prior(slope, parameter.slope_prior, slopes[:1])
        self._add("transformed parameters", f"vector[{size}] {coefficient} = {value};")

    def _effects(self, effects: Effects) -> None:
        name, priors = effects.name, self.spec.priors
        levels, _ = self._levels(effects.grouping, "S", self.model.series[effects.grouping].to_numpy())
        about = f"effects of each {effects.grouping}: {_quoted(effects.design.labels)}"
        size = self._given("int<lower=1>", self.name("K", name), effects.size, about)
        self._given(f"matrix[S, {size}]", self.name("Z", name), self.model.effect_designs[name])
        sd, root, z, effect = (self.name(name, part) for part in ("sd", "root", "z", "effect"))
        self._add("parameters", f"vector<lower=0>[{size}] {sd};", f"cholesky_factor_corr[{size}] {root};")
        self._add("parameters", f"matrix[{size}, {levels}] {z};")
        self._prior(sd, f"sd_{name}", [priors[f"sd_{name}"]])
        if "correlation" in priors:
            self._prior(root, "correlation", [priors["correlation"]])
        self._add("model", f"to_vector({z}) ~ std_normal();")
        scaled = f"(diag_pre_multiply({sd}, {root}) * {z})'"
        self._add("transformed parameters", f"matrix[{levels}, {size}] {effect} = {scaled};")
        correlation = f"{self.name(name, 'correlation')} = multiply_lower_tri_self_transpose({root})"
        self._add("generated quantities", f"matrix[{size}, {size}] {correlation};")

    def _links(self) -> None:
        """Correlate the participants' overall effects, and leave each set of effects its own distribution."""
        if not (order := len(self.spec.linked)):
            return
        root, people = self.name("participant", "root"), self.name("J", "participant")
        self._add("parameters", f"cholesky_factor_corr[{order}] {root};")
        self._prior(root, "correlation", [self.spec.priors["correlation"]])
        correlation = f"{self.name('participant', 'correlation')} = multiply_lower_tri_self_transpose({root})"
        self._add("generated quantities", f"matrix[{order}, {order}] {correlation};")
        before, after = (
            [f"matrix[{people}, {order}] overall;"],
            [f"matrix[{people}, {order}] moves = overall * {root}' - overall;"],
        )
        for place, each in enumerate(self.spec.linked, 1):
            sd, own, effect, size = (
                self.name(*parts)
                for parts in ((each.name, "sd"), (each.name, "root"), (each.name, "effect"), ("K", each.name))
            )
            mean = self._given(
                f"vector[{size}]", self.name("mean", each.name), each.overall, "weights for the mean over conditions"
            )
            shared, spread = self.name(each.name, "covariance"), self.name(each.name, "overall", "sd")
            before += [
                f"vector[{size}] {shared} = tcrossprod(diag_pre_multiply({sd}, {own})) * {mean};",
                f"real {spread} = sqrt({mean}' * {shared});",
                f"overall[:, {place}] = {effect} * {mean} / {spread};",
            ]
            after.append(f"{effect} += moves[:, {place}] * {shared}' / {spread};")
        about = f"// Correlate each participant's mean effects, in SDs, on {_listed(self.spec.correlated)}."
        self._add("transformed parameters", "{", _indented([about, *before, *after]), "}")

    def _trial_shifts(self) -> None:
        spec, columns = self.spec, self.model.columns
        self._add("data", "")
        if spec.trial_covariates:
            about = f"covariates of each trial: {_quoted(spec.trial_covariates)}"
            self._given("int<lower=1>", "V", len(spec.trial_covariates), about)
            self._given("matrix[N, V]", "covariates", columns["covariates"])
            self._add("parameters", "vector[V] slope;")
            self._prior("slope", "slope", [spec.priors["slope"]])
        for name in spec.trial_groupings:
            levels, _ = self._levels(name, "N", columns[f"{name} codes"])
            sd, z, effect = (self.name(name, part) for part in ("sd", "z", "effect"))
            self._add("parameters", f"real<lower=0> {sd};", f"vector[{levels}] {z};")
            self._prior(sd, f"sd_{name}", [spec.priors[f"sd_{name}"]])
            self._add("model", f"{z} ~ std_normal();")
            self._add("transformed parameters", f"vector[{levels}] {effect} = {sd} * {z};")

    def _value(self, name: str) -> str:
        """What a parameter's unconstrained value is called. A user's own name for one may be a keyword."""
        link, is_ours = self.spec.parameters[name].link, name in every_role() or name in self.spec.trajectories
        return self.name(*[link] * (link != "identity"), name if is_ours else f"own_{name}")

    def _series_values(self) -> None:
        self._add("model", "", "// Each series' parameters.")
        for name in self.spec.parameters:
            start = f"vector[S] {self._value(name)} = "
            lines = [f"{start}{self.name('X', name)} * {self.name(name, 'coefficient')}"]
            for each in (each for each in self.spec.effects if name in each.moves):
                own = f"{self.name(each.name, 'effect')}[{self.name(each.grouping, 'id')}]"
                lines.append(f"{' ' * len(start)}+ rows_dot_product({self.name('Z', each.name)}, {own})")
            self._add("model", "\n".join(lines) + ";")

    def _phases(self) -> None:
        """Each phase starts where the participant's last one ended."""
        if not self.spec.chained:
            return
        model, follows = self.model, self.model.previous >= 0
        later = np.flatnonzero(follows)[np.argsort(model.series["elapsed"].to_numpy()[follows], kind="stable")]
        self._given("int<lower=0>", "F", len(later), "series that follow another phase, in order of time")
        self._given("array[F] int<lower=1, upper=S>", "later", later + 1)
        self._given("array[F] int<lower=1, upper=S>", "earlier", model.previous[later] + 1)
        self._given("vector<lower=0>[S]", "duration", model.duration, "how long a phase's curve ran")
        self._add("model", "")
        for name in self.spec.chained:
            end = str(self._trajectory(name, self.spec.trajectories[name])).replace(_AT_ROW["t"], "duration[s]")
            body = ["int s = earlier[f];", f"{self.name(carried(name))}[later[f]] = {end};"]
            self._add("model", f"vector[S] {self.name(carried(name))} = rep_vector(0, S);")
            self._add("model", "for (f in 1:F) {", _indented(body), "}")

    def _at_row(self, name: str) -> str:
        """A name in a trajectory, within the loop over trials."""
        if name in map(carried, self.spec.chained):
            return f"{self.name(name)}[s]"
        return f"{self._value(name)}[s]" if name in self.spec.parameters else self._datum(name)

    def _datum(self, name: str) -> str:
        if name == "elapsed":
            about = "the time at which the session opened" if self.spec.sessions else "the time in earlier blocks"
            self._given("vector[S]", name, self.model.series[name].to_numpy(), about)
        return _AT_ROW.get(name) or self._constant(name)

    def _in_own_units(self, text: str) -> str:
        """Stan, from a family's text, in which its parameters are in their own units."""
        known = self.spec.constants.keys() | _AT_ROW.keys()
        for function in (function for function in _MISSING if f"{function}(" in text):
            self._add("functions", *[_MISSING[function]] * (_MISSING[function] not in self._blocks["functions"]))
        return re.sub(r"\b\w+\b", lambda word: self._datum(word[0]) if word[0] in known else word[0], text)

    def _basis(self, function: str, basis: Expression) -> str:
        """Define a basis as a function, and return its call."""
        own = {name: Expression(self._value(name)) for name in basis.names if name in self.spec.parameters}
        names = sorted(basis.names, key=lambda name: (name not in CLOCKS, name not in own))
        arguments = ", ".join(f"real {own.get(name, name)}" for name in names)
        body = textwrap.fill(f"return {basis.given(own)};", 112, subsequent_indent=" " * 7, break_on_hyphens=False)
        if (opening := f"real {function}({arguments}) {{") not in self._blocks["functions"]:
            self._add("functions", opening, _indented([body]), "}")
        return f"{function}({', '.join(map(self._at_row, names))})"

    def _trajectory(self, name: str, trajectory: Trajectory) -> Expression:
        """On its link scale. A negative first weight subtracts its component, as in a - (a - b) * remaining."""
        total = self._sum(trajectory.components[0].coefficient)
        for place, (component, basis) in enumerate(zip(trajectory.components[1:], trajectory.bases, strict=True), 1):
            parts = [*[name] * (name != LOCATION), "remaining", *[str(place)] * (place > 1)]
            sign = -1 if next(iter(component.coefficient.values())) < 0 else 1
            size = self._sum({key: sign * weight for key, weight in component.coefficient.items()})
            term = apply("*", size, Expression(self._basis(self.name(*parts), basis)))
            total = apply("-" if sign < 0 else "+", total, term)
        return total

    def _sum(self, weights: Mapping[str, float]) -> Expression:
        total = Expression(0.0)
        for name, weight in weights.items():
            term = apply("*", Expression(abs(float(weight))), Expression(self._at_row(name)))
            total = apply("-" if weight < 0 else "+", total, term)
        return total

    def _likelihood(self) -> None:
        model, spec, body = self.model, self.spec, ["int s = series[n];"]
        for name, trajectory in spec.trajectories.items():
            parameter = (dict(model.family.parameters) | ERRORS[spec.errors])[name]
            value = parse(LINKS[parameter.link]).given({"x": self._trajectory(name, trajectory)})
            body.append(f"real {name} = {apply('*', parse(self._in_own_units(parameter.bound)), value)};")
        body += [f"{LOCATION} += covariates[n] * slope;"] * bool(spec.trial_covariates)
        body += [
            f"{LOCATION} += {self.name(name, 'effect')}[{self.name(name, 'id')}[n]];" for name in spec.trial_groupings
        ]
        self._add("model", "")
        if model.autoregressive:
            follows = (model.columns["earlier"] >= 0).astype(int)
            self._given(
                "array[N] int<lower=0, upper=1>", "follows", follows, "1 if the row before is of the same trial"
            )
            self._add("model", "vector[N] residual;")
            body += [f"residual[n] = {self._in_own_units(model.family.transform)} - mu;"]
            body += _either("follows[n]", "mu += phi * residual[n - 1];", "sigma /= sqrt(1 - phi ^ 2);")
        if model.fluctuates:
            body += self._fluctuation() if model.integrates else self._sampled_fluctuation()
        if model.columns["censored"].any():
            censored = model.columns["censored"].astype(int)
            self._given("array[N] int<lower=0, upper=1>", "censored", censored, "1 if y is a deadline that passed")
            body += _either("censored[n]", self._survival(), self._density())
        else:
            body.append(self._density())
        loop = ["for (n in 1:N) {", _indented(body), "}"]
        if model.settings.prior_only:
            self._given("int<lower=0, upper=1>", "prior_only", 1, "1 to ignore the outcomes")
            loop = ["if (!prior_only) {", _indented(loop), "}"]
        self._add("model", *loop)

    def _fluctuation(self) -> list[str]:
        """A Kalman filter turns mu and sigma into those of a trial, given the participant's earlier ones."""
        model, stretch = self.model, stretch_of(self.model, self.model.rows)
        follows = np.diff(model.columns["participant codes"], prepend=-1) == 0
        gaps = np.diff(stretch, prepend=0) * follows * self.spec.constants["stretch"]
        self._given("vector[N]", "follows", 1.0 * follows, "1 if the row before is of the same participant")
        self._given("vector<lower=0>[N]", "gap", gaps, "the time from that row's stretch to this one's")
        self._add("model", "real level = 0, variance = 0;  // of the participant's fluctuation, in units of sigma")
        return [
            "real decay = follows[n] * exp(-gap[n] / fluctuation_time);",
            "level *= decay;",
            "variance = decay ^ 2 * variance + (1 - decay ^ 2) * fluctuation ^ 2;",
            "mu += sigma * level;",
            f"level += variance / (1 + variance) * ({self._in_own_units(model.family.transform)} - mu) / sigma;",
            "sigma *= sqrt(1 + variance);",
            "variance /= 1 + variance;",
        ]

    def _sampled_fluctuation(self) -> list[str]:
        """An AR(1) from each stretch of time to the next, in units of the noise's spread."""
        model, (stretch, _, counts, _) = self.model, Cells.of(self.model)
        people, own = self._levels("participant", "S", model.series["participant"].to_numpy())
        self._given("int<lower=1>", "stretches", len(counts), "of time, in each of which a fluctuation stays the same")
        self._given("real<lower=0>", "stretch", self.spec.constants["stretch"], "the length of one")
        self._given("array[N] int<lower=1, upper=stretches>", "stretch_id", stretch + 1)
        self._add("parameters", f"matrix[{people}, stretches] slow_z;")
        size, time = (f"exp({self.name(name, 'coefficient')}[1])" for name in ERRORS["fluctuating"])
        step = f"{SLOW}[:, b] = decay * {SLOW}[:, b - 1] + sqrt(1 - decay ^ 2) * {SLOW}[:, b];"
        loop = ["for (b in 2:stretches) {", _indented([f"real decay = exp(-stretch / {time});", step]), "}"]
        self._add("transformed parameters", f"matrix[{people}, stretches] {SLOW} = {size} * slow_z;", *loop)
        self._add("model", "to_vector(slow_z) ~ std_normal();")
        return [f"{LOCATION} += {model.family.spread} * {SLOW}[{own}[s], stretch_id[n]];"]

    def _density(self) -> str:
        family = self.model.family
        if family.in_stan:
            return self._in_own_units(re.sub(r"(\w+)\((.*) \| ", r"\2 ~ \1(", family.in_stan)) + ";"
        density = family.density if family.is_continuous else f"attempts * ({family.density})"
        return self._spelt_out(f"{density} + ({family.constant})")

    def _survival(self) -> str:
        family = self.model.family
        if family.in_stan:
            return f"target += {self._in_own_units(family.in_stan.replace('(', '_lccdf(', 1))};"
        assert family.survival
        return self._spelt_out(family.survival)

    def _spelt_out(self, text: str) -> str:
        return f"target += {self._in_own_units(str(parse(text).given({'z': parse(self.model.family.transform)})))};"


def save_programs(models: Mapping[str, Model], lead: str, folder: Folder) -> None:
    for name, model in models.items():
        Plain(model).save(folder.lead_program if name == lead else folder.program(name))


def as_json(data: Mapping[str, Any]) -> bytes:
    """One variable a line. Python's own writer takes five times as long."""
    lines = (to_json(name) + b": " + to_json(np.asarray(value).tolist()) for name, value in data.items())
    return b"{\n" + b",\n".join(lines) + b"\n}\n"


def _either(condition: str, then: str, otherwise: str) -> list[str]:
    return [f"if ({condition}) {{", f"  {then}", "} else {", f"  {otherwise}", "}"]


def _indented(lines: Iterable[str]) -> str:
    return textwrap.indent("\n".join(lines).strip("\n"), "  ")


def _listed(words: Iterable[str]) -> str:
    every = list(words)
    return ", ".join(every[:_MOST_LABELS] + ["..."] * (len(every) > _MOST_LABELS))


def _quoted(labels: Iterable[str]) -> str:
    """Users' text, which no line break can lead out of its comment."""
    return _listed(
        "".join(c if c.isprintable() else " " for c in json.dumps(text, ensure_ascii=False)) for text in labels
    )
