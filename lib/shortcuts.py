"""Exact values without enumeration, for linear models and trees, checked against the model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lib.games import Floats
from lib.masking import mixer
from lib.models import library_of
from lib.outputs import Output, batch_rows
from lib.pipelines import UnsupportedModel, as_floats, split
from lib.trees import read_forest, tree_totals

PROBES = 32


@dataclass(frozen=True)
class Shortcut:
    """A fast route to the values, and how far round-off may take it from the model."""

    encode: Callable[[pd.DataFrame], Floats]  # into the numbers that the last step works on
    totals: Callable[[Floats, Floats], Floats]  # values summed over some background rows
    block: int  # how many encoded rows to hold at once
    precision: float  # relative to the largest number that the model adds
    largest_term: float

    def values(self, rows: pd.DataFrame, background: pd.DataFrame) -> Floats:
        """Return values of shape (rows, players), taking the background a block at a time."""
        encoded, starts = self.encode(rows), range(0, len(background), self.block)
        blocks = (self.encode(background.iloc[start : start + self.block]) for start in starts)
        return np.asarray(sum(self.totals(encoded, block) for block in blocks)) / len(background)

    def require_close(self, ours: Floats, outputs: Floats, reference: float) -> None:
        """Raise unless our differences from a reference are the model's own differences."""
        size = max(self.largest_term, np.abs(outputs).max(), abs(reference))
        gap = np.abs(ours - (outputs - reference)).max()
        if not gap <= self.precision * size:
            raise UnsupportedModel(f"its output on this scale is not that sum (off by {gap:.2g})")


def find_shortcut(
    method: str,
    model: Any,
    output: Output,
    background: pd.DataFrame,
    owners: NDArray[np.int64],
) -> Shortcut:
    """Read the model as "linear" or as "tree", or raise ``UnsupportedModel``."""
    preprocess, last, sources = split(model, background.shape[1])
    players, n_players, block = owners[sources], int(owners.max()) + 1, batch_rows(len(sources))

    def preprocessed(frame: pd.DataFrame) -> Any:
        return preprocess(frame.to_numpy(copy=True) if output.takes_arrays else frame.copy())

    if method == "tree":
        forest = read_forest(last, output)
        totals = partial(tree_totals, forest, players, n_players)
        return Shortcut(
            lambda frame: forest.encode(preprocessed(frame)),
            totals,
            block,
            forest.precision,
            forest.largest_sum,
        )

    coefficients = _coefficients(last, output, len(sources))
    terms = coefficients * as_floats(preprocessed(background.iloc[: min(block, 100)]))
    return Shortcut(
        lambda frame: as_floats(preprocessed(frame)),
        partial(_linear_totals, coefficients, players, n_players),
        block,
        precision=1e-6 if last.coef_.dtype == np.float32 else 1e-12,
        largest_term=np.abs(terms).sum(axis=1).max(),
    )


def check_on_hybrids(
    shortcut: Shortcut, output: Output, rows: pd.DataFrame, background: pd.DataFrame
) -> None:
    """Check that model minus shortcut is one constant, on real rows and on hybrids.

    Against a single background row, the values sum to the shortcut's own idea of the
    difference in output. So no intercept is ever read from the model.
    """
    rng = np.random.default_rng(0)
    own = rows.take(rng.integers(len(rows), size=PROBES // 4))
    borrowed = background.take(rng.integers(len(background), size=4))
    keep = rng.random(own.shape) < 0.5
    keep[0] = False
    probes = mixer(own, borrowed)(np.arange(len(own)), keep)
    outputs = output(probes)
    ours = shortcut.values(probes, probes.iloc[:1]).sum(axis=1)
    shortcut.require_close(ours, outputs, outputs[0])


def _linear_totals(
    coefficients: Floats,
    players: NDArray[np.int64],
    n_players: int,
    rows: Floats,
    background: Floats,
) -> Floats:
    """A column's value is its coefficient times its distance from the background mean."""
    from scipy.sparse import csr_array

    # One entry for each column, in the place of the player that it is credited to.
    places = (np.arange(len(players)), players)
    weights = csr_array((coefficients * len(background), places), (len(players), n_players))
    return np.asarray((rows - background.mean(axis=0)) @ weights)


def _coefficients(model: Any, output: Output, n_columns: int) -> Floats:
    if library_of(model) != "sklearn" or not hasattr(model, "coef_"):
        raise UnsupportedModel(f"{type(model).__name__} is not a scikit-learn linear model")
    if output.kind == "probability":
        raise UnsupportedModel("its probability is not linear in the features")
    by_output = np.atleast_2d(as_floats(model.coef_))
    if by_output.shape[1] != n_columns:
        raise UnsupportedModel("it does not have one coefficient per column")
    if output.classes and len(output.classes) > 2 and hasattr(model, "support_"):
        raise UnsupportedModel("its coefficients compare pairs of classes")
    position, sign = output.locate(len(by_output))
    return np.asarray(sign * by_output[position])
