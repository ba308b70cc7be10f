"""The `form` section: how each participant's curve is fitted by least squares and tested."""

from pydantic import Field

from asymreg.config.section import Section, Texts


class Form(Section):
    """Least-squares fits and tests of curve form, one participant at a time."""

    average: int = Field(default=1, ge=1)
    """Fit the means of this many consecutive kept trials."""
    tests: bool = True
    """Run the tests that resample, which take nearly all the time. Without them there are fits but no verdicts."""
    samples: int = Field(default=5000, ge=39, le=100_000)
    """Wild bootstrap samples for Heathcote and Brown's test of form and its bands."""
    calibration_samples: int = Field(default=999, ge=39, le=100_000)
    """Samples for each calibrated p value and band."""
    half_width: float = Field(default=2.0, ge=1.5, le=100)
    """Half-width of the test's Epanechnikov kernel, in consecutive points of a series."""
    lowess_span: int = Field(default=50, ge=5)
    """How many trials the LOWESS smooth spans."""
    show: Texts = []
    """Participants to draw. By default, series evenly spaced from the best fitted to the worst."""
