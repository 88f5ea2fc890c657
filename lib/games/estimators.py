"""Three ways from worths to values for any game: enumerate, sample orders, or fit a regression.

Each function plans the work: which coalitions to evaluate, and how to turn their worths into
values. One plan can serve many games, such as those of a table's rows.
"""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from heapq import merge
from itertools import combinations, islice
from math import comb
from typing import Any

import numpy as np

from lib.games.exact import shapley_from_worths
from lib.games.game import Floats, Ints, Masks, memberships, require_enumerable

Solution = tuple[Floats, Floats | None]  # values, and their standard errors unless exact
MOST_KERNEL_CELLS = 2**27  # coalitions x players, which its regression holds at once


@dataclass(frozen=True)
class Plan:
    """Coalitions to evaluate, and the way from their worths to values and standard errors."""

    count: int  # of coalitions; the first is empty and the last is full
    coalitions: Callable[[Ints], Masks]  # who is in some of them: shape (coalitions, players)
    solve: Callable[[Floats], Solution]  # takes worths of shape (games, count)


def enumeration(n_players: int, *_: int) -> Plan:
    """Evaluate every coalition, whatever the budget and seed. The values are exact."""
    require_enumerable(n_players, "sample with method='auto'")
    coalitions = partial(memberships, n_players=n_players)
    return Plan(2**n_players, coalitions, lambda worths: (shapley_from_worths(worths), None))


def widening(degrees_of_freedom: Any) -> Any:
    """Few draws give an uncertain spread. Student's factor keeps 1.96 errors a 95% interval."""
    from scipy.special import stdtrit

    return stdtrit(degrees_of_freedom, 0.975) / 1.96


def permutation(n_players: int, budget: int, seed: int) -> Plan:
    """Average the steps along random orders, each walked forwards and then backwards."""
    if n_players <= 2:
        return enumeration(n_players)  # one order and its reverse are all there is
    rng, n_pairs = np.random.default_rng(seed), _affordable_pairs(n_players, budget)
    forwards = rng.random((n_pairs, n_players)).argsort(axis=1)
    # Few players have few orders. One that is drawn again is walked once, and counted again.
    forwards, drawn = np.unique(forwards, axis=0, return_counts=True)
    turn = np.vstack([forwards, n_players - 1 - forwards])  # when each player arrives
    # A coalition is known by the sum of its members' random tags, so repeats are found unlisted.
    tags = rng.integers(2**64, size=n_players, dtype=np.uint64)
    known_by = tags[turn.argsort(axis=1)].cumsum(axis=1)[:, :-1].ravel()
    _, first, repeat = np.unique(known_by, return_index=True, return_inverse=True)
    order, place = np.divmod(first, n_players - 1)
    order, size = np.r_[0, order, 0], np.r_[0, place + 1, n_players]

    def solve(worths: Floats) -> Solution:
        paths = worths[:, 1:-1][:, repeat].reshape(len(worths), len(turn), n_players - 1)
        start, end = (np.repeat(worths[:, None, [k]], len(turn), axis=1) for k in (0, -1))
        steps = np.take_along_axis(np.diff(paths, prepend=start, append=end), turn[None], axis=2)
        pairs = (steps[:, : len(drawn)] + steps[:, len(drawn) :]) / 2
        means = drawn @ pairs / n_pairs
        variances = drawn @ (pairs - means[:, None]) ** 2 / (n_pairs - 1)
        return means, widening(n_pairs - 1) * np.sqrt(variances / n_pairs)

    return Plan(len(size), lambda some: turn[order[some]] < size[some, None], solve)


def kernel(n_players: int, budget: int, seed: int) -> Plan:
    """Fit KernelSHAP's weighted regression to sampled coalitions and their complements.

    Coalitions are drawn size by size, without repeats. The regression shares out only what is
    left after an equal split of the total, so the values add up whatever is drawn.
    """
    if budget >= 2**n_players:
        return enumeration(n_players)  # on the full lattice the regression is exact
    if budget * n_players > MOST_KERNEL_CELLS:
        raise ValueError(
            f"A regression on {budget:,} coalitions of {n_players:,} players would not fit in "
            "memory. Use method='permutation', or a smaller budget."
        )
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
    factor = widening(noise.sum(axis=1) ** 2 / (noise**2).sum(axis=1))  # Satterthwaite's count

    def solve(worths: Floats) -> Solution:
        total = worths[:, [-1]] - worths[:, [0]]
        inside, outside = np.split(worths[:, 1:-1], 2, axis=1)
        response = (inside - outside) / 2 - total * (fraction - 1 / 2)
        shares = response @ influence.T
        residuals = response - shares @ design.T
        return total / n_players + shares, factor * np.sqrt(residuals**2 @ noise.T)

    nobody = np.zeros((1, n_players), dtype=bool)
    coalitions = np.vstack([nobody, chosen, ~chosen, ~nobody])
    return Plan(len(coalitions), coalitions.__getitem__, solve)


PLANS: dict[str, Any] = {"enumerate": enumeration, "permutation": permutation, "kernel": kernel}


def _affordable_pairs(n_players: int, budget: int) -> int:
    """Count the pairs of orders that fit the budget, as a coalition met twice is paid for once."""
    # Only the outermost layers are small enough to be used up.
    layers = [comb(n_players, min(size, n_players - size, 40)) for size in range(1, n_players)]
    if_all_new = (budget - 2) // (2 * len(layers))
    counts = range(if_all_new, 2 * if_all_new + 1)

    def most_coalitions(n_pairs: int) -> int:
        return 2 + sum(min(layer, 2 * n_pairs) for layer in layers)

    return counts[bisect_right(counts, budget, key=most_coalitions) - 1]


def _allocate(n_pairs: int, mass: Floats, available: Ints) -> Ints:
    """Share the pairs among the layers in proportion to their mass."""
    drawn = np.minimum(available, 2)
    drawn[0] = available[0]  # with every single player in, the regression has one solution

    def bids(k: int) -> Any:  # a layer bids less and less for each further pair
        return ((-mass[k] / count, k) for count in range(drawn[k] + 1, available[k] + 1))

    highest = islice(merge(*map(bids, range(len(mass)))), n_pairs - drawn.sum())
    return drawn + np.bincount([k for _, k in highest], minlength=len(mass))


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
