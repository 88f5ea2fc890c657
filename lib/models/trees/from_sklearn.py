"""Read scikit-learn's trees, forests and both kinds of gradient boosting."""

from typing import Any

import numpy as np

from lib.games import Floats
from lib.models.outputs import Output
from lib.models.pipelines import as_floats
from lib.models.trees.forest import Forest, Tree, set_bits
from lib.models.wrappers import UnsupportedModel, is_stock

BITSET_SPLIT = 1  # scikit-learn's split_kind; 0 is numeric, and 2 hashes the category


def read_averaged(model: Any, output: Output) -> Forest:
    """Return the trees behind one output of a forest, or a single tree."""
    members = [member.tree_ for member in getattr(model, "estimators_", [model])]
    position, _ = output.locate(members[0].value[0].size)
    return _forest(model, members, position, 1 / len(members))


def read_boosted(model: Any, output: Output) -> Forest:
    """Return the trees behind one output of GradientBoosting."""
    if model.init not in (None, "zero") and not is_stock(model.init_, "DummyRegressor"):
        raise UnsupportedModel("its init estimator may not be constant")
    position, sign = output.locate(model.estimators_.shape[1])
    members = [member.tree_ for member in model.estimators_[:, position]]
    return _forest(model, members, 0, sign * model.learning_rate)


def read_histogram(model: Any, output: Output) -> Forest:
    """Return the trees behind one output of HistGradientBoosting."""
    if output.kind == "prediction" and model.loss in ("poisson", "gamma"):
        raise UnsupportedModel("its trees add up to the log of the prediction (scale='raw')")
    position, sign = output.locate(model.n_trees_per_iteration_)
    trees = []
    for iteration in model._predictors:
        nodes, bitsets = iteration[position].nodes, iteration[position].raw_left_cat_bitsets
        categorical = np.flatnonzero(nodes["is_categorical"] > nodes["is_leaf"])
        trees.append(
            Tree(
                feature=nodes["feature_idx"],
                threshold=nodes["num_threshold"],
                left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64)),
                right=nodes["right"],
                missing_left=nodes["missing_go_to_left"],
                value=sign * nodes["value"],
                listed={k: set_bits(bitsets[nodes["bitset_idx"][k]]) for k in categorical},
            )
        )
    if model.is_categorical_ is None:
        return Forest(trees, as_floats)
    # The model re-codes its categorical columns and moves them to the front.
    order = np.argsort(~model.is_categorical_, kind="stable")
    return Forest(trees, lambda data: model._preprocess_X(data, reset=False), order=order)


def _forest(model: Any, members: list[Any], position: int, weight: float) -> Forest:
    def encode(data: Any) -> Floats:
        if getattr(model, "is_categorical_", None) is not None:
            data = model._preprocess_X(data, reset=False)
        return as_floats(data, np.float32)  # as these trees do, though their thresholds are float64

    return Forest([_tree(member, position, weight) for member in members], encode)


def _tree(tree: Any, position: int, weight: float) -> Tree:
    kinds = np.asarray(getattr(tree, "split_kind", 0))
    if (kinds > BITSET_SPLIT).any():
        raise UnsupportedModel("it splits categories by a hash")
    listed = {k: set_bits(tree._left_cat_bitset[k]) for k in np.flatnonzero(kinds == BITSET_SPLIT)}
    values = weight * tree.value.reshape(tree.node_count, -1)[:, position]
    left, right = tree.children_left, tree.children_right
    return Tree(tree.feature, tree.threshold, left, right, tree.missing_go_to_left, values, listed)
