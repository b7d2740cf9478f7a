"""The run is the unit: fields of one text stand and fall together, and are no separate samples."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import Any

import numpy as np
from scipy import stats

_CONFIDENCE = 0.95


def spread(shares: Sequence[float]) -> dict[str, Any]:
    """The mean, the sample standard deviation, and Student's interval for the mean."""
    mean = fmean(shares)
    if len(shares) < 2:
        return {"mean": round(mean, 4), "sd": None, "interval": None}
    sd = stdev(shares)
    margin = float(stats.t.ppf((1 + _CONFIDENCE) / 2, len(shares) - 1)) * sd / sqrt(len(shares))
    interval = [round(max(mean - margin, 0), 4), round(min(mean + margin, 1), 4)]
    return {"mean": round(mean, 4), "sd": round(sd, 4), "interval": interval}


def permutation_p(differences: Sequence[float]) -> float | None:
    """Two-sided, from swapping the two arms within runs. It is exact for up to 13 runs."""
    if len(differences) < 2:
        return None
    test = stats.permutation_test([differences], np.mean, permutation_type="samples", rng=0)
    return round(float(test.pvalue), 4)
