"""Read LightGBM's wrappers and Boosters, from the text that they save."""

from typing import Any

import numpy as np
import pandas as pd

from lib.games import Floats
from lib.models.outputs import Output
from lib.models.pipelines import as_floats
from lib.models.trees.forest import Forest, Tree, set_bits
from lib.models.wrappers import UnsupportedModel

NOTHING_IS_MISSING, ZERO_IS_MISSING = 0, 1  # LightGBM's missing_type; 2 is NaN
ROUNDS_TO_ZERO = float(np.float32(1e-35))


def read_trees(model: Any, output: Output) -> Forest:
    """Return the trees behind one output of a LightGBM model."""
    booster = getattr(model, "booster_", model)
    # Like predict, the saved text stops at the best iteration.
    header, *blocks = booster.model_to_string().partition("\nend of trees")[0].split("\nTree=")
    n_outputs = booster.num_model_per_iteration()
    position, weight = output.locate(n_outputs)
    blocks = blocks[position::n_outputs]
    if "\naverage_output" in header and output.kind == "prediction":
        weight /= len(blocks) or 1  # forest mode averages in predict, but not in raw_score

    def encode(data: Any) -> Floats:
        if isinstance(data, pd.DataFrame):
            categorical = np.flatnonzero(data.dtypes == "category")
            for j, known in zip(categorical, booster.pandas_categorical or [], strict=False):
                codes = data.iloc[:, j].cat.set_categories(known).cat.codes
                data.isetitem(j, codes.replace(-1, np.nan))
            dtype: Any = np.result_type(np.float32, *(dtype.type for dtype in data.dtypes))
        else:
            dtype = np.float64 if data.dtype == np.float64 else np.float32
        numbers = as_floats(data, dtype)
        return np.where(np.abs(numbers) <= ROUNDS_TO_ZERO, 0, numbers)

    return Forest([_tree(block, weight) for block in blocks], encode)


def _tree(block: str, weight: float) -> Tree:
    fields = dict(line.split("=", 1) for line in block.splitlines() if "=" in line)
    if fields["is_linear"] == "1":
        raise UnsupportedModel("its leaves are linear models")

    def read(name: str, dtype: type = int) -> Any:
        return np.array(fields[name].split(), dtype=dtype)

    leaves, threshold = read("leaf_value", float), read("threshold", float)
    decision, n_splits = read("decision_type"), len(leaves) - 1
    is_categorical, default_left, missing_type = decision & 1 > 0, decision & 2 > 0, decision >> 2
    missing_left = np.where(missing_type == NOTHING_IS_MISSING, threshold >= 0, default_left)
    listed = {}
    if is_categorical.any():
        bitsets = np.split(read("cat_threshold", np.uint32), read("cat_boundaries")[1:])
        listed = {k: set_bits(bitsets[int(threshold[k])]) for k in np.flatnonzero(is_categorical)}

    def then_leaves(per_split: Any, filler: int = 0) -> Any:
        return np.concatenate([per_split, np.full(len(leaves), filler, per_split.dtype)])

    def children(name: str) -> Any:
        child = read(name)  # leaf k is written as -1 - k
        return then_leaves(np.where(child < 0, n_splits - 1 - child, child), -1)

    return Tree(
        feature=then_leaves(read("split_feature")),
        threshold=then_leaves(threshold),
        left=children("left_child"),
        right=children("right_child"),
        missing_left=then_leaves(missing_left & ~is_categorical),
        value=np.concatenate([np.zeros(n_splits), weight * leaves]),
        listed=listed,
        zero_is_missing=then_leaves((missing_type == ZERO_IS_MISSING) & ~is_categorical),
    )
