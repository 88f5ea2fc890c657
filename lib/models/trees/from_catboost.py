"""Read CatBoost's models, from the JSON that they save."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lib.games import Floats
from lib.models.outputs import Output
from lib.models.pipelines import as_floats
from lib.models.trees.forest import Forest, Tree
from lib.models.wrappers import UnsupportedModel


def read_trees(model: Any, output: Output) -> Forest:
    """Return the trees behind one output of a CatBoost model."""
    if model.get_text_feature_indices() or model.get_embedding_feature_indices():
        raise UnsupportedModel("it reads texts or embeddings")
    with tempfile.TemporaryDirectory() as folder:
        model.save_model(f"{folder}/model.json", format="json")
        saved = json.loads(Path(folder, "model.json").read_bytes())
    features = saved["features_info"].get("float_features", [])
    columns = np.array([feature["flat_feature_index"] for feature in features], dtype=np.int64)
    scale, bias = saved["scale_and_bias"]
    position, sign = output.locate(max(1, len(bias)))

    def tree(splits: list[Any], left: Any, right: Any, values: Any) -> Tree:
        """``splits`` has None for each leaf, and ``values`` a row of outputs for each node."""
        if any(split and split["split_type"] != "FloatFeature" for split in splits):
            raise UnsupportedModel("it splits categories by a hash")
        used = [split["float_feature_index"] if split else 0 for split in splits]
        borders = np.array([split["border"] if split else 0 for split in splits], np.float32)
        gaps_left = [features[j]["nan_value_treatment"] != "AsTrue" for j in used]
        return Tree(used, borders, left, right, gaps_left, sign * scale * values[:, position])

    if not features:
        raise UnsupportedModel("it has no numeric columns")
    trees = [tree(*_symmetric(each)) for each in saved.get("oblivious_trees", [])]
    trees += [tree(*_nested(each, max(1, len(bias)))) for each in saved.get("trees", [])]

    def encode(data: Any) -> Floats:
        numbers = data.iloc[:, columns] if isinstance(data, pd.DataFrame) else data[:, columns]
        return as_floats(numbers, np.float32)

    return Forest(trees, encode, order=columns)


def _symmetric(saved: dict[str, Any]) -> tuple[list[Any], Any, Any, Floats]:
    """Each level shares one split. The last one listed is the highest bit of a leaf's number."""
    levels = (saved["splits"] or [])[::-1]
    n_leaves = 2 ** len(levels)
    splits = [split for depth, split in enumerate(levels) for _ in range(2**depth)]
    left = np.r_[2 * np.arange(n_leaves - 1) + 1, np.full(n_leaves, -1)]
    leaves = np.reshape(saved["leaf_values"], (n_leaves, -1))
    return splits + [None] * n_leaves, left, left + 1, np.vstack([0 * leaves[1:], leaves])


def _nested(root: dict[str, Any], n_outputs: int) -> tuple[list[Any], Any, Any, Floats]:
    nodes, left = [root], []
    for node in nodes:  # the list grows as it is read
        left.append(len(nodes) if "split" in node else -1)
        nodes += [node["left"], node["right"]] if "split" in node else []
    values = np.array([np.broadcast_to(node.get("value", 0.0), n_outputs) for node in nodes])
    return [node.get("split") for node in nodes], np.array(left), np.array(left) + 1, values
