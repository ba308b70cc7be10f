import pytest


@pytest.fixture
def stated():
    """Two conditions that settle within a few trials, and whose asymptotes differ by 20."""
    curves = {"easy": {"asymptote": 500, "start": 800, "half_life": 6}}
    curves["hard"] = curves["easy"] | {"asymptote": 520}
    return {"outcome": "rt", "conditions": curves, "sigma": 60, "sd_a": 50, "sd_b": 40, "sd_r": 0.3, "fluctuation": 0}
