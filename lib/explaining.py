"""``explain``: choose a method, run it, and label the result."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from lib import estimators
from lib.blocks import over_rows
from lib.estimators import Estimate, Plan
from lib.explanation import Explanation
from lib.games import MAX_PLAYERS, Floats, Game
from lib.models import scale_name
from lib.outputs import require_repeatable
from lib.pipelines import UnsupportedModel
from lib.problem import Problem, pose
from lib.shortcuts import check_on_hybrids, find_shortcut
from lib.tables import Groups

METHODS = ("auto", "enumerate", "tree", "linear", "permutation", "kernel")
DEFAULT_BUDGET = 2048
CHEAP_EVALUATIONS = 2 * 10**7
MOST_FOR_KERNEL = 100  # players; with more, the regression is no more accurate than orders


def explain(
    model: Any,
    rows: Any,
    background: Any,
    *,
    scale: str | None = None,
    target: Any = None,
    method: str = "auto",
    groups: Groups | None = None,
    masking: str = "marginal",
    budget: int | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    background_name: str = "the background",
    output_name: str | None = None,
) -> Explanation:
    """Share out each row's distance from the background's mean output among its features.

    Parameters
    ----------
    model
        A fitted estimator, Pipeline or Booster, or a function from a table to its outputs.
    rows
        A DataFrame or 2-D array, or one row as a Series, dict or 1-D array.
    background
        The rows to compare with, in any of those forms. Named columns are matched by name.
        All of it is used.
    scale
        "raw" for the model's own margin, or "probability". By default a regressor explains its
        prediction, and a classifier its margin if it has one and otherwise its probability.
    target
        A class label or an output's position. With two classes the default is the second.
    method
        "linear", "tree" and "enumerate" are exact. "permutation" and "kernel" sample, and
        report standard errors. "auto" takes the first of the exact ones that applies and is
        affordable, and otherwise samples: by "kernel", or by "permutation" above 100 players.
    groups
        Columns that play as one, such as ``{"size": ["width", "depth"]}``. The columns of
        an array are called x0, x1 and so on.
    masking
        "marginal" takes absent features from the background as they are. "gaussian" and
        "discrete" condition them on the kept features.
    budget
        The most coalitions to sample for each row. Each costs one model evaluation per
        background row. The default is 2,048, or 40 per player if that is more.
    seed
        Fixes the sampled coalitions, which are the same for every row.
    n_jobs
        Spreads blocks of rows over joblib workers. The values do not depend on it.
    background_name
        Words for the plots and the repr, such as "healthy adults".
    output_name
        The same for the output, such as "risk score". For a classifier it names the class, and
        the scale is added to it.

    Examples
    --------
    >>> def area(X):
    ...     return X[:, 0] * X[:, 1]
    >>> e = explain(area, [3, 5], [1, 1], output_name="area")
    >>> e
    Explanation of 1 row: area, compared with the background (1 row); exact
    >>> e.values
        x0   x1
    0  6.0  8.0
    """
    if method not in METHODS:
        raise ValueError(f"method must be one of {list(METHODS)}, not {method!r}.")
    problem, tables = pose(model, rows, background, scale, target, groups, masking)
    rows = tables.rows
    if budget is not None:
        _require_budget(budget, len(problem.players))
    background_outputs = problem.output(problem.background)
    base_value, predictions = float(background_outputs.mean()), problem.output(rows)

    result: Estimate | None = None
    for fast in ("linear", "tree"):
        if result is None and method in ("auto", fast):
            try:
                result = _by_shortcut(fast, problem, rows, predictions, base_value, n_jobs)
                method = fast
            except UnsupportedModel as reason:
                if method == fast:
                    raise ValueError(
                        f"method={fast!r} cannot explain this model: {reason}. Use method='auto'."
                    ) from None
    if result is None:
        method, plan = _plan(method, problem, len(rows), budget, seed)
        result = _by_plan(plan, problem, rows, background_outputs, n_jobs)
        gaps = base_value + result[0].sum(axis=1) - predictions
        require_repeatable(gaps, np.append(predictions, background_outputs))

    def labelled(numbers: Floats) -> pd.DataFrame:
        return pd.DataFrame(numbers, index=rows.index, columns=problem.players, copy=False)

    scale = scale_name(problem.model, problem.output, problem.background, background_outputs)
    return Explanation(
        values=labelled(result[0]),
        base_value=base_value,
        predictions=pd.Series(predictions, index=rows.index, name="prediction"),
        errors=None if result[1] is None else labelled(result[1]),
        method=method,
        rows=rows[tables.given_order],
        output=_describe(problem, scale, output_name),
        scale=scale,
        background_name=background_name,
        background_size=len(problem.background),
        masking=masking,
    )


def model_game(
    model: Any,
    row: Any,
    background: Any,
    *,
    scale: str | None = None,
    target: Any = None,
    groups: Groups | None = None,
    masking: str = "marginal",
) -> Game:
    """Return the game that ``explain`` solves for one row. The options are the same.

    Examples
    --------
    >>> game = model_game(lambda X: X["a"] * X["b"], {"a": 3, "b": 5}, {"a": 1, "b": 1})
    >>> game({"b"})
    5.0
    """
    problem, tables = pose(model, row, background, scale, target, groups, masking)
    if len(tables.rows) != 1:
        raise ValueError(f"A game belongs to one row, but got {len(tables.rows)}.")
    _, plan = _plan("enumerate", problem, 1, None, 0)
    worths = problem.worths(tables.rows, plan.coalitions)[0]
    require_repeatable(worths[-1] - problem.output(tables.rows), worths)
    return Game.from_worths(problem.players, worths)


def _require_budget(budget: Any, n_players: int) -> None:
    least = min(estimators.smallest_budget(n_players), 2**n_players)
    if not isinstance(budget, Integral) or int(budget) < least:
        raise ValueError(
            f"budget counts coalitions per row. With {n_players} players it must be a whole "
            f"number of at least {least}, not {budget!r}."
        )


def _plan(
    method: str, problem: Problem, n_rows: int, budget: int | None, seed: int
) -> tuple[str, Plan]:
    n_players = len(problem.players)
    limit = budget or max(DEFAULT_BUDGET, 40 * n_players)
    if method == "auto":
        cheap = problem.evaluations(n_rows, 2**n_players) <= CHEAP_EVALUATIONS
        affordable = budget is None and (n_players <= 12 or (cheap and n_players <= MAX_PLAYERS))
        sampler = "kernel" if n_players <= MOST_FOR_KERNEL else "permutation"
        method = "enumerate" if affordable or 2**n_players <= limit else sampler
    if method == "enumerate":
        problem.require_affordable(n_rows, 2**n_players, "method='kernel' or 'permutation'")
        return method, estimators.enumeration(n_players)
    problem.require_affordable(n_rows, limit, "a smaller budget")
    sample = estimators.permutation if method == "permutation" else estimators.kernel
    return method, sample(n_players, limit, seed)


def _by_plan(
    plan: Plan, problem: Problem, rows: pd.DataFrame, background_outputs: Floats, n_jobs: int | None
) -> Estimate:
    # Trees score hybrids faster when alike ones come together.
    ranked = problem.background.take(np.argsort(background_outputs, kind="stable"))
    problem = replace(problem, background=ranked)

    def solve(block: pd.DataFrame, progress: Any) -> Estimate:
        return plan.solve(problem.worths(block, plan.coalitions, progress))

    block = max(1, 2**18 // len(plan.coalitions))
    return over_rows(solve, rows, len(problem.players), block, n_jobs)


def _by_shortcut(
    method: str,
    problem: Problem,
    rows: pd.DataFrame,
    predictions: Floats,
    base_value: float,
    n_jobs: int | None,
) -> Estimate:
    if problem.masking != "marginal":
        raise UnsupportedModel("that method is for marginal masking only")
    background = problem.background
    shortcut = find_shortcut(method, problem.model, problem.output, background, problem.owners)
    check_on_hybrids(shortcut, problem.output, rows, background)

    def solve(block: pd.DataFrame, progress: Any) -> Estimate:
        return shortcut.values(block, background), None

    values, _ = over_rows(solve, rows, len(problem.players), shortcut.block, n_jobs)
    shortcut.require_close(values.sum(axis=1), predictions, base_value)
    return values, None


def _describe(problem: Problem, scale: str, name: str | None) -> str:
    output = problem.output
    if output.classes is not None:
        label = output.target if isinstance(output.target, str) else f"class {output.target}"
        return f"{scale} {'for' if scale == 'margin' else 'of'} {name or label}"
    name = name or ("model output" if output.target is None else f"model output {output.target}")
    return name if scale == "prediction" else f"margin for {name}"
