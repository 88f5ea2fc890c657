"""Choose a method for a table's games, and run it."""

from lib.games import estimating
from lib.games.estimators import PLANS, Plan, Solution
from lib.models.wrappers import UnsupportedModel
from lib.tabular import stratified
from lib.tabular.blocks import over_rows
from lib.tabular.problem import Problem
from lib.tabular.shortcuts import by_shortcut

METHODS = ("auto", "linear", "tree", "enumerate", "stratified", "kernel", "permutation")
CHEAP_EVALUATIONS = 2**21  # for one row, so that the method never depends on the rows beside it


def solve(problem: Problem, method: str, budget: int | None, seed: int) -> tuple[str, Solution]:
    """Return the method that ran, with values and errors of shape (rows, targets, players)."""
    if method not in METHODS:
        raise ValueError(f"method must be one of {list(METHODS)}, not {method!r}.")
    n_players = len(problem.players)
    limit = estimating.checked_budget(budget, n_players)
    try:
        if method in ("auto", "linear", "tree"):
            return by_shortcut(problem, method)
    except UnsupportedModel as reason:
        if method != "auto":
            raise ValueError(
                f"method={method!r} cannot explain this model: {reason}. Use method='auto'."
            ) from None
        is_cheap = budget is None and len(problem.background) << n_players <= CHEAP_EVALUATIONS
        method = "enumerate" if is_cheap else estimating.choose(n_players, budget)
        if method != "enumerate" and problem.is_a_mean:
            method = "stratified"

    if method == "stratified":
        return method, stratified.solve(problem, budget, seed)
    if method == "enumerate":
        problem.require_affordable(2**n_players, "method='kernel' or 'permutation'")
    else:
        problem.require_affordable(limit, "a smaller budget")
    return method, by_plan(problem, PLANS[method](n_players, limit, seed))


def by_plan(problem: Problem, plan: Plan) -> Solution:
    """Evaluate the same coalitions for every row, and solve each row's games."""

    def follow(block: Problem) -> Solution:
        worths = block.worths(plan.count, plan.coalitions)
        values, errors = plan.solve(worths.reshape(-1, plan.count))
        shape = len(block.rows), -1, len(block.players)
        return values.reshape(shape), None if errors is None else errors.reshape(shape)

    return over_rows(follow, problem, 2**20 // plan.count // len(problem.output.targets))
