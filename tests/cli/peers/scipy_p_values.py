"""Reads pairs of samples as JSON, and prints SciPy's p-values, raw and corrected."""

import json
import sys

from scipy import stats

pairs = json.load(sys.stdin)
raw = [stats.mannwhitneyu(a, b, method="asymptotic").pvalue for a, b in pairs]
json.dump(list(zip(raw, stats.false_discovery_control(raw), strict=True)), sys.stdout)
