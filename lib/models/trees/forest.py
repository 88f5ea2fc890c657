"""The one form into which every library's trees are read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from lib.games import Floats, Ints, Masks
from lib.models.wrappers import UnsupportedModel

Encoder = Callable[[Any], Floats]


@dataclass
class Tree:
    """Arrays with one entry per node. Node 0 is the root, and a leaf has ``left`` below zero.

    A value goes left if it is at most the threshold or, at a categorical node, if it is listed.
    """

    feature: Any
    threshold: Any
    left: Any
    right: Any
    missing_left: Any
    value: Any
    listed: dict[Any, Any] = field(default_factory=dict)  # node -> category codes
    zero_is_missing: Any = False


class Nodes(NamedTuple):
    """All trees end to end, as the flat arrays that Numba needs."""

    roots: Ints
    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints
    missing_left: Masks
    zero_is_missing: Masks
    value: Floats
    listed_bounds: Ints  # node k lists listed[listed_bounds[k]:listed_bounds[k + 1]]
    listed: Floats


class Forest:
    """Trees whose leaves add up to the output, give or take a constant.

    ``encode`` turns the model's input into the numbers that its thresholds are compared with.
    ``order`` says which input column each of those came from, if the model moves them.
    ``splits`` lists the splitting nodes at each depth, without those that pruning has cut off.
    """

    def __init__(
        self, trees: list[Tree], encode: Encoder, sums_in: Any = float, order: Any = slice(None)
    ) -> None:
        if not trees:
            raise UnsupportedModel("it has no trees")
        nodes = self.nodes = _concatenate(trees)
        self.encode, self.order = encode, order
        self.splits, level = list[Ints](), nodes.roots
        while len(level := level[nodes.left[level] >= 0]):
            self.splits.append(level)
            level = np.concatenate([nodes.left[level], nodes.right[level]])
        leaves = np.abs(nodes.value) * (nodes.left < 0)
        self.largest_sum = float(np.maximum.reduceat(leaves, nodes.roots).sum())
        # Round-off in a long sum grows like a random walk.
        self.precision = max(1e-12, float(np.finfo(sums_in).eps) * (4 + len(trees) ** 0.5))


def set_bits(words: Any) -> Ints:
    """List the categories in a bitset of 32-bit words."""
    return np.flatnonzero(np.unpackbits(np.array(words, "<u4").view(np.uint8), bitorder="little"))


def _concatenate(trees: list[Tree]) -> Nodes:
    sizes = np.array([len(tree.left) for tree in trees])
    roots = np.cumsum(sizes) - sizes
    shift = np.repeat(roots, sizes)

    def joined(name: str, dtype: type) -> Any:
        return np.concatenate([getattr(tree, name) for tree in trees]).astype(dtype)

    listed, counts = [np.empty(0)], np.zeros(sizes.sum() + 1, dtype=np.int64)
    for root, tree in zip(roots, trees, strict=True):
        for node, codes in sorted(tree.listed.items()):
            # Infinity ends each list, so that an empty one still marks its node as categorical.
            listed.append(np.append(np.sort(codes), np.inf))
            counts[root + node + 1] = len(listed[-1])
    left = joined("left", np.int64)
    return Nodes(
        roots=roots,
        feature=joined("feature", np.int64),
        threshold=joined("threshold", np.float64),
        left=np.where(left < 0, -1, left + shift),
        right=joined("right", np.int64) + shift,
        missing_left=joined("missing_left", bool),
        zero_is_missing=np.concatenate([np.full(len(t.left), t.zero_is_missing) for t in trees]),
        value=joined("value", np.float64),
        listed_bounds=np.cumsum(counts),
        listed=np.concatenate(listed),
    )
