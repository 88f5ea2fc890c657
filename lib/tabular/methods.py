"""Choose a method for a table's games, and run it."""

from functools import partial

import pandas as pd

from lib.games import Floats, estimating
from lib.games.estimators import Solution
from lib.models.wrappers import UnsupportedModel
from lib.tabular import stratified
from lib.tabular.blocks import Progress, over_rows
from lib.tabular.problem import Problem
from lib.tabular.shortcuts import by_shortcut

METHODS = ("auto", "linear", "tree", "enumerate", "stratified", "kernel", "permutation")
CHEAP_EVALUATIONS = 2**21  # for one row, so that the method never depends on the rows beside it
FEWEST_STRATA = 4  # background rows; with fewer, shared coalitions and a regression do better
KERNEL_EVALUATIONS = 2**16  # for one row, to be about as accurate as stratified sampling


def solve_rows(
    problem: Problem,
    rows: pd.DataFrame,
    predictions: Floats,
    method: str,
    budget: int | None,
    seed: int,
    n_jobs: int | None,
) -> tuple[str, Solution]:
    """Return the method that ran, with values and errors of shape (rows, targets, players)."""
    if method not in METHODS:
        raise ValueError(f"method must be one of {list(METHODS)}, not {method!r}.")
    n_players = len(problem.players)
    limit = estimating.checked_budget(budget, n_players)
    if method in ("auto", "linear", "tree"):
        try:
            method, values = by_shortcut(method, problem, rows, predictions, n_jobs)
            return method, (values, None)
        except UnsupportedModel as reason:
            if method != "auto":
                raise ValueError(
                    f"method={method!r} cannot explain this model: {reason}. Use method='auto'."
                ) from None

    if method == "auto":
        method, limit = _without_shortcut(problem, budget, limit)

    if method == "stratified":
        if not problem.is_a_mean:
            raise ValueError(
                "method='stratified' is for marginal masking only, and not for a loss. "
                "Use method='auto'."
            )
        each = stratified.circuits_each(problem, budget)
        problem.require_affordable(len(rows), 2 * n_players * each, "a smaller budget")
        sample = partial(stratified.sample, problem, stratified.best_scorer(problem), each, seed)
        return method, over_rows(sample, rows, 2**13 // n_players, n_jobs)

    if method == "enumerate":
        problem.require_affordable(len(rows), 2**n_players, "method='kernel' or 'permutation'")
    else:
        problem.require_affordable(len(rows), limit, "a smaller budget")
    plan = estimating.make_plan(method, n_players, limit, seed)

    def solve(block: pd.DataFrame, progress: Progress) -> Solution:
        worths = problem.worths(block, plan.count, plan.coalitions, progress)
        values, errors = plan.solve(worths.reshape(-1, plan.count))
        shape = (len(block), -1, n_players)
        return values.reshape(shape), None if errors is None else errors.reshape(shape)

    return method, over_rows(solve, rows, 2**20 // plan.count // predictions.shape[1], n_jobs)


def _without_shortcut(problem: Problem, budget: int | None, limit: int) -> tuple[str, int]:
    """Return the method that "auto" stands for, and its limit on coalitions."""
    n_players, n_background = len(problem.players), len(problem.background)
    method = estimating.choose(n_players, budget)
    if method == "enumerate" or (budget is None and n_background << n_players <= CHEAP_EVALUATIONS):
        return "enumerate", limit
    if not problem.is_a_mean:
        return method, limit
    if method == "kernel" and n_background < FEWEST_STRATA:
        return method, budget or KERNEL_EVALUATIONS // n_background
    return "stratified", limit
