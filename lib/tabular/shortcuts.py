"""Exact values without enumeration, for linear models and trees, checked against the model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lib.games import Floats, Ints
from lib.games.estimators import Solution
from lib.models.outputs import Output, batch_rows
from lib.models.pipelines import as_floats, trace
from lib.models.trees import read_forest
from lib.models.wrappers import UnsupportedModel, after_steps, is_stock, library_of, take_apart
from lib.tabular.blocks import over_rows
from lib.tabular.containers import from_foreign
from lib.tabular.masking import mixer
from lib.tabular.problem import Problem


@dataclass(frozen=True)
class Shortcut:
    """A fast route to the values, and how far round-off may take it from the model."""

    prepare: Callable[[pd.DataFrame], Any]  # into the last step's input
    encode: Callable[[Any], Floats]  # and that into the numbers that it works on
    totals: Callable[[Floats, Floats], Floats]  # values summed over some background rows
    block: int  # how many encoded rows to hold at once
    precision: float  # relative to the largest number that the model adds
    largest_term: float

    def solve(self, problem: Problem) -> Solution:
        """Return values of shape (rows, players), taking the background a block at a time."""
        rows, background = self.encode(self.prepare(problem.rows)), problem.background
        starts = range(0, len(background), self.block)
        blocks = (self.prepare(background.iloc[start : start + self.block]) for start in starts)
        totals = sum(self.totals(rows, self.encode(block)) for block in blocks)
        return np.asarray(totals) / len(background), None

    def require_close(self, ours: Floats, outputs: Floats, reference: float) -> None:
        """Raise unless our differences from a reference are the model's own differences."""
        size = max(self.largest_term, np.abs(outputs).max(), abs(reference))
        gap = np.abs(ours - (outputs - reference)).max()
        if not gap <= self.precision * size:
            raise UnsupportedModel(f"its output on this scale is not that sum (off by {gap:.2g})")


def open_up(problem: Problem) -> tuple[Any, Callable[[pd.DataFrame], Any], Ints]:
    """Return a model's last step, the way to its input, and the player behind each column there."""
    *earlier, last = take_apart(problem.model)
    if not is_stock(last):
        raise UnsupportedModel(f"this {type(last).__name__} predicts with code of its own")
    to_last = replace(problem.output, predict=after_steps(problem.model, from_foreign))
    return last, lambda frame: to_last.raw(frame.copy()), trace(earlier, problem.owners)


def find_shortcut(problem: Problem, method: str, output: Output, pairs: bool = False) -> Shortcut:
    """Read one output as "linear" or as "tree", or raise ``UnsupportedModel``."""
    if not problem.is_a_mean:
        raise UnsupportedModel("that method is for marginal masking only, and not for a loss")
    last, prepare, owners = open_up(problem)
    n_players, block = len(problem.players), batch_rows(len(owners))
    if method == "tree":
        forest = read_forest(last, output)
        from lib.models.trees.kernel import tree_totals  # importing Numba is slow

        totals = partial(tree_totals, forest, owners, n_players, pairs=pairs)
        return Shortcut(prepare, forest.encode, totals, block, forest.precision, forest.largest_sum)

    coefficients = _coefficients(last, output, len(owners))
    terms = coefficients * as_floats(prepare(problem.background.head(min(block, 100))))
    totals = partial(_linear_totals, coefficients, owners, n_players)
    precision = 1e-6 if last.coef_.dtype == np.float32 else 1e-12
    return Shortcut(prepare, as_floats, totals, block, precision, np.abs(terms).sum(axis=1).max())


def by_shortcut(problem: Problem, method: str) -> tuple[str, Solution]:
    """Return the method and its checked values (rows, targets, players), or raise the reason."""
    if method == "auto":
        method = "linear" if _has_coefficients(take_apart(problem.model)[-1]) else "tree"
    by_target, (empty, full) = [], problem.ends
    for k, output in enumerate(problem.output.each()):
        shortcut = find_shortcut(problem, method, output)
        _check_on_hybrids(shortcut, problem, output)
        values, _ = over_rows(shortcut.solve, problem, shortcut.block)
        shortcut.require_close(values.sum(axis=1), full[:, k], empty[0, k])
        by_target.append(values[:, None])
    return method, (by_target[0] if len(by_target) == 1 else np.hstack(by_target), None)


def _check_on_hybrids(shortcut: Shortcut, problem: Problem, output: Output) -> None:
    """Check that model minus shortcut is one constant, on real rows and on hybrids.

    Against a single background row, the values sum to the shortcut's own idea of the
    difference in output. So no intercept is ever read from the model.
    """
    rng = np.random.default_rng(0)
    own = problem.rows.take(rng.integers(len(problem.rows), size=8))
    borrowed = problem.background.take(rng.integers(len(problem.background), size=4))
    keep = rng.random(own.shape) < 0.5
    keep[0] = False
    probes = mixer(own, borrowed)(np.arange(len(own)), keep)
    outputs = output(probes)[:, 0]
    ours, _ = shortcut.solve(replace(problem, rows=probes, background=probes.head(1)))
    shortcut.require_close(ours.sum(axis=1), outputs, outputs[0])


def _linear_totals(
    coefficients: Floats, players: Ints, n_players: int, rows: Floats, background: Floats
) -> Floats:
    """A column's value is its coefficient times its distance from the background mean."""
    from scipy.sparse import csr_array

    # One entry for each column, in the place of the player that it is credited to.
    places = (np.arange(len(players)), players)
    weights = csr_array((coefficients * len(background), places), (len(players), n_players))
    return np.asarray((rows - background.mean(axis=0)) @ weights)


def _has_coefficients(model: Any) -> bool:
    return library_of(model) == "sklearn" and hasattr(model, "coef_")


def _coefficients(model: Any, output: Output, n_columns: int) -> Floats:
    if not _has_coefficients(model):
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
