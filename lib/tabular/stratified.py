"""Give each background row orders of its own.

A row's game is the mean of one small game for each background row. Sampling those separately
lets their errors average out, where shared coalitions would repeat one error for them all.

An order and its reverse make one *circuit* of 2p coalitions: the players arrive one by one,
and then leave in the same order.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from lib.games import Floats, Ints
from lib.games.estimators import Solution, widening
from lib.models.scales import EVERY, choose_output
from lib.models.trees import read_forest
from lib.tabular.blocks import over_rows
from lib.tabular.masking import hybrids_at_once, mixer
from lib.tabular.problem import Problem
from lib.tabular.shortcuts import open_up

DEFAULT_CIRCUITS = 4096  # over the whole background
OUTPUTS_AT_ONCE = 2**15
MOST_WORDS = 4096  # of 64 leaves each

# Takes a problem, and for each circuit its background row's position and each player's turn.
# Yields each row's outputs round the circuits: shape (2p, circuits, targets).
Scorer = Callable[[Problem, Ints, Ints], Iterator[Floats]]


def solve(problem: Problem, budget: int | None, seed: int) -> Solution:
    """Return values and errors of shape (rows, targets, players). All rows get the same orders."""
    if not problem.is_a_mean:
        raise ValueError(
            "method='stratified' is for marginal masking only, and not for a loss. "
            "Use method='auto'."
        )
    n_players, n_background = len(problem.players), len(problem.background)
    # Each background row's circuits come in twos, to show their own error.
    twos = budget // (4 * n_players) if budget else -(-DEFAULT_CIRCUITS // (2 * n_background))
    each = 2 * max(1, twos)
    problem.require_affordable(2 * n_players * each, "a smaller budget")
    sample = partial(_sample, _by_trees(problem) or _by_model, each, seed)
    return over_rows(sample, problem, 2**13 // n_players)


def _sample(scorer: Scorer, each: int, seed: int, problem: Problem) -> Solution:
    rows, n_players, count = problem.rows, len(problem.players), each * len(problem.background)
    rng, step = np.random.default_rng(seed), 2 * max(1, OUTPUTS_AT_ONCE // (4 * n_players))
    totals, squares, fourths = np.zeros((3, len(rows), len(problem.output.targets), n_players))
    for start in range(0, count, step):
        positions = np.arange(start, min(start + step, count)) // each
        turns = rng.permuted(np.tile(np.arange(n_players), (len(positions), 1)), axis=1)
        places = turns.T * len(positions) + np.arange(len(positions))
        for row, outputs in enumerate(scorer(problem, positions, turns)):
            changes = np.diff(outputs, axis=0, append=outputs[:1])
            by_turn = (changes[:n_players] - changes[n_players:]) / 2
            steps = by_turn.reshape(-1, by_turn.shape[2]).T.take(places, axis=1)
            gaps = (steps[..., ::2] - steps[..., 1::2]) ** 2
            totals[row] += steps.sum(axis=2)
            squares[row] += gaps.sum(axis=2)
            fourths[row] += (gaps**2).sum(axis=2)
            problem.progress(len(positions) / count)
    # Where a few large gaps make up the error, as with rare events, it is itself less certain.
    freedom = np.divide(3 * squares**2, fourths, out=np.ones_like(squares), where=fourths > 0)
    return totals / count, widening(np.minimum(freedom, count // 2)) * np.sqrt(squares) / count


def _by_model(problem: Problem, positions: Ints, turns: Ints) -> Iterator[Floats]:
    rows, n_players = problem.rows, len(problem.players)
    mix = mixer(rows, problem.background.take(positions))
    arrives = turns[:, problem.owners].astype(np.min_scalar_type(2 * n_players))
    stages = np.arange(2 * n_players, dtype=arrives.dtype)[:, None, None]
    size = max(1, hybrids_at_once(rows.shape[1]) // len(turns))
    for row in range(len(rows)):
        outputs = []
        for some in np.split(stages, range(size, len(stages), size)):
            keep = (arrives < some) & (some <= arrives + n_players)
            outputs.append(problem.output.consume(mix(np.full(len(some), row), keep)))
        yield np.concatenate(outputs).reshape(len(stages), len(turns), -1)


def _by_trees(problem: Problem) -> Scorer | None:
    """Return a scorer that reads the trees, if its outputs are the model's on some circuits.

    They are for the logistic, the softmax or the exponential of sums of trees.
    """
    from scipy.special import expit, softmax

    output, probe = problem.output, replace(problem, rows=problem.background.tail(1))
    is_softmax = output.kind == "probability" and len(output.classes or ()) > 2
    link = expit if output.kind == "probability" else np.exp
    try:
        last, prepare, owners = open_up(problem)
        margin = choose_output(problem.model, "raw", EVERY, output.container, probe.rows)
        margin = margin if is_softmax else replace(margin, targets=output.targets)
        forests = [read_forest(last, one) for one in margin.each()]
    except ValueError:  # no margin, or no trees behind it
        return None
    from lib.models.trees import circuits  # importing Numba is slow

    leaves = [circuits.number_leaves(forest) for forest in forests]
    if sum(len(values) for _, values in leaves) > MOST_WORDS:
        return None

    def sums(block: Problem, positions: Ints, turns: Ints) -> Iterator[Floats]:
        needed, which = np.unique(positions, return_inverse=True)
        both = forests[0].encode(prepare(pd.concat([block.rows, block.background.take(needed)])))
        tests = owners[forests[0].order], turns.shape[1], np.ascontiguousarray(both.T, dtype=float)
        tables = [
            (values, circuits.allowed(forest.nodes, spans, *tests))
            for forest, (spans, values) in zip(forests, leaves, strict=True)
        ]
        others, orders = which + len(block.rows), turns.argsort(axis=1)
        for row in range(len(block.rows)):
            yield np.dstack([circuits.sums(*table, row, others, orders) for table in tables])

    rng = np.random.default_rng(0)
    turns = rng.random((4, len(problem.players))).argsort(axis=1)
    trial = probe, rng.integers(len(problem.background), size=4), turns
    # Halfway round a circuit, every player has arrived: the hybrid is the row itself.
    intercepts = margin(probe.rows)[0] - next(sums(*trial))[len(problem.players), 0]
    chosen = [margin.targets.index(target) for target in output.targets]

    def outputs(block: Problem, positions: Ints, turns: Ints) -> Iterator[Floats]:
        for found in sums(block, positions, turns):
            margins = found + intercepts
            yield softmax(margins, axis=2)[..., chosen] if is_softmax else link(margins)

    ours, theirs = next(outputs(*trial)), next(_by_model(*trial))
    precision = max(forest.precision * max(1, forest.largest_sum) for forest in forests)
    return outputs if np.abs(ours - theirs).max() <= precision * np.abs(theirs).max() else None
