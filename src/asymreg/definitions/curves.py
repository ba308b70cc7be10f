"""The curves. Each is a - (a - b) * remaining(t), and runs from its start b at time 0 towards its asymptote a."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from asymreg.definitions.expressions import Expression, parse
from asymreg.definitions.priors import Prior, natural

CLOCKS = ("t", "elapsed")
"""The time since the curve's origin, and the time in earlier blocks."""


@dataclass(frozen=True)
class CurveParameter:
    prior: Prior
    """The default."""
    link: str = "identity"
    varies: bool = True
    """Whether it differs by default among conditions and participants."""
    unit: float = 1.0
    """The size of a large difference in it, unconstrained."""
    by_condition: bool = False
    """Whether it differs among conditions all the same."""


@dataclass(frozen=True)
class Curve:
    remaining: str
    """The share of the change that is still to come. It may use the time scale `t_s`, and the last time `t_end`."""
    parameters: Mapping[str, CurveParameter] = field(default_factory=dict)
    steep: bool = False
    """Whether it can bend on a scale far below t_s, near time 0."""
    abrupt: bool = False
    """Whether it can step late, between two of a few pseudo-trials."""
    time_left: str | None = None
    """The time at which the share `left` remains, if that has a closed form."""
    derived: Mapping[str, str] = field(default_factory=dict)
    """Further quantities to report, from its parameters."""
    turns: bool = False
    """Whether it turns back. Its asymptote and half-life are then those that it would have without the turn."""
    is_rare: bool = False
    """Whether it is left out of the default programs, which every curve makes slower to compile."""

    @property
    def changes(self) -> bool:
        return self.remaining != "0"

    @property
    def settles(self) -> bool:
        """Whether it has an asymptote and a half-life."""
        return bool(self.parameters)

    def basis(self, prefix: str = "", resets: bool = False) -> Expression:
        """`remaining`, of unconstrained parameters whose names have this prefix.

        With `resets`, it is a mixture of the curve that restarts in each block and the one that runs on.
        """
        own = parse(self.remaining).given(self.named(prefix))
        if not resets:
            return own
        parts = {"restarted": own, "continued": own.given({"t": parse("t + elapsed")})}
        return parse("continued + reset * (restarted - continued)").given(
            parts | {"reset": natural(RESET.link, prefix + "reset")}
        )

    def named(self, prefix: str) -> dict[str, Expression]:
        return {name: natural(each.link, prefix + name) for name, each in self.parameters.items()}


def _shape(sd: float) -> CurveParameter:
    return CurveParameter(Prior("normal", (0.0, sd)), varies=False)


def _of_conditions(mean: float, sd: float) -> CurveParameter:
    return CurveParameter(Prior("normal", (mean, sd)), varies=False, by_condition=True)


_EXPONENTIAL_TIME = "-t_s * log(left) / log1p_exp(r)"
_DECAY = "exp(-log1p_exp(r) * log(2 + exp(log_delay)) / (log(2) * t_s) * t)"
RATE = CurveParameter(Prior("normal", (0.0, 1.5)))
RESET = CurveParameter(Prior("normal", (0.0, 1.5)), "logit", varies=False)
CURVES = {
    "stationary": Curve("0"),
    "linear": Curve("1 - t / t_end"),
    "asymptotic": Curve("exp(-log1p_exp(r) / t_s * t)", {"r": RATE}, time_left=_EXPONENTIAL_TIME),
    "power": Curve("exp(-log1p_exp(r) / log1p(t_s) * log1p(t))", {"r": RATE}, steep=True),
    "apex": Curve(
        "exp(-log1p_exp(r) * inv_logit(shape) / t_s * t - log1p_exp(r) * inv_logit(-shape) / log1p(t_s) * log1p(t))",
        {"shape": _shape(1.5), "r": RATE},
        steep=True,
    ),
    "weibull": Curve(
        "exp(-log1p_exp(r) * (t / t_s) ^ exp(shape))", {"shape": _shape(0.4), "r": RATE}, steep=True, abrupt=True
    ),
    # (1 + t / s)^-k, with k = exp(shape), and with s such that r gives the same half-life as in the asymptotic curve.
    "long_tailed": Curve(
        "exp(-exp(shape) * log1p(expm1(log(2) * exp(-shape)) * log1p_exp(r) / (log(2) * t_s) * t))",
        {"shape": _shape(0.7), "r": RATE},
        steep=True,
    ),
    # The rates are in the ratio 1 + exp(rate_gap), and r gives their geometric mean.
    "two_rate": Curve(
        "inv_logit(fast_odds) * exp(-log1p_exp(r) * exp(0.5 * log1p_exp(rate_gap)) / t_s * t)"
        " + inv_logit(-fast_odds) * exp(-log1p_exp(r) * exp(-0.5 * log1p_exp(rate_gap)) / t_s * t)",
        {"rate_gap": _of_conditions(2.0, 1.0), "fast_odds": _of_conditions(0.0, 1.2), "r": RATE},
        steep=True,
        derived={
            "half_life_fast": "t_s * log(2) / log1p_exp(r) * exp(-0.5 * log1p_exp(rate_gap))",
            "half_life_slow": "t_s * log(2) / log1p_exp(r) * exp(0.5 * log1p_exp(rate_gap))",
            "fast_share": "inv_logit(fast_odds)",
        },
        is_rare=True,
    ),
    # By the last time, the share exp(log_decline) of the change is lost again.
    "fatigue": Curve(
        "exp(-log1p_exp(r) / t_s * t) + exp(log_decline) * (t / t_end) ^ 2",
        {"log_decline": CurveParameter(Prior("normal", (-1.0, 1.0))), "r": RATE},
        time_left=_EXPONENTIAL_TIME,
        turns=True,
        is_rare=True,
    ),
    # (tau + 1) / (tau + exp(k t)), with tau = exp(log_delay), and with k such that r gives the usual half-life.
    "delayed": Curve(
        f"(1 + exp(log_delay)) * {_DECAY} / (1 + exp(log_delay) * {_DECAY})",
        {"log_delay": _of_conditions(1.0, 1.5), "r": RATE},
        abrupt=True,
        is_rare=True,
    ),
}
COMMON = [name for name, curve in CURVES.items() if not curve.is_rare]
WARM_UP = "exp(-exp(-warm_up_time) * (t - elapsed))"
"""The share of a session's warm-up that is left. In a study of sessions t runs on, and `elapsed` is when one opened."""
