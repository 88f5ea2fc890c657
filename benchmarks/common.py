"""The clock, the data and the table layout that the benchmarks share."""

import io
import time
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd


def timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """Return the best time of a few runs, and the result. Slow work runs once."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < 5:
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def simulated(n_rows: int, n_features: int, seed: int = 0) -> tuple[pd.DataFrame, pd.Series]:
    """Draw normal features, and a noisy target in which all matter and some interact."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_features))
    y = X @ np.linspace(1, 0.1, n_features) + X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) * X[:, 3]
    frame = pd.DataFrame(X, columns=[f"x{j}" for j in range(n_features)], copy=False)
    return frame, pd.Series(y + rng.normal(0, 0.5, n_rows))


def render(plot: Callable[[], Any]) -> None:
    """Draw a plot all the way to pixels."""
    plot()
    plt.gcf().savefig(io.BytesIO(), format="png")
    plt.close("all")


def seconds(value: float) -> str:
    """Print a time to two or three digits."""
    return (
        f"{value:,.0f} s" if value >= 100 else f"{value:.3g} s" if value >= 1 else f"{value:.2g} s"
    )


def print_row(*cells: object, header: bool = False) -> None:
    """Print one line of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        print("|" + "---|" * len(cells))
