"""Exact marginal Shapley values for sums of trees: one reader per library, one algorithm."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lib.games import Floats
from lib.models import library_of
from lib.outputs import Output
from lib.pipelines import UnsupportedModel
from lib.trees.forest import Forest
from lib.trees.from_lightgbm import read_lightgbm
from lib.trees.from_sklearn import read_sklearn
from lib.trees.from_xgboost import read_xgboost

READERS = {"sklearn": read_sklearn, "xgboost": read_xgboost, "lightgbm": read_lightgbm}


def read_forest(model: Any, output: Output) -> Forest:
    """Read the trees that add up to the chosen output, or raise ``UnsupportedModel``."""
    reader = READERS.get(library_of(model))
    if reader is None:
        raise UnsupportedModel("it is not from scikit-learn, XGBoost or LightGBM")
    return reader(model, output)


def tree_totals(
    forest: Forest, players: NDArray[np.int64], n_players: int, rows: Floats, background: Floats
) -> Floats:
    """Return values of shape (rows, players), summed over the background.

    The tables are already encoded, and ``players`` says who owns each of the model's columns.
    """
    from lib.trees.kernel import add_values  # importing Numba is slow

    columns = np.empty((rows.shape[1], len(rows) + len(background)))
    columns[:, : len(rows)], columns[:, len(rows) :] = rows.T, background.T
    totals = np.zeros((n_players, len(rows)))
    add_values(forest.nodes, players[forest.column_order(len(players))], columns, totals)
    return totals.T
