"""Comparing an estimate with a known truth, when the order of its parts is arbitrary."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.stats.contingency import crosstab


def matched(labels: ArrayLike, truth: ArrayLike) -> np.ndarray:
    """The labels 0, 1, …, renamed so as to agree with the true ones as often as possible."""
    groups = np.arange(np.append(labels, truth).max() + 1)
    together = crosstab(labels, truth, levels=(groups, groups)).count
    return linear_sum_assignment(together, maximize=True)[1][np.asarray(labels)]


def agreement(labels: ArrayLike, truth: ArrayLike) -> float:
    """The share of points in their true cluster, under the best renaming of clusters."""
    return float(np.mean(matched(labels, truth) == truth))


def total_variation(p: ArrayLike, q: ArrayLike) -> np.ndarray:
    """Half the summed absolute difference of distributions along the last axis: 0 to 1."""
    return np.abs(np.subtract(p, q)).sum(axis=-1) / 2
