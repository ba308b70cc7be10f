"""The models in which the tests set the tuned program beside the plain one. Run this file to compile their programs."""

from dataclasses import fields, replace

from asymreg.model.model import Model
from asymreg.studies.agreement.cases import Case
from asymreg.studies.agreement.programs import compile_both

ADDITIVE = {"a": "task + load + age + (task + load | participant)", "sigma": "task + age"}
FLUCTUATING = {"errors": "fluctuating", "correlated": True}
CASES = {
    case.name: case
    for case in (
        Case("asymptotic", "normal", ("samples", "length"), {"errors": "ar1"}),
        Case("hill", "lognormal", ("lab", "age"), FLUCTUATING),
        Case("power", "bernoulli", (), {"chance": 0.25, "start": 0.4, "correlated": True}),
        Case("weibull", "binomial", ("item", "room", "length"), {"carry_over": False}),
        Case("stationary", "student_t", ("factors", "age"), {"formulas": ADDITIVE}),
        Case("apex", "normal", ("blocks",), {"reset": True}),
        Case("linear", "ex_gaussian", ("deadline",), {"changing": ["mu", "tau"]} | FLUCTUATING),
        Case("long_tailed", "lognormal", (), {"changing": ["mu", "sigma"]} | FLUCTUATING),
        Case("asymptotic", "shifted_lognormal", ("item",), FLUCTUATING),
        Case("asymptotic", "binomial", ("phases",), {"course": "phases"} | FLUCTUATING),
        Case("asymptotic", "lognormal", ("sessions",), {"course": "sessions"} | FLUCTUATING),
    )
}


def spelt_out():
    """One participant, in a family for which Stan is taken to have no name."""
    model = Case("asymptotic", "ex_gaussian", ("deadline",), participants=1).model()
    return Unnamed(**{field.name: getattr(model, field.name) for field in fields(model)})


class Unnamed(Model):
    @property
    def family(self):
        return replace(super().family, in_stan=None)


def models():
    return [*(case.model() for case in CASES.values()), spelt_out()]


if __name__ == "__main__":
    for model in models():
        compile_both(model)
