"""APEX, whose clock is a blend of time and log time, so that the search has two dimensions."""

from functools import cached_property, partial

import numpy as np

from asymreg.least_squares.curves import RIVALS, SLOWEST, Curve, batches
from asymreg.least_squares.newton import minimise

GRID_STEP = 0.25
BLENDS = 7


class Apex(Curve):
    """A position is the arcsinh of the speed, and a number from 0 (the exponential) to `lead` (the power curve)."""

    def __init__(self, time: np.ndarray, tolerance: float = 1e-13) -> None:
        """A search ends within about `tolerance` times the least residual sum of squares."""
        super().__init__("apex", time)
        self.tolerance = tolerance
        self.cases = [Curve(name, time) for name in RIVALS]
        # Log time runs far ahead at first, so a little of it goes a long way: blends are spaced to suit.
        self.lead = np.arcsinh(self.first_tick[1] / self.first_tick[0])
        self.products = (self.clocks[:, None] * self.clocks).reshape(4, -1)

    def search(self, y: np.ndarray) -> np.ndarray:
        """Descend from the grid's best point, and again from a special case wherever that still fits better."""
        scores = np.abs(y @ self.directions.T)
        position, rss = self._descend(y, self.grid[scores.argmax(axis=1)])

        def retry(rows: np.ndarray, start: np.ndarray) -> None:
            if len(rows):
                found, value = self._descend(y[rows], start)
                better = value < rss[rows]
                position[rows[better]], rss[rows[better]] = found[better], value[better]

        # A slow curve close to the power curve is often a false minimum, in a valley too narrow for the grid to see.
        rows = np.flatnonzero(self._near_power(position))
        retry(rows, self.grid[(scores[rows] * ~self._near_power(self.grid)).argmax(axis=1)])
        start, value = self._straight(y)
        rows = np.flatnonzero(value < rss)
        retry(rows, start[rows])
        for case, blend in zip(self.cases, (0.0, self.lead), strict=True):
            fit = case.fit(y)
            rows = np.flatnonzero(fit.rss < rss * (1 - self.tolerance))
            retry(rows, np.column_stack([fit.position[rows], np.full(len(rows), blend)]))
        return position

    def release(self) -> None:
        super().release()
        for case in self.cases:
            case.release()

    @cached_property
    def grid(self) -> np.ndarray:
        """It stops short of the power curve, which is tried on its own."""
        axes = np.arange(0, self.fastest, GRID_STEP), np.linspace(0, 0.8 * self.lead, BLENDS)
        return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)

    def rates(self, position: np.ndarray) -> np.ndarray:
        blend = np.sinh(position[:, 1]) / np.sinh(self.lead)
        return (np.sinh(position[:, :1]) + SLOWEST) * np.column_stack([1 - blend, blend])

    def _near_power(self, position: np.ndarray) -> np.ndarray:
        return (position[:, 1] > 0.85 * self.lead) | (position[:, 0] < 0.6)

    def _straight(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The best position with no speed, and its loss: a regression on both clocks, if its slopes share a sign."""
        clocks = self.clocks - self.clocks.mean(axis=1, keepdims=True)
        slopes = y @ np.linalg.pinv(clocks)
        blend = np.abs(slopes[:, 1]) / (np.abs(slopes).sum(axis=1) + 1e-300)
        rss = np.where(slopes.prod(axis=1) > 0, np.vecdot(y, y) - np.vecdot(slopes, y @ clocks.T), np.inf)
        return np.column_stack([np.zeros(len(y)), np.arcsinh(blend * np.sinh(self.lead))]), rss

    def _descend(self, y: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return minimise(partial(self._loss, y), start, np.array([self.fastest + 0.1, self.lead]), self.tolerance)

    def _loss(self, y: np.ndarray, rows: np.ndarray, position: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The residual sum of squares, with its derivatives carried from the two rates to the position."""
        rates = self.rates(position)
        parts = [self._by_rates(y[rows[some]], rates[some]) for some in batches(len(rows), y.shape[1])]
        rss, slope, hessian = map(np.concatenate, zip(*parts, strict=True))
        sinh, cosh, speed = np.sinh(position), np.cosh(position), rates.sum(axis=1, keepdims=True)
        outward, across = rates / speed, np.array([-1, 1]) / np.sinh(self.lead)
        jacobian = np.stack([cosh[:, :1] * outward, speed * cosh[:, 1:] * across], axis=1)
        hessian = jacobian @ hessian @ jacobian.mT
        hessian[:, 0, 0] += sinh[:, 0] * np.vecdot(slope, outward)
        hessian[:, 1, 1] += speed[:, 0] * sinh[:, 1] * (slope @ across)
        hessian[:, 0, 1] = hessian[:, 1, 0] = hessian[:, 0, 1] + cosh[:, 0] * cosh[:, 1] * (slope @ across)
        return rss, np.vecdot(jacobian, slope[:, None]), hessian

    def _by_rates(self, y: np.ndarray, rates: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The residual sum of squares with A and B solved for, and its gradient and Hessian in the two rates."""

        def outer(values: np.ndarray) -> np.ndarray:
            return values[:, :, None] * values[:, None, :]

        shapes, mean = self.shapes(rates)
        norm = np.vecdot(shapes, shapes)[:, None]
        size = np.vecdot(y, shapes)[:, None] / norm
        residuals, decay = y - size * shapes, shapes + (mean[:, None] + 1)
        weighted = residuals * decay
        pull = weighted @ self.clocks.T
        coupling = pull - size * ((shapes * decay) @ self.clocks.T)
        direct = size * (size * (np.square(decay) @ self.products.T) - weighted @ self.products.T)
        hessian = direct.reshape(-1, 2, 2) - outer(size * (decay @ self.clocks.T)) / y.shape[1]
        return np.vecdot(residuals, residuals), 2 * size * pull, 2 * (hessian - outer(coupling / np.sqrt(norm)))
