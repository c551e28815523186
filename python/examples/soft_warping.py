"""Soft dynamic time warping: the mean shape of some series that are shifted in time."""

import dp_engine as dp
import numpy as np
from numpy.typing import NDArray

time = np.linspace(0, 1, 50)
series = np.exp(-(((time - np.linspace(0.3, 0.7, 8)[:, None]) / 0.06) ** 2))


def distance(mean: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
    """Give the soft distance from `mean` to all the series, and its gradient."""
    differences = mean[:, None] - series[:, None, :]
    warpings = dp.lattice([(1, 1), (1, 0), (0, 1)], arrival=differences**2, minimize=True)
    values, gradients = warpings.gradient(temperature=0.1)
    return values.sum(), (2 * differences * gradients["arrival"]).sum((0, 2))


mean = series.mean(0)
before, slope = distance(mean)
nudge = 1e-6 * np.eye(len(mean))[20]
assert np.isclose((distance(mean + nudge)[0] - distance(mean - nudge)[0]) / 2e-6, slope[20])

for _ in range(200):
    mean -= 0.005 * distance(mean)[1]
print(f"the peak is {mean.max():.2f}, where the plain mean has {series.mean(0).max():.2f}")
assert distance(mean)[0] < before
assert mean.max() > 0.8 > 0.3 > series.mean(0).max()
