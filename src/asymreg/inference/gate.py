"""The convergence gate: what a fit must show before any of its numbers counts."""

from dataclasses import dataclass

MOST_R_HAT, LEAST_ESS, MOST_EFFECT_R_HAT = 1.01, 400, 1.05


@dataclass(frozen=True)
class Convergence:
    """The worst values among population quantities, and the worst R-hat of a participant's or item's effect."""

    divergences: int
    r_hat: float
    ess_bulk: float
    ess_tail: float
    effect_r_hat: float
    slowest: str
    """The parameter with the least bulk ESS."""

    @property
    def faults(self) -> list[str]:
        checks = {
            f"{self.divergences} divergent transitions": self.divergences == 0,
            f"R-hat {self.r_hat:.3f}, over {MOST_R_HAT}": self.r_hat <= MOST_R_HAT,
            f"bulk ESS {self.ess_bulk:.0f}, under {LEAST_ESS}": self.ess_bulk >= LEAST_ESS,
            f"tail ESS {self.ess_tail:.0f}, under {LEAST_ESS}": self.ess_tail >= LEAST_ESS,
            f"R-hat of an effect {self.effect_r_hat:.3f}, over {MOST_EFFECT_R_HAT}": self.effect_r_hat
            <= MOST_EFFECT_R_HAT,
        }
        return [fault for fault, sound in checks.items() if not sound]
