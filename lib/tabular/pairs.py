"""``explain_pairs``: split each value into a main effect and interactions."""

from typing import Any

import numpy as np
import pandas as pd

from lib.games import Floats
from lib.games.estimators import Solution, enumeration
from lib.games.exact import interactions_from_worths, with_main_effects
from lib.games.game import MAX_PLAYERS
from lib.models.wrappers import UnsupportedModel
from lib.results.explanation import PairExplanation
from lib.tabular.alignment import Groups
from lib.tabular.blocks import Progress, over_rows
from lib.tabular.problem import Problem, pose
from lib.tabular.reporting import labelled
from lib.tabular.shortcuts import by_shortcut, find_shortcut

MOST_CELLS = 2**28  # of the result, which then takes 2 GiB
CELLS_AT_ONCE = 2**22


def explain_pairs(
    model: Any,
    rows: Any,
    background: Any,
    *,
    scale: str | None = None,
    target: Any = None,
    y: Any = None,
    groups: Groups | None = None,
    masking: str = "marginal",
    n_jobs: int | None = None,
    background_name: str = "the background",
    output_name: str | None = None,
) -> PairExplanation:
    """Return each row's exact interaction values, for trees, linear models or up to 22 players.

    Args:
        model: The model to explain. This and the rest are as for ``explain``.

    Examples:
        >>> explain_pairs(lambda X: X[:, 0] * X[:, 1], [3, 5], [1, 1]).values.tolist()
        [[[2.0, 4.0], [4.0, 4.0]]]
    """
    problem, tables = pose(model, rows, background, scale, target, groups, masking, y)
    n_players, rows = len(problem.players), tables.rows
    if (cells := len(rows) * n_players**2) > MOST_CELLS:
        raise ValueError(
            f"{len(rows):,} rows x {n_players:,} x {n_players:,} players would take "
            f"{cells / 2**27:,.1f} GiB, and the limit is {MOST_CELLS // 2**27}. Group some "
            f"columns, or pass at most {MOST_CELLS // n_players**2:,} rows at a time."
        )
    ends = problem.ends(rows)
    try:
        method, singles = by_shortcut("auto", problem, rows, ends[1], n_jobs)
    except UnsupportedModel as reason:
        if n_players > MAX_PLAYERS:
            raise ValueError(
                f"With more than {MAX_PLAYERS} players, pairs need a linear model or a sum of "
                f"trees, and {reason}. Group some columns, or try scale='raw'."
            ) from None
        method, pairs = "enumerate", _enumerated(problem, rows, n_jobs)
        singles = pairs.sum(axis=2)[:, None]
    else:
        shape = len(rows), n_players, n_players
        pairs = _of_trees(problem, rows, n_jobs) if method == "tree" else np.zeros(shape)
        with_main_effects(pairs, singles[:, 0])
    [whole] = labelled(problem, tables, ends, method, (singles, None), background_name, output_name)
    return PairExplanation(pairs, whole)


def _of_trees(problem: Problem, rows: pd.DataFrame, n_jobs: int | None) -> Floats:
    shortcut, n_players = find_shortcut("tree", problem, problem.output, True), len(problem.players)
    later, earlier = np.tril_indices(n_players, -1)

    def solve(block: pd.DataFrame, _: Progress) -> Solution:
        pairs = np.zeros((len(block), n_players, n_players))
        halves = shortcut.solve(problem.background, block)[0] / 2
        pairs[:, later, earlier] = pairs[:, earlier, later] = halves
        return pairs, None

    return over_rows(solve, rows, min(shortcut.block, CELLS_AT_ONCE // n_players**2), n_jobs)[0]


def _enumerated(problem: Problem, rows: pd.DataFrame, n_jobs: int | None) -> Floats:
    plan = enumeration(len(problem.players))
    problem.require_affordable(len(rows), plan.count, "groups")

    def solve(block: pd.DataFrame, progress: Progress) -> Solution:
        worths = problem.worths(block, plan.count, plan.coalitions, progress)
        return interactions_from_worths(worths[:, 0]), None

    return over_rows(solve, rows, 2**20 // plan.count, n_jobs)[0]
