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
FEWEST_STRATA = 4  # background rows; with fewer, a regression makes more of each call to the model
KERNEL_EVALUATIONS = 2**16  # for one row, to be about as accurate as stratified sampling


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
        method, limit = _without_shortcut(problem, budget, limit)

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


def _without_shortcut(problem: Problem, budget: int | None, limit: int) -> tuple[str, int]:
    """Return the method that "auto" stands for, and its limit on coalitions."""
    n_players, n_background = len(problem.players), len(problem.background)
    method = estimating.choose(n_players, budget)
    if method == "enumerate" or (budget is None and n_background << n_players <= CHEAP_EVALUATIONS):
        return "enumerate", limit
    if not problem.is_a_mean:
        return method, limit
    if method == "kernel" and n_background < FEWEST_STRATA and not stratified.read_trees(problem):
        return method, budget or KERNEL_EVALUATIONS // n_background
    return "stratified", limit
