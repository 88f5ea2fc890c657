"""Games and their values. Nothing here knows about models.

A game is stored as one worth per coalition. Coalition number ``k`` holds player ``j`` when
bit ``j`` of ``k`` is set, so with players A, B, C the order is: nobody, A, B, AB, C, AC, BC, ABC.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import combinations
from math import comb
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Masks = NDArray[np.bool_]

MAX_PLAYERS = 22


class Game:
    """Some players, and what each coalition of them is worth.

    Parameters
    ----------
    players
        Distinct names, at most 22.
    worth
        Takes a frozenset of names and returns a number. It is called once per coalition.

    Examples
    --------
    >>> game = Game(["A", "B"], lambda coalition: len(coalition) ** 2)
    >>> game({"A", "B"})
    4.0
    """

    def __init__(
        self, players: Iterable[Hashable], worth: Callable[[frozenset[Any]], float]
    ) -> None:
        self.players = list(players)
        self._worth = worth
        self._bits = {name: 1 << j for j, name in enumerate(self.players)}
        if not self.players:
            raise ValueError("A game needs at least one player.")
        if len(self._bits) < len(self.players):
            raise ValueError(f"Each player needs a name of its own, but got {self.players}.")
        require_enumerable(len(self.players))

    @classmethod
    def from_worths(cls, players: Iterable[Hashable], worths: ArrayLike) -> Self:
        """Make a game from all its worths, in the order nobody, A, B, AB, C, AC, BC, ABC, ..."""
        game = cls(players, lambda coalition: float(game.worths[game._number(coalition)]))
        game.worths = game._checked(worths)
        return game

    def __call__(self, coalition: Iterable[Hashable]) -> float:
        """Return the worth of a coalition, given as a set or list of names."""
        return float(self.worths[self._number(coalition)])

    def __repr__(self) -> str:
        return f"Game(players={self.players})"

    @cached_property
    def worths(self) -> Floats:
        """The worth of every coalition, in the order of ``from_worths``."""
        numbers = range(2 ** len(self.players))
        return self._checked([self._worth(self._members(number)) for number in numbers])

    def coalitions(self) -> list[frozenset[Any]]:
        """List every coalition, from the empty one to the full one."""
        sizes = range(len(self.players) + 1)
        return [frozenset(some) for size in sizes for some in combinations(self.players, size)]

    def _members(self, number: int) -> frozenset[Any]:
        return frozenset([name for name, bit in self._bits.items() if number & bit])

    def _number(self, coalition: Iterable[Hashable]) -> int:
        members = set(coalition)
        if strangers := members.difference(self._bits):
            raise ValueError(f"{sorted(map(str, strangers))} are not among {self.players}.")
        return sum(map(self._bits.__getitem__, members))

    def _checked(self, worths: ArrayLike) -> Floats:
        checked, count = np.array(worths, dtype=float), 2 ** len(self.players)
        if checked.shape != (count,):
            raise ValueError(f"Expected {count} worths, one number each, not {checked.shape}.")
        if len(bad := np.flatnonzero(~np.isfinite(checked))):
            members = sorted(map(str, self._members(bad[0])))
            raise ValueError(f"The worth of {members} is not a finite number.")
        return checked


def require_enumerable(n_players: int) -> None:
    """Refuse a game with too many coalitions to list."""
    if n_players > MAX_PLAYERS:
        raise ValueError(
            f"{n_players} players make 2^{n_players} coalitions, too many to list (the limit "
            f"is {MAX_PLAYERS} players). Group some, or sample with method='permutation'."
        )


def memberships(numbers: NDArray[np.int64], n_players: int) -> Masks:
    """Turn coalition numbers into a table of who is in: shape (coalitions, players)."""
    return (numbers[:, None] >> np.arange(n_players) & 1).astype(bool)


def shapley_from_worths(worths: Floats) -> Floats:
    """Turn worths (games x coalitions) into values (games x players)."""
    n_players = worths.shape[1].bit_length() - 1
    coalitions = np.arange(2**n_players)
    # The share of all orders in which a player joins one given coalition,
    # for each size that the coalition can have.
    ways = [comb(n_players - 1, size) for size in range(n_players)]
    share = 1 / (n_players * np.array(ways))

    values = np.empty((len(worths), n_players))
    for player in range(n_players):
        bit = 1 << player
        before = coalitions[coalitions & bit == 0]
        steps = worths[:, before | bit] - worths[:, before]
        values[:, player] = steps @ share[np.bitwise_count(before)]
    return values


def shapley(game: Game) -> pd.Series:
    """Return each player's marginal contribution, averaged over all orders of arrival.

    Examples
    --------
    >>> gloves = Game(["left", "left too", "right"], lambda s: "right" in s and len(s) > 1)
    >>> shapley(gloves).round(3).tolist()
    [0.167, 0.167, 0.667]
    """
    values = shapley_from_worths(game.worths[None])[0]
    return pd.Series(values, index=game.players, name="Shapley value")


def interactions(game: Game) -> pd.DataFrame:
    """Return the players x players table of Shapley interaction values.

    Each pair's interaction is halved between its two cells. The diagonal holds the main
    effects: what remains, so that each row sums to that player's Shapley value.

    Examples
    --------
    >>> interactions(Game.from_worths("AB", [0, 4, 2, 8])).to_numpy().tolist()
    [[4.0, 1.0], [1.0, 2.0]]
    """
    n_players = len(game.players)
    coalitions = np.arange(2**n_players)
    pairs = np.zeros((n_players, n_players))
    for player in range(n_players):
        # What this player adds is itself a game, among the others.
        before = coalitions[coalitions >> player & 1 == 0]
        steps = game.worths[before | 1 << player] - game.worths[before]
        pairs[player, np.arange(n_players) != player] = shapley_from_worths(steps[None])[0] / 2
    pairs += np.diag(shapley(game).to_numpy() - pairs.sum(axis=1))
    return pd.DataFrame(pairs, index=game.players, columns=game.players)


def owen(game: Game, unions: Iterable[Sequence[Hashable]]) -> pd.Series:
    """Return Owen values: the average over only those orders that keep each union together.

    A player named in no union is a union of one.

    Examples
    --------
    >>> owen(Game.from_worths("ABC", [0, 1, 1, 1, 2, 2, 2, 2]), [["A", "B"]]).tolist()
    [0.25, 0.25, 1.5]
    """
    blocks = [list(union) for union in unions]
    named = [name for block in blocks for name in block]
    if len(set(named)) < len(named):
        raise ValueError(f"A player can be in only one union, but got {blocks}.")
    blocks += [[name] for name in game.players if name not in named]

    values = pd.Series(0.0, index=game.players, name="Owen value")
    for block in blocks:
        others = _all_unions([game._number(other) for other in blocks if other is not block])
        parts = _all_unions([game._number([name]) for name in block])
        # Each part of the union stands in for all of it (as player 0) against the other unions,
        worths = game.worths[others[None, :, None] | np.outer(parts, [0, 1])[:, None, :]]
        earnings = shapley_from_worths(worths.reshape(len(parts), -1))[:, 0]
        # and what the parts earn there is a game among the union's members.
        values.loc[block] = shapley_from_worths(earnings[None])[0]
    return values


def _all_unions(coalitions: list[int]) -> NDArray[np.int64]:
    chosen = memberships(np.arange(2 ** len(coalitions)), len(coalitions))
    return chosen.astype(np.int64) @ np.array(coalitions, dtype=np.int64)
