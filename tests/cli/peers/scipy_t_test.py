"""Reads each side's captures as JSON, and prints the p-value and interval of the whole."""

import json
import sys

import numpy as np
from scipy import stats

NOISE, WEIGHT = 0.13, 3

sides = [np.array(side, dtype=float) for side in json.load(sys.stdin)]
lows = [np.log(np.percentile(side, 10, axis=1) + 0.5) for side in sides]
middles = [np.log(np.median(side, axis=1) + 0.5) for side in sides]
freedom = WEIGHT + sum(len(low) - 1 for low in lows)
pooled = (WEIGHT * NOISE**2 + sum(len(low) * low.var() for low in lows)) / freedom
sampling = sum(
    np.mean((middle - low) ** 2) / side.size
    for side, low, middle in zip(sides, lows, middles, strict=True)
)
error = np.sqrt(pooled * sum(1 / len(low) for low in lows) + sampling)
medians = [np.log(np.median(np.median(side, axis=1)) + 0.5) for side in sides]
changes = [lows[1].mean() - lows[0].mean(), medians[1] - medians[0]]
p_value = 2 * stats.t.sf(abs(np.clip(0, min(changes), max(changes))) / error, freedom)
margin = stats.t.ppf(0.975, freedom) * error
ends = 100 * np.expm1([min(changes) - margin, max(changes) + margin])
json.dump([p_value, *ends], sys.stdout)
