"""Every public call of lib, on small and large tables, as arrays and as DataFrames."""

from functools import partial
from itertools import product
from typing import Any

from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge

from benchmarks.common import print_row, render, seconds, simulated, timed
from lib import Game, explain, interactions, owen, plots, shapley

SIZES = list(product([1, 100_000], [5, 200]))
SAMPLE, LONGEST = 200, 300  # a call that would take more seconds than that is scaled from a sample


def explain_time(method: str, n_rows: int, n_features: int, as_frame: bool) -> str:
    """Time one method. The three that need no structure get the cheapest possible model."""
    if method == "enumerate" and n_features > 20:
        return "refused"
    (X, y), (rows, _) = simulated(2000, n_features, seed=7), simulated(n_rows, n_features, seed=8)
    if not as_frame:
        X, rows = X.to_numpy(), rows.to_numpy()
    model = (HistGradientBoostingRegressor() if method == "tree" else Ridge()).fit(X, y)
    call = partial(
        explain, model, background=X[: 1000 if method in ("tree", "linear") else 10], method=method
    )
    call(rows[:1])
    if n_rows > 1:
        projected = timed(partial(call, rows[:SAMPLE]), 1)[0] * n_rows / SAMPLE
        if projected > LONGEST:
            return "~" + seconds(projected)
    return seconds(timed(partial(call, rows))[0])


def main() -> None:
    """Print the table."""
    print_row("Call", *(f"{rows:,} x {features}" for rows, features in SIZES), header=True)
    for method in ("linear", "tree", "enumerate", "permutation", "kernel"):
        both = ([explain_time(method, *size, frame) for frame in (False, True)] for size in SIZES)
        print_row(f"`{method}`", *(" / ".join(dict.fromkeys(pair)) for pair in both))

    explanations = []
    for n_rows, n_features in SIZES:
        X, y = simulated(max(n_rows, 300), n_features, seed=9)
        explanations.append(explain(Ridge().fit(X, y), X[:n_rows], X))
    dependence = partial(plots.dependence, feature="x0", color="x1")
    kinds: dict[str, Any] = {
        "waterfall": plots.waterfall,
        "bar": plots.bar,
        "beeswarm": plots.beeswarm,
        "dependence": dependence,
    }
    for name, plot in kinds.items():
        times = (timed(partial(render, partial(plot, e)))[0] for e in explanations)
        print_row(f"`{name}`", *map(seconds, times))

    print()
    print_row("Players", "`Game` and `shapley`", "`interactions`", "`owen`", header=True)
    for n_players in (5, 20):
        first, _ = timed(lambda n=n_players: shapley(Game(range(n), len)))  # type: ignore[misc]
        game = Game(range(n_players), len)
        later = [partial(interactions, game), partial(owen, game, [[0, 1, 2], [3, 4]])]
        print_row(n_players, seconds(first), *(seconds(timed(call)[0]) for call in later))
