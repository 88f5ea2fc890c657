"""Marginal masking: how a model, a row and a background become a game.

A coalition keeps its features from the explained row. The others come from each background row
in turn, and the coalition's worth is the model's mean output over those hybrid rows.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lib.games import Floats, Ints, Masks
from lib.models.outputs import Output
from lib.tabular.alignment import align

# Given k row positions and k masks over the columns, returns worths of shape (k, targets).
Worth = Callable[[Ints, Masks], Floats]
Mixer = Callable[[Ints, Masks], pd.DataFrame]

# Few enough for the hybrids, and for a model's working arrays, to stay in the cache.
HYBRIDS_AT_ONCE, CELLS_AT_ONCE = 2**13, 2**20
LONG_ENOUGH = 25  # values in a row of memory, for NumPy to copy them at full speed


def hybrids(row: Any, background: Any, keep: Iterable[Hashable]) -> pd.DataFrame:
    """Return the background with the columns in ``keep`` overwritten by the row's values.

    Args:
        row, background: As for ``explain``, with a single row.
        keep: The names of the columns in the coalition.

    Examples:
        >>> hybrids({"a": 9, "b": 9}, pd.DataFrame({"a": [1, 2], "b": [3, 4]}), keep=["a"])
           a  b
        0  9  3
        1  9  4
    """
    (own, others, *_), kept = align(row, background), list(keep)
    if len(own) != 1:
        raise ValueError(f"hybrids takes one row, not {len(own)}.")
    if unknown := [name for name in kept if name not in own]:
        raise ValueError(f"Cannot keep {unknown}: the columns are {list(own)}.")
    return mixer(own, others)(np.arange(1), own.columns.isin(kept)[None]).set_axis(others.index)


def mixer(rows: pd.DataFrame, background: pd.DataFrame) -> Mixer:
    """Return a function that stacks one copy of the background for each row and mask given.

    Masks have shape (k, columns), or (k, background rows, columns) to give each row its own.
    """
    dtypes = set(rows.dtypes)
    dtype = dtypes.pop()
    if not dtypes and isinstance(dtype, np.dtype) and dtype.kind in "biuf" and dtype.itemsize <= 8:
        own, borrowed = rows.to_numpy(), background.to_numpy()

        def all_at_once(positions: Ints, keep: Masks) -> pd.DataFrame:
            mixed = _mix_arrays(own[positions], borrowed, keep)
            return pd.DataFrame(mixed, columns=rows.columns, copy=False)

        return all_at_once

    pool = pd.concat([rows, background], ignore_index=True)
    in_background = np.arange(len(rows), len(pool))

    def column_by_column(positions: Ints, keep: Masks) -> pd.DataFrame:
        by_column = np.moveaxis(keep.reshape(len(keep), -1, keep.shape[-1]), 2, 0)
        sources = (np.where(kept, positions[:, None], in_background) for kept in by_column)
        columns = [pool.iloc[at.ravel(), j].reset_index(drop=True) for j, at in enumerate(sources)]
        return pd.concat(columns, axis=1)

    return column_by_column


def _mix_arrays(rows: NDArray[Any], background: NDArray[Any], keep: Masks) -> NDArray[Any]:
    """Mix all columns at once. NumPy is slow when the innermost side is short."""
    n_background, n_columns = background.shape
    if keep.ndim == 3 or n_background < min(n_columns, LONG_ENOUGH):
        keep, rows, background = (np.ascontiguousarray(a) for a in (keep, rows, background))
        # Choosing by arithmetic on the bits is quicker than np.where, which branches.
        own, borrowed = (side.view(f"u{rows.itemsize}") for side in (rows, background))
        bits = own[:, None] ^ borrowed
        bits *= keep.reshape(len(keep), -1, n_columns)
        bits ^= borrowed
        return bits.view(rows.dtype).reshape(-1, n_columns)
    mixed = np.empty((n_columns, len(rows), n_background), rows.dtype)
    mixed[:] = np.ascontiguousarray(background.T)[:, None]
    mixed[keep.T] = rows.T[keep.T][:, None]
    return mixed.reshape(n_columns, -1).T


def hybrids_at_once(n_columns: int) -> int:
    """Return how many hybrid rows to build and score together."""
    return min(HYBRIDS_AT_ONCE, max(1, CELLS_AT_ONCE // n_columns))


def marginal(output: Output, rows: pd.DataFrame, background: pd.DataFrame) -> Worth:
    """Return the worth function of marginal masking. It calls the model in large batches."""
    batch = hybrids_at_once(rows.shape[1])

    def worth(positions: Ints, keep: Masks) -> Floats:
        totals = np.zeros((len(keep), len(output.targets)))
        needed, positions = np.unique(positions, return_inverse=True)
        for first in range(0, len(background), batch):
            part = background.iloc[first : first + batch]
            mix, step = mixer(rows.take(needed), part), batch // len(part)
            for start in range(0, len(keep), step):
                some = slice(start, start + step)
                outputs = output.consume(mix(positions[some], keep[some]))
                totals[some] += outputs.reshape(-1, len(part), outputs.shape[1]).sum(axis=1)
        return totals / len(background)

    return worth
