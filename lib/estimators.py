"""Three ways from worths to values for any game: enumerate, sample orders, or fit a regression.

Each function plans the work: which coalitions to evaluate, and how to turn their worths into
values. One plan serves every row, so a row's result does not depend on the rows beside it.
"""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import NDArray

from lib.games import Floats, Masks, memberships, require_enumerable, shapley_from_worths

Estimate = tuple[Floats, Floats | None]


@dataclass(frozen=True)
class Plan:
    """Coalitions to evaluate, and the way from their worths to values and standard errors."""

    coalitions: Masks  # (coalitions, players); the first is empty and the last is full
    solve: Callable[[Floats], Estimate]  # takes worths of shape (rows, coalitions)


def enumeration(n_players: int) -> Plan:
    """Evaluate every coalition. The values are exact."""
    require_enumerable(n_players)
    pieces = np.array_split(np.arange(2**n_players), max(1, 2**n_players >> 16))
    coalitions = np.vstack([memberships(piece, n_players) for piece in pieces])
    return Plan(coalitions, lambda worths: (shapley_from_worths(worths), None))


def smallest_budget(n_players: int) -> int:
    """Return the fewest coalitions from which both samplers can estimate their own error."""
    return 4 * n_players + 2


def permutation(n_players: int, budget: int, seed: int) -> Plan:
    """Average the steps along random orders, each walked forwards and then backwards."""
    if n_players <= 2:
        return enumeration(n_players)  # one order and its reverse are all there is
    from scipy.special import stdtrit

    n_pairs = _affordable_pairs(n_players, budget)
    forwards = np.random.default_rng(seed).random((n_pairs, n_players)).argsort(axis=1)
    # Few players have few orders. One that is drawn again is walked once, and counted again.
    forwards, drawn = np.unique(forwards, axis=0, return_counts=True)
    turn = np.vstack([forwards, n_players - 1 - forwards])  # when each player arrives
    arrived = turn[:, None, :] < np.arange(1, n_players)[:, None]
    masks = arrived.reshape(-1, n_players)
    _, first, repeat = np.unique(
        np.packbits(masks, axis=1), return_index=True, return_inverse=True, axis=0
    )
    # Few pairs give an uncertain spread. Student's factor keeps 1.96 errors a 95% interval.
    widening = stdtrit(n_pairs - 1, 0.975) / 1.96

    def solve(worths: Floats) -> Estimate:
        paths = worths[:, 1:-1][:, repeat].reshape(len(worths), len(turn), n_players - 1)
        start, end = (np.repeat(worths[:, None, [k]], len(turn), axis=1) for k in (0, -1))
        steps = np.take_along_axis(np.diff(paths, prepend=start, append=end), turn[None], axis=2)
        pairs = (steps[:, : len(drawn)] + steps[:, len(drawn) :]) / 2
        means = drawn @ pairs / n_pairs
        variances = drawn @ (pairs - means[:, None]) ** 2 / (n_pairs - 1)
        return means, widening * np.sqrt(variances / n_pairs)

    return Plan(_with_ends(masks[first]), solve)


def kernel(n_players: int, budget: int, seed: int) -> Plan:
    """Fit KernelSHAP's weighted regression to sampled coalitions and their complements.

    Coalitions are drawn size by size, without repeats. The regression shares out only what is
    left after an equal split of the total, so the values add up whatever is drawn.
    """
    if budget >= 2**n_players:
        return enumeration(n_players)  # on the full lattice the regression is exact
    from scipy.special import stdtrit

    rng = np.random.default_rng(seed)
    sizes = range(1, n_players // 2 + 1)
    # A coalition of half the players has its complement in the same layer: count the pair once.
    halves = np.array([2 if 2 * size == n_players else 1 for size in sizes])
    available = np.array([min(comb(n_players, size), 2**60) for size in sizes]) // halves
    mass = np.array([1 / (size * (n_players - size)) for size in sizes]) / halves
    drawn = _allocate((budget - 2) // 2, mass, available)
    layers = zip(sizes, drawn, available, strict=True)
    chosen = np.vstack([_draw(n_players, *layer, rng) for layer in layers])

    fraction = chosen.mean(axis=1)
    design = chosen - fraction[:, None]
    weighted = design.T * np.repeat(mass / drawn, drawn)
    # Adding a constant makes the matrix invertible, and changes nothing that sums to zero.
    influence = np.linalg.solve(weighted @ design + 1 / n_players, weighted)
    leverage = np.einsum("kp,pk->k", design, influence)
    unseen = np.repeat(1 - drawn / available, drawn)  # a complete layer adds no error
    noise = influence**2 * unseen / np.maximum(1 - leverage, 1e-9) ** 2
    widening = stdtrit(_degrees_of_freedom(noise), 0.975) / 1.96

    def solve(worths: Floats) -> Estimate:
        total = worths[:, [-1]] - worths[:, [0]]
        inside, outside = np.split(worths[:, 1:-1], 2, axis=1)
        response = (inside - outside) / 2 - total * (fraction - 1 / 2)
        shares = response @ influence.T
        residuals = response - shares @ design.T
        return total / n_players + shares, widening * np.sqrt(residuals**2 @ noise.T)

    return Plan(_with_ends(np.vstack([chosen, ~chosen])), solve)


def _affordable_pairs(n_players: int, budget: int) -> int:
    """Count the pairs of orders that fit the budget, as a coalition met twice is paid for once."""
    layers = [comb(n_players, size) for size in range(1, n_players)]
    if_all_new = (budget - 2) // (2 * len(layers))
    counts = range(if_all_new, 2 * if_all_new + 1)

    def most_coalitions(n_pairs: int) -> int:
        return 2 + sum(min(layer, 2 * n_pairs) for layer in layers)

    return counts[bisect_right(counts, budget, key=most_coalitions) - 1]


def _with_ends(coalitions: Masks) -> Masks:
    nobody = np.zeros((1, coalitions.shape[1]), dtype=bool)
    return np.vstack([nobody, coalitions, ~nobody])


def _degrees_of_freedom(weights: Floats) -> Floats:
    """Satterthwaite's count of how many squared residuals each player's error rests on."""
    return weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1)


def _allocate(n_pairs: int, mass: Floats, available: NDArray[np.int64]) -> NDArray[np.int64]:
    """Share the pairs among the layers in proportion to their mass."""
    drawn = np.minimum(available, 2)
    drawn[0] = available[0]  # with every single player in, the regression has one solution
    # Each layer bids for each further pair, less and less, and the highest bid wins.
    bids = [(-mass[k] / (drawn[k] + 1), k) for k in range(len(mass)) if drawn[k] < available[k]]
    heapify(bids)
    for _ in range(n_pairs - drawn.sum()):
        _, k = heappop(bids)
        drawn[k] += 1
        if drawn[k] < available[k]:
            heappush(bids, (-mass[k] / (drawn[k] + 1), k))
    return drawn


def _draw(n_players: int, size: int, count: int, available: int, rng: np.random.Generator) -> Masks:
    """Draw distinct coalitions of one size, none the complement of another."""
    if 2 * count > available:
        # In a middle layer, the first half of this list is those that hold player 0.
        listed = np.array(list(combinations(range(n_players), size))[:available])
        masks = np.zeros((count, n_players), dtype=bool)
        np.put_along_axis(masks, rng.permutation(listed)[:count], True, axis=1)
        return masks
    distinct: dict[bytes, Masks] = {}
    while len(distinct) < count:
        orders = np.tile(np.arange(n_players), (count - len(distinct), 1))
        masks = rng.permuted(orders, axis=1) < size
        if 2 * size == n_players:
            masks ^= ~masks[:, [0]]
        distinct |= {mask.tobytes(): mask for mask in masks}
    return np.array(list(distinct.values()))
