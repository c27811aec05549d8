"""Bootstrap intervals and paired tests for any metric that is a function of summed counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000

# One row of counts for each independent unit (a paradigm, a text); the metric reads their column sums.
Counts = NDArray[np.float64]
Metric = Callable[[NDArray[np.float64]], float]
Metrics = Callable[[NDArray[np.float64]], Sequence[float]]


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Difference(Estimate):
    """One system's figure minus another's, with the two-sided p-value of there being none."""

    p_value: float


def _resampled(counts: Counts, metric: Metric | Metrics, seed: int) -> NDArray[np.float64]:
    random = np.random.default_rng(seed)
    units = len(counts)
    draws = (np.bincount(random.integers(units, size=units), minlength=units) for _ in range(RESAMPLES))
    return np.array([metric(times_drawn @ counts) for times_drawn in draws])


def estimate(counts: Counts, metric: Metric, seed: int = 0) -> Estimate:
    return estimates(counts, lambda totals: [metric(totals)], seed)[0]


def estimates(counts: Counts, metrics: Metrics, seed: int = 0) -> list[Estimate]:
    """Several figures from the same resamples."""
    lows, highs = np.percentile(_resampled(counts, metrics, seed), [2.5, 97.5], axis=0)
    figures = zip(metrics(counts.sum(axis=0)), lows, highs, strict=True)
    return [Estimate(float(value), float(low), float(high)) for value, low, high in figures]


def paired_difference(first: Counts, second: Counts, metric: Metric, seed: int = 0) -> Difference:
    """Compare two systems on the same units: a paired bootstrap interval and a randomisation test."""
    low, high = np.percentile(_resampled(first, metric, seed) - _resampled(second, metric, seed), [2.5, 97.5])
    first_total, second_total, gaps = first.sum(axis=0), second.sum(axis=0), first - second
    observed = metric(first_total) - metric(second_total)
    random = np.random.default_rng(seed)
    swaps = (random.integers(2, size=len(gaps)) @ gaps for _ in range(RESAMPLES))
    as_large = sum(
        abs(metric(first_total - swap) - metric(second_total + swap)) >= abs(observed) - 1e-9
        for swap in swaps
    )
    return Difference(float(observed), float(low), float(high), (int(as_large) + 1) / (RESAMPLES + 1))
