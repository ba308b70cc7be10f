"""The program that is sampled: one of those in stan/, with functions that are printed from the model's structure.

Designs and priors are data, and every program has all the common curves. So a program is compiled only for a new
density, a new set of changing parameters, a partial reset, sessions, or a rare curve or one of the user's own.
"""

import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, Self

from jinja2 import Template

from asymreg.definitions.curves import CLOCKS, COMMON, CURVES, WARM_UP
from asymreg.definitions.expressions import ZERO, Expression, parse
from asymreg.definitions.families import FAMILIES, LOCATION, STANDARDISED, Family
from asymreg.model.model import Model
from asymreg.paths import bundled
from asymreg.stancode.printer import Level, Printer, Symbol, Weights
from asymreg.toolchain.compiler import compiled

type Frame = Literal["pseudo_trials", "trials", "autoregressive"]
_SCALES = ("t_s", "t_end")
_CONSTANTS = {"least": Symbol("least"), "chance": Symbol("chance")}
_REST = "matrix theta, data real least, data real chance"
_GIVEN = "theta, least, chance"
_SAMPLED = "#include coordinates/slow.stan"


def anonymous(basis: Expression) -> tuple[Expression, list[str]]:
    """The basis with its parameters numbered, and their names."""
    own = [name for name in basis.names if name not in (*CLOCKS, *_SCALES)]
    return basis.given({name: Expression(f"own_{place}") for place, name in enumerate(own, 1)}), own


def _bases(curves: Iterable[str], resets: bool = False) -> tuple[Expression, ...]:
    chosen = (CURVES[name] for name in curves)
    return tuple(anonymous(parse(str(curve.basis(resets=resets and curve.changes))))[0] for curve in chosen)


BUILT_IN, RESETTING, RARE = _bases(COMMON), _bases(COMMON, True), _bases(name for name in CURVES if name not in COMMON)
"""The others would each nearly double the time to compile, so only a model that needs them has them."""


@dataclass(frozen=True)
class Structure:
    """All that the text of a program depends on."""

    frame: Frame
    family: str
    levels: tuple[tuple[str, Level], ...]
    """Whether each parameter of the family is shared by all, differs among series, or follows a curve."""
    bases: tuple[Expression, ...] = BUILT_IN
    components: int = 2
    """The most that a curve has. One with fewer is padded with the first basis, which is 0."""

    @classmethod
    def of(cls, model: Model) -> Self:
        spec, family, censored = model.spec, model.family, model.columns["censored"].any()
        is_plain = family.compresses and not (censored or spec.trial_covariates or spec.trial_groupings)
        frame: Frame = "autoregressive" if spec.errors == "ar1" else "pseudo_trials" if is_plain else "trials"

        def level(name: str) -> Level:
            if name in spec.curved:
                return Level.POINT
            parameter = spec.parameters[name]
            is_shared = len(parameter.population.labels) == 1 and not parameter.effects
            return Level.SHARED if is_shared and name != "sigma" else Level.SERIES

        own = [anonymous(basis)[0] for each in spec.trajectories.values() for basis in each.bases]
        own = [*RESETTING * model.resets, *RARE * any(basis in RARE for basis in own), *own]
        own = [anonymous(parse(WARM_UP))[0], *own] if spec.sessions else own
        levels = tuple((name, level(name)) for name in family.parameters)
        components = max(spec.most_components, 3 if spec.sessions else 2)
        return cls(frame, spec.family, levels, tuple(dict.fromkeys((*BUILT_IN, *own))), components)

    @property
    def files(self) -> dict[str, str]:
        """The program first, and then what it includes beside the files in stan/."""
        family = FAMILIES[self.family]
        functions = [self._bases("nodes"), self._link(family)]
        files = {f"{self.frame}.stan": bundled("stan", f"{self.frame}.stan").read_text(encoding="utf-8")}
        template = bundled("stan", "coordinates", "curve_sums.stan.jinja").read_text(encoding="utf-8")
        files["curve_sums.stan"] = Template(template, trim_blocks=True).render(C=self.components) + "\n"
        if self.frame == "pseudo_trials":
            density, call = self._of_sums(family) or self._of_nodes(family)
            functions.append(f"int needs_bases() {{\n  return {int('bases[' in call)};\n}}\n")
            call += self._fluctuation_of_nodes("curve_1" in call) if family.has_normal_errors else ""
        else:
            functions.append(self._bases("points"))
            density, call = self._of_trials(family) if self.frame == "trials" else ("", "")
        return files | {"generated.stan": "\n".join([*functions, density]), "likelihood.stan": call}

    @property
    def _curves(self) -> range:
        return range(1, 1 + sum(level == Level.POINT for _, level in self.levels))

    def _symbols(self) -> dict[str, Symbol]:
        curves = [name for name, level in self.levels if level == Level.POINT]
        constant = [name for name, level in self.levels if level != Level.POINT]
        symbols = {name: Symbol(f"curve_{place}", Level.POINT, False) for place, name in enumerate(curves, 1)}
        for place, name in enumerate(constant, 1):
            is_shared = dict(self.levels)[name] == Level.SHARED
            code = f"(sum(theta[:, {place}]) / S)" if is_shared else f"theta[:, {place}]"
            symbols[name] = Symbol(code, Level.SHARED if is_shared else Level.SERIES, False)
        return symbols | _CONSTANTS

    def _bases(self, at: str) -> str:
        width = "cols(t)" if at == "nodes" else None
        symbols = {"t": Symbol("t", Level.POINT), "elapsed": Symbol("elapsed", Level.SERIES)}
        symbols |= {name: Symbol(name) for name in _SCALES}
        branches = []
        for code, basis in list(enumerate(self.bases, 1))[1:]:
            own = {name: f"theta[:, own[{name.removeprefix('own_')}]]" for name in basis.names if name not in symbols}
            printer = Printer(
                symbols | {name: Symbol(text, Level.SERIES, False) for name, text in own.items()}, [basis], width
            )
            value = printer.code(basis, Level.POINT)
            branches += [f"{'} else ' * (code > 2)}if (code == {code}) {{  // {basis}"]
            branches += _indented([*printer.lines, f"return {value};"]).splitlines()
        kind, series = ("matrix", "") if width else ("vector", "data array[] int series, ")
        arguments = f"data int code, data {kind} t, data vector elapsed, {series}matrix theta, data array[] int own"
        signature = f"{kind} basis_at_{at}({arguments}, data real t_s, data real t_end)"
        return _function(signature, [*branches, "}"], "0 * t")

    def _link(self, family: Family) -> str:
        """Of an outcome for each series. It is wanted only where constant parameters enter it."""
        link, symbols = family.expression(family.link_function), self._symbols() | {"y": Symbol("y", Level.SERIES)}
        printer = Printer(symbols, [link])
        value = printer.code(link, Level.SERIES) if self.link_moves else "y"
        return _function(f"vector link_of(data vector y, {_REST})", printer.lines, value)

    @property
    def link_moves(self) -> bool:
        family = FAMILIES[self.family]
        entering = [level for name, level in self.levels if name in family.expression(family.link_function).names]
        return bool(entering) and max(entering) < Level.POINT

    def _of_sums(self, family: Family) -> tuple[str, str] | None:
        """The density from each series' sums of 1, z, z^2, z mu and mu^2, if it needs no more; and its call."""
        sums = {(power, 0): f"series_moment[{power + 1}]" for power in range(3)} | {(1, 1): "z_mu", (0, 2): "mu_mu"}
        in_mu = [each.coefficients(LOCATION) for each in family.powers]
        terms = {(i, j): term for i, each in enumerate(in_mu) for j, term in enumerate(each or ()) if term != ZERO}
        if None in in_mu or terms.keys() - sums.keys() or len(self._curves) > 1:
            return None
        printer = Printer(self._symbols(), list(terms.values()))
        total = " + ".join(printer.total(term, Weights(None, sums[key]), key[1] > 0) for key, term in terms.items())
        signature = f"real density_of_sums(data array[] vector series_moment, vector z_mu, vector mu_mu, {_REST})"
        call = (
            f"#include model/from_sums.stan\nlog_likelihood = density_of_sums(series_moment, z_mu, mu_mu, {_GIVEN});\n"
        )
        return _function(signature, printer.lines, total), call

    def _of_nodes(self, family: Family) -> tuple[str, str]:
        powers = family.powers
        printer = Printer(self._symbols(), powers, "cols(curve_1)")
        weights = [Weights(f"moment[{power}]", f"series_moment[{power}]") for power in (1, 2, 3)]
        total = " + ".join(map(printer.total, powers, weights, strict=False))
        curves = self._each("matrix curve_{}")
        signature = (
            f"real density_of_nodes(data array[] matrix moment, data array[] vector series_moment, {curves}{_REST})"
        )
        call = list(map(_curve_at_nodes, self._curves))
        if not family.has_normal_errors:
            shift = f"curve_1 = curve_1 + {family.spread} * slow[slow_row, slow_column];"
            call.append(_if("latent", ["vector[S * M] location = to_vector(curve_1);", _SAMPLED, shift]))
        call.append(f"log_likelihood = density_of_nodes(moment, series_moment, {self._each('curve_{}')}{_GIVEN});\n")
        return _function(signature, printer.lines, total), "\n".join(call)

    def _fluctuation_of_nodes(self, has_curves: bool) -> str:
        printer = Printer(self._symbols(), parts := [parse("mu * exp(-sigma)"), parse("exp(-sigma)")], "M")
        first, second = (f"to_vector({printer.code(part)});" for part in parts)
        size = "S * M + S * M" if dict(self.levels)["sigma"] == Level.POINT else "S * M + S"
        lines = [_curve_at_nodes(1)] * (not has_curves) + printer.lines
        lines += [f"vector[{size}] scaled = rep_vector(0, {size});", f"scaled[1:(S * M)] = {first}"]
        lines += [f"scaled[(S * M + 1):({size})] = {second}", "#include model/stretches_of_nodes.stan"]
        return _if("stretches > 0", lines)

    def _of_trials(self, family: Family) -> tuple[str, str]:
        of_y = not family.has_fixed_transform
        symbols = self._symbols() | {"y" if of_y else "z": Symbol("outcome", Level.POINT)}
        density = family.expression(f"{family.density} + ({family.constant})" if of_y else family.density, of_y)
        rest = f"data array[] int series, data vector counts, {self._each('vector curve_{}')}{_REST}"

        def function(name: str, expression: Expression, more: str) -> str:
            printer = Printer(symbols, [expression])
            total = printer.total(expression, Weights(None if family.is_continuous else "attempts", "counts"))
            return _function(f"real {name}(data vector outcome, {more}{rest})", printer.lines, total)

        functions = [function("density_of_trials", density, "data vector attempts, ")]
        call = ["vector[points] curve_1 = mu;"] + [
            f"vector[points] curve_{j} = curve_at_points({_sizes(j)}, basis_code[{j}], time, elapsed, series, theta, "
            f"basis_parameter[{j}], t_s, t_end);"
            for j in self._curves[1:]
        ]
        if family.censors or not family.has_normal_errors:
            printer = Printer(symbols, [spread := family.expression(family.spread)])
            shift = f"curve_1 = curve_1 + {printer.code(spread, Level.POINT)} .* slow_effect[slow_place];"
            call.append(_if("latent", ["vector[points] location = mu;", _SAMPLED, *printer.lines, shift]))
        observed = f"outcome, attempts, observed_series, counts[1], {self._each('head(curve_{}, N)')}{_GIVEN}"
        call.append(f"log_likelihood = density_of_trials({observed});")
        if family.survival:
            functions.append(function("survival_of_trials", family.expression(family.survival, of_y), ""))
            censored = f"deadline, censored_series, counts[2], {self._each('tail(curve_{}, points - N)')}{_GIVEN}"
            call.append(f"if (N < points) {{\n  log_likelihood += survival_of_trials({censored});\n}}")
        if family.has_normal_errors:
            printer = Printer(symbols, [error := family.expression(STANDARDISED, of_y)])
            errors = f"vector[N] errors = {printer.code(error)};"
            lines = [*printer.lines, errors, "#include model/stretches_of_trials.stan"]
            call.append(_if("stretches > 0 && !latent", lines))
        return "\n".join(functions), "\n".join([*call, ""])

    def _each(self, argument: str) -> str:
        return "".join(f"{argument.format(j)}, " for j in self._curves)


DEFAULTS = (
    Structure("pseudo_trials", "normal", ((LOCATION, Level.POINT), ("sigma", Level.SERIES))),
    Structure("pseudo_trials", "binomial", ((LOCATION, Level.POINT),)),
)
"""What set-up compiles: any common curve in the normal, lognormal, Bernoulli and binomial families."""


def _sizes(curve: int) -> str:
    return f"sizes[:, ({curve - 1} * C + 1):({curve} * C)]"


def _curve_at_nodes(curve: int) -> str:
    return f"matrix[S, M] curve_{curve} = curve_at_nodes({_sizes(curve)}, bases[{curve}], M);"


def _if(condition: str, lines: Sequence[str]) -> str:
    return f"if ({condition}) {{\n{_indented(lines)}\n}}\n"


def _indented(lines: Sequence[str]) -> str:
    return "\n".join(f"  {line}" for line in lines)


def _function(signature: str, lines: Sequence[str], value: str) -> str:
    return f"{signature} {{\n{_indented(['int S = rows(theta);', *lines, f'return {value};'])}\n}}\n"


@cache
def executable(structure: Structure, level: str | None = None) -> Path:
    """Compiled, unless it is in the cache. `level` is a CPU's, by default this machine's."""
    return compiled_text(structure.files, level)


def compiled_text(files: Mapping[str, str], level: str | None = None) -> Path:
    """The executable of the first of these files. The default programs are never built quickly."""
    quick = bool(os.environ.get("ASYMREG_QUICK_BUILDS")) and all(files != each.files for each in DEFAULTS)
    with tempfile.TemporaryDirectory(prefix="asymreg-stan-") as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        return compiled(Path(folder, next(iter(files))), level, quick)
