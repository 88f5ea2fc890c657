"""The linear method, the samplers and the plots, beside their counterparts in shap."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import shap
from sklearn.linear_model import Ridge

from benchmarks.common import print_row, render, seconds, simulated, timed
from lib import explain, plots

Case = tuple[str, Callable[[], Any], Callable[[], Any]]
BUDGET = 4096


def method_cases(n_rows: int, n_features: int, methods: list[str]) -> Iterator[Case]:
    """Explain a ridge regression against 100 rows."""
    X, y = (part.to_numpy() for part in simulated(n_rows + 1000, n_features, seed=11))
    model, rows, background = Ridge().fit(X, y), X[:n_rows], X[-100:]
    theirs = {
        "linear": lambda: shap.LinearExplainer(model, background).shap_values(rows),
        "permutation": lambda: shap.PermutationExplainer(model.predict, background)(
            rows, max_evals=BUDGET, silent=True
        ),
        "kernel": lambda: shap.KernelExplainer(model.predict, background).shap_values(
            rows, nsamples=BUDGET, l1_reg=0, silent=True
        ),
    }
    for method in methods:
        ours = partial(explain, model, rows, background, method=method, budget=BUDGET)
        yield f"`{method}`, {n_rows:,} x {n_features}", ours, theirs[method]


def plot_cases(n_rows: int) -> Iterator[Case]:
    """Plot twenty features, and render to a PNG."""
    X, y = simulated(n_rows, 20, seed=12)
    e = explain(Ridge().fit(X, y), X, X)
    bases = np.full(n_rows, e.base_value)
    s = shap.Explanation(e.values.to_numpy(), bases, X.to_numpy(), feature_names=list(X))
    pairs = {
        "waterfall": (lambda: plots.waterfall(e), lambda: shap.plots.waterfall(s[0], show=False)),
        "bar": (lambda: plots.bar(e), lambda: shap.plots.bar(s, show=False)),
        "beeswarm": (lambda: plots.beeswarm(e), lambda: shap.plots.beeswarm(s, show=False)),
        "dependence": (
            lambda: plots.dependence(e, "x0", color="x1"),
            lambda: shap.plots.scatter(s[:, "x0"], color=s[:, "x1"], show=False),
        ),
    }
    for name, (ours, theirs) in pairs.items():
        yield f"`{name}`, {n_rows:,} x 20", partial(render, ours), partial(render, theirs)


def main() -> None:
    """Print the table."""
    warnings.simplefilter("ignore")
    cases = [
        *method_cases(1, 40, ["linear", "permutation", "kernel"]),
        *method_cases(20, 40, ["permutation", "kernel"]),
        *method_cases(5, 200, ["permutation", "kernel"]),
        *method_cases(100_000, 200, ["linear"]),
        *plot_cases(300),
        *plot_cases(100_000),
    ]
    print_row("Call, rows x features", "lib", "shap", "Lead", header=True)
    for name, *calls in cases:
        # In turns, because a machine's speed drifts. The first turn warms up.
        ours, theirs = np.min([[timed(call, 1)[0] for call in calls] for _ in range(4)], axis=0)
        print_row(name, seconds(ours), seconds(theirs), f"{theirs / ours:.2g}x")
