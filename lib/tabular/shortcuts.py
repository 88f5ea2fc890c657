"""Exact values without enumeration, for linear models and trees, checked against the model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lib.games import Floats, Ints
from lib.games.estimators import Solution
from lib.models.outputs import Output, batch_rows
from lib.models.pipelines import as_floats, trace
from lib.models.trees import read_forest, tree_totals
from lib.models.wrappers import UnsupportedModel, is_stock, library_of, take_apart
from lib.tabular import containers
from lib.tabular.blocks import Progress, over_rows
from lib.tabular.masking import mixer
from lib.tabular.problem import Problem

PROBES = 32


@dataclass(frozen=True)
class Shortcut:
    """A fast route to the values, and how far round-off may take it from the model."""

    encode: Callable[[pd.DataFrame], Floats]  # into the numbers that the last step works on
    totals: Callable[[Floats, Floats], Floats]  # values summed over some background rows
    block: int  # how many encoded rows to hold at once
    precision: float  # relative to the largest number that the model adds
    largest_term: float

    def solve(
        self, background: pd.DataFrame, rows: pd.DataFrame, _: Progress | None = None
    ) -> Solution:
        """Return values of shape (rows, players), taking the background a block at a time."""
        encoded, starts = self.encode(rows), range(0, len(background), self.block)
        blocks = (self.encode(background.iloc[start : start + self.block]) for start in starts)
        totals = np.asarray(sum(self.totals(encoded, block) for block in blocks))
        return totals / len(background), None

    def require_close(self, ours: Floats, outputs: Floats, reference: float) -> None:
        """Raise unless our differences from a reference are the model's own differences."""
        size = max(self.largest_term, np.abs(outputs).max(), abs(reference))
        gap = np.abs(ours - (outputs - reference)).max()
        if not gap <= self.precision * size:
            raise UnsupportedModel(f"its output on this scale is not that sum (off by {gap:.2g})")


def open_up(
    model: Any, output: Output, owners: Ints
) -> tuple[Any, Callable[[pd.DataFrame], Any], Ints]:
    """Return a model's last step, the way to its input, and the player behind each column there."""
    parts = take_apart(model)
    if not is_stock(parts.last):
        raise UnsupportedModel(f"this {type(parts.last).__name__} predicts with code of its own")

    def prepare(frame: pd.DataFrame) -> Any:
        data = parts.prepare(output.container(frame.copy()))
        return containers.from_foreign(data) if containers.is_foreign(data) else data

    return parts.last, prepare, owners[trace(parts.steps, np.arange(len(owners)))]


def find_shortcut(method: str, problem: Problem, output: Output, pairs: bool = False) -> Shortcut:
    """Read one output as "linear" or as "tree", or raise ``UnsupportedModel``."""
    if not problem.is_a_mean:
        raise UnsupportedModel("that method is for marginal masking only, and not for a loss")
    last, prepare, players = open_up(problem.model, output, problem.owners)
    n_players, block = len(problem.players), batch_rows(len(players))
    if method == "tree":
        forest = read_forest(last, output)
        return Shortcut(
            lambda frame: forest.encode(prepare(frame)),
            partial(tree_totals, forest, players, n_players, pairs=pairs),
            block,
            forest.precision,
            forest.largest_sum,
        )

    coefficients = _coefficients(last, output, len(players))
    terms = coefficients * as_floats(prepare(problem.background.iloc[: min(block, 100)]))
    return Shortcut(
        lambda frame: as_floats(prepare(frame)),
        partial(_linear_totals, coefficients, players, n_players),
        block,
        precision=1e-6 if last.coef_.dtype == np.float32 else 1e-12,
        largest_term=np.abs(terms).sum(axis=1).max(),
    )


def by_shortcut(
    method: str, problem: Problem, rows: pd.DataFrame, predictions: Floats, n_jobs: int | None
) -> tuple[str, Floats]:
    """Return the method and its checked values (rows, targets, players), or raise the reason."""
    if method == "auto":
        method = "linear" if _has_coefficients(take_apart(problem.model).last) else "tree"
    by_target = []
    for k, output in enumerate(problem.output.each()):
        shortcut = find_shortcut(method, problem, output)
        _check_on_hybrids(shortcut, output, rows, problem.background)
        values, _ = over_rows(
            partial(shortcut.solve, problem.background), rows, shortcut.block, n_jobs
        )
        base_value = problem.background_outputs[:, k].mean()
        shortcut.require_close(values.sum(axis=1), predictions[:, k], base_value)
        by_target.append(values[:, None])
    return method, by_target[0] if len(by_target) == 1 else np.hstack(by_target)


def _check_on_hybrids(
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
    outputs = output(probes)[:, 0]
    ours = shortcut.solve(probes.iloc[:1], probes)[0].sum(axis=1)
    shortcut.require_close(ours, outputs, outputs[0])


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
